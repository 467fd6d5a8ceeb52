"""Libraries of the user's own: training them, and loading them."""

import gzip
import io
import lzma
from importlib.util import find_spec

import numpy as np
import pytest

import foldminer
from foldminer import InputError, hmm
from foldminer.domains import EMBEDDED, FamilyLibrary
from foldminer.domains.building import as_alignment, build_profile
from foldminer.domains.profiles import Profiles
from foldminer.domains.sources import family_files
from foldminer.lattice.energy import AMINO_ACIDS
from tests.domains.support import KNOWN, fasta, protein, relatives, run, table, ungapped

ANCESTORS = {"alpha": protein(60, 1), "beta": protein(110, 2), "gamma": protein(180, 3)}
ROWS = {name: relatives(ancestor, 20, seed=1) for name, ancestor in ANCESTORS.items()}
ALPHA = ANCESTORS["alpha"]
needs_kalign = pytest.mark.skipif(not find_spec("kalign"), reason="Kalign has no package here")


def train(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return run("train", "families", *(folder / name for name in files), "-o", folder / "out.npz")


def blocks(rows):
    return "".join(f"m{number:<9} {row}\n" for number, row in enumerate(rows))


def hmmer_text(folder, name):
    with (folder / "scratch").open("wb") as file:
        build_profile(as_alignment(name, ROWS[name])).write(file)
    return (folder / "scratch").read_bytes()


@needs_kalign
def test_three_fasta_files_give_a_library_that_knows_their_relatives_only(tmp_path):
    (tmp_path / "families").mkdir()
    for name, rows in ROWS.items():
        (tmp_path / "families" / f"{name}.fasta").write_text(fasta(ungapped(rows)))
    library = tmp_path / "mine.npz"
    assert run("train", "families", tmp_path / "families", "-o", library).exit_code == 0
    for name, ancestor in ANCESTORS.items():
        held_out = ungapped(relatives(ancestor, 10, seed=2, changed=0.5))
        assert {one.family for one in foldminer.classify(held_out, families=library)} == {name}
    others = [*KNOWN.values(), *(protein(100, seed) for seed in range(10, 60))]
    rows = table(run("classify", "--families", library, input=fasta(others)))
    assert {row["family"] for row in rows} == {""}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("alpha.afa", fasta(ROWS["alpha"])),
        ("alpha.afa.gz", gzip.compress(fasta(ROWS["alpha"]).lower().encode())),
        ("alpha.txt", fasta(ROWS["alpha"]).replace("\n", "\r\n").encode("utf-16")),
        ("x.sto", f"\n# STOCKHOLM 1.0\n#=GF ID alpha\n{blocks(ROWS['alpha'])}//\n"),
        (
            "alpha.aln",
            f"CLUSTAL W multiple sequence alignment\n\n{blocks(ROWS['alpha'])}{' ' * 71}\n",
        ),
    ],
    ids=["fasta", "gzip", "utf-16", "stockholm", "clustal"],
)
def test_an_alignment_gives_the_same_profile_in_any_format(tmp_path, name, text):
    result = train(tmp_path, {name: text})
    assert result.exit_code == 0, result.output
    expected = np.array(build_profile(as_alignment("alpha", ROWS["alpha"])).match_emissions)[1:]
    with np.load(tmp_path / "out.npz") as library:
        assert library["names"].tolist() == ["alpha"]
        assert library["emissions"] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("name", ["alpha.a3m", "alpha.fasta"])
def test_a3m_keeps_its_columns_and_its_alignment(tmp_path, name):
    # No aligner would pair these rows so: each member is the first, shifted by one.
    rows = [ALPHA, *(f"-{ALPHA[:29]}{'g' * n}{ALPHA[29:-1]}" for n in range(1, 9))]
    assert train(tmp_path, {name: f"#60\t1\n>ss_pred\n{'H' * 60}\n{fasta(rows)}"}).exit_code == 0
    with np.load(tmp_path / "out.npz") as library:
        likeliest = "".join(AMINO_ACIDS[at] for at in library["emissions"].argmax(axis=1))
    assert len(likeliest) == 60
    assert all(one in ALPHA[at : at + 2] for at, one in enumerate(likeliest[1:]))
    assert sum(map(str.__eq__, likeliest[1:], ALPHA)) > 15


@pytest.mark.parametrize("pack", [bytes, lzma.compress])
def test_a_binary_hmmer_file_is_read_and_its_pressed_copy_is_not(tmp_path, pack):
    build_profile(as_alignment("alpha", ROWS["alpha"])).write(binary := io.BytesIO(), binary=True)
    assert train(tmp_path, {"a.h3m": pack(binary.getvalue())}).exit_code == 0
    assert foldminer.classify(ALPHA, families=tmp_path / "out.npz")[0].family == "alpha"
    for name in ("b.hmm", "b.hmm.h3m", "b.hmm.h3i"):
        (tmp_path / name).touch()
    assert [path.name for path in family_files([tmp_path])] == ["a.h3m", "b.hmm", "out.npz"]


def test_one_sequence_is_enough_for_a_family(tmp_path):
    assert train(tmp_path, {"lone.fa": fasta([ALPHA])}).exit_code == 0
    assert foldminer.classify(ALPHA[5:], families=tmp_path / "out.npz")[0].family == "lone"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_hmmer_file_serves_as_it_is_or_prepared(tmp_path, pack):
    text = pack(hmmer_text(tmp_path, "alpha") + hmmer_text(tmp_path, "beta"))
    assert train(tmp_path, {"two.hmm": text}).exit_code == 0
    (direct,), (prepared,) = (
        foldminer.classify(ALPHA + ANCESTORS["beta"], families=tmp_path / name)
        for name in ("two.hmm", "out.npz")
    )
    assert [domain.family for domain in direct.domains] == ["alpha", "beta"]
    assert direct.domains == prepared.domains


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("kept", [0.75, 0.99])
def test_a_hmmer_file_that_is_cut_off_is_refused(tmp_path, pack, kept):
    whole = pack(hmmer_text(tmp_path, "alpha") + hmmer_text(tmp_path, "beta"))
    (tmp_path / "cut.hmm").write_bytes(whole[: int(kept * len(whole))])
    with pytest.raises(InputError, match="a whole HMMER 3 file"):
        foldminer.classify(ALPHA, families=tmp_path / "cut.hmm")


def test_a_protein_that_matches_a_whole_library_of_close_families_is_classified():
    profile = build_profile(as_alignment("gamma", ROWS["gamma"]))
    library = FamilyLibrary(Profiles.from_hmms([profile] * 1000))
    (found,) = library.classify([foldminer.Record("x", ANCESTORS["gamma"])])
    assert (found.family, len(found.rivals)) == ("gamma", 999)


def test_twin_families_share_the_posterior(tmp_path):
    train(tmp_path, {"one.fa": fasta(ROWS["alpha"]), "two.fa": fasta(ROWS["alpha"])})
    (found,) = foldminer.classify(ALPHA, families=tmp_path / "out.npz")
    assert [found.posterior, found.rivals[0].posterior] == pytest.approx([0.5, 0.5], abs=1e-3)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.fa": ""}, "no proteins"),
        ({"a.fa": fasta(["ACGT" * 30, "ACGA" * 31])}, "DNA"),
        ({"a.fa": fasta(["ACGT-" * 30, "ACGAT" * 30])}, "DNA"),
        ({"a.fa": fasta([ALPHA, "MK*LV"])}, "line 4"),
        ({"a.fa": fasta([protein(5001, 0), ALPHA])}, "the limit is 5,000"),
        ({"a.sto": "# STOCKHOLM 1.0\nm1 MKV\nm2 MK\n//\n"}, "a.sto"),
        ({"a.hmm": "HMMER3/f [3.4]\nNAME x\n"}, "a.hmm"),
        ({"a.fa": fasta([ALPHA]), "a.fasta": fasta([ALPHA])}, "both hold a family called a"),
    ],
)
def test_bad_training_files_are_refused_and_nothing_is_written(tmp_path, files, message):
    result = train(tmp_path, files)
    assert result.exit_code == 1
    assert message in result.stderr
    assert {path.name for path in tmp_path.iterdir()} == set(files)


@needs_kalign
def test_a_file_of_unrelated_proteins_gets_a_note(tmp_path):
    result = train(tmp_path, {"mixed.fa": fasta(protein(80, seed) for seed in range(60))})
    assert "each file should hold one family" in result.stderr


def test_a_library_is_replaced_only_on_request_and_then_read_again(tmp_path):
    train(tmp_path, {"alpha.fa": fasta(ROWS["alpha"])})
    library = tmp_path / "out.npz"
    refused = train(tmp_path, {"beta.fa": fasta(ROWS["beta"])})
    assert refused.exit_code == 1
    assert foldminer.classify(ALPHA, families=library)[0].family == "alpha"
    run("train", "families", tmp_path / "beta.fa", "-o", library, "--overwrite")
    assert foldminer.classify(ALPHA, families=library)[0].family is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99}, "format version 99"),
        ({"emissions": np.load(EMBEDDED)["emissions"] * np.float16("nan")}, "damaged"),
        ({"lengths": np.ones(323, int)}, "damaged"),
        ({"names": np.array([{}] * 323)}, "damaged"),
    ],
)
def test_an_altered_library_is_refused(tmp_path, change, message):
    with np.load(EMBEDDED) as library:
        np.savez(tmp_path / "bad.npz", **dict(library) | change)
    with pytest.raises(InputError, match=message):
        foldminer.classify(ALPHA, families=tmp_path / "bad.npz")


def test_a_residue_model_with_a_weight_that_is_no_number_is_refused(tmp_path):
    with np.load(hmm.EMBEDDED) as model:
        np.savez(tmp_path / "bad.npz", **dict(model) | {"starts": model["starts"] * np.nan})
    with pytest.raises(InputError, match="damaged"):
        foldminer.annotate(ALPHA, residue_model=tmp_path / "bad.npz")


def test_other_files_are_not_taken_for_libraries(tmp_path):
    (tmp_path / "cut.npz").write_bytes(EMBEDDED.read_bytes()[:5000])
    (tmp_path / "a.fa").write_text(fasta([ALPHA]))
    (tmp_path / "empty").touch()
    for name in ("cut.npz", "a.fa", "empty", "missing"):
        with pytest.raises(InputError, match=name):
            foldminer.classify(ALPHA, families=tmp_path / name)
    with pytest.raises(InputError, match="is a residue model"):
        foldminer.classify(ALPHA, families=hmm.EMBEDDED)
