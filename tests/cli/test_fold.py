import json
import os
import signal
import sys

import pytest

from tests.runner.support import CHEAP, MYOGLOBIN, fold, random_sequences, start, write_fasta

TWENTY = "HPHPPHHPHPPHPHHPPHPH"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and terminals of POSIX")


def rows(text):
    header, *lines = (line.split("\t") for line in text.splitlines())
    return [dict(zip(header, line, strict=True)) for line in lines]


def test_piped_output_is_tsv():
    (row,) = rows(fold("-s", TWENTY).stdout)
    assert (row["energy"], row["pattern"], len(row["moves"])) == ("-9", TWENTY, 19)


def test_json_lines_from_standard_input():
    result = fold("-", "--format", "jsonl", *CHEAP, input=f">mb\n{MYOGLOBIN}\n")
    record = json.loads(result.stdout)
    assert (record["id"], record["family"]) == ("mb", "PF00042")
    assert len(record["coordinates"]) == len(MYOGLOBIN)


def test_top_gives_ranked_rows():
    found = rows(fold("-s", TWENTY, "--top", 3).stdout)
    assert [row["rank"] for row in found] == ["1", "2", "3"]
    assert len({row["moves"] for row in found}) == 3


def test_the_bytes_do_not_depend_on_the_threads(tmp_path):
    proteins = write_fasta(tmp_path / "p.fa", random_sequences(8, "ACDEFGHIKLMNPQRSTVWY", (50, 90)))
    one, three = (fold(proteins, "--effort", 0.1, "--format", "jsonl", "-j", j) for j in (1, 3))
    assert len(one.stdout.splitlines()) == 8
    assert one.stdout_bytes == three.stdout_bytes


@pytest.mark.parametrize("names", [["."], ["a.fasta", "b.FA"]])
def test_each_file_keeps_its_own_alphabet(tmp_path, names):
    write_fasta(tmp_path / "a.fasta", {"pattern": TWENTY})
    write_fasta(tmp_path / "b.FA", {"protein": "MKVLAEHP"})
    (tmp_path / "README.md").write_text("Not a sequence.")
    found = rows(fold(*(tmp_path / name for name in names), *CHEAP).stdout)
    assert {row["id"]: row["pattern"] for row in found} == {
        "pattern": TWENTY,
        "protein": "HPHHHPPP",
    }


def test_skipping_may_empty_one_file_but_not_all(tmp_path):
    bad = write_fasta(tmp_path / "bad.fa", {"stopped": "MK*VL"})
    result = fold(bad, "-s", "HPPH", "--skip-invalid")
    assert (result.exit_code, len(rows(result.stdout)), "stopped" in result.stderr) == (0, 1, True)
    assert fold(bad, bad, "--skip-invalid").exit_code == 1


@pytest.mark.parametrize("sequence", [TWENTY, MYOGLOBIN * 3])
def test_a_sequence_in_place_of_a_file_points_to_its_option(sequence):
    result = fold(sequence)
    assert (result.exit_code, "with -s" in result.stderr) == (1, True)


def test_empty_input_gives_a_header_and_a_note_that_quiet_hides():
    result = fold("-", input="")
    assert (result.exit_code, len(result.stdout.splitlines())) == (0, 1)
    assert "no sequences" in result.stderr
    assert not fold("-", "--quiet", input="").stderr


def test_bad_data_stops_the_run_before_any_output(tmp_path):
    result = fold("-", "-o", tmp_path / "out", input=">good\nMKVLA\n>bad\nMK*VL\n")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "bad" in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "wrong", [("--weights", "1,2"), ("-j", 0), ("--effort", -1), ("--lattice", "round")]
)
def test_bad_usage_exits_with_2(wrong):
    result = fold("-s", TWENTY, *wrong)
    assert (result.exit_code, result.stdout) == (2, "")


@posix
def test_ctrl_c_ends_a_search_on_worker_threads():
    with start("-s", "HP(HPPH)60", "-s", "(HPPH)50", "--time", 600, "-j", 2, "-q") as run:
        run.stdout.readline()
        run.send_signal(signal.SIGINT)
        assert (run.wait(30), run.stderr.read()) == (130, b"")


@posix
def test_a_broken_pipe_is_quiet(tmp_path):
    with start(write_fasta(tmp_path / "p.fa", random_sequences(5000)), *CHEAP, "-q") as run:
        run.stdout.readline()
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 141)


@posix
def test_a_terminal_gets_a_table_a_drawing_and_a_bar():
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm", "PYTHONUTF8": "1"}
    with start("-s", TWENTY, stdout=terminal, stderr=terminal, env=environment):
        os.close(terminal)
        shown = b""
        while b"moves:" not in shown:
            shown += os.read(screen, 1 << 16)
    os.close(screen)
    assert b"\t" not in shown
    assert all(part in shown.decode() for part in ("Folding", "bound", "-9", "───"))
