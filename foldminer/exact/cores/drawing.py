"""Draw, row by row, every shape of a given area and count of runs that the ledgers can afford.

A shape is drawn in one orientation only, no wider than tall. Column c is bit c + 1 of a row. The
even residues stand on the black sites of a chessboard in *phase* 0 and on the white in phase 1.
The phases are drawn together, each with its own ledgers.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import popcount, signed, unsigned
from foldminer._numba.jit import kernel, step
from foldminer.exact.cores.ledger import NOOKS, least_row_cost, row_cost, solvent
from foldminer.exact.cores.rows import (
    HORIZON,
    MAX_WIDTH,
    fewest_runs_below,
    new_nooks,
    row_tables,
)
from foldminer.lattice.budget import Budget
from foldminer.runner.race import slice_size

TOP = 2
"""The index of the first row. Empty rows lie before it."""
_SPLIT_ROW = TOP + 2
EVEN_BITS = 0x5555
_ROW_WORK = 4
_FIRST_BATCH, _LARGEST_BATCH = 16, 4096

_ROW_FIELDS = ("sites", "choice", "area", "runs", "columns", "symmetric", "tilt", "nooks")
_JOIN_FIELDS = ("joined", "reached")
_LEDGER_FIELDS = ("phases", "black_even", "white_odd", "white_even", "black_odd")
_ROW = np.dtype([(name, np.int64) for name in _ROW_FIELDS + _JOIN_FIELDS + _LEDGER_FIELDS])
"""A row, and what is left after it: area, runs, nooks still owed, a bit for each phase that is
still solvent, and their ledgers, which lag a row behind. `joined` is set only if the rows so far
are one cluster."""

_CURSOR = np.dtype([(name, np.int64) for name in ("width", "row", "ticket")])
"""The drawing is over when `width` reaches 0."""

SHAPE = np.dtype(
    [("even", np.int64), ("odd", np.int64), ("rows", np.uint16, 2 * MAX_WIDTH + 2)]
    + [(name, np.uint8) for name in ("width", "height", "phase")],
    align=True,
)
"""A core, and the ledgers that it leaves. Its rows start at index 1, between empty ones. The site
at bit b of row r is even if b + r + phase is."""


class Drawing(NamedTuple):
    """One of `stripes` interleaved shares of the shapes that `open_ledgers` can afford."""

    area: int
    runs: int
    ledgers: tuple[int, ...]
    stripe: int = 0
    stripes: int = 1


class Cores(NamedTuple):
    """A drawing in progress."""

    lone_even: int
    lone_odd: int
    stripe: int
    stripes: int
    successors: np.ndarray
    mirrors: np.ndarray
    most_nooks: np.ndarray
    rest: np.ndarray
    rows: np.ndarray
    cursor: np.ndarray


Batch = tuple[np.ndarray, int]
"""Cores, and the work that it took to draw them."""


def drawn_batches(drawing: Drawing, budget: Budget) -> Iterator[Batch]:
    cores, size, is_over = _start_cores(drawing), _FIRST_BATCH, False
    while not is_over:
        batch = np.zeros(size, SHAPE)
        count, work, is_over = _draw_cores(cores, batch, slice_size(budget))
        yield batch[:count], work
        size = min(4 * size, _LARGEST_BATCH)


def _start_cores(drawing: Drawing) -> Cores:
    area, runs, (even, odd, lone_even, lone_odd), stripe, stripes = drawing
    rows = np.zeros(TOP + runs + 2, _ROW)
    nooks = lone_even + lone_odd
    rows[TOP - 1] = (0, 0, area, runs, 0, True, 0, nooks, False, 0, 0b11, even, odd, even, odd)
    width = min(runs, area + 1) // 2
    cursor = np.array([(width, 0, 0)], _CURSOR)
    tables = *row_tables(width), fewest_runs_below()
    return Cores(lone_even, lone_odd, stripe, stripes, *tables, rows, cursor)


@kernel
def _draw_cores(cores: Cores, batch: np.ndarray, allowance: int) -> tuple[int, int, bool]:
    """Go on drawing, into a zeroed batch. Returns the count, the work, and whether that was all."""
    cursor, rows, count, work = cores.cursor[0], cores.rows, 0, 0
    while work < allowance and cursor.width > 0 and count + 2 <= len(batch):
        work += _ROW_WORK
        if cursor.row < TOP:
            rows[TOP].choice = 0
            cursor.row = TOP
        elif not _next_row(cores, cursor.row):
            cursor.row -= 1
            cursor.width -= cursor.row < TOP
        elif not _in_stripe(cores, cursor.row):
            continue
        elif rows[cursor.row].area > 0:
            cursor.row += 1
            rows[cursor.row].choice = 0
        else:
            phases = _close(cores, cursor.row)
            while phases:
                _give_out(cores, ~phases & 1, batch[unsigned(count)])
                phases, count = phases & phases - 1, count + 1
    return count, work, cursor.width == 0


@step
def _next_row(cores: Cores, index: int) -> bool:
    """Give row `index` its next pattern from which an affordable shape could still follow."""
    row, above, width = cores.rows[index], cores.rows[index - 1], cores.cursor[0].width
    over, columns, area_above, runs_above = above.sites, above.columns, above.area, above.runs
    before, nooks_above = cores.rows[index - 2].sites, above.nooks
    rows_owed = width - (index - TOP + 1)
    reserved = max(rows_owed, np.int32(area_above - 1) // np.int32(width))
    start = (1 << 2 * width) // 3 + (over << width >> 1)
    for choice in range(row.choice, 1 << width):
        sites = signed(cores.successors[unsigned(start + choice)])
        runs = runs_above - popcount(sites & ~(sites << 1)) - popcount(sites & ~over)
        if runs < reserved or sites == 0:
            break
        area = area_above - popcount(sites)
        entry, missed = unsigned((1 << width) + (sites >> 1)), ~(columns | sites)
        walls = unsigned((missed >> 1 & 1) + 2 * (missed >> width & 1))
        nooks = max(nooks_above - popcount(new_nooks(before, over, sites)), 0)
        near_area, near_runs = unsigned(max(min(area, HORIZON), 0)), unsigned(min(runs, HORIZON))
        ahead = cores.most_nooks[entry, walls, near_area, near_runs]
        if (ahead - nooks) | (area - runs) < 0:
            continue
        unused = width - popcount(columns | sites)
        needed = cores.rest[unsigned(popcount(sites) + unused), unsigned(area)]
        slack = runs - unused - max(needed, rows_owed)
        room = min(area - max(unused, rows_owed), width * (runs - unused) - area)
        if (slack | room) < 0:
            continue
        mirror = cores.mirrors[entry]
        if above.symmetric and mirror < sites:
            continue
        row.sites, row.area, row.runs, row.nooks = sites, area, runs, nooks
        row.tilt = _tilt(cores.rows[TOP - 1], above, row)
        if row.tilt >= 0 and _pay(cores.rows, index) and _stays_whole(cores.rows, index):
            row.choice = choice + 1
            row.columns, row.symmetric = columns | sites, above.symmetric and mirror == sites
            return True
    return False


@step
def _tilt(whole: np.record, above: np.record, row: np.record) -> int:
    """How many more runs the shape's upper half has than its lower, once that is known; else 0.

    Turning the shape upside down changes the sign, so only one sign need be drawn. The halves
    share the row that holds the middle site, if there is one.
    """
    if 2 * row.area >= whole.area or 2 * above.area < whole.area:
        return above.tilt
    if 2 * above.area == whole.area:
        return whole.runs - 2 * above.runs - popcount(row.sites & above.sites)
    return whole.runs - 2 * row.runs - popcount(row.sites & ~(row.sites << 1)) - popcount(row.sites)


@step
def _pay(rows: np.ndarray, index: int) -> int:
    """Pay for the row above this one. Returns the phases that could pay for this one too."""
    row, above, before = rows[index], rows[index - 1], rows[index - 2].sites
    black = EVEN_BITS << (index & 1)
    on_black = row_cost(before, above.sites, row.sites, ~black)
    on_white = row_cost(before, above.sites, row.sites, black)
    row.black_even, row.black_odd = above.black_even - on_black, above.black_odd - on_black
    row.white_even, row.white_odd = above.white_even - on_white, above.white_odd - on_white
    on_black = least_row_cost(above.sites, row.sites, black)
    on_white = least_row_cost(above.sites, row.sites, ~black)
    row.phases = above.phases & (
        solvent((row.black_even - on_black) & (row.white_odd - on_white))
        + 2 * solvent((row.white_even - on_white) & (row.black_odd - on_black))
    )
    return row.phases


@step
def _stays_whole(rows: np.ndarray, index: int) -> bool:
    """Whether every cluster drawn so far goes on into this row."""
    sites, above = rows[index].sites, rows[index - 1]
    is_one_run = sites & sites + (sites & -sites) == 0
    shared = sites & above.sites
    rows[index].joined = is_one_run or (above.joined and _filled(shared, sites) == sites)
    return above.joined or _filled(shared, above.sites) == above.sites or _joins(rows, index, sites)


@step
def _joins(rows: np.ndarray, index: int, seeds: int) -> bool:
    """Whether the rows down to `index` connect all of the row above it to `seeds`, in its own."""
    above = rows[index - 1].sites
    for each in range(TOP, index + 1):
        rows[each].reached = 0
    rows[index + 1].reached, spreading = seeds, True
    while spreading:
        spreading = False
        for each in range(index, TOP - 1, -1):
            beside = (rows[each - 1].reached | rows[each + 1].reached) & rows[each].sites
            if beside & ~rows[each].reached:
                rows[each].reached, spreading = _filled(beside, rows[each].sites), True
    return rows[index - 1].reached == above and rows[index].reached == rows[index].sites


@step
def _filled(seeds: int, sites: int) -> int:
    """The runs of `sites` that hold a seed."""
    while (seeds << 1 | seeds >> 1) & sites & ~seeds:
        seeds |= (seeds << 1 | seeds >> 1) & sites
    return seeds


@step
def _in_stripe(cores: Cores, index: int) -> bool:
    """Deal the shapes out among the stripes by their first rows."""
    if index == _SPLIT_ROW or (index < _SPLIT_ROW and cores.rows[index].area == 0):
        cores.cursor[0].ticket += 1
        return cores.cursor[0].ticket % cores.stripes == cores.stripe
    return True


@step
def _close(cores: Cores, last: int) -> int:
    """The phases in which the finished shape is worth threading. The next row gets the ledgers."""
    row, below = cores.rows[last], cores.rows[last + 1]
    below.sites = 0
    if not _pay(cores.rows, last + 1):
        return 0
    below.black_even -= NOOKS * cores.lone_even
    below.white_even -= NOOKS * cores.lone_even
    below.black_odd -= NOOKS * cores.lone_odd
    below.white_odd -= NOOKS * cores.lone_odd
    phases = below.phases & (
        solvent(below.black_even & below.white_odd)
        + 2 * solvent(below.white_even & below.black_odd)
    )
    is_new = phases > 0 and (row.tilt > 0 or _first_image(cores, last))
    return phases * (is_new and (row.joined or _joins(cores.rows, last, row.sites & -row.sites)))


@step
def _give_out(cores: Cores, phase: int, shape: np.record) -> None:
    cursor = cores.cursor[0]
    below = cores.rows[cursor.row + 1]
    shape.even = below.white_even if phase else below.black_even
    shape.odd = below.black_odd if phase else below.white_odd
    shape.width, shape.height = cursor.width, cursor.row - TOP + 1
    shape.phase = phase + TOP - 1 & 1
    for index in range(TOP, cursor.row + 1):
        shape.rows[index - TOP + 1] = cores.rows[index].sites


@step
def _first_image(cores: Cores, last: int) -> bool:
    """Whether the shape sorts before its two images that are upside down."""
    width = cores.cursor[0].width
    for mirrored in range(2):
        for index in range(TOP, last + 1):
            image = cores.rows[last + TOP - index].sites
            if mirrored:
                image = cores.mirrors[(1 << width) + (image >> 1)]
            if image < cores.rows[index].sites:
                return False
            if image > cores.rows[index].sites:
                break
    return True
