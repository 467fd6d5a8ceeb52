"""Files as people save them, each with its right result, through the commands."""

import csv
import io
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from foldminer.cli.main import main
from foldminer.lattice import get_model

INPUTS = Path(__file__).parents[1] / "inputs"
FIRST = "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQ"


def run(command, name, *options):
    arguments = [command, INPUTS / name, *options]
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def fold(name, *options):
    result = run("fold", name, "--effort", 0.05, "--format", "jsonl", *options)
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()], result.stderr


def rows(result):
    assert result.exit_code == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout), delimiter="\t"))


def table(name, *options):
    """The table as it was read: a selector that keeps everything passes it through."""
    return rows(run("reduce", f"tables/{name}", "-m", "entropy", "-k", 9, *options))


def column(rows, name):
    return [row[name] for row in rows]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        *((name, "") for name in ("windows", "powershell", "compressed", "lower-case")),
        *((name, "") for name in ("blank-lines", "comments", "final-stop", "numbered-paste")),
        ("accents-cp1252", "Windows-1252"),
        ("title-line", "skipped"),
        ("aligned", "gaps were removed"),
    ],
)
def test_the_folds_are_those_of_the_clean_file(name, said):
    (path,) = INPUTS.glob(f"{name}.*")
    (folds, notes), (clean, _) = fold(path), fold("clean.fasta")
    assert [len(one["sequence"]) for one in clean] == [33, 19]
    assert [one | {"description": ""} for one in folds] == [
        one | {"description": ""} for one in clean
    ]
    assert said in notes if said else not notes


def test_odd_records_are_folded():
    assert [(one["id"], one["sequence"]) for one in fold("no-header.txt")[0]] == [
        ("no-header", FIRST)
    ]
    (rare,), _ = fold("rare-letters.fasta")
    assert (len(rare["coordinates"]), rare["pattern"]) == (12, "HPHHPHPPHPHH")
    short, _ = fold("short.fasta")
    assert [(one["energy"], one["optimal"]) for one in short[:-1]] == [(0, True)] * 3
    assert [one["energy"] for one in fold("hp-patterns.fasta")[0]] == [-9, -2]
    assert fold("sequences/stray_space.fa")[0][0]["sequence"] == "MKVLAAGIVGLLLAQWERTY"
    empty = run("fold", "empty.fasta")
    assert (empty.exit_code, empty.stdout.count("\n"), "note" in empty.stderr) == (0, 1, True)


def test_awkward_ids_are_kept_and_name_no_file(tmp_path):
    folds, _ = fold("awkward-ids.fasta", "-o", tmp_path / "out")
    headers = (INPUTS / "awkward-ids.fasta").read_text("utf-8").splitlines()[::2]
    assert [one["id"] for one in folds] == [line[1:].split()[0] for line in headers]
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert len(list(tmp_path.glob("out/drawings/*.svg"))) == 4


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("inner-stop.fasta", ["line 6", "record third", "*"]),
        ("empty-record.fasta", ["line 3", "record nothing"]),
        ("glued.fasta", ["line 2", "newline is missing before >"]),
        ("two-chains.fasta", ["several chains"]),
        ("prose.fasta", ["line 3", "cat: more.fa: No such file or directory"]),
        ("plain-prose.fasta", ["line 3", "No such file or directory"]),
        ("lost-header.fasta", ["line 1", "no header"]),
        ("dna.fasta", ["DNA", "--alphabet protein"]),
        ("word-processor.rtf", ["RTF", "plain text"]),
        ("sequences/hp_typo.fa", ["record b", "residue 9 is O"]),
        ("sequences/two_patterns.txt", ["one sequence or several"]),
    ],
)
def test_sequences_that_are_refused(name, said):
    result = run("fold", name)
    assert (result.exit_code, result.stdout) == (1, "")
    assert all(words in result.stderr for words in said), result.stderr


def test_options_that_let_them_through():
    folds, notes = fold("inner-stop.fasta", "--skip-invalid")
    assert (len(folds), "record third" in notes) == (2, True)
    assert len(fold("dna.fasta", "--alphabet", "protein")[0]) == 1
    assert len(fold("sequences/hp_typo.fa", "--alphabet", "protein")[0]) == 2
    assert fold("sequences/hp_typo.fa", "--skip-invalid")[0][0]["pattern"] == "HPPHHPHPPH"


def test_all_five_ankyrin_repeats_are_found():
    assert column(rows(run("classify", "sequences/ank5.fa", "--domains")), "name") == ["Ank"] * 5


@pytest.mark.parametrize(
    ("name", "options", "count"),
    [
        ("base.csv", [], 12),
        ("eqhead012.csv", [], 60),
        ("first_row_dashes.csv", [], 12),
        ("last_row_Total.csv", [], 12),
        ("no_header.csv", ["--header", 0], 12),
    ],
)
def test_no_row_vanishes(name, options, count):
    assert len(table(name, *options)) == count


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("ditto.tsv", 'line 5: a "'),
        ("no_header.csv", "the header is missing"),
        ("class_NA.csv", "--missing"),
        ("thousands_dot.csv", "--decimal"),
        ("gbk.csv", "--encoding"),
        ("sjis.csv", "--encoding"),
    ],
)
def test_tables_that_need_a_word_from_the_user(name, said):
    result = run("learn", f"tables/{name}")
    assert (result.exit_code, said in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("name", "options", "classes"),
    [
        ("class_NA.csv", ["--missing", ""], {"EU", "NA", "AS"}),
        ("class_NA.csv", ["--missing", "NA"], {"EU", "", "AS"}),
        ("class_1_and_1.0.csv", [], {"1", "2"}),
        ("gbk.csv", ["--encoding", "gbk"], {"健康", "患病"}),
        ("sjis.csv", ["--encoding", "shift_jis"], {"健康", "病気"}),
        ("nbsp.csv", [], {"group\xa0A", "山田\u3000太郎"}),
    ],
)
def test_classes(name, options, classes):
    assert set(column(table(name, *options), "class")) == classes


def test_no_column_shifts_or_changes_its_type():
    unnamed = table("unnamed_last_column.csv")
    assert unnamed[0] == {"id": "s1", "x": "1.05", "y": "3.48", "column#4": "a"}
    assert column(table("thousands_dot.csv", "--decimal", ","), "umsatz")[:2] == ["644", "2520"]
    wells = table("under.csv", "--categorical", "plate_well")
    assert column(wells, "plate_well")[:2] == ["1_9", "1_10"]
    assert list(table("under.csv")[0]) == ["id", "y", "class"]


def test_a_serial_number_is_not_learned_from(tmp_path):
    assert run("learn", "tables/numeric_id.csv", "-o", tmp_path).exit_code == 0
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["features"], summary["accuracy"]) == (2, pytest.approx(0.5, abs=0.15))


def test_matrices():
    blank = run("fold", "hp-patterns.fasta", "--model", INPUTS / "tables/matrix_blank_cell.csv")
    assert (blank.exit_code, "line 2" in blank.stderr) == (1, True)

    def pairs(model):
        rows = zip(model.letters, model.energies, strict=True)
        return {a + b: e for a, row in rows for b, e in zip(model.letters, row, strict=True)}

    assert pairs(get_model(INPUTS / "tables/matrix_alphabet_line.txt")) == pairs(get_model("hpnx"))
