"""Running kernels as plain Python, under NUMBA_DISABLE_JIT=1, with numba's rules for numbers.

numba widens a small integer as it is read, and cuts it down as it is stored. NumPy keeps it
small, and lets it overflow in between. So kernels get arrays and records that do as numba does.
"""

from functools import wraps
from typing import Any

import numpy as np


def unsigned(value: Any) -> np.uint64:
    return np.uint64(int(value) % 2**64)


def signed(value: Any) -> int:
    return (int(value) + 2**63) % 2**64 - 2**63


def like(word: Any, value: Any) -> Any:
    """`value`, as a word of the same signedness."""
    return unsigned(value) if isinstance(word, np.uint64) else signed(value)


class _Array(np.ndarray):
    def __getitem__(self, index: Any) -> Any:
        return to_kernel(super().__getitem__(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, _storable(value))


class _Record:
    record_: np.void

    def __init__(self, record: np.void) -> None:
        vars(self).update(record_=record, dtype=record.dtype)

    def __getitem__(self, name: str) -> Any:
        return to_kernel(self.record_[name])

    def __setitem__(self, name: str, value: Any) -> None:
        self.record_[name] = _storable(value)

    __getattr__, __setattr__ = __getitem__, __setitem__


def _storable(value: Any) -> Any:
    value = to_python(value)
    return np.array(signed(value)) if isinstance(value, int) else value


def _each(convert: Any, values: tuple) -> tuple:
    return getattr(values, "_make", tuple)(map(convert, values))


def to_kernel(value: Any) -> Any:
    if isinstance(value, np.integer | np.bool_) and not isinstance(value, np.uint64):
        return value.item()
    if isinstance(value, float):
        return np.float64(value)  # a Python float would take on the precision of a float32
    if isinstance(value, np.ndarray | np.void):
        return value.view(_Array) if isinstance(value, np.ndarray) else _Record(value)
    return _each(to_kernel, value) if isinstance(value, tuple) else value


def to_python(value: Any) -> Any:
    if isinstance(value, _Array | _Record):
        return np.asarray(value) if isinstance(value, _Array) else value.record_
    if isinstance(value, np.generic):
        return value.item()
    return _each(to_python, value) if isinstance(value, tuple) else value


def interpreted(function: Any, convert_result: Any) -> Any:
    @wraps(function)
    def run(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            return convert_result(function(*to_kernel(arguments)))

    return run
