import logging
import signal
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from foldminer.cli import classify
from foldminer.cli.main import main

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs the signals of POSIX")


@pytest.fixture
def run(monkeypatch):
    """Run a command whose work is `body`."""

    def run(body, *arguments):
        monkeypatch.setattr(classify.command, "callback", lambda **_: body())
        return CliRunner().invoke(main, arguments)

    return run


def fail():
    raise RuntimeError("first line\nsecond line")


def test_a_bug_gives_a_short_message(run):
    result = run(fail, "classify")
    assert result.exit_code == 1
    assert "RuntimeError: first line" in result.stderr
    assert "--debug" in result.stderr
    assert "second line" not in result.stderr


@pytest.mark.parametrize("arguments", [("--debug", "classify"), ("classify", "-q", "--debug")])
def test_debug_lets_the_error_through(run, arguments):
    assert isinstance(run(fail, *arguments).exception, RuntimeError)


def test_compiling_is_noted_once_unless_quiet(run, monkeypatch):
    logger = logging.getLogger("foldminer.jit")
    monkeypatch.setattr(logger, "disabled", False)

    def compile_two():
        logger.info("compiling one")
        logger.info("compiling two")

    assert run(compile_two, "classify").stderr.count("note: compiling") == 1
    assert run(compile_two, "classify", "--quiet").stderr == ""


@posix
def test_ctrl_c_while_a_report_is_written_leaves_no_files(tmp_path):
    (tmp_path / "table.csv").write_text("id,a,b\nw,1,2\nx,2,5\ny,3,1\nz,4,9\n")
    program = """
import signal
from foldminer.cli.main import main
from foldminer.output import mined
mined.table_lines = lambda table: signal.raise_signal(signal.SIGINT)
main(["reduce", "table.csv", "-m", "pca", "-o", "out"])
"""
    result = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert (result.returncode, result.stderr) == (130, b"")
    assert not list((tmp_path / "out").iterdir())


@posix
@pytest.mark.parametrize(
    ("work", "status"),
    [
        ("hashlib.pbkdf2_hmac('sha256', b'', b'', 2**31 - 1)", 130),
        ("with killed_by_interrupt(9): sum(itertools.repeat(0))", -signal.SIGINT),
    ],
    ids=["without the GIL", "with it"],
)
def test_ctrl_c_ends_compiled_code_that_would_never_return(work, status):
    program = f"""
import hashlib, itertools
from foldminer.cli.interrupt import exit_on_interrupt, killed_by_interrupt
with exit_on_interrupt():
    print(flush=True)
    {work}
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(60) == status
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("fold -s (HPPH)50 --effort 300", "folding may take about 7 minutes"),
        ("fold -s (HPPHHPH)20 --exact", "a proof for 140 residues may take"),
        ("bench --on 2D100a --time 100", "may take about 8 minutes"),
    ],
)
def test_a_long_job_says_so_first(line, said):
    command = [sys.executable, "-m", "foldminer", *line.split()]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        first = process.stderr.readline().decode()
        process.kill()
    assert said in first


@posix
def test_a_broken_pipe_is_quiet():
    command = [sys.executable, "-m", "foldminer", "score", "-s", "HPPH", "--fold", "RUL"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        errors = [line for line in process.stderr if b"compiling" not in line]
        assert (errors, process.wait()) == ([], 141)
