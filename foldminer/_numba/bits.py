"""Bit tricks and random numbers for kernels. Random state is explicit: one uint64 in an array."""

from random import Random
from typing import Any

import numpy as np
from numba import int64, void
from numba.core import cgutils

from foldminer._numba.jit import intrinsic, step

unsigned: Any = np.uint64
"""Index with this in hot loops: numba then skips its test for a negative index."""
signed: Any = np.int64
single: Any = np.float32


@intrinsic
def popcount(_typing: Any, word: Any) -> Any:
    """The number of set bits."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return context.cast(builder, builder.ctpop(arguments[0]), word, int64)

    return int64(word), generate


@intrinsic
def choose(_typing: Any, condition: Any, _chosen: Any, _otherwise: Any) -> Any:
    """`chosen if condition else otherwise` for integers, never as a branch to be mispredicted."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        choice = builder.select(*arguments)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return int64(condition, int64, int64), generate


@step
def lowest_bit(word: int) -> int:
    """The position of the lowest set bit of a 64-bit word."""
    return popcount(~np.int64(word) & (np.int64(word) - 1))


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
    mixed = np.uint64(word)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return signed(mixed ^ (mixed >> np.uint64(31)))


def random_state(random: Random) -> np.ndarray:
    """A state for a kernel, drawn from a generator in Python."""
    return np.array([random.getrandbits(64)], np.uint64)


@step
def random_bits(state: np.ndarray) -> int:
    """64 random bits, as a signed integer."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    return scramble(state[0])


@step
def random_below(state: np.ndarray, limit: int) -> int:
    """A random integer from 0 to `limit` - 1, for a limit under 2**31."""
    return ((random_bits(state) & 0xFFFFFFFF) * limit) >> 32


@step
def random_share(state: np.ndarray) -> float:
    """A random number from 0 up to 1."""
    return (random_bits(state) & ((1 << 53) - 1)) / (1 << 53)


@intrinsic
def eight_bytes(_typing: Any, array: Any, start: Any) -> Any:
    """The bytes of a uint8 array from `start` on, as one word."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        word = context.get_value_type(int64).as_pointer()
        return builder.load(builder.bitcast(builder.gep(data, [arguments[1]]), word), align=1)

    return int64(array, start), generate


@intrinsic
def copy_record(_typing: Any, source: Any, _target: Any) -> Any:
    """`target[...] = source`, which numba itself does partly byte by byte."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        one = context.get_constant(int64, 1)
        cgutils.raw_memcpy(builder, arguments[1], arguments[0], one, source.size)

    return void(source, source), generate


def _word_operation(name: str) -> Any:
    @intrinsic
    def operation(_typing: Any, word: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return getattr(builder, name)(arguments[0])

        return word(word), generate

    return operation


reversed_bits = _word_operation("bitreverse")
reversed_bytes = _word_operation("bswap")
