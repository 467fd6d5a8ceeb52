import json

import pytest
from click.testing import CliRunner

from foldminer import InputError, OptionError
from foldminer.bench.instances import Instance, catalogue, choose, read_instances
from foldminer.bench.timing import Run, Timing
from foldminer.cli.bench import command
from foldminer.cli.main import main


def run(*gains):
    history = [dict(zip(("seconds", "work", "energy"), gain, strict=True)) for gain in gains]
    return Run(gains[-1][2], "RUL", history)


def test_a_row_gives_the_median_arrival_with_misses_last():
    runs = [run((1, 10, -3), (4, 40, -5)), run((2, 20, -5)), run((1, 10, -4))]
    row = Timing(Instance("x", "square", "HPPH", -5), runs).row()
    assert (row.success_rate, row.median_seconds, row.median_work) == (0.667, 4, 40)
    row = Timing(Instance("x", "square", "HPPH", -6), runs).row()
    assert (row.best_found, row.success_rate, row.median_seconds) == (-5, 0, None)


def test_suites_and_names_choose_each_instance_once():
    names = [one.name for one in choose(["2d64", "Classic"])]
    assert (names[0], names[-1], len(names)) == ("2D64", "2D100b", 11)


def test_the_command_reports_and_plots(tmp_path):
    plot = tmp_path / "plot.svg"
    arguments = ["--on", "2D20", "--on", "P00974", "--seeds", "2", "--time", "0.1", "--plot", plot]
    result = CliRunner().invoke(command, [*arguments, "--format", "jsonl"])
    benchmark, protein = map(json.loads, result.stdout.splitlines())
    assert (benchmark["best_found"], protein["best_known"], protein["length"]) == (-9, None, 100)
    assert "<svg" in plot.read_text()
    assert "exists" in str(CliRunner().invoke(command, arguments).exception)


def rows_of(*arguments):
    result = CliRunner().invoke(main, [*map(str, arguments), "--format", "jsonl"])
    assert result.exit_code == 0, result.output
    return list(map(json.loads, result.stdout.splitlines())), result.stderr


def test_the_diamond_suite_is_solved_under_its_own_model():
    rows, _ = rows_of("bench", "--on", "diamond", "--seeds", 1, "--time", 60)
    assert [row["best_found"] for row in rows] == [-7.9, -8.2, -4.81, -10.44]
    assert {(row["success_rate"], row["model"], row["standing"]) for row in rows} == {
        (1, "mj1996", "optimal")
    }
    assert None not in [row["median_work"] for row in rows]


def test_a_table_of_ones_own(tmp_path):
    (table := tmp_path / "mine.csv").write_text(
        "Name;Sequence;Energy;Lattice;Model\n"
        "$\\a$;HP2H;-1;;\n"
        "too low;HPPH;-2;;\n"
        ";APRLRFY;-4,81;Diamond;mj1996\n"
        "open;MKKV;;;\n"
    )
    options = ["--seeds", 1, "--time", 60, "--plot", tmp_path / "plot.svg"]
    rows, _ = rows_of("bench", "--on", table, *options)
    assert [[row[key] for key in ("name", "best_found", "success_rate")] for row in rows] == [
        ["$\\a$", -1, 1],
        ["too low", -1, 0],
        ["mine_3", -4.81, 1],
        ["open", -1, 1],
    ]
    assert [one.lattice for one in choose([str(table)], lattice="fcc")][1:3] == ["fcc", "diamond"]
    with pytest.raises(OptionError, match="table of your own"):
        choose(["classic"], lattice="fcc")


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("HPPH\t1\tsquare", "did you mean -1"),
        ("HPPH\tlow\tsquare", "not a number"),
        ("HPPH\t-1,234\tsquare", "decimals or thousands"),
        ("HPPH\t-1\tround", "unknown lattice"),
        ("HP!H\t-1\tsquare", "!"),
    ],
)
def test_a_bad_row_is_named(row, problem, tmp_path):
    (table := tmp_path / "mine.tsv").write_text(f"sequence\tenergy\tlattice\n{row}\n")
    with pytest.raises(InputError, match=f"line 2: .*{problem}"):
        read_instances(str(table))


def test_an_energy_with_the_noise_of_a_float_is_still_met(tmp_path):
    (table := tmp_path / "mine.csv").write_text("sequence,energy\nKLVFFA,-30.570002\n")
    assert read_instances(str(table), model="mj1996")[0].best_known == -30.57


def test_a_name_stands_for_its_sequence_and_nothing_more():
    [by_name], notes = rows_of("fold", "-s", "z4")
    [by_letters], _ = rows_of("fold", "-s", catalogue()["z4"].sequence)
    assert (by_name, notes) == (by_letters | {"id": "Z4"}, "")
    [scored], _ = rows_of("score", "-s", "Z4", "--fold", by_name["moves"])
    assert scored["energy"] == -3
    [elsewhere], notes = rows_of("landscape", "-s", "Z4", "--lattice", "diamond")
    assert (elsewhere["lattice"], "--lattice square" in notes) == ("diamond", True)


def test_capital_letters_are_always_a_sequence():
    for typed, sequence in [("chignolin", "YYDPETGTWY"), ("CHIGNOLIN", "CHIGNOLIN")]:
        [row], _ = rows_of("score", "-s", typed, "--fold", "R" * (len(sequence) - 1))
        assert row["sequence"] == sequence
