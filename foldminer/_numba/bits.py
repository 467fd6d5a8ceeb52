"""Bit tricks and random numbers for kernels. Random state is explicit: one uint64 in an array."""

from random import Random
from typing import Any

import numpy as np
from numba import int64, void
from numba.core import cgutils

from foldminer._numba import plain
from foldminer._numba.jit import IS_PLAIN, compiles_to, step

unsigned: Any = plain.unsigned if IS_PLAIN else np.uint64
"""Index with this in hot loops: numba then skips its test for a negative index."""
signed: Any = plain.signed if IS_PLAIN else np.int64
"""Put this round a result that may overflow, so that it also wraps round in plain Python."""
single: Any = np.float32


@compiles_to(lambda word: int64(word), lambda llvm, kind, word: llvm.zext(llvm.ctpop(word), kind))
def popcount(word: int) -> int:
    """The number of set bits."""
    return int(plain.unsigned(word)).bit_count()


def _select(builder: Any, _result: Any, *arguments: Any) -> Any:
    choice = builder.select(*arguments)
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return choice


@compiles_to(lambda condition, _chosen, _otherwise: int64(condition, int64, int64), _select)
def choose(condition: Any, chosen: Any, otherwise: Any) -> int:
    """A choice between integers that never compiles to a branch, to be mispredicted."""
    return plain.signed(chosen if condition else otherwise)


@step
def lowest_bit(word: int) -> int:
    """The position of the lowest set bit of a 64-bit word."""
    return popcount(~signed(word) & (signed(word) - 1))


@step
def touching(above: Any, below: Any, left: Any, right: Any) -> tuple[Any, Any, Any, Any]:
    """The bits that are set in at least one of the words, in two, in three and in all."""
    one = above | below | left | right
    two = (above & below) | (left & right) | ((above | below) & (left | right))
    three = (above & below & (left | right)) | (left & right & (above | below))
    return one, two, three, above & below & left & right


@step
def scramble(word: int) -> int:
    """Mix 64 bits so that each depends on all (the finaliser of SplitMix64)."""
    mixed = unsigned(word)
    mixed = (mixed ^ (mixed >> unsigned(30))) * unsigned(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> unsigned(27))) * unsigned(0x94D049BB133111EB)
    return signed(mixed ^ (mixed >> unsigned(31)))


def random_state(random: Random) -> np.ndarray:
    """A state for a kernel, drawn from a generator in Python."""
    return np.array([random.getrandbits(64)], np.uint64)


@step
def random_bits(state: np.ndarray) -> int:
    """64 random bits, as a signed integer."""
    state[0] += unsigned(0x9E3779B97F4A7C15)
    return scramble(state[0])


@step
def random_below(state: np.ndarray, limit: int) -> int:
    """A random integer from 0 to `limit` - 1, for a limit under 2**31."""
    return ((random_bits(state) & 0xFFFFFFFF) * limit) >> 32


@step
def random_share(state: np.ndarray) -> float:
    """A random number from 0 up to 1."""
    return (random_bits(state) & ((1 << 53) - 1)) / (1 << 53)


def _load_word(builder: Any, word: Any, data: Any, start: Any) -> Any:
    return builder.load(builder.bitcast(builder.gep(data, [start]), word.as_pointer()), align=1)


@compiles_to(lambda array, start: int64(array, start), _load_word)
def eight_bytes(array: np.ndarray, start: int) -> int:
    """The bytes of a uint8 array from `start` on, as one word."""
    return int(array[start : start + 8].view(np.int64)[0])


def _copy(builder: Any, _result: Any, source: Any, target: Any) -> None:
    cgutils.raw_memcpy(builder, target, source, cgutils.intp_t(1), source.type.pointee.count)


@compiles_to(lambda source, _target: void(source, source), _copy)
def copy_record(source: Any, target: Any) -> None:
    """Copy every field, which numba itself does partly byte by byte."""
    for name in source.dtype.names:
        target[name] = source[name]


@compiles_to(lambda word: word(word), lambda builder, _, word: builder.bitreverse(word))
def reversed_bits(word: int) -> int:
    """A 64-bit word, backwards."""
    return plain.like(word, int(f"{plain.unsigned(word):064b}"[::-1], 2))


@compiles_to(lambda word: word(word), lambda builder, _, word: builder.bswap(word))
def reversed_bytes(word: int) -> int:
    return plain.like(word, plain.unsigned(word).byteswap())
