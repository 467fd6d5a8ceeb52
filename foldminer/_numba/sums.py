"""Sums that the compiler may spread over vector lanes."""

from typing import Any

from foldminer._numba.jit import compiles_to


@compiles_to(
    lambda total, _term: total(total, total),
    lambda builder, _kind, *terms: builder.fadd(*terms, flags=("reassoc", "nsz", "contract")),
)
def accumulate(total: Any, term: Any) -> Any:
    """A sum in any order. Unlike numba's fastmath, it leaves NaN its meaning."""
    return total + term
