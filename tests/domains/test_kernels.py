"""The classifier's kernels against slow, obvious twins."""

import numpy as np
import pytest

from foldminer._numba.lanes import aligned
from foldminer.domains import forward as kernels
from foldminer.domains.matching import _USUAL_COMPOSITION, _composition_bits, end_weights
from foldminer.domains.packing import end_prior, pack
from foldminer.domains.profiles import Profiles
from foldminer.domains.seeds import SEED_RESIDUES, TILE_COLUMNS, UNITS_PER_BIT, find_seeds
from foldminer.domains.shortlist import shortlist
from foldminer.sequences.aminos import BACKGROUND, encode

LENGTHS = [1, 7, 16, 17, 40, 33, 100, *[23] * 40]


@pytest.fixture(scope="module")
def profiles():
    rng = np.random.default_rng(0)
    columns = sum(LENGTHS)
    emissions = 0.9 * rng.dirichlet([0.1] * 20, columns) + 0.1 * BACKGROUND
    transitions = [rng.dirichlet(alpha, columns) for alpha in ([40, 2, 2], [4, 4], [2, 8])]
    names = np.array([f"f{number}" for number in range(len(LENGTHS))])
    arrays = emissions.astype(np.float16), np.hstack(transitions).astype(np.float16)
    return Profiles(names, names, np.array(LENGTHS), *arrays)


def model(profiles, family):
    rows = slice(sum(LENGTHS[:family]), sum(LENGTHS[: family + 1]))
    return profiles.emissions[rows] / BACKGROUND, profiles.transitions[rows].astype(float)


def consensus(profiles, family):
    return model(profiles, family)[0].argmax(axis=1).astype(np.uint8)


def noise(length, seed):
    return np.random.default_rng(seed).integers(20, size=length).astype(np.uint8)


def slow_forward(odds, transitions, codes):
    columns = len(odds)
    enter = end_prior(np.arange(columns), columns)
    begin, end = end_weights(len(codes))
    mm, mi, md, im, ii, dm, dd = transitions.T
    match = insert = delete = np.zeros(columns)
    likelihood = 0.0
    for residue, code in enumerate(codes):
        onward = np.r_[0, (match * mm + insert * im + delete * dm)[:-1]]
        insert = match * mi + insert * ii
        match = (onward + begin[residue] * enter) * odds[:, code]
        delete = np.zeros(columns)
        for k in range(1, columns):
            delete[k] = match[k - 1] * md[k - 1] + delete[k - 1] * dd[k - 1]
        likelihood += end[residue] * match @ enter[::-1]
    return np.log2(likelihood)


def align(profiles, family, codes):
    packed = pack(profiles)
    block, blocks = packed.blocks[family]
    cells = aligned(((len(codes) + 1) * blocks * kernels.CELLS,), np.float32)
    begins, path = np.empty((2, len(codes))), np.full(len(codes), -9, np.int32)
    job = packed.odds, packed.moves, block, blocks, codes, end_weights(len(codes))
    bits, last = kernels.forward(*job, cells, begins)
    first = kernels.trace(packed.moves, block, blocks, last, cells, begins, path)
    return bits, first, path[first : last + 1].tolist()


@pytest.mark.parametrize("family", range(7))
def test_forward_sums_over_all_alignments(profiles, family):
    member = consensus(profiles, family)
    with_deletion = np.delete(member, slice(len(member) // 4 + 1, len(member) // 2))
    for codes in (noise(1, 0), noise(60, 1), np.r_[noise(9, 2), member], with_deletion):
        expected = slow_forward(*model(profiles, family), codes)
        assert align(profiles, family, codes)[0] == pytest.approx(expected, abs=0.01)


def test_trace_recovers_an_insertion_and_a_deletion(profiles):
    member = consensus(profiles, 6)
    unknown = encode("XXXXX")
    codes = np.r_[encode("X" * 30), member[:30], unknown, member[30:60], member[72:], unknown]
    _, first, path = align(profiles, 6, codes)
    assert first == 30
    assert path.count(kernels.INSERTED) == path[27:38].count(kernels.INSERTED) == 5
    assert path[:28] + path[37:] == [*range(28), *range(32, 60), *range(72, 100)]


def test_composition_score_is_the_better_of_mean_column_and_own_skew(profiles):
    packed = pack(profiles)
    path = np.array([3, 4, kernels.INSERTED, 5, 39], np.int32)
    mean = (model(profiles, 4)[0][[3, 4, 5, 39]].sum(axis=0) + 1) / 5
    liked, disliked = (np.full(5, code, np.uint8) for code in (mean.argmax(), mean.argmin()))
    bits = _composition_bits(packed.odds, *packed.blocks[4], liked, path)
    assert bits == pytest.approx(5 * np.log2(mean.max()), abs=1e-4)
    usual = BACKGROUND[mean.argmin()]
    urn = [(_USUAL_COMPOSITION * usual + k) / (_USUAL_COMPOSITION + k) / usual for k in range(4)]
    bits = _composition_bits(packed.odds, *packed.blocks[4], disliked, path)
    assert bits == pytest.approx(np.log2(urn).sum(), abs=1e-4)


@pytest.mark.parametrize("length", [5, 16, 90])
def test_seeds_are_the_peaks_of_ungapped_stretches(profiles, length):
    codes, bits = np.r_[noise(length, 3), consensus(profiles, 4)][:length], 9
    expected = {}
    for family in range(len(LENGTHS)):
        scores = np.rint(np.log2(model(profiles, family)[0]) * UNITS_PER_BIT)
        row = np.zeros(len(scores))
        for residue, code in enumerate(codes):
            row = np.clip(np.r_[0, row[:-1]] + scores[:, code], 0, 255)
            for column in range(1, len(row), 2):
                if row[column] >= bits * UNITS_PER_BIT:
                    key = family, column // TILE_COLUMNS, residue // SEED_RESIDUES
                    expected[key] = max(expected.get(key, 0), row[column])
    packed, found = pack(profiles), {}
    for score, residue, place in find_seeds(packed.scores, codes, bits):
        family, column = packed.places[place]
        found[family, column // TILE_COLUMNS, residue // SEED_RESIDUES] = score
    assert expected
    assert found == expected


def test_shortlist_has_one_candidate_for_each_copy(profiles):
    member = consensus(profiles, 6)
    codes = np.r_[noise(50, 4), member, noise(50, 5), member]
    listed = [candidate for _, candidate in shortlist(pack(profiles), codes, 30)]
    assert [family for family, _, _ in listed] == [6, 6]
    assert sorted(-diagonal for _, _, diagonal in listed) == pytest.approx([50, 200], abs=12)
