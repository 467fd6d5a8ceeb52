import json
from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from Bio.SeqUtils.ProtParam import ProteinAnalysis
from click.testing import CliRunner

from foldminer.cli.main import main
from foldminer.descriptors import COLUMNS, contact_cooccurrence, describe, describe_fold
from foldminer.lattice import get_lattice
from foldminer.lattice.energy import AMINO_ACIDS
from foldminer.mining import PPA
from foldminer.results.fold import Fold
from tests.exact.brute import moves_from

LATTICES = ["square", "triangular", "cubic", "fcc", "diamond"]


def pattern_fold(moves, lattice="square", energy=0):
    pattern = "H" * (len(moves) + 1)
    return Fold(
        id="a",
        sequence=pattern,
        pattern=pattern,
        lattice=lattice,
        model="hp",
        energy=energy,
        lower_bound=energy,
        optimal=False,
        similarity=None,
        gaps=0,
        moves=moves,
        seed=0,
        work=0,
    )


def random_moves(random, lattice, length):
    """A self-avoiding walk that stays near the origin."""
    geometry = get_lattice(lattice)
    path, moves = [(0,) * geometry.dimensions], ""
    while len(path) < length:
        sites = path[-1] + geometry.offsets
        order = np.argsort(np.linalg.norm(sites, axis=1) + 2 * random.random(len(sites)))
        allowed = [
            step for step in order if geometry.letters[step] in moves_from(geometry, len(moves))
        ]
        free = [step for step in allowed if tuple(sites[step]) not in path]
        if not free:
            return random_moves(random, lattice, length)
        path.append(tuple(sites[free[0]]))
        moves += geometry.letters[free[0]]
    return moves


def with_labels(fold, random):
    length = len(fold.pattern)
    states = random.dirichlet([1, 1, 1], length).T.tolist()
    return replace(
        fold,
        sequence="".join(random.choice(list(AMINO_ACIDS), length)),
        structure="".join(np.repeat(random.choice(list("HEC"), length), 4)[:length]),
        helix_probability=tuple(states[0]),
        strand_probability=tuple(states[1]),
        buried_probability=tuple(random.random(length).tolist()),
        similarity=random.random(),
    )


def test_a_three_by_three_spiral():
    row = describe_fold(pattern_fold("RULLDDRR", energy=-4))
    expected = {
        "energy": -4 / 9,
        "buried": 1 / 9,
        "turns": 4 / 7,
        "cavities": 0,
        "contacts": 4 / 9,
        "radius": (4 / 3) ** 0.5 / 3,
        "asphericity": 0,
        "end_distance": 2**0.5 / 3,
        "contact_order": 22 / 36,
        "local_contacts": 0.5,
        "parallel": 0.25,
        "antiparallel": 0,
        "diameter": 4 / 3,
        "largest_core": 1 / 9,
    }
    assert {name: row[f"fold_{name}"] for name in expected} == pytest.approx(expected)


def test_a_zigzag_on_the_diamond_lattice_has_no_turns():
    turns = [describe_fold(pattern_fold(one, "diamond"))["fold_turns"] for one in ("AFAF", "AFCF")]
    assert turns == [0, 0.5]


def test_a_hairpin_a_ring_and_a_rod():
    assert describe_fold(pattern_fold("RRRULLL"))["fold_antiparallel"] == pytest.approx(2 / 3)
    assert describe_fold(pattern_fold("RRUULLD"))["fold_cavities"] == 1 / 8
    assert describe_fold(pattern_fold("RRRR"))["fold_asphericity"] == pytest.approx(1)


@pytest.mark.parametrize("lattice", LATTICES)
def test_turning_a_fold_changes_nothing(lattice):
    fold = pattern_fold(random_moves(np.random.default_rng(0), lattice, 30), lattice)
    walk = fold.conformation
    turned = walk.from_directions(walk.lattice, walk.lattice.symmetries[-1][walk.directions])
    assert np.allclose(*describe([fold, replace(fold, moves=turned.moves)]).values, equal_nan=True)


@pytest.mark.parametrize("moves", ["", "R", "RU", "RUL", "R" * 49_999], ids=len)
def test_any_length_has_every_descriptor(moves):
    row = describe_fold(with_labels(pattern_fold(moves), np.random.default_rng(0)))
    assert tuple(row) == COLUMNS and np.isfinite(list(row.values())).all()


def test_a_pattern_has_only_its_fold_and_length():
    table = describe(pattern_fold("RUL"))
    assert table.index.tolist() == ["a"]
    known = [name for name in COLUMNS if name.startswith("fold_")]
    assert table.dropna(axis=1).columns.tolist() == [*known, "seq_log_length"]
    assert describe([]).shape == (0, len(COLUMNS))


def test_labels_and_sequence():
    helix = (1.0,) * 10 + (0.0,) * 10
    fold = replace(
        with_labels(pattern_fold("R" * 19), np.random.default_rng(0)),
        sequence="CAACUXXXXXKKKKKKKKKK",
        structure="H" * 9 + "CEECEEEECCC",
        helix_probability=helix,
        strand_probability=helix[::-1],
    )
    row = describe_fold(fold)
    assert (row["hmm_helix"], row["hmm_helix_at_start"], row["hmm_helix_at_end"]) == (0.5, 1, 0)
    assert (row["hmm_longest_helix"], row["hmm_strands"]) == (3, pytest.approx(2**0.5))
    assert row["hmm_structure_wave1"] > 0.6 and row["hmm_structure_wave2"] == pytest.approx(0)
    assert row["hmm_helix_strand_14"] == pytest.approx(6 * 0.25 / 20)
    assert (row["seq_C"], row["seq_cxxc"]) == (3 / 15, 1)
    assert row["seq_isoelectric_point"] == ProteinAnalysis("CAACC" + "K" * 10).isoelectric_point()
    assert np.isnan(describe_fold(replace(fold, sequence="X" * 20))["seq_A"])


@pytest.mark.parametrize("lattice", LATTICES)
def test_no_column_is_redundant(lattice):
    random = np.random.default_rng(0)
    walks = [random_moves(random, lattice, 40) for _ in range(len(COLUMNS) + 30)]
    folds = [with_labels(pattern_fold(one, lattice, random.random()), random) for one in walks]
    assert PPA().fit(describe(folds)).kmo_ is not None


def test_cooccurrence_agrees_with_counting():
    random = np.random.default_rng(0)
    folds = [pattern_fold(random_moves(random, "square", 14)) for _ in range(20)]
    sets = [sorted(map(tuple, fold.conformation.contacts + 1)) for fold in folds]
    alone = Counter(contact for contacts in sets for contact in contacts)
    both = Counter(pair for contacts in sets for pair in combinations(contacts, 2))
    expected = {(*i, *j): count**2 / (alone[i] * alone[j]) for (i, j), count in both.items()}
    table = contact_cooccurrence(folds)
    assert table.set_index(["i1", "i2", "j1", "j2"])["strength"].to_dict() == expected
    assert table["strength"].is_monotonic_decreasing
    assert contact_cooccurrence([pattern_fold("RR")]).empty


def test_cooccurrence_from_the_command_line():
    def run(text):
        return CliRunner().invoke(main, ["learn", "-m", "contacts", "-"], input=text)

    folds = map(pattern_fold, ["RRULL", "RRULL", "RRULU"])
    lines = run("".join(json.dumps(fold.as_dict()) + "\n" for fold in folds)).stdout.splitlines()
    assert lines[1:] == ["a\t1\t6\t2\t5\t2\t3\t2\t0.666666666667"]
    assert "line 1: not a fold" in run('{"id": "x"}\n').stderr
    assert "give the folds.jsonl" in run("id\tx\n").stderr
