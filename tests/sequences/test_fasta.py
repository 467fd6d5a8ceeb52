import gzip
import tracemalloc
import warnings
from pathlib import Path
from textwrap import wrap

import pandas as pd
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from foldminer.errors import FoldminerWarning, InputError
from foldminer.sequences import as_records, read_fasta, read_input

INPUTS = Path(__file__).parents[1] / "inputs"
CLEAN = [("first", "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQ"), ("second", "GSHMLFDIVKAVLEGCPWQ")]


def pairs(records):
    return [(record.id, record.sequence) for record in records]


@pytest.mark.parametrize(
    "name",
    [
        *("clean", "windows", "powershell", "compressed", "lower-case"),
        *("blank-lines", "comments", "final-stop", "numbered-paste"),
    ],
)
def test_files_that_are_as_good_as_clean(name):
    [path] = INPUTS.glob(f"{name}.*")
    with warnings.catch_warnings(action="error"), read_input([path]) as records:
        assert pairs(records) == pairs(records) == pairs(read_fasta(path)) == CLEAN
        assert len(records) == 2


@pytest.mark.parametrize(
    ("name", "said", "expected"),
    [
        ("accents-cp1252", "Windows-1252", CLEAN),
        ("title-line", "skipped", CLEAN),
        ("aligned", "gaps", CLEAN),
        ("empty", "no sequences", []),
    ],
)
def test_files_that_get_a_note(name, said, expected):
    with pytest.warns(FoldminerWarning, match=said):
        assert pairs(read_fasta(INPUTS / f"{name}.fasta")) == expected


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("inner-stop.fasta", r"line 6, record third.*\*"),
        ("empty-record.fasta", "line 3, record nothing"),
        ("glued.fasta", "line 2.*newline is missing before >"),
        ("two-chains.fasta", "several chains"),
        ("prose.fasta", "line 3.*cat: more.fa"),
        ("plain-prose.fasta", "line 3.*No such file"),
        ("lost-header.fasta", "line 1.*no header"),
        ("dna.fasta", "looks like DNA.*--alphabet protein"),
        ("word-processor.rtf", "RTF.*plain text"),
    ],
)
def test_files_that_are_refused(name, said):
    with pytest.raises(InputError, match=said):
        read_fasta(INPUTS / name)


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
def test_alphabets_and_names():
    assert pairs(read_fasta(INPUTS / "no-header.txt")) == [("no-header", CLEAN[0][1])]
    assert "protéine" in read_fasta(INPUTS / "accents-cp1252.fasta")[0].description
    assert [r.is_pattern for r in read_fasta(INPUTS / "hp-patterns.fasta")] == [True] * 2
    assert [r.is_pattern for r in read_fasta(INPUTS / "short.fasta")] == [False] * 4
    assert len(as_records(read_fasta(INPUTS / "dna.fasta", alphabet="protein"))) == 1


def test_bad_records_are_reported_together_or_skipped():
    paths = [INPUTS / "inner-stop.fasta", INPUTS / "empty-record.fasta"]
    with pytest.raises(InputError, match=r"(?s)third.*nothing"), read_input(paths):
        pass
    with pytest.warns(FoldminerWarning), read_input(paths, skip_invalid=True) as records:
        assert pairs(records) == CLEAN * 2
        assert [reject.id for reject in records.rejects] == ["third", "nothing"]


@pytest.mark.parametrize(
    "line", ["Killed", "done", "Thank you", "THANK YOU", "see it", "not yet run", "3 seqs", "MK7A"]
)
def test_stray_lines_never_become_residues(line):
    with pytest.raises(InputError, match="line 3"):
        as_records(f">a\n{CLEAN[0][1]}\n{line}\n")


@pytest.mark.parametrize(
    "body",
    [
        "        10         20\nGSHMLFDIVK AVLEGCPWQ",
        "ORIGIN\n        1 gshmlfdivk avlegcpwq\n//",
        "GSHMLFDIVK 10\nAVLEGCPWQ 19",
        "GSHML\xa0FDIVK\xa0AVLEG\xa0CPWQ",
    ],
)
def test_pastes(body):
    assert as_records(f">second\n{body}\n")[0].sequence == CLEAN[1][1]


@pytest.mark.parametrize(
    "lines",
    [
        [sequence for _, sequence in CLEAN],
        ["MKTAYIAKQ", "GSHMLFDIV", "QWPCGELV"],
        ["HPPH" * 15, "HPHH" * 10],
        ["1001011", "0110"],
        ["MKT-AYIAKQ", "MKTVAY--KQ"],
        ["A\tMKTAYIAKQ", "B\tMKVLAAG"],
        ["MKTAYIAKQRQISFVKSHFS" * 3] * 2,
    ],
)
def test_a_list_without_headers_is_not_fused(tmp_path, lines):
    (path := tmp_path / "list.txt").write_text("\n".join(lines))
    for source in (path, "\n".join(lines)):
        with pytest.raises(InputError, match="one sequence or several"):
            as_records(source)


@pytest.mark.parametrize("line", ["HPHPPHHPHPPHPHHPPHPH HPHPHHHPPPHHHHPPHH", "alpha MKTAYIAKQ"])
def test_two_things_on_a_line_are_not_fused(tmp_path, line):
    (path := tmp_path / "list.txt").write_text(line)
    with pytest.raises(InputError, match="line 1"):
        read_fasta(path)


def test_a_wrapped_protein_without_a_header_is_one(tmp_path):
    (path := tmp_path / "p.txt").write_text("\n".join(wrap(CLEAN[0][1] * 4, 60)))
    with pytest.warns(FoldminerWarning, match="one sequence"):
        assert pairs(read_fasta(path)) == [("p", CLEAN[0][1] * 4)]


@pytest.mark.parametrize("space", [" ", "\xa0", "\t"])
@pytest.mark.parametrize("body", ["MKVLAAG_IVGLLLAQWERTY", "mkvlaagivg lll_aqwerty"])
def test_one_stray_space_is_passed_over(body, space):
    with pytest.warns(FoldminerWarning, match="stray space"):
        (record,) = as_records(f">a\n{body.replace('_', space)}\n")
    assert record.sequence == "MKVLAAGIVGLLLAQWERTY"


@pytest.mark.parametrize(
    "sequences",
    [
        ["HPOH"],
        ["HPPH", "HPJH", "HHPH"],
        ["HPHPPHHPHPPHPHHPPGPH"],
        ["HPHPPHHPHPPHPHHPPHPH", "HXYZ", "MKT"],
        ["1001", "MKTAYIAKQ", "GSHML"],
    ],
)
def test_a_typo_never_makes_proteins_of_patterns(sequences):
    with pytest.raises(InputError, match=r"residue \d+ is [A-Z].*--alphabet protein"):
        as_records(sequences)


def test_peptides_among_proteins_stay_proteins():
    assert not any(r.is_pattern for r in as_records(["H" * 12, "HPHL", "MKTAYIAKQ", "MHHHHHH"]))


def test_ones_and_zeros_are_a_pattern():
    for source in ("1001011", ">a\n1001\n011\n", "id,sequence\na,1001011\n"):
        assert [(r.sequence, r.is_pattern) for r in as_records(source)] == [("HPPHPHH", True)]
    with pytest.raises(InputError, match="not amino acids"):
        as_records("1001011", alphabet="protein")


@pytest.mark.parametrize(
    "text",
    [
        "id,sequence\n{},{}\n{},{}\n",
        "Entry\tLength\tSequence\n{}\t33\t{}\n{}\t19\t{}\n",
        "My peptides;\n\nName;Seq\n{};{}\n;\n{};{}\n",
        "id sequence\n{} {}\n{} {}\n",
    ],
)
@pytest.mark.filterwarnings("ignore:.*above the header")
def test_a_table_with_a_column_of_sequences(tmp_path, text):
    (path := tmp_path / "t.csv").write_text(text.format(*CLEAN[0], *CLEAN[1]))
    assert pairs(read_fasta(path)) == CLEAN


def test_data_frames_and_workbooks(tmp_path):
    frame = pd.DataFrame(CLEAN, columns=["id", "Sequence"]).assign(note=1)
    frame.to_excel(tmp_path / "t.xlsx")
    for source in (frame, frame.set_index("id"), tmp_path / "t.xlsx"):
        assert pairs(as_records(source)) == CLEAN
    with pytest.raises(InputError, match="no column 'sequence'"):
        as_records(frame[["id", "note"]])
    with pytest.raises(InputError, match="not int"):  # its leading zeros are gone
        as_records(pd.DataFrame({"sequence": [1001]}))


def test_a_bad_row_of_a_table_is_named():
    with pytest.raises(InputError, match="line 3, record b: there is no sequence"):
        as_records("id,sequence\na,MKT\nb,\n")
    with pytest.raises(InputError, match="line 3, record b: NA may mean no sequence"):
        as_records("id,sequence\na,MKT\nb,NA\n")


@pytest.mark.parametrize("text", ["H2(PH)3", "H_2(PH)^{3}", "H₂[(PH)]₃", "hhphphph"])
def test_shorthand(text):
    assert as_records(text)[0].sequence == "HHPHPHPH"


@pytest.mark.parametrize(
    "text", ["((H999)999)999", "H" + "9" * 5000, "(HP", "H)", "P12345", "Q9Y6K9", "a.fasta", ""]
)
def test_bad_inline_sequences(text):
    with pytest.raises(InputError):
        as_records(text)


def test_records_are_read_again_under_new_settings():
    guessed = read_fasta(INPUTS / "hp-patterns.fasta")
    assert not as_records(guessed, alphabet="protein")[0].is_pattern
    with pytest.raises(InputError, match="ambiguous"):
        as_records(guessed, model="hpnx")
    assert as_records(guessed, alphabet="pattern", model="hhpnx")[1].sequence == "hPPhPPh"
    declared = as_records("HPNX", alphabet="pattern", model="hpnx")
    assert as_records(declared, model="hpnx")[0].is_pattern
    assert not as_records(as_records(["HHHHHH", "MKT"])[0])[0].is_pattern
    assert pairs(as_records(SeqRecord(Seq("mkt"), id="a"))) == [("a", "MKT")]


def test_overlong_records_are_refused_and_lines_still_counted(tmp_path):
    text = ">a\n" + "ML" * 25_001 + "\n>b\n" + ("MKL" * 20 + "\n") * 50_000 + ">c\n>d\nMK\n"
    (path := tmp_path / "long.gz").write_bytes(gzip.compress(text.encode(), 1))
    with pytest.raises(InputError, match=r"(?s)50,002.*record b.*line 50004, record c"):
        read_fasta(path)


def test_memory_does_not_grow_with_the_records(tmp_path):
    peaks = []
    for count in (3_000, 15_000):
        (path := tmp_path / "many.fasta").write_text(f">a\n{'MKL' * 100}\n" * count)
        tracemalloc.start()
        with read_input([path]) as records:
            assert sum(1 for _ in records) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]
