"""How kernels are compiled: without the GIL, and cached wherever a cache can be written."""

from collections.abc import Callable
from time import perf_counter
from typing import Any, TypeVar

import numba
from numba.core import config, event, types
from numba.extending import lower_builtin, type_callable

from foldminer._numba import plain
from foldminer._numba.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])
IS_PLAIN = bool(vars(config)["DISABLE_JIT"])
"""Whether NUMBA_DISABLE_JIT has kernels run as plain Python."""
_njit: Any = numba.njit  # numba's own annotations lack some options
_INNER = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


class _Pauses(event.Listener):
    """Adds up the time for which numba holds its lock, to compile or to load from the cache."""

    total = since = 0.0
    depth = 0

    def on_start(self, _: event.Event) -> None:
        self.depth += 1
        if self.depth == 1:
            self.since = perf_counter()

    def on_end(self, _: event.Event) -> None:
        if self.depth == 1:
            self.total += perf_counter() - self.since
        self.depth = max(self.depth - 1, 0)


_pauses = _Pauses()
event.register("numba:compiler_lock", _pauses)


def clock() -> float:
    """Seconds on a clock that stands still while kernels compile."""
    return (_pauses.since if _pauses.depth else perf_counter()) - _pauses.total


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. Keep calls short, since Ctrl-C waits for them."""
    if IS_PLAIN:
        return plain.interpreted(function, plain.to_python)
    compiled = _njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    compiled._cache = KernelCache(compiled)
    return compiled


def step(function: Function) -> Function:
    """Compile a named step of a kernel, which LLVM inlines into its callers.

    A step cannot allocate arrays. In return it counts no references to those it is given,
    which would otherwise cost two atomic operations an array on every call.
    """
    return _njit(_nrt=False, forceinline=True, **_INNER)(function)


def helper(function: Function) -> Function:
    """Compile a function that kernels call outside their hot loops, and that may allocate."""
    return plain.interpreted(function, plain.to_kernel) if IS_PLAIN else _njit(**_INNER)(function)


def compiles_to(signature: Any, emit: Any) -> Callable[[Function], Function]:
    """Have kernels use LLVM instructions in place of a function's body, which says what they do.

    `signature` maps the arguments' numba types to a signature. `emit` takes the IR builder,
    the LLVM type of the result, and the arguments, with each array as a pointer to its data.
    """

    def generate(context: Any, builder: Any, typed: Any, arguments: Any) -> Any:
        values = [
            context.make_array(kind)(context, builder, value).data
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(typed.args, arguments, strict=True)
        ]
        result = emit(builder, context.get_value_type(typed.return_type), *values)
        return None if typed.return_type == types.void else result

    def register(function: Function) -> Function:
        type_callable(function)(lambda _context: signature)
        lower_builtin(function, types.VarArg(types.Any))(generate)
        return function

    return register
