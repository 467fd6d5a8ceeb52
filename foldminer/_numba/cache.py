"""The compile cache. numba's own misses changes in other files, and stops at a damaged entry."""

import logging
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import caching, config, serialize, types

_TOOLS = [numba.__version__, np.__version__]
_TOOLS += [path.read_bytes().decode() for path in sorted(Path(__file__).parent.glob("*.py"))]
_CHECKSUM_BYTES = 32


class KernelCache(caching.NullCache):
    """One file for each signature: a checksum, then the machine code.

    The checksum also covers all that the kernel was compiled from. So a file that is stale,
    damaged or half written fails the same test, and is compiled and written again.
    """

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with suppress(OSError, RuntimeError):  # the second, if no folder is writable
            codec, path = self._locate(signature, context.codegen())
            stored = path.read_bytes()
            checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum == self._checksum(signature, code):
                return codec.rebuild(context, pickle.loads(code))
        logging.getLogger("foldminer.jit").info("compiling a kernel")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError, RuntimeError):
            codec, path = self._locate(signature, compiled.codegen)
            if codec.check_cachable(compiled):
                code = serialize.dumps(codec.reduce(compiled))
                path.write_bytes(self._checksum(signature, code) + code)

    def _locate(self, signature: Any, codegen: Any) -> tuple[Any, Path]:
        function = self._dispatcher.py_func
        codec = caching.CompileResultCacheImpl(function)
        options = [vars(config)[name] for name in ("BOUNDSCHECK", "OPT")]
        variant = str((signature, codegen.magic_tuple(), sys.implementation.cache_tag, options))
        tag = sha256(variant.encode()).hexdigest()[:16]
        name = f"{function.__module__}.{function.__name__}-{tag}.kernel"
        return codec, Path(codec.locator.get_cache_path(), name)

    def _checksum(self, signature: Any, code: bytes) -> bytes:
        sources = _TOOLS + list(describe((signature, self._dispatcher), (), set()))
        return sha256("\0".join(sources).encode() + code).digest()


def describe(value: Any, names: tuple[str, ...], seen: set[int]) -> Iterator[str]:
    """All that compiling could take from a value, in code that mentions `names`.

    For a compiled function that is its bytecode, and the value of every global that it names.
    """
    parts: Any = ()
    if isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, tuple):
        yield f"{len(value)} {getattr(value, '_fields', '')}"
        parts = value
    elif isinstance(value, types.BaseTuple):
        parts = (getattr(value, "instance_class", None), *getattr(value, "types", ()))
    elif isinstance(value, CodeType):
        yield f"{value.co_code.hex()} {value.co_names} {value.co_varnames}"
        parts = value.co_consts
    elif isinstance(value, ModuleType):
        yield value.__name__
        if value.__name__.startswith("foldminer") and id(value) not in seen:
            seen = seen | {id(value)}
            parts = [vars(value).get(name) for name in names]
    elif hasattr(value, "__qualname__"):
        yield f"{getattr(value, '__module__', '')} {value.__qualname__}"
        parts = [getattr(value, "_fields", None), str(getattr(value, "targetoptions", ""))]
        function: Any = getattr(value, "__wrapped__", None)
        if hasattr(function, "__code__") and id(value) not in seen:
            seen.add(id(value))
            names = _names_in(function.__code__)
            parts += [function.__code__, function.__defaults__]
            parts += [function.__globals__.get(name) for name in names]
            parts += [cell.cell_contents for cell in function.__closure__ or ()]
    else:
        yield repr(value)
    for part in parts:
        yield from describe(part, names, seen)


def _names_in(code: CodeType) -> tuple[str, ...]:
    inner = [_names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    return sum(inner, code.co_names)
