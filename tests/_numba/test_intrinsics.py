"""Each function that compiles to LLVM instructions must do what its Python body does."""

import numba
import numpy as np
import pytest

from foldminer._numba import bits, lanes, plain
from foldminer._numba.lanes import load, store

RANDOM = np.random.default_rng(0)
WORDS = [0, 1, -1, -(2**63), 2**63 - 1, *RANDOM.integers(-(2**63), 2**63, 20).tolist()]
PAIR = np.dtype([("small", np.uint8), ("row", np.int16, 3)])


def both_ways(function, *arguments):
    """Assert that the results agree, and also what is left in the arrays. Returns the latter."""
    outcomes = []
    for run in (numba.njit(function), plain.interpreted(function, plain.to_python)):
        copies = [np.copy(one) for one in arguments]
        outcomes.append((run(*copies), [one.tobytes() for one in copies]))
    assert outcomes[0] == outcomes[1]
    return copies


@pytest.mark.parametrize("dtype", [np.int64, np.uint64])
def test_words(dtype):
    def apply(words, out):
        for index, word in enumerate(words):
            out[index, 0] = bits.popcount(word)
            out[index, 1] = bits.reversed_bits(word) >> 1
            out[index, 2] = bits.reversed_bytes(word)
            out[index, 3] = bits.choose(index % 2 == 0, word, 5)

    words = np.array(WORDS).astype(dtype)
    _, out = both_ways(apply, words, np.zeros((len(words), 4), np.int64))
    assert out[:3, 0].tolist() == [0, 1, 64]


def test_plain_casts_wrap_round():
    for word in WORDS:
        assert plain.unsigned(word) == np.int64(word).astype(np.uint64)
        assert plain.signed(plain.unsigned(word)) == plain.signed(word + 2**64) == word


def test_small_integers_widen_when_read_and_wrap_when_stored():
    def apply(cells, pairs):
        cells[0] = cells[1] + 100
        cells[2] += -7
        pairs[0].small = pairs[0].small - 1
        pairs[0].row[1] = 40_000
        bits.copy_record(pairs[0], pairs[1])
        return (cells[1] << 4) + pairs[1].small, bits.eight_bytes(cells, 1)

    cells, pairs = both_ways(apply, np.arange(199, 209, dtype=np.uint8), np.zeros(2, PAIR))
    assert (cells[0], pairs[1]["small"]) == (44, 255)


def integers(dtype, count):
    limits = np.iinfo(dtype)
    return RANDOM.integers(limits.min, limits.max, count, dtype, endpoint=True)


def test_bytes():
    def apply(data):
        left, right = load(data, 1), load(data, 33)
        lanes.prefetch(data, 10_000)
        store(data, 0, lanes.saturating_sum(left, right))
        store(data, 32, lanes.larger(left, lanes.spread(np.int8(-3))))
        return lanes.largest(right)

    assert both_ways(apply, integers(np.int8, 65))[0][32:64].min() == -3


def test_shorts():
    def apply(data):
        left, right = load(data, 0), load(data, 64)
        store(data, 0, lanes.saturating_sum(left, right))
        return lanes.rectified_dot(left, right)

    assert both_ways(apply, integers(np.int16, 128))[0].max() == 2**15 - 1


def test_floats():
    def apply(data):
        vector = load(data, 0) * lanes.spread(np.float32(0.5)) + lanes.shifted(load(data, 16), 4)
        store(data, 0, vector)
        return lanes.total(vector)

    assert both_ways(apply, np.arange(32, dtype=np.float32))[0][4] == 18


def test_bits():
    def apply(data, out):
        one = lanes.spread(np.uint16(1))
        for row in range(len(data)):
            vector = load(data, 16 * row)
            store(data, 16 * row, (~(vector << one) ^ (vector >> one)) & lanes.shifted(vector, -1))
            out[row, 0] = lanes.any_bit(vector)
            out[row, 1] = lanes.count_bits(vector)
            out[row, 2] = lanes.first_bit(vector)

    data = np.triu(integers(np.uint16, (17, 16)))
    assert both_ways(apply, data, np.zeros((17, 3), np.int64))[1][-1].tolist() == [0, 0, 256]
