"""Short vectors for kernels, whose lanes the processor works on at once.

numba vectorises simple loops by itself, but cannot keep a vector in registers from one turn of a
loop to the next. These are LLVM's portable vectors, so they compile for any processor.
Offsets count elements from the start of a C-contiguous array, and are not checked.
"""

import math
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike

from foldminer._numba.jit import compiles_to

BYTE_LANES = 32
SHORT_LANES = 64
FLOAT_LANES = 16
BIT_LANES = 16
CACHE_LINE = 64
Vector = Any
"""What kernels call a vector in their annotations. In plain Python it is an array."""
_COUNTS = {"int8": BYTE_LANES, "int16": SHORT_LANES, "float32": FLOAT_LANES, "uint16": BIT_LANES}
_INDEX, _ALL_BITS = ir.IntType(32), ir.IntType(16 * BIT_LANES)


def aligned(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """Zeros that start on a cache line; vectors that straddle two lines load at half the speed."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % CACHE_LINE :][:size].view(dtype).reshape(shape)


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.count = _COUNTS[dtype.name]
        super().__init__(f"Lanes({dtype})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _address(builder: Any, kind: Any, data: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), kind.as_pointer())


def _call(builder: Any, name: str, result: Any, arguments: Any) -> Any:
    vector = arguments[-1].type
    suffix = f"v{vector.count}{vector.element.intrinsic_name}"
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}")
    return builder.call(function, arguments, fastmath=("reassoc",) if "fadd" in name else ())


def _shuffle(builder: Any, vector: Any, picks: list[int]) -> Any:
    """Pick lanes by number; a number past the last lane picks zero."""
    mask = ir.Constant(ir.VectorType(_INDEX, len(picks)), picks)
    return builder.shuffle_vector(vector, ir.Constant(vector.type, None), mask)


@compiles_to(
    lambda array, _offset: _Lanes(array.dtype)(array, types.intp),
    lambda builder, lanes, *place: builder.load(_address(builder, lanes, *place), align=1),
)
def load(array: np.ndarray, offset: Any) -> Vector:
    """The vector that starts at an offset."""
    return np.asarray(array).ravel()[offset:][: _COUNTS[array.dtype.name]].copy()


def _store(builder: Any, _result: Any, data: Any, offset: Any, vector: Any) -> None:
    builder.store(vector, _address(builder, vector.type, data, offset), align=1)


@compiles_to(lambda array, _at, _vector: types.void(array, types.intp, _Lanes(array.dtype)), _store)
def store(array: np.ndarray, offset: Any, vector: Vector) -> None:
    """Write a vector at an offset."""
    np.asarray(array).ravel()[offset : offset + len(vector)] = vector


def _prefetch(builder: Any, _result: Any, data: Any, offset: Any) -> None:
    address = _address(builder, cgutils.int8_t, data, offset)
    kind = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    to_read, keep_close, as_data = _INDEX(0), _INDEX(3), _INDEX(1)
    builder.call(function, [address, to_read, keep_close, as_data])


@compiles_to(lambda array, _offset: types.void(array, types.intp), _prefetch)
def prefetch(array: np.ndarray, offset: Any) -> None:
    """Ask for the cache line at an offset, which may lie past the array's end."""


def _spread(builder: Any, lanes: Any, value: Any) -> Any:
    first = builder.insert_element(ir.Constant(lanes, None), value, _INDEX(0))
    return _shuffle(builder, first, [0] * lanes.count)


@compiles_to(lambda value: _Lanes(value)(value), _spread)
def spread(value: np.generic) -> Vector:
    """An int8, a uint16 or a float32 in every lane."""
    return np.full(_COUNTS[value.dtype.name], value)


def _picks(count: int, places: int) -> list[int]:
    return [lane - places if 0 <= lane - places < count else count for lane in range(count)]


@compiles_to(
    lambda vector, places: vector(vector, places) if isinstance(places, types.Literal) else None,
    lambda builder, lanes, vector, by: _shuffle(builder, vector, _picks(lanes.count, by.constant)),
)
def shifted(vector: Vector, places: int) -> Vector:
    """Each value moved up by a constant number of lanes, or down, with zeros coming in."""
    return np.append(vector, vector.dtype.type(0))[_picks(len(vector), places)]


@compiles_to(
    lambda vector: types.float32(vector),
    lambda builder, kind, vector: _call(builder, "vector.reduce.fadd", kind, [kind(-0.0), vector]),
)
def total(vector: Vector) -> float:
    """The sum of the floats, in any order."""
    return vector.sum()


@compiles_to(
    lambda vector: types.int8(vector),
    lambda builder, byte, vector: _call(builder, "vector.reduce.smax", byte, [vector]),
)
def largest(vector: Vector) -> int:
    """The largest of the bytes."""
    return int(vector.max())


def _rectified_dot(builder: Any, result: Any, left: Any, right: Any) -> Any:
    wide = ir.VectorType(result, SHORT_LANES)
    positive = _call(builder, "smax", left.type, [left, ir.Constant(left.type, None)])
    products = builder.mul(builder.sext(positive, wide), builder.sext(right, wide))
    return _call(builder, "vector.reduce.add", result, [products])


@compiles_to(lambda left, _right: types.int32(left, left), _rectified_dot)
def rectified_dot(left: Vector, right: Vector) -> int:
    """The dot product of two vectors of shorts, with the negative lanes of the first as 0."""
    return int(np.maximum(left, 0, dtype=np.int32) @ right)


def _on_bits(result: Any, emit: Any) -> Any:
    """Compile a function of a vector of uint16 as one of a single wide integer."""
    return compiles_to(
        lambda vector: result(vector),
        lambda builder, kind, vector: builder.trunc(
            emit(builder, builder.bitcast(vector, _ALL_BITS)), kind
        ),
    )


@_on_bits(types.boolean, lambda builder, bits: builder.icmp_unsigned("!=", bits, _ALL_BITS(0)))
def any_bit(vector: Vector) -> bool:
    return bool(vector.any())


@_on_bits(types.int64, lambda builder, bits: builder.ctpop(bits))
def count_bits(vector: Vector) -> int:
    return int(np.bitwise_count(vector).sum())


@_on_bits(types.int64, lambda builder, bits: builder.cttz(bits, cgutils.false_bit))
def first_bit(vector: Vector) -> int:
    """16 times the first lane that has a bit set, plus the place of its lowest."""
    return int(np.append(np.unpackbits(vector.view(np.uint8), bitorder="little"), 1).argmax())


def _lane_by_lane(name: str) -> Any:
    """Compile a function of two integer vectors as an LLVM intrinsic."""
    return compiles_to(
        lambda left, _right: left(left, left),
        lambda builder, lanes, *vectors: _call(builder, name, lanes, vectors),
    )


@_lane_by_lane("smax")
def larger(left: Vector, right: Vector) -> Vector:
    return np.maximum(left, right)


@_lane_by_lane("sadd.sat")
def saturating_sum(left: Vector, right: Vector) -> Vector:
    limits = np.iinfo(left.dtype)
    return np.add(left, right, dtype=np.int32).clip(limits.min, limits.max).astype(left.dtype)


def _operator(symbol: Any, dtype: Any, instruction: str, **options: Any) -> None:
    """Let an operator work on vectors of one type."""
    lanes = _Lanes(dtype)
    operands = [lanes] if symbol is operator.invert else [lanes, lanes]

    @type_callable(symbol)
    def result_type(_context: Any) -> Any:
        return lambda left, right=lanes: lanes if left == right == lanes else None

    @lower_builtin(symbol, *operands)
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, **options)


_operator(operator.add, types.float32, "fadd", flags=("contract",))
_operator(operator.mul, types.float32, "fmul", flags=("contract",))
_operator(operator.and_, types.uint16, "and_")
_operator(operator.or_, types.uint16, "or_")
_operator(operator.xor, types.uint16, "xor")
_operator(operator.invert, types.uint16, "not_")
_operator(operator.lshift, types.uint16, "shl")
_operator(operator.rshift, types.uint16, "lshr")
