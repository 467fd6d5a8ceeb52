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

from foldminer._numba.jit import intrinsic

BYTE_LANES = 32
SHORT_LANES = 64
FLOAT_LANES = 16
BIT_LANES = 16
CACHE_LINE = 64
Vector = Any
"""What kernels call a vector in their annotations; it has no form in Python."""
_INDEX, _WORD, _ALL_BITS = ir.IntType(32), ir.IntType(64), ir.IntType(16 * BIT_LANES)


def aligned(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """Zeros that start on a cache line; vectors that straddle two lines load at half the speed."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % CACHE_LINE :][:size].view(dtype).reshape(shape)


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        counts = {types.int8: BYTE_LANES, types.int16: SHORT_LANES, types.float32: FLOAT_LANES}
        self.count = {**counts, types.uint16: BIT_LANES}[dtype]
        super().__init__(f"Lanes({dtype})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    vector = context.get_value_type(_Lanes(array_type.dtype))
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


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


@intrinsic
def load(_typing: Any, array: Any, _offset: Any) -> Any:
    """The vector that starts at an offset."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=1)

    return _Lanes(array.dtype)(array, types.intp), generate


@intrinsic
def store(_typing: Any, array: Any, _offset: Any, _vector: Any) -> Any:
    """Write a vector at an offset."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=1)

    return types.void(array, types.intp, _Lanes(array.dtype)), generate


@intrinsic
def prefetch(_typing: Any, array: Any, _offset: Any) -> Any:
    """Ask for the cache line at an offset, which may lie past the array's end."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(_address(context, builder, array, *arguments), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read, keep_close, as_data = _INDEX(0), _INDEX(3), _INDEX(1)
        builder.call(function, [address, to_read, keep_close, as_data])

    return types.void(array, types.intp), generate


@intrinsic
def spread(_typing: Any, value: Any) -> Any:
    """An int8, a uint16 or a float32 in every lane."""
    lanes = _Lanes(value)

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        empty = ir.Constant(context.get_value_type(lanes), None)
        first = builder.insert_element(empty, arguments[0], _INDEX(0))
        return _shuffle(builder, first, [0] * lanes.count)

    return lanes(value), generate


@intrinsic(prefer_literal=True)
def shifted(_typing: Any, vector: Any, places: Any) -> Any:
    """Each value moved up by a constant number of lanes, or down, with zeros coming in."""
    lanes, by = range(vector.count), places.literal_value
    picks = [lane - by if lane - by in lanes else len(lanes) for lane in lanes]

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _shuffle(builder, arguments[0], picks)

    return vector(vector, places), generate


@intrinsic
def total(_typing: Any, vector: Any) -> Any:
    """The sum of the floats."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        zero = ir.FloatType()(-0.0)
        return _call(builder, "vector.reduce.fadd", zero.type, [zero, arguments[0]])

    return types.float32(vector), generate


@intrinsic
def largest(_typing: Any, vector: Any) -> Any:
    """The largest of the bytes."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _call(builder, "vector.reduce.smax", ir.IntType(8), arguments)

    return types.int8(vector), generate


@intrinsic
def rectified_dot(_typing: Any, left: Any, _right: Any) -> Any:
    """The dot product of two vectors of shorts, with the negative lanes of the first as 0."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        shorts, wide = arguments[0].type, ir.VectorType(_INDEX, SHORT_LANES)
        positive = _call(builder, "smax", shorts, [arguments[0], ir.Constant(shorts, None)])
        products = builder.mul(builder.sext(positive, wide), builder.sext(arguments[1], wide))
        return _call(builder, "vector.reduce.add", _INDEX, [products])

    return types.int32(left, left), generate


@intrinsic
def any_bit(_typing: Any, vector: Any) -> Any:
    """Whether any bit is set in a vector of uint16."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.icmp_unsigned("!=", builder.bitcast(arguments[0], _ALL_BITS), _ALL_BITS(0))

    return types.boolean(vector), generate


@intrinsic
def count_bits(_typing: Any, vector: Any) -> Any:
    """How many bits are set in a vector of uint16."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.trunc(builder.ctpop(builder.bitcast(arguments[0], _ALL_BITS)), _WORD)

    return types.int64(vector), generate


@intrinsic
def first_bit(_typing: Any, vector: Any) -> Any:
    """16 times the first lane that has a bit set, plus the place of its lowest."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(arguments[0], _ALL_BITS)
        return builder.trunc(builder.cttz(bits, cgutils.false_bit), _WORD)

    return types.int64(vector), generate


def _on_integers(name: str) -> Any:
    """Make a lane-by-lane function of two integer vectors from an LLVM intrinsic."""

    @intrinsic
    def operation(_typing: Any, left: Any, _right: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return _call(builder, name, arguments[0].type, arguments)

        return left(left, left), generate

    return operation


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


larger = _on_integers("smax")
saturating_sum = _on_integers("sadd.sat")
_operator(operator.add, types.float32, "fadd", flags=("contract",))
_operator(operator.mul, types.float32, "fmul", flags=("contract",))
_operator(operator.and_, types.uint16, "and_")
_operator(operator.or_, types.uint16, "or_")
_operator(operator.xor, types.uint16, "xor")
_operator(operator.invert, types.uint16, "not_")
_operator(operator.lshift, types.uint16, "shl")
_operator(operator.rshift, types.uint16, "lshr")
