"""List every connected shape of the cubic lattice with a given size and count of runs.

A shape is built in its bounding box, with the longest side upright, layer by layer and row by
row. Of its images in that box, only the one that sorts first is listed.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import popcount, unsigned
from foldminer._numba.jit import kernel, step
from foldminer.exact.groups import EVEN_BITS, integer_record
from foldminer.lattice.bounds import ceil_sqrt
from foldminer.lattice.budget import Budget
from foldminer.runner.race import slice_size

Box = tuple[int, int, int]
"""The columns, the rows of a layer and the layers, in rising order."""

_IMPOSSIBLE = 10_000
_BATCH = 2000
_START_WORK = 4000
_CHOICES_A_UNIT = 4

_LEVEL = integer_record(  # a layer has one that chooses its size, and then one for each row
    "layer line",  # the line is -1 for the first
    "choice",  # what to try next
    "sites",  # a bit for each column of the row
    "size",  # of the layer
    "unplaced later",  # the sites still to come in this layer, and in those above
    "supports",  # the sites of the layer below, in the rows still to come
    "runs pillars",  # the runs so far, and those of them that are upright
    "columns lines",  # a bit for each that holds a site so far
    "black white",  # the sites so far on each colour of a chessboard
    "reached",  # by the flood in `_is_connected`
)


class _Listing(NamedTuple):
    box: Box
    runs: int
    minority: int
    by_rows: np.ndarray
    """The fewest level runs to come in a layer, by rows left, the last row's size, sites left."""
    by_layers: np.ndarray
    """Likewise the fewest runs of the layers above."""
    level_runs: np.ndarray
    """The same without upright runs."""
    images: np.ndarray
    """By symmetry of the box and by cell, the level and the column of its image."""
    levels: np.ndarray
    cursor: np.ndarray


@lru_cache(maxsize=1024)
def boxes(size: int, runs: int) -> list[Box]:
    """Every bounding box that such a shape could have, the most compact first.

    Seen from above, a connected shape covers its columns and rows with one site less than their
    sum at least, and each site seen is the top of an upright run.
    """
    in_layer = np.array([_IMPOSSIBLE] + [ceil_sqrt(4 * area) for area in range(1, size + 1)])
    level_runs = _least_runs(min(size, runs // 2), in_layer, size, 0)[:, 0, size]
    found = [
        (columns, lines, layers)
        for layers in range(1, len(level_runs))
        for lines in range(1, layers + 1)
        for columns in range(1, lines + 1)
        if columns + lines + layers - 2 <= size <= columns * lines * layers
        and level_runs[layers] + max(columns + lines - 1, -(size // -layers)) <= runs
    ]
    return sorted(found, key=sum)


def _least_runs(count: int, own_runs: np.ndarray, size: int, crosswise: int) -> np.ndarray:
    """The fewest runs of slices, by their count, the sites of the slice before, and their sites.

    A slice of k sites has `own_runs[k]` within it or more. Each site by which it exceeds the one
    before starts a run across the slices, which counts `crosswise` times.
    """
    areas = np.arange(len(own_runs))
    costs = own_runs + crosswise * np.maximum(areas - areas[:, None], 0)
    left = np.arange(size + 1) - areas[:, None]
    table = np.full((count + 1, len(areas), size + 1), _IMPOSSIBLE)
    table[0, :, 0] = 0
    for slices in range(1, count + 1):
        rest = np.where(left >= 0, table[slices - 1][areas[:, None], left], _IMPOSSIBLE)
        table[slices] = (costs[:, :, None] + rest).min(axis=1)
    return table


@lru_cache(maxsize=256)
def _tables(box: Box, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    columns, lines, layers = box
    by_rows = _least_runs(lines, np.minimum(np.arange(columns + 1), 1), size, 1)
    in_layer = np.append(_IMPOSSIBLE, by_rows[lines, 0, 1 : columns * lines + 1])
    by_layers, level_runs = (_least_runs(layers, in_layer, size, each) for each in (1, 0))
    sides = np.array(box)
    cells = np.indices(box[::-1]).reshape(3, -1)[::-1].T
    moved = np.array(
        [
            np.where(flips, sides - 1 - cells[:, order], cells[:, order])
            for order in map(list, permutations(range(3)))
            if (sides[order] == sides).all()
            for flips in product((False, True), repeat=3)
        ]
    )
    levels = (moved[..., 2] + 1) * (lines + 1) + moved[..., 1] + 1
    return by_rows, by_layers, level_runs, np.stack([levels, moved[..., 0]], axis=-1)


def polycubes(
    size: int, runs: int, box: Box, minority: int, budget: Budget
) -> Iterator[tuple[np.ndarray, int]]:
    """Arrays of shapes as points, each with the work that it took.

    Shapes are left out that have more than `minority` sites on both colours of a chessboard.
    """
    _, lines, layers = box
    levels = np.zeros((layers + 2, lines + 1), _LEVEL)  # with an empty layer below and above
    levels["layer"], levels["line"] = np.indices(levels.shape) - 1
    levels["later"][0] = size
    listing = _Listing(
        box, runs, minority, *_tables(box, size), levels.ravel(), np.array([lines + 1])
    )
    work = _START_WORK
    while listing.cursor[0] > lines:
        batch = np.empty((_BATCH, size, 3), np.int64)
        count, spent = _list(listing, batch, slice_size(budget))
        yield batch[:count], work + spent
        work = 0


@kernel
def _list(listing: _Listing, batch: np.ndarray, allowance: int) -> tuple[int, int]:
    """Go on listing. Returns the count of shapes and the work."""
    columns, lines, layers = listing.box
    first, last = lines + 1, (layers + 1) * (lines + 1) - 1
    index = listing.cursor[0]
    count = work = 0
    while index >= first and work < allowance and count < len(batch):
        level = listing.levels[unsigned(index)]
        tried = level.choice
        has_next = _next_size(listing, index) if level.line < 0 else _next_row(listing, index)
        work += 1 + ((level.choice if has_next else 1 << columns) - tried) // _CHOICES_A_UNIT
        if not has_next:
            level.choice = level.sites = 0
            index -= 1
        elif level.line == lines - 1 and not _may_sort_first(listing, index):
            continue
        elif index < last:
            index += 1
        elif level.runs == listing.runs and _fills_box(listing, level) and _is_connected(listing):
            _write_shape(listing, batch[count])
            count += 1
    listing.cursor[0] = index
    return count, work


@step
def _next_size(listing: _Listing, index: int) -> bool:
    columns, lines, layers = listing.box
    before, level = listing.levels[unsigned(index - 1)], listing.levels[unsigned(index)]
    for size in range(level.choice + 1, min(columns * lines, before.later) + 1):
        runs = before.runs + listing.by_rows[lines, 0, size] + max(size - before.size, 0)
        runs += listing.by_layers[layers - 1 - level.layer, size, before.later - size]
        if runs <= listing.runs:
            level.choice = level.size = level.unplaced = size
            level.later = before.later - size
            level.supports = before.size
            level.runs, level.pillars = before.runs, before.pillars
            level.columns, level.lines = before.columns, before.lines
            level.black, level.white = before.black, before.white
            return True
    return False


@step
def _next_row(listing: _Listing, index: int) -> bool:
    """Give a row its next pattern after which the rest could still fit in the runs left."""
    columns, lines, layers = listing.box
    before, level = listing.levels[unsigned(index - 1)], listing.levels[unsigned(index)]
    under = listing.levels[unsigned(index - lines - 1)].sites
    supports = before.supports - popcount(under)
    layers_left, rows_left = layers - 1 - level.layer, lines - 1 - level.line
    above = listing.by_layers[layers_left, before.size, before.later]
    level_above = listing.level_runs[layers_left, before.size, before.later]
    black_columns = EVEN_BITS << ((level.layer + level.line) & 1)
    for sites in range(level.choice, 1 << columns):
        unplaced = before.unplaced - popcount(sites)
        if unplaced < 0:
            continue
        new_pillars = popcount(sites & ~under)
        runs = before.runs + popcount(sites & ~(sites << 1)) + popcount(sites & ~before.sites)
        runs += new_pillars
        in_layer = listing.by_rows[
            unsigned(rows_left), unsigned(popcount(sites)), unsigned(unplaced)
        ]
        spare = listing.runs - runs - in_layer
        if spare < max(unplaced - supports, 0) + above:
            continue
        # A site in a column or a row that has none yet starts an upright run.
        used_columns = before.columns | sites
        used_lines = before.lines | ((sites > 0) << level.line)
        pillars = before.pillars + new_pillars
        unused = max(columns - popcount(used_columns), lines - popcount(used_lines))
        if spare < max(unused, columns + lines - 1 - pillars) + level_above:
            continue
        black = before.black + popcount(sites & black_columns)
        white = before.white + popcount(sites & ~black_columns)
        if min(black, white) > listing.minority:
            continue
        level.choice, level.sites = sites + 1, sites
        level.size, level.later = before.size, before.later
        level.unplaced, level.supports = unplaced, supports
        level.runs, level.pillars = runs, pillars
        level.columns, level.lines = used_columns, used_lines
        level.black, level.white = black, white
        return True
    return False


@step
def _fills_box(listing: _Listing, level: np.record) -> bool:
    return popcount(level.columns) + popcount(level.lines) == listing.box[0] + listing.box[1]


@step
def _has_cell(listing: _Listing, symmetry: int, cell: int) -> int:
    level, column = listing.images[symmetry, cell, 0], listing.images[symmetry, cell, 1]
    return (listing.levels[unsigned(level)].sites >> column) & 1


@step
def _may_sort_first(listing: _Listing, index: int) -> bool:
    """False if the levels up to `index` already show that an image sorts before the shape."""
    for symmetry in range(1, len(listing.images)):
        for cell in range(listing.images.shape[1]):
            if max(listing.images[0, cell, 0], listing.images[symmetry, cell, 0]) > index:
                break
            difference = _has_cell(listing, symmetry, cell) - _has_cell(listing, 0, cell)
            if difference < 0:
                return False
            if difference > 0:
                break
    return True


@step
def _is_connected(listing: _Listing) -> bool:
    """Flood from the first site. The levels without sites keep the layers' edges apart."""
    levels, layer = listing.levels, listing.box[1] + 1
    is_seeded = False
    for level in levels:
        level.reached = 0 if is_seeded else level.sites & -level.sites
        is_seeded |= level.sites > 0
    is_spreading = is_whole = True
    while is_spreading:
        is_spreading, is_whole = False, True
        for index in range(layer, len(levels) - layer):
            level = levels[index]
            near = (level.reached << 1) | level.reached | (level.reached >> 1)
            near |= levels[index - 1].reached | levels[index + 1].reached
            near |= levels[index - layer].reached | levels[index + layer].reached
            is_spreading |= (near & level.sites) != level.reached
            level.reached = near & level.sites
            is_whole &= level.reached == level.sites
    return is_whole


@step
def _write_shape(listing: _Listing, points: np.ndarray) -> None:
    count = 0
    for level in listing.levels:
        for column in range(listing.box[0]):
            if (level.sites >> column) & 1:
                points[count, 0] = column
                points[count, 1] = level.line
                points[count, 2] = level.layer
                count += 1
