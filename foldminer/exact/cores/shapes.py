"""List, row by row, every shape of a given area and count of runs that the counters can afford.

A shape is listed in one orientation only, no wider than tall. Column c is bit c + 1 of a row. The
even residues stand on the black sites of a chessboard in *phase* 0 and on the white in phase 1.
The phases are listed together, each with its own counters.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import popcount, signed, unsigned
from foldminer._numba.jit import kernel, step
from foldminer.exact.cores.counters import NOOKS, least_row_cost, none_negative, row_cost
from foldminer.exact.cores.rows import FEWEST_RUNS, HORIZON, MAX_WIDTH, Lookups, lookups, new_nooks
from foldminer.exact.groups import EVEN_BITS, integer_record
from foldminer.lattice.budget import Budget
from foldminer.runner.race import slice_size

_TOP = 2  # the index of the first row, after two empty ones
_SPLIT_ROW = _TOP + 2
_BOTH_PHASES = 0b11
_ROW_WORK = 4
_FIRST_BATCH, _LARGEST_BATCH = 16, 4096

_ROW = integer_record(
    "sites choice",  # the row, and the next of the successors of the row above to try in its place
    "area runs nooks",  # what the rows below still have to add
    "columns",  # those that any row so far has used
    "symmetric",  # whether every row so far is its own mirror image
    "imbalance",  # see `_imbalance`
    "joined",  # set only if the rows so far are one cluster
    "reached",  # the sites that the flood in `_connects` has come to
    "phases",  # a bit for each phase whose counters still suffice
    "black_even white_odd white_even black_odd",  # the counters of phase 0 and 1, a row behind
)
_CURSOR = integer_record("width row prefixes")
"""The listing is over when `width` reaches 0. `prefixes` counts those dealt out to the parts."""

SHAPE = np.dtype(
    [("even", np.int64), ("odd", np.int64), ("rows", np.uint16, 2 * MAX_WIDTH + 2)]
    + [(name, np.uint8) for name in ("width", "height", "phase")],
    align=True,
)
"""A core, and the counters that it leaves. Its rows start at index 1, between empty ones. The site
at bit b of row r is even if b + r + phase is."""


class Query(NamedTuple):
    """Asks for one of `parts` interleaved parts of the shapes that `initial_counters` afford."""

    area: int
    runs: int
    even: int
    odd: int
    lone_even: int
    lone_odd: int
    part: int = 0
    parts: int = 1


class _Listing(NamedTuple):
    query: Query
    lookups: Lookups
    rows: np.ndarray
    cursor: np.ndarray


def shape_batches(query: Query, budget: Budget) -> Iterator[tuple[np.ndarray, int]]:
    """Arrays of SHAPE, each with the work that it took."""
    rows = np.zeros(_TOP + query.runs + 2, _ROW)
    start = rows[_TOP - 1]
    start["area"], start["runs"] = query.area, query.runs
    start["nooks"] = query.lone_even + query.lone_odd
    start["symmetric"] = True
    start["phases"] = _BOTH_PHASES
    start["black_even"] = start["white_even"] = query.even
    start["black_odd"] = start["white_odd"] = query.odd
    widest = min(query.runs, query.area + 1) // 2
    listing = _Listing(query, lookups(widest), rows, np.array([(widest, 0, 0)], _CURSOR))
    size = _FIRST_BATCH
    while True:
        batch = np.zeros(size, SHAPE)
        count, work, is_over = _list_shapes(listing, batch, slice_size(budget))
        yield batch[:count], work
        if is_over:
            return
        size = min(4 * size, _LARGEST_BATCH)


@kernel
def _list_shapes(listing: _Listing, batch: np.ndarray, allowance: int) -> tuple[int, int, bool]:
    """Go on listing, into a zeroed batch. Returns the count, the work, and whether that was all."""
    cursor, rows = listing.cursor[0], listing.rows
    count = work = 0
    while work < allowance and cursor.width > 0 and count + 2 <= len(batch):
        work += _ROW_WORK
        if cursor.row < _TOP:
            cursor.row = _TOP
            rows[_TOP].choice = 0
        elif not _next_row(listing, cursor.row):
            cursor.row -= 1
            cursor.width -= cursor.row < _TOP
        elif not _in_part(listing, cursor.row):
            continue
        elif rows[cursor.row].area > 0:
            cursor.row += 1
            rows[cursor.row].choice = 0
        else:
            phases = _finish(listing, cursor.row)
            for phase in range(2):
                if (phases >> phase) & 1:
                    _write_shape(listing, phase, batch[unsigned(count)])
                    count += 1
    return count, work, cursor.width == 0


@step
def _next_row(listing: _Listing, index: int) -> bool:
    """Give row `index` its next pattern from which an affordable shape could still follow."""
    above, row = listing.rows[index - 1], listing.rows[index]
    # In locals, these stay in registers through the loop.
    before, over, used = listing.rows[index - 2].sites, above.sites, above.columns
    area_left, runs_left, nooks_left = above.area, above.runs, above.nooks
    width = listing.cursor[0].width
    rows_to_square = width - (index - _TOP + 1)
    rows_to_come = max(rows_to_square, np.int32(area_left - 1) // np.int32(width))
    successors_start = (1 << (2 * width)) // 3 + ((over >> 1) << width)
    for choice in range(row.choice, 1 << width):
        sites = signed(listing.lookups.successors[unsigned(successors_start + choice)])
        runs = runs_left - _runs_in(sites) - popcount(sites & ~over)
        if runs < rows_to_come or sites == 0:
            break  # the later successors take still more runs
        area = area_left - popcount(sites)
        nooks = max(nooks_left - popcount(new_nooks(before, over, sites)), 0)
        columns = used | sites

        # The rows below must be able to add the nooks, and add at most one run for each site.
        entry = unsigned((1 << width) + (sites >> 1))
        walls = unsigned(((~columns >> 1) & 1) + 2 * ((~columns >> width) & 1))
        near_area, near_runs = unsigned(max(min(area, HORIZON), 0)), unsigned(min(runs, HORIZON))
        most_nooks = listing.lookups.most_nooks[entry, walls, near_area, near_runs]
        if ((most_nooks - nooks) | (area - runs)) < 0:  # either is negative, in one branch
            continue
        # They must use every column and make the shape as tall as wide, with just these runs.
        unused = width - popcount(columns)
        fewest_runs = FEWEST_RUNS[unsigned(popcount(sites) + unused), unsigned(area)]
        spare_runs = runs - unused - max(fewest_runs, rows_to_square)
        least_area, most_area = max(unused, rows_to_square), width * (runs - unused)
        if (spare_runs | (area - least_area) | (most_area - area)) < 0:
            continue
        mirror = listing.lookups.mirrors[entry]
        if above.symmetric and mirror < sites:
            continue

        row.sites, row.columns = sites, columns
        row.area, row.runs, row.nooks = area, runs, nooks
        row.imbalance = _imbalance(listing.query, above, row)
        if row.imbalance >= 0 and _pay(listing.rows, index) and _stays_whole(listing.rows, index):
            row.choice = choice + 1
            row.symmetric = above.symmetric and mirror == sites
            return True
    return False


@step
def _runs_in(sites: int) -> int:
    """The runs along a row: its sites that have none to their left."""
    return popcount(sites & ~(sites << 1))


@step
def _imbalance(whole: Query, above: np.record, row: np.record) -> int:
    """How many more runs the shape's upper half has than its lower, once that is known; else 0.

    Turning the shape upside down changes the sign, so only one sign need be listed. The halves
    share the row that holds the middle site, if there is one.
    """
    if 2 * row.area >= whole.area or 2 * above.area < whole.area:
        return above.imbalance
    if 2 * above.area == whole.area:
        return whole.runs - 2 * above.runs - popcount(row.sites & above.sites)
    return whole.runs - 2 * row.runs - _runs_in(row.sites) - popcount(row.sites)


@step
def _pay(rows: np.ndarray, index: int) -> int:
    """Pay for the row above this one. Returns the phases that could pay for this one too."""
    before, above, row = rows[index - 2], rows[index - 1], rows[index]
    black = EVEN_BITS << (index & 1)
    on_black = row_cost(before.sites, above.sites, row.sites, ~black)
    on_white = row_cost(before.sites, above.sites, row.sites, black)
    row.black_even, row.black_odd = above.black_even - on_black, above.black_odd - on_black
    row.white_even, row.white_odd = above.white_even - on_white, above.white_odd - on_white
    on_black = least_row_cost(above.sites, row.sites, black)
    on_white = least_row_cost(above.sites, row.sites, ~black)
    phase_0 = none_negative((row.black_even - on_black) & (row.white_odd - on_white))
    phase_1 = none_negative((row.white_even - on_white) & (row.black_odd - on_black))
    row.phases = above.phases & (phase_0 + 2 * phase_1)
    return row.phases


@step
def _stays_whole(rows: np.ndarray, index: int) -> bool:
    """Whether every cluster so far goes on into this row."""
    above, row = rows[index - 1], rows[index]
    shared = row.sites & above.sites
    row.joined = _runs_in(row.sites) == 1 or (
        above.joined and _fill(shared, row.sites) == row.sites
    )
    if above.joined or _fill(shared, above.sites) == above.sites:
        return True
    return _connects(rows, index, row.sites)


@step
def _connects(rows: np.ndarray, index: int, seeds: int) -> bool:
    """Whether a flood from `seeds` in row `index` reaches all of that row and the one above."""
    for each in range(_TOP, index + 1):
        rows[each].reached = 0
    rows[index + 1].reached = seeds
    spreading = True
    while spreading:
        spreading = False
        for each in range(index, _TOP - 1, -1):
            beside = (rows[each - 1].reached | rows[each + 1].reached) & rows[each].sites
            if beside & ~rows[each].reached:
                rows[each].reached = _fill(beside, rows[each].sites)
                spreading = True
    above, row = rows[index - 1], rows[index]
    return above.reached == above.sites and row.reached == row.sites


@step
def _fill(seeds: int, sites: int) -> int:
    """The runs of `sites` that hold a seed."""
    while ((seeds << 1) | (seeds >> 1)) & sites & ~seeds:
        seeds |= ((seeds << 1) | (seeds >> 1)) & sites
    return seeds


@step
def _in_part(listing: _Listing, index: int) -> bool:
    """Deal the shapes out among the parts by their first rows."""
    if index == _SPLIT_ROW or (index < _SPLIT_ROW and listing.rows[index].area == 0):
        listing.cursor[0].prefixes += 1
        return listing.cursor[0].prefixes % listing.query.parts == listing.query.part
    return True


@step
def _finish(listing: _Listing, last: int) -> int:
    """The phases in which the whole shape is worth threading. The next row gets the counters."""
    row, below = listing.rows[last], listing.rows[last + 1]
    below.sites = 0
    if not _pay(listing.rows, last + 1):
        return 0
    below.black_even -= NOOKS * listing.query.lone_even
    below.white_even -= NOOKS * listing.query.lone_even
    below.black_odd -= NOOKS * listing.query.lone_odd
    below.white_odd -= NOOKS * listing.query.lone_odd
    phase_0 = none_negative(below.black_even & below.white_odd)
    phase_1 = none_negative(below.white_even & below.black_odd)
    phases = below.phases & (phase_0 + 2 * phase_1)
    is_new = phases > 0 and (row.imbalance > 0 or _is_first_image(listing, last))
    first_site = row.sites & -row.sites
    return phases if is_new and (row.joined or _connects(listing.rows, last, first_site)) else 0


@step
def _write_shape(listing: _Listing, phase: int, shape: np.record) -> None:
    cursor = listing.cursor[0]
    below = listing.rows[cursor.row + 1]
    shape.even = below.white_even if phase else below.black_even
    shape.odd = below.black_odd if phase else below.white_odd
    shape.width, shape.height = cursor.width, cursor.row - _TOP + 1
    shape.phase = (phase + _TOP - 1) & 1
    for index in range(_TOP, cursor.row + 1):
        shape.rows[index - _TOP + 1] = listing.rows[index].sites


@step
def _is_first_image(listing: _Listing, last: int) -> bool:
    """Whether the shape sorts before its two images that are upside down."""
    width = listing.cursor[0].width
    for mirrored in range(2):
        for index in range(_TOP, last + 1):
            image = listing.rows[last + _TOP - index].sites
            if mirrored:
                image = listing.lookups.mirrors[(1 << width) + (image >> 1)]
            if image < listing.rows[index].sites:
                return False
            if image > listing.rows[index].sites:
                break
    return True
