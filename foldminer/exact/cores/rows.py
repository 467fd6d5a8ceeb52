"""What is known of the rows of a core, whatever the chain. Column c is bit c + 1."""

from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from foldminer._numba.jit import step
from foldminer.lattice.bounds import LONGEST_PROVEN

MAX_WIDTH = 12
HORIZON = 20
"""Nooks are foreseen once fewer sites than this are left to add."""
_WIDEST_FORESEEN = 8
_UNLIMITED, _IMPOSSIBLE = 127, -64
_ENTRY = (4, HORIZON + 1, HORIZON + 1)

_WIDTHS = np.arange(MAX_WIDTH + 1)[:, None]
_BOX_RUNS = _WIDTHS - np.arange(LONGEST_PROVEN + 1) // -np.maximum(_WIDTHS, 1)
FEWEST_RUNS = np.minimum.accumulate(_BOX_RUNS[::-1])[::-1] - _WIDTHS
"""By [p, a], for a more sites below a row of p: one for each row and each column beyond p."""


class Lookups(NamedTuple):
    """For all widths up to some limit. A row of width w has the index 2**w + (row >> 1)."""

    successors: np.ndarray
    """The rows that can follow each row, cheapest first and ending in empty ones. The lists of
    width w start at 4**w // 3."""
    mirrors: np.ndarray
    most_nooks: np.ndarray
    """By row, a bit for each side wall yet to be touched, and the area and runs still to add: no
    ending adds more nooks. Negative if there is no ending."""


@cache
def lookups(width: int) -> Lookups:
    if width == 0:
        unforeseen = np.full((2, *_ENTRY), _UNLIMITED, np.int8)
        return Lookups(np.zeros(1, np.uint16), np.zeros(2, np.int64), unforeseen)
    rows = 2 * np.arange(2**width, dtype=np.uint16)
    above = rows[:, None]
    costs = np.bitwise_count(rows & ~(rows << 1)) + np.bitwise_count(rows & ~above)
    follows = ((rows & above) > 0) | ((above == 0) & (rows > 0))
    order = np.argsort(np.where(follows, costs, np.uint8(255)), axis=1, kind="stable")
    lists = np.take_along_axis(rows * follows, order, axis=1).ravel()
    mirrored_bits = [((rows >> (bit + 1)) & 1) << (width - bit) for bit in range(width)]
    own = lists, np.sum(mirrored_bits, axis=0, dtype=np.int64), _most_nooks(rows, costs)
    return Lookups(*map(np.concatenate, zip(lookups(width - 1), own, strict=True)))


def _new_nooks(before: Any, above: Any, row: Any) -> Any:
    """The columns where `row` gives an outside site, in it or above it, a second core neighbour."""
    left, right = above << 1, above >> 1
    just_one = (before ^ left ^ right) & ~(left & right)
    beside = ((row << 1) & (row >> 1)) | (above & ((row << 1) | (row >> 1)))
    return (row & ~above & just_one) | (beside & ~row)


new_nooks = step(_new_nooks)


def _most_nooks(rows: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Dynamic programming over endings whose rows each touch the last, by rising area."""
    if len(rows) > 2**_WIDEST_FORESEEN:
        return np.full((len(rows), *_ENTRY), _UNLIMITED, np.int8)
    # Runs are indexed from HORIZON, so that a slice shifted by a row's cost stays in the array.
    most = np.full((len(rows), 4, HORIZON + 1, 2 * HORIZON + 1), _IMPOSSIBLE, np.int8)
    most[:, 0, 0, HORIZON] = 0
    most[:, :, HORIZON] = _UNLIMITED
    slices = sliding_window_view(most, HORIZON + 1, axis=3)
    above = rows[:, None]
    sizes = np.bitwise_count(rows)
    most_favourable = ~((above << 1) | (above >> 1))  # stands for the unknown row before
    gains = np.bitwise_count(_new_nooks(most_favourable, above, rows)).astype(np.int8)
    gains[(rows & above) == 0] = _IMPOSSIBLE
    touched = ((rows >> 1) & 1) + 2 * (rows >= len(rows))
    for area, walls in product(range(1, HORIZON), range(4)):
        fit = np.flatnonzero((sizes > 0) & (sizes <= area))
        below = fit[:, None]
        endings = slices[
            below, walls & ~touched[below], area - sizes[below], HORIZON - costs.T[fit]
        ]
        best = (endings + gains.T[fit, :, None]).max(axis=0)
        most[:, walls, area, HORIZON:] = np.where(best < 0, _IMPOSSIBLE, best)
    return most[..., HORIZON:]
