"""Thread a chain through one core by depth-first search, paying for each move from the ledgers.

Every site of the core gets an H, and no other H may touch it. Strays go anywhere else.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import lowest_bit, popcount, signed, unsigned
from foldminer._numba.jit import step
from foldminer.exact.cores.ledger import (
    IN_CORE,
    P_ROLE,
    PLACEMENT_COSTS,
    STRAY,
    STRAY_ROLE,
    STRAY_WASTE,
    TAKEN,
    TERRAIN,
    solvent,
)

ROW_BITS = 9
STRIDE = 1 << ROW_BITS
_SIDES = (1, STRIDE, -1, -STRIDE)
_CANDIDATES_A_UNIT = 8
_MARGIN = 36
"""Rows of the grid beyond the chain's reach, for the core itself."""

_FRAME_FIELDS = ("first", "stop", "even", "odd", "rows", "columns", "runs", "stray")
_FRAME = np.dtype([(name, np.int64) for name in _FRAME_FIELDS])
"""One move of a plan: the sites left to try, which are `candidates[first:stop]`, and the state
before it: the ledgers, the rows and columns that hold strays, their runs so far, and the
site of the last one."""

_CURSOR = np.dtype([(name, np.int64) for name in ("active", "move", "evens", "odds")])


class Strays(NamedTuple):
    """The most runs that the strays may have, and the sides that they then waste."""

    runs: int = 0
    even_waste: int = 0
    odd_waste: int = 0
    longest: int = 0
    """The most rows, or columns, that leave enough of the other for all the strays."""
    joined: bool = False
    """Whether they must form one cluster, which then has no empty row or column."""


class Fitting(NamedTuple):
    """A threading in progress. After `fit_core` succeeds, `sites` holds the fold."""

    plan: np.ndarray
    strays: Strays
    costs: np.ndarray
    offsets: np.ndarray
    """The even sites of the core, from 0, and its odd ones, from `area`. Then the steps to sites
    at odd distances, nearest first, and from `even_steps` those at even distances."""
    area: int
    even_steps: int
    grid: np.ndarray
    sites: np.ndarray
    """Each residue's site, or 0. The last entry stays 0, and stands for residues -1 and n."""
    frames: np.ndarray
    candidates: np.ndarray
    cursor: np.ndarray


def start_fitting(plan: np.ndarray, length: int, area: int, strays: Strays) -> Fitting:
    odd, even = _steps_within(length)
    return Fitting(
        plan,
        strays,
        PLACEMENT_COSTS,
        np.concatenate([np.zeros(2 * area, np.int64), odd, even]),
        area,
        2 * area + len(odd),
        np.zeros(STRIDE * 2 * (length + _MARGIN), np.uint8),
        np.zeros(length + 1, np.int64),
        np.zeros(length + 1, _FRAME),
        np.empty(length * (area + 4) + 4 * (length + 1) ** 2, np.int64),
        np.zeros(1, _CURSOR),
    )


@lru_cache(maxsize=64)
def _steps_within(reach: int) -> tuple[np.ndarray, np.ndarray]:
    """(d + 1)**2 steps have a length of at most d and of d's parity."""
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    distances = abs(x) + abs(y)
    nearest = np.argsort(distances, kind="stable")
    steps, odd = (y * STRIDE + x)[nearest], distances[nearest] % 2 == 1
    return steps[odd], steps[~odd]


@step
def take_core(fitting: Fitting, drawn: np.record) -> None:
    """Clear the last core off the grid, and put this one on it."""
    cursor = fitting.cursor[0]
    _paint(fitting, signed(-1))  # numba would compile it anew for each literal
    cursor.evens = cursor.odds = 0
    corner = len(fitting.grid) // 2 + STRIDE // 2
    corner += _parity(corner) ^ drawn.phase
    for index in range(1, drawn.height + 1):
        row = signed(drawn.rows[index])
        while row:
            site = corner + index * STRIDE + lowest_bit(row)
            row &= row - 1
            if _parity(site):
                fitting.offsets[fitting.area + cursor.odds] = site
                cursor.odds += 1
            else:
                fitting.offsets[cursor.evens] = site
                cursor.evens += 1
    _paint(fitting, signed(1))
    cursor.active, cursor.move = True, 0
    first = fitting.frames[0]
    first.even = drawn.even + STRAY_WASTE * fitting.strays.even_waste
    first.odd = drawn.odd + STRAY_WASTE * fitting.strays.odd_waste
    if len(fitting.plan) > 0:
        _list_candidates(fitting, fitting.plan[0], first)


@step
def _parity(site: int) -> int:
    return (site ^ (site >> ROW_BITS)) & 1


@step
def _paint(fitting: Fitting, sign: int) -> None:
    cursor, grid = fitting.cursor[0], fitting.grid
    for index in range(cursor.evens + cursor.odds):
        site = fitting.offsets[index + (fitting.area - cursor.evens) * (index >= cursor.evens)]
        grid[site] += sign * IN_CORE
        for side in _SIDES:
            grid[site + side] += sign


@step
def fit_core(fitting: Fitting, allowance: int) -> tuple[bool, int]:
    """Go on threading. Returns whether a fold was found, and the work spent.

    The cursor stops being active once the core is shown to have none.
    """
    cursor, plan = fitting.cursor[0], fitting.plan
    depth, work = cursor.move, 0
    while work < allowance and 0 <= depth < len(plan):
        frame, move = fitting.frames[unsigned(depth)], plan[unsigned(depth)]
        _lift(fitting, move.residue)
        if frame.stop == frame.first:
            depth -= 1
            continue
        frame.stop -= 1
        work += 1
        if _place(fitting, move, fitting.candidates[unsigned(frame.stop)], depth):
            depth += 1
            if depth < len(plan):
                after = fitting.frames[unsigned(depth)]
                after.first = frame.stop
                work += _list_candidates(fitting, plan[unsigned(depth)], after)
                depth -= after.stop == after.first
    cursor.move, cursor.active = depth, depth >= 0
    return depth == len(plan), work


@step
def _list_candidates(fitting: Fitting, move: np.record, frame: np.record) -> int:
    """Stack up the sites that the ledger can afford for a move. Returns the extra work."""
    base, reach = fitting.sites[move.anchor], abs(move.residue - move.anchor)
    ledger, stop = frame.odd if _charges_odd(move) else frame.even, frame.first
    if reach == 1 and move.anchor >= 0:
        for side in _SIDES:
            stop = _offer(fitting, move, base + side, ledger, stop)
        frame.stop = stop
        return 0
    if move.role < P_ROLE:
        cursor, odd = fitting.cursor[0], move.residue & 1
        base, start, count = 0, fitting.area * odd, cursor.odds if odd else cursor.evens
    else:
        start, count = 2 * fitting.area if reach & 1 else fitting.even_steps, (reach + 1) ** 2
    for index in range(start, start + count):
        stop = _offer(fitting, move, base + fitting.offsets[unsigned(index)], ledger, stop)
    frame.stop = stop
    return count // _CANDIDATES_A_UNIT


@step
def _offer(fitting: Fitting, move: np.record, site: int, ledger: int, stop: int) -> int:
    fitting.candidates[unsigned(stop)] = site
    return stop + (
        solvent(ledger - _cost(fitting, move, site)) & _within_reach(fitting, move, site)
    )


@step
def _charges_odd(move: np.record) -> bool:
    """A P is charged to the ledger of the H that it can touch."""
    return (move.residue + (move.role >= P_ROLE)) & 1 == 1


@step
def _cost(fitting: Fitting, move: np.record, site: int) -> int:
    return fitting.costs[unsigned(move.role), unsigned(fitting.grid[unsigned(site)] & TERRAIN)]


@step
def _place(fitting: Fitting, move: np.record, site: int, depth: int) -> bool:
    """Put the move's residue on a site and fill in the next frame, unless the strays object."""
    frame, after = fitting.frames[unsigned(depth)], fitting.frames[unsigned(depth + 1)]
    cost, odd = _cost(fitting, move, site), _charges_odd(move)
    after.even, after.odd = frame.even - cost * (not odd), frame.odd - cost * odd
    if move.strays_left >= 0 and not _strays_fit(fitting, move, site, depth):
        return False
    fitting.grid[unsigned(site)] |= TAKEN + STRAY * (move.role == STRAY_ROLE)
    fitting.sites[unsigned(move.residue)] = site
    return True


@step
def _lift(fitting: Fitting, residue: int) -> None:
    """Does no harm to a residue that is not placed."""
    fitting.grid[unsigned(fitting.sites[unsigned(residue)])] &= TAKEN - 1
    fitting.sites[unsigned(residue)] = 0


@step
def _within_reach(fitting: Fitting, move: np.record, site: int) -> bool:
    if move.goal < 0:
        return True
    goal = fitting.sites[move.goal]
    across = abs((site & STRIDE - 1) - (goal & STRIDE - 1))
    return across + abs((site >> ROW_BITS) - (goal >> ROW_BITS)) <= abs(move.goal - move.residue)


@step
def _strays_fit(fitting: Fitting, move: np.record, site: int, depth: int) -> bool:
    """Charge for the sides of strays that the move wastes, and test their count of runs."""
    frame, after = fitting.frames[depth], fitting.frames[depth + 1]
    after.rows, after.columns = frame.rows, frame.columns
    after.runs, after.stray = frame.runs, frame.stray
    is_stray, wasted = move.role == STRAY_ROLE, 0
    for side in _SIDES:
        beside = fitting.grid[site + side] & (TAKEN | STRAY)
        if is_stray and beside & STRAY:
            after.runs -= 1
        elif beside == (TAKEN if is_stray else TAKEN | STRAY):
            wasted += not _bonded(fitting, move.residue, site + side)
    if (move.residue + (not is_stray)) & 1:
        after.odd -= STRAY_WASTE * wasted
    else:
        after.even -= STRAY_WASTE * wasted
    if is_stray:
        other = frame.stray if fitting.strays.joined and frame.stray else site
        after.rows |= _lines(site >> ROW_BITS, other >> ROW_BITS)
        after.columns |= _lines(site & STRIDE - 1, other & STRIDE - 1)
        after.runs, after.stray = after.runs + 2, site
    rows, columns = popcount(after.rows), popcount(after.columns)
    runs = rows + columns if move.strays_left else after.runs
    fits = runs <= fitting.strays.runs and max(rows, columns) <= fitting.strays.longest
    return fits and solvent(after.even & after.odd)


@step
def _lines(one: int, other: int) -> int:
    """A bit for each line from one to the other. Lines 64 apart share one, and count too few."""
    lines = 0
    for line in range(min(one, other), max(one, other) + 1):
        lines |= 1 << (line & 63)
    return lines


@step
def _bonded(fitting: Fitting, residue: int, site: int) -> bool:
    return site == fitting.sites[residue - 1] or site == fitting.sites[residue + 1]
