import json

from click.testing import CliRunner

from foldminer.bench.instances import Instance, choose
from foldminer.bench.timing import Run, Timing
from foldminer.cli.bench import command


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
