import gzip
import json
from itertools import combinations

import numpy as np
import pytest
from click.testing import CliRunner

import foldminer
from foldminer.cli.main import main
from foldminer.structure.reading import read_chains
from tests.structure.support import SEQUENCE, moved, small_protein, write_trace

TRUTH = small_protein()


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def noisy(spread, seed=0):
    return moved(TRUTH + np.random.default_rng(seed).normal(0, spread, TRUTH.shape))


def test_a_moved_copy_is_perfect_and_a_mirror_image_is_not():
    same, mirrored = (foldminer.compare(ca, TRUTH) for ca in (moved(TRUTH), -TRUTH))
    assert (same.tm_score, same.rmsd, same.gdt_ts, same.lddt) == pytest.approx((1, 0, 1, 1))
    assert mirrored.tm_score < 0.5 and mirrored.lddt == 1


@pytest.mark.parametrize("seed", range(4))
def test_the_tm_score_is_that_of_tm_align_for_the_same_match(seed):
    tmtools = pytest.importorskip("tmtools")
    model = noisy(0.4 + 0.4 * seed, seed)
    model[35:] += 6 * (seed % 2)
    theirs = tmtools.tm_align(model, TRUTH, SEQUENCE, SEQUENCE, alignment=[SEQUENCE] * 2)
    assert foldminer.compare(model, TRUTH).tm_score == pytest.approx(
        theirs.tm_norm_chain2, abs=0.01
    )


def test_lddt_and_gdt_follow_their_definitions():
    model, kept = noisy(1), []
    for i, j in combinations(range(len(TRUTH)), 2):
        true, found = (np.linalg.norm(ca[i] - ca[j]) for ca in (TRUTH, model))
        kept += [abs(true - found) < limit for limit in (0.5, 1, 2, 4) if true < 15]
    assert foldminer.compare(model, TRUTH).lddt == pytest.approx(np.mean(kept))
    torn = TRUTH + 100 * (np.arange(len(TRUTH)) >= 30)[:, None]
    assert foldminer.compare(moved(torn), TRUTH).gdt_ts == 30 / 50


@pytest.mark.parametrize("suffix", [".pdb", ".cif"])
def test_residues_are_matched_by_sequence_whatever_their_numbers(tmp_path, suffix):
    seen = TRUTH.copy()
    seen[20:24] = np.nan
    reference = write_trace(tmp_path / f"solved{suffix}", seen, first=101)
    mutant = SEQUENCE[5:30] + "W" + SEQUENCE[31:]
    model = write_trace(tmp_path / "model.pdb", moved(TRUTH)[5:], mutant)
    found = foldminer.compare(model, reference)
    assert (found.matched, found.length, found.identity) == (41, 46, 40 / 41)
    assert (found.tm_score, found.rmsd) == pytest.approx((41 / 46, 0), abs=0.001)


def two_chains(tmp_path):
    other = write_trace(tmp_path / "other.pdb", small_protein(seed=3), SEQUENCE[::-1]).read_text()
    ours = write_trace(tmp_path / "ours.pdb", TRUTH).read_text().splitlines()
    lines = [line for line in other.splitlines() if line.startswith("ATOM")]
    lines += [line[:21] + "B" + line[22:] for line in ours if line.startswith("ATOM")]
    (path := tmp_path / "both.pdb.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    return path


def test_the_command_finds_the_chain_and_writes_the_superposed_model(tmp_path):
    model, both = write_trace(tmp_path / "model.cif", moved(TRUTH)), two_chains(tmp_path)
    output = tmp_path / "laid.pdb"
    found = json.loads(run("compare", model, both, "-o", output, "--format", "jsonl").stdout)
    assert (found["reference_chain"], found["tm_score"]) == ("B", 1)
    assert read_chains(output)[0].trace.ca == pytest.approx(TRUTH, abs=0.005)
    assert "exists" in run("compare", model, both, "-o", output).stderr
    assert run("compare", model, both, "-o", output, "--overwrite").exit_code == 0
    assert "never replaced" in run("compare", output, both, "-o", output, "--overwrite").stderr
    assert "only what it wrote" in run("compare", output, both, "-o", model, "--overwrite").stderr
    assert "different proteins" in run("compare", model, both, "--reference-chain", "A").stderr
    assert "only A, B" in run("compare", model, both, "--reference-chain", "C").stderr


@pytest.mark.parametrize(
    ("model", "message"),
    [(TRUTH[:40], "must be as many"), (TRUTH[:, :2], "three finite"), (__file__, "no protein")],
)
def test_what_cannot_be_compared_is_refused(model, message):
    with pytest.raises(foldminer.InputError, match=message):
        foldminer.compare(model, TRUTH)


def test_a_structure_file_serves_as_its_sequences(tmp_path):
    records = foldminer.read_fasta(two_chains(tmp_path))
    assert [(one.id, one.sequence) for one in records] == [
        ("both_A", SEQUENCE[::-1]),
        ("both_B", SEQUENCE),
    ]
    path = write_trace(tmp_path / "one.cif", TRUTH)
    assert foldminer.fold(path, effort=0.01).moves == foldminer.fold(SEQUENCE, effort=0.01).moves


@pytest.mark.parametrize("lattice", ["square", "triangular", "cubic", "fcc", "diamond"])
def test_a_lattice_fold_is_fitted_exactly(lattice):
    fold = foldminer.fold("HPHHPPHHHPHPHHPPHPHHPH", lattice=lattice, effort=0.02)
    ca = moved(3.8 * fold.conformation.positions)
    found = foldminer.fit(ca, lattice=lattice)
    assert found.ca == pytest.approx(ca, abs=1e-6)
    assert found.fold.conformation.canonical().moves == fold.moves


def test_a_fit_is_a_valid_fold_laid_on_the_structure_across_a_gap(tmp_path):
    seen = TRUTH.copy()
    seen[20:24] = np.nan
    path, output = write_trace(tmp_path / "solved.pdb", seen), tmp_path / "fitted.pdb"
    found = foldminer.fit(path)
    assert foldminer.score(found.fold).energy == found.fold.energy
    assert found.rmsd == pytest.approx(
        np.sqrt(np.nanmean(((found.ca - seen) ** 2).sum(axis=1))), abs=1e-3
    )
    assert found.rmsd < 1.5 < foldminer.fit(path, lattice="cubic").rmsd
    assert (
        json.loads(run("fit", path, "-o", output, "--format", "jsonl").stdout)["moves"]
        == found.fold.moves
    )
    assert read_chains(output)[0].trace.ca == pytest.approx(found.ca, abs=0.001)
    with pytest.raises(foldminer.InputError, match=r"0\.38 apart"):
        foldminer.fit(TRUTH / 10)
