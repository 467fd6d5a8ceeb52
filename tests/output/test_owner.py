"""No command removes or replaces a file that is not its own, or that it reads."""

import errno
import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from filelock import FileLock

from foldminer.cli.main import main
from foldminer.output import lock
from tests.runner.support import MYOGLOBIN, contents, wait_until

TABLE = Path(__file__).parents[1] / "inputs/tables/base.csv"
FOLD = "fold -s HPPH -s HPPHH -s HHPPHH -o out"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(TABLE, "t.csv")
    Path("fam.fasta").write_text(f">a\n{MYOGLOBIN}\n")
    Path("empty.fasta").touch()


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def refused(line):
    """The message, once it is seen that no file changed."""
    before = contents(Path())
    result = run(line)
    assert result.exit_code in (1, 2), result.output
    assert contents(Path()) == before
    return result.stderr


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [
        ("reduce t.csv -o out", "learn out/reduced.tsv -o out", "is an input"),
        ("reduce t.csv -o out", "learn t.csv --predict out/../out/reduced.tsv -o out", "an input"),
        (FOLD, "fold out/folds.tsv -o out", "is an input"),
        (FOLD, "reduce out/descriptors.tsv -o out", "results of fold"),
        (FOLD, "learn t.csv -o out", "results of fold"),
        ("reduce t.csv -o out", FOLD, "results of reduce or learn"),
        (FOLD, "fold empty.fasta -o out", "no sequences"),
        (FOLD, "fold fam.fasta --families t.csv -o out", "not a family library"),
        ("reduce t.csv -o out", "reduce empty.fasta -o out", "empty"),
        ("--version", "train families fam.fasta -o fam.fasta", "is an input"),
        ("--version", "train families fam.fasta -o t.csv", "only what it wrote"),
    ],
)
def test_overwrite_does_not_cover_these(first, second, said):
    assert run(first).exit_code == 0
    assert said in refused(f"{second} --overwrite")


def test_an_input_that_is_piped_in_is_safe_too():
    run("reduce t.csv -o out")
    command = [sys.executable, "-m", "foldminer", "learn", "-", "-o", "out", "--overwrite"]
    with Path("out/reduced.tsv").open() as file:
        assert b"is an input" in subprocess.run(command, stdin=file, capture_output=True).stderr


def test_a_missing_extra_is_found_before_anything_is_removed(monkeypatch):
    run(FOLD)
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "foldminer.runner.cluster", raising=False)
    assert "needs Dask" in refused(f"{FOLD} --overwrite --scheduler tcp://127.0.0.1:1")


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (FOLD, "report.html"),
        (FOLD, "manifest.json"),
        ("reduce t.csv -o out", "loadings.tsv"),
        ("reduce t.csv -o out", "summary.json"),
    ],
)
def test_a_file_that_is_only_named_like_a_result_stays(line, name):
    Path("out").mkdir()
    Path("out", name).write_text("{}")
    assert "did not write" in refused(f"{line} --overwrite")


def test_a_picture_in_the_place_of_a_drawing_stays_for_good():
    run(f"{FOLD} --drawings 1")
    (mine := Path("out/drawings/000002_sequence_2.svg")).write_text("mine")
    assert "did not write" in run(FOLD).stderr
    assert run(f"{FOLD} --overwrite").exit_code == 0
    assert mine.read_text() == "mine"


def test_a_manifest_cannot_reach_outside_its_folder():
    run(FOLD)
    manifest = json.loads(Path("out/manifest.json").read_text())
    manifest["files"] += ["../t.csv", str(Path("fam.fasta").absolute())]
    Path("out/manifest.json").write_text(json.dumps(manifest))
    assert run(f"{FOLD} --overwrite").exit_code == 0
    assert Path("t.csv").exists() and Path("fam.fasta").exists()


@pytest.mark.parametrize("name", ["plot.png", "plot.svg", "plot.pdf"])
def test_a_plot_replaces_only_a_plot_of_ours(name):
    line = f"landscape -s HPPH --plot {name} --overwrite"
    assert run(line).exit_code == run(line).exit_code == 0
    Path(name).write_text("mine")
    assert "only what it wrote" in refused(line)


def test_reduce_and_learn_take_the_lock_and_leave_no_empty_folder():
    run("reduce t.csv -o out")
    with FileLock(Path("out", lock.LOCK)):
        assert "in use" in refused("learn t.csv -o out --overwrite")
    refused("learn empty.fasta -o new")
    assert not Path("new").exists()


@pytest.fixture
def no_flock(monkeypatch):
    def missing(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", missing)
    monkeypatch.setattr(lock, "LEASE_SECONDS", 1.0)


def test_without_flock_a_living_run_keeps_its_folder_and_a_dead_one_does_not(no_flock):
    Path("out").mkdir()
    with lock.locked(Path("out")):
        marker = Path("out", lock.LEASE).read_text()
        assert "in use" in refused(FOLD)
    assert socket.gethostname() in marker
    Path("out", lock.LEASE).write_text(marker.replace(socket.gethostname(), "node17"))
    assert run(FOLD).exit_code == 0


def test_a_run_that_has_lost_its_lease_knows(no_flock):
    with lock.locked(Path()) as is_held:
        assert is_held()
        Path(lock.LEASE).unlink()
        wait_until(lambda: not is_held(), 30)
