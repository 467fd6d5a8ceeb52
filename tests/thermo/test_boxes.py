import json
from collections import Counter
from random import Random

import numpy as np
import pytest
from click.testing import CliRunner

import foldminer
from foldminer.cli.main import main
from foldminer.errors import InputError, OptionError
from foldminer.lattice import Conformation, get_lattice
from foldminer.options import FoldOptions
from foldminer.search.choosing.criteria import Criteria
from foldminer.thermo.boxes import lowest_folds
from tests.exact.brute import AWKWARD, chain_of, energies, random_chain


def inside(chain, box):
    """The energy of each walk that starts in direction 0 and fits."""
    return {
        moves: energy
        for moves, energy in energies(chain).items()
        if (np.sort(np.ptp(Conformation(chain.lattice, moves).points, axis=0)) < sorted(box)).all()
    }


@pytest.mark.parametrize(
    ("box", "length"),
    [((3, 3), 9), ((4, 3), 9), ((2, 5), 8), ((1, 4), 4), ((8, 8), 7), ((2, 3, 2), 7), ((2, 2), 2)],
)
def test_a_box_agrees_with_brute_force(box, length):
    lattice = "square" if len(box) == 2 else "cubic"
    chain = random_chain(Random(length), length, lattice, AWKWARD)
    walks = inside(chain, box)
    folds = {Conformation(chain.lattice, moves).canonical().moves: e for moves, e in walks.items()}
    how = {"lattice": lattice, "model": AWKWARD, "box": box}
    found = foldminer.landscape(chain.pattern, **how)
    sides, lowest = len(chain.lattice.steps), min(walks.values())
    assert found.walks == {AWKWARD.energy(e): n * sides for e, n in Counter(walks.values()).items()}
    assert set(found.ground_states) == {moves for moves in folds if folds[moves] == lowest}
    best = foldminer.fold(chain.pattern, top=5, **how)
    assert [folds[one.moves] for one in best] == sorted(folds.values())[:5]
    assert {one.lower_bound for one in best} == {found.energy}
    assert [one.optimal for one in best] == [one.energy == found.energy for one in best]


@pytest.mark.parametrize(("box", "folds"), [((4, 4), 69), ((5, 5), 1081), ((3, 3, 3), 103_346)])
def test_the_known_counts(box, folds):
    lattice = get_lattice("square" if len(box) == 2 else "cubic")
    found = foldminer.landscape("P" * np.prod(box), lattice=lattice.name, box=box, ground_states=1)
    assert (found.degeneracy, found.walks) == (folds, {0: folds * len(lattice.symmetries)})


def test_equal_energies_rank_by_similarity_and_then_gaps():
    chain, random = chain_of("PPPPPPPPPH"), np.random.default_rng(0)
    criteria = Criteria(random.integers(5, size=10) / 4, random.random(10) < 0.5)
    box = FoldOptions(box="4x3").walls
    every = {Conformation(chain.lattice, moves).canonical() for moves in inside(chain, box)}

    def rank(fold):
        return -criteria.similarity(fold), criteria.gaps(fold)

    best = lowest_folds(chain, box, 40, criteria.buried_probability, criteria.gaps)
    assert list(map(rank, best)) == sorted(map(rank, every))[:40]


def test_designs_mutants_and_stabilities_in_a_box():
    designs = foldminer.designing_sequences(12, box="3x4")
    pattern, moves = next(iter(designs.items()))
    own = foldminer.designing_sequences(moves, box="3x4")
    assert set(own) == {one for one in designs if designs[one] == moves}
    found = foldminer.landscape(pattern, box="3x4", target=moves, mutants=True)
    assert found.target.probability == pytest.approx(found.fraction_folded(0.3))
    for one in found.mutants:
        mutant = pattern[: one.position - 1] + one.new + pattern[one.position :]
        assert one.keeps_fold == (mutant in own)


@pytest.mark.parametrize("function", [foldminer.fold, foldminer.landscape])
@pytest.mark.parametrize(
    ("length", "settings", "error", "message"),
    [
        (10, {"box": "3x3"}, InputError, "do not fit"),
        (4, {"box": "3x3x3"}, OptionError, "lattice cubic"),
        (4, {"box": "3x3", "lattice": "triangular"}, OptionError, "square or the cubic"),
        (4, {"box": "9x9"}, OptionError, "64 sites"),
        *((4, {"box": box}, OptionError, "such as") for box in ("3", 3, (0, 4), (2.5, 4), "")),
    ],
)
def test_bad_boxes(function, length, settings, error, message):
    with pytest.raises(error, match=message):
        function("H" * length, **settings)


def test_what_a_box_refuses():
    with pytest.raises(InputError, match="1,000,000"):
        foldminer.fold("H" * 36, lattice="cubic", box="3x3x4")
    with pytest.raises(InputError, match="does not fit"):
        foldminer.landscape("HPPH", box="2x2", target="RRU")
    with pytest.raises(OptionError, match="never sampled"):
        foldminer.landscape("HPPH", box="2x2", method="sample")
    with pytest.raises(OptionError, match="pareto"):
        foldminer.fold("HPPH", box="2x2", pareto=True)


@pytest.mark.parametrize("command", ["fold", "landscape"])
def test_the_box_is_recorded_only_if_given(command):
    def printed(*arguments):
        return CliRunner().invoke(main, [command, "-s", "H", "-s", "HPPHH", *arguments]).stdout

    assert [row.split("\t")[-1] for row in printed("--box", "3X2").splitlines()] == [
        *("box", "2x3", "2x3")
    ]
    assert json.loads(printed("--box", "3x2", "--format", "jsonl").splitlines()[1])["box"] == "2x3"
    assert "box" not in FoldOptions().as_dict() | foldminer.landscape("HPPH").as_dict()


def test_a_folder_resumes_only_in_the_same_box(tmp_path):
    def status(box):
        arguments = ["fold", "-s", "HPPHH", "--box", box, "-o", str(tmp_path / "run")]
        return CliRunner().invoke(main, arguments).exit_code

    assert [status("2x3"), status("3x2"), status("3x3")] == [0, 0, 1]
    assert foldminer.score(tmp_path / "run" / "folds.tsv")
