import json
from math import exp, log

import numpy as np
import pytest
from click.testing import CliRunner

import foldminer
from foldminer import designing_sequences, plot_landscape
from foldminer.cli.main import main
from foldminer.errors import FoldminerWarning, InputError, OptionError
from foldminer.thermo.settings import LandscapeOptions

UNIQUE, NATIVE = "HPHPHHHPPPHHHHPPHH", "RURULUULLDRDLLDRR"
DEGENERATE = "HPHPPHPH"


def run(*arguments):
    return CliRunner().invoke(main, ["landscape", *arguments])


def rows(result):
    assert result.exit_code == 0, result.output
    header, *lines = (line.split("\t") for line in result.stdout.splitlines())
    return [dict(zip(header, line, strict=True)) for line in lines]


def test_a_two_state_chain_by_hand():
    found = foldminer.landscape("HPPH", target="RUL", temperature=0.5)
    folded = 8 * exp(2) / (8 * exp(2) + 28)
    assert found.walks == {-1: 8, 0: 28}
    assert found.free_energy(0.5) == pytest.approx(-0.5 * log(8 * exp(2) + 28))
    assert found.fraction_folded(0.5) == pytest.approx(folded) == found.target.probability
    assert found.heat_capacity([0.5]) == pytest.approx([folded * (1 - folded) / 0.25])
    assert found.folding_temperature == pytest.approx(1 / log(28 / 8))
    assert found.target.free_energy == pytest.approx(-0.5 * log(folded / (1 - folded)))
    assert found.target.is_native
    straight = foldminer.landscape("HPPH", target=[1, 1, 1], temperature=0.5).target
    assert straight.probability == pytest.approx(4 / (8 * exp(2) + 28))
    assert straight.is_ground_state is straight.is_native is False


def test_the_quantities_are_derivatives_of_the_free_energy():
    found, step = foldminer.landscape("MKVLAAGIVG", model="mj1996"), 1e-3
    cooler, free, warmer = found.free_energy([1 - step, 1, 1 + step])
    table = found.thermodynamics([1])
    assert table["entropy"] == pytest.approx([(cooler - warmer) / 2 / step], rel=1e-4)
    assert table["heat_capacity"] == pytest.approx([(2 * free - cooler - warmer) / step**2], 1e-3)
    assert found.free_energy(1e-9) == pytest.approx(found.energy)


def test_a_degenerate_ground_state_has_no_fraction_folded():
    found = foldminer.landscape(DEGENERATE, mutants=True)
    assert found.degeneracy == len(found.ground_states) == 2
    assert found.fraction_folded(0.3) is found.folding_temperature is None
    assert {(mutant.keeps_fold, mutant.stability) for mutant in found.mutants} == {(None, None)}
    assert rows(run("-s", DEGENERATE))[0]["fraction_folded"] == ""


def test_mutants_are_landscapes_of_their_own():
    found = foldminer.landscape(UNIQUE, mutants=True, target=NATIVE)
    designs = designing_sequences(NATIVE)
    assert [mutant.position for mutant in found.mutants] == list(range(1, 19))
    for mutant in found.mutants[3:10]:
        pattern = UNIQUE[: mutant.position - 1] + mutant.new + UNIQUE[mutant.position :]
        own = foldminer.landscape(pattern, target=NATIVE)
        assert (mutant.energy, mutant.degeneracy) == (own.energy, own.degeneracy)
        assert mutant.keeps_fold == (pattern in designs)
        change = own.target.free_energy - found.target.free_energy
        assert mutant.stability_change == pytest.approx(change)
    assert len(foldminer.landscape("MKVLA", model="mj1996", mutants=True).mutants) == 5 * 19


def test_long_jobs_are_sampled_announced_or_refused():
    with pytest.warns(FoldminerWarning, match="sampling"):
        assert LandscapeOptions().routes([25, 30]) == {25: "enumerate", 30: "sample"}
    with pytest.warns(FoldminerWarning, match="counting .* hours"):
        assert LandscapeOptions(method="exact").routes([32]) == {32: "enumerate"}
    with pytest.raises(OptionError, match="month"):
        foldminer.landscape("H" * 60, method="exact")
    with pytest.raises(InputError, match="1,000"):
        foldminer.landscape("H" * 1001)


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"temperature": 0}, OptionError, "above 0"),
        ({"temperature": float("nan")}, OptionError, "above 0"),
        ({"method": "guess"}, OptionError, "unknown method"),
        ({"hydrophobic": "hmm"}, OptionError, "spelt out"),
        ({"threads": 0}, OptionError, "threads"),
        ({"ground_states": -1}, OptionError, "ground states"),
        ({"target": "RLR"}, InputError, "no valid fold"),
        ({"target": "RUULL"}, InputError, "4 residues"),
    ],
)
def test_bad_settings(settings, error, message):
    with pytest.raises(error, match=message):
        foldminer.landscape("HPPH", **settings)


def test_the_tables_of_the_command():
    summary = rows(run("-s", UNIQUE, "-s", DEGENERATE))
    assert [(row["exact"], row["degeneracy"]) for row in summary] == [("true", "1"), ("true", "2")]
    assert [row["walks"] for row in rows(run("-s", "HPPH", "--table", "states"))] == ["8", "28"]
    assert len(rows(run("-s", DEGENERATE, "--table", "ground"))) == 2
    assert len(rows(run("-s", DEGENERATE, "--table", "thermo", "-T", "1", "-T", "2"))) == 2
    assert len(rows(run("-s", DEGENERATE, "--mutants"))) == 8
    assert len(rows(run("--design", "12"))) == 87
    assert {"pattern": UNIQUE, "moves": NATIVE} in rows(run("--design", NATIVE.lower()))
    record = json.loads(run("-s", "HPPH", "--format", "jsonl").stdout)
    assert record["walks"] == {"-1": 8, "0": 28}
    assert run("--design", "40").exit_code == 1


def test_the_plot(tmp_path):
    path = tmp_path / "landscape.svg"
    assert run("-s", DEGENERATE, "--plot", str(path)).exit_code == 0
    assert "<svg" in path.read_text()
    again = run("-s", DEGENERATE, "--plot", str(path))
    assert (again.exit_code, again.stdout) == (1, "")
    found = foldminer.landscape("HPPH")
    temperatures, drawn = plot_landscape(found).axes[2].lines[0].get_data()
    assert np.allclose(drawn, found.heat_capacity(temperatures))


def test_designs_are_made_of_amino_acids():
    designs = foldminer.designing_sequences("RUL", model="mj1996")
    assert len(designs) == 20**4  # every contact attracts, and only this fold has one
    assert "X" not in "".join(designs)
