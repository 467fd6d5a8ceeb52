"""How kernels are compiled: without the GIL, and cached wherever a cache can be written."""

import hashlib
import logging
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any, TypeVar, cast

import numba
from numba import extending
from numba.core import event
from numba.core.caching import FunctionCache, NullCache

Function = TypeVar("Function", bound=Callable[..., Any])
# numba's own annotations lack some options, and would have callers pass a typing context.
_njit: Any = numba.njit
intrinsic: Any = extending.intrinsic


@cache
def _fingerprint(module_name: str) -> str:
    """Hash a module's source with that of every foldminer module it takes a name from."""
    module = sys.modules[module_name]
    homes = {str(getattr(value, "__module__", "")) for value in vars(module).values()}
    digest = hashlib.sha256(Path(str(module.__file__)).read_bytes())
    for home in sorted(homes - {module_name}):
        if home.startswith("foldminer."):
            digest.update(_fingerprint(home).encode())
    return digest.hexdigest()


class _Cache(FunctionCache):
    """numba's cache, which alone would miss a change to a callee in another file."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _fingerprint(function.__module__)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        compiled = super().load_overload(sig, target_context)
        if compiled is None:
            _announce()
        return compiled


class _NoCache(NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _announce()


def _announce() -> None:
    logging.getLogger("foldminer.jit").info("compiling a kernel")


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
    compiled = _njit(nogil=True, error_model="numpy")(function)
    try:
        compiled._cache = _Cache(function)
    except RuntimeError:  # no folder is writable, so each run compiles afresh
        compiled._cache = _NoCache()
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """Compile a named step of a kernel, which LLVM inlines into its callers.

    A step cannot allocate arrays. In return it counts no references to those it is given,
    which would otherwise cost two atomic operations an array on every call.
    """
    options = {"_nrt": False, "forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, _njit(error_model="numpy", no_cfunc_wrapper=True, **options)(function))


def helper(function: Function) -> Function:
    """Compile a function that kernels call outside their hot loops, and that may allocate."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, _njit(error_model="numpy", **options)(function))
