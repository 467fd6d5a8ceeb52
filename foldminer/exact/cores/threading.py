"""Thread a chain through one core by depth-first search, paying for each move from the counters.

Every site of the core gets an H, and no other H may touch it. Strays go anywhere else.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import lowest_bit, popcount, signed, unsigned
from foldminer._numba.jit import kernel, step
from foldminer.exact.cores import counters
from foldminer.exact.cores.counters import P_ROLE, STRAY, STRAY_ROLE, TAKEN, none_negative
from foldminer.exact.groups import integer_record

_ROW_BITS = 9
_STRIDE = 1 << _ROW_BITS
_COLUMN = _STRIDE - 1
SIDES = (1, _STRIDE, -1, -_STRIDE)
_CANDIDATES_A_UNIT, _NEW_CORE_WORK = 8, 8
_MARGIN = 36
"""Rows of cells beyond the chain's reach, for the core itself."""

_FRAME = integer_record(  # one for each move of a plan, with the state before it
    "first stop",  # the sites left to try are `candidates[first:stop]`
    "even odd",  # the counters
    "rows columns",  # a bit for each that holds a stray
    "runs last_stray",  # the runs of the strays so far, and the site of the last one
)
_CURSOR = integer_record("active move evens odds")
"""Whether a core is being threaded, the move that is next, and the core's even and odd sites."""


class Strays(NamedTuple):
    """The most runs that the strays may have, and the sides that they then waste."""

    runs: int = 0
    even_waste: int = 0
    odd_waste: int = 0
    longest: int = 0
    """The most rows, or columns, that leave enough of the other for all the strays."""
    joined: bool = False
    """Whether they must form one cluster, which then has no empty row or column."""


class Threading(NamedTuple):
    """A threading in progress. After `thread` succeeds, `sites` holds the fold."""

    plan: np.ndarray
    strays: Strays
    offsets: np.ndarray
    """The even sites of the core, from 0, and its odd ones, from `area`. Then the steps to sites
    at odd distances, nearest first, and from `even_steps` those at even distances."""
    area: int
    even_steps: int
    cells: np.ndarray
    sites: np.ndarray
    """Each residue's site, or 0. The last entry stays 0, and stands for residues -1 and n."""
    frames: np.ndarray
    candidates: np.ndarray
    cursor: np.ndarray


def start_threading(plan: np.ndarray, length: int, area: int, strays: Strays) -> Threading:
    odd, even = _steps_within(length)
    return Threading(
        plan,
        strays,
        np.concatenate([np.zeros(2 * area, np.int64), odd, even]),
        area,
        2 * area + len(odd),
        np.zeros(_STRIDE * 2 * (length + _MARGIN), np.uint8),
        np.zeros(length + 1, np.int64),
        np.zeros(length + 1, _FRAME),
        np.empty(length * (area + 4) + 4 * (length + 1) ** 2, np.int64),
        np.zeros(1, _CURSOR),
    )


def back_to_last_stray(state: Threading) -> None:
    """After a fold, pass over all the others that have the same sites of H."""
    last = max(np.flatnonzero(state.plan["role"] == STRAY_ROLE), default=-1)
    later = state.plan["residue"][last + 1 :]
    state.cells[state.sites[later]] &= TAKEN - 1
    state.sites[later] = 0
    state.cursor["move"] = last
    state.cursor["active"] = last >= 0


@lru_cache(maxsize=64)
def _steps_within(reach: int) -> tuple[np.ndarray, np.ndarray]:
    """(d + 1)**2 steps have a length of at most d and of d's parity."""
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    distances = abs(x) + abs(y)
    nearest = np.argsort(distances, kind="stable")
    steps, odd = (y * _STRIDE + x)[nearest], distances[nearest] % 2 == 1
    return steps[odd], steps[~odd]


@kernel
def thread(state: Threading, shapes: np.ndarray, allowance: int) -> tuple[bool, int, int]:
    """Returns whether a fold was found, how many of the shapes were taken up, and the work."""
    taken = spent = 0
    while spent < allowance:
        if state.cursor[0].active:
            found, work = _thread_core(state, allowance - spent)
            spent += work
            if found:
                return True, taken, spent
        elif taken == len(shapes):
            break
        else:
            _take_core(state, shapes[taken])
            taken += 1
            spent += _NEW_CORE_WORK
    return False, taken, spent


@step
def _take_core(state: Threading, shape: np.record) -> None:
    """Clear the last core off the cells, and put this one on them."""
    cursor = state.cursor[0]
    _add_core(state, signed(-1))  # numba would compile it anew for each literal
    cursor.evens = cursor.odds = 0
    corner = len(state.cells) // 2 + _STRIDE // 2
    corner += _parity(corner) ^ shape.phase
    for index in range(1, shape.height + 1):
        row = signed(shape.rows[index])
        while row:
            site = corner + index * _STRIDE + lowest_bit(row)
            row &= row - 1
            if _parity(site):
                state.offsets[state.area + cursor.odds] = site
                cursor.odds += 1
            else:
                state.offsets[cursor.evens] = site
                cursor.evens += 1
    _add_core(state, signed(1))
    cursor.active = True
    cursor.move = 0
    first = state.frames[0]
    first.even = shape.even + counters.STRAY_WASTE * state.strays.even_waste
    first.odd = shape.odd + counters.STRAY_WASTE * state.strays.odd_waste
    if len(state.plan) > 0:
        _list_candidates(state, state.plan[0], first)


@step
def _parity(site: int) -> int:
    return (site ^ (site >> _ROW_BITS)) & 1


@step
def _add_core(state: Threading, sign: int) -> None:
    """Add the core to the cells, or with a sign of -1 take it off."""
    evens, odds = state.cursor[0].evens, state.cursor[0].odds
    for index in range(evens + odds):
        site = state.offsets[index if index < evens else state.area + index - evens]
        state.cells[site] += sign * counters.IN_CORE
        for side in SIDES:
            state.cells[site + side] += sign


@step
def _thread_core(state: Threading, allowance: int) -> tuple[bool, int]:
    """Go on until the core has a fold, or has none. Returns whether it has, and the work."""
    cursor, plan = state.cursor[0], state.plan
    depth = cursor.move
    work = 0
    while work < allowance and 0 <= depth < len(plan):
        frame, move = state.frames[unsigned(depth)], plan[unsigned(depth)]
        _lift(state, move.residue)
        if frame.stop == frame.first:
            depth -= 1
            continue
        frame.stop -= 1
        work += 1
        if _place(state, move, state.candidates[unsigned(frame.stop)], depth):
            depth += 1
            if depth < len(plan):
                after = state.frames[unsigned(depth)]
                after.first = frame.stop
                work += _list_candidates(state, plan[unsigned(depth)], after)
                depth -= after.stop == after.first
    cursor.move = depth
    cursor.active = depth >= 0
    return depth == len(plan), work


@step
def _list_candidates(state: Threading, move: np.record, frame: np.record) -> int:
    """Stack up the sites that the counters can afford for a move. Returns the extra work."""
    base = state.sites[move.anchor]
    reach = abs(move.residue - move.anchor)
    own = frame.odd if _charges_odd(move) else frame.even
    stop = frame.first
    if reach == 1 and move.anchor >= 0:
        for side in SIDES:
            stop = _offer(state, move, base + side, own, stop)
        frame.stop = stop
        return 0
    if move.role < P_ROLE:  # any site of the core that has its parity
        base = 0
        start = state.area * (move.residue & 1)
        count = state.cursor[0].odds if move.residue & 1 else state.cursor[0].evens
    else:  # any site within reach of the anchor
        start = 2 * state.area if reach & 1 else state.even_steps
        count = (reach + 1) ** 2
    for index in range(start, start + count):
        stop = _offer(state, move, base + state.offsets[unsigned(index)], own, stop)
    frame.stop = stop
    return count // _CANDIDATES_A_UNIT


@step
def _offer(state: Threading, move: np.record, site: int, own: int, stop: int) -> int:
    """Write a candidate, and return the new top of the stack, which is above it if it will do."""
    state.candidates[unsigned(stop)] = site
    return stop + (none_negative(own - _cost(state, move, site)) & _in_reach(state, move, site))


@step
def _charges_odd(move: np.record) -> bool:
    """A P is charged to the counters of the H that it can touch."""
    return ((move.residue + (move.role >= P_ROLE)) & 1) == 1


@step
def _cost(state: Threading, move: np.record, site: int) -> int:
    kind = state.cells[unsigned(site)] & counters.SITE_KIND
    return counters.PLACEMENT_COSTS[unsigned(move.role), unsigned(kind)]


@step
def _place(state: Threading, move: np.record, site: int, depth: int) -> bool:
    """Put the move's residue on a site and fill in the next frame, unless the strays do not fit."""
    frame, after = state.frames[unsigned(depth)], state.frames[unsigned(depth + 1)]
    cost = _cost(state, move, site)
    odd_cost = cost * _charges_odd(move)
    after.even, after.odd = frame.even - (cost - odd_cost), frame.odd - odd_cost
    if move.strays_left >= 0 and not _strays_fit(state, move, site, depth):
        return False
    state.cells[unsigned(site)] |= TAKEN + STRAY * (move.role == STRAY_ROLE)
    state.sites[unsigned(move.residue)] = site
    return True


@step
def _lift(state: Threading, residue: int) -> None:
    """Does no harm to a residue that is not placed."""
    state.cells[unsigned(state.sites[unsigned(residue)])] &= TAKEN - 1
    state.sites[unsigned(residue)] = 0


@step
def _in_reach(state: Threading, move: np.record, site: int) -> bool:
    if move.goal < 0:
        return True
    goal = state.sites[move.goal]
    across = abs((site & _COLUMN) - (goal & _COLUMN))
    return across + abs((site >> _ROW_BITS) - (goal >> _ROW_BITS)) <= abs(move.goal - move.residue)


@step
def _strays_fit(state: Threading, move: np.record, site: int, depth: int) -> bool:
    """Charge for the sides of strays that the move wastes, and test their count of runs."""
    frame, after = state.frames[depth], state.frames[depth + 1]
    after.rows, after.columns = frame.rows, frame.columns
    after.runs, after.last_stray = frame.runs, frame.last_stray
    is_stray = move.role == STRAY_ROLE
    wasted = 0
    for side in SIDES:
        beside = state.cells[site + side] & (TAKEN | STRAY)
        if is_stray and (beside & STRAY):
            after.runs -= 1
        elif beside == (TAKEN if is_stray else TAKEN | STRAY):
            before, beyond = state.sites[move.residue - 1], state.sites[move.residue + 1]
            wasted += (site + side != before) & (site + side != beyond)
    if (move.residue + (not is_stray)) & 1:
        after.odd -= counters.STRAY_WASTE * wasted
    else:
        after.even -= counters.STRAY_WASTE * wasted
    if is_stray:
        other = frame.last_stray if state.strays.joined and frame.last_stray else site
        after.rows |= _lines(site >> _ROW_BITS, other >> _ROW_BITS)
        after.columns |= _lines(site & _COLUMN, other & _COLUMN)
        after.runs += 2
        after.last_stray = site
    rows, columns = popcount(after.rows), popcount(after.columns)
    runs = rows + columns if move.strays_left else after.runs
    fits = runs <= state.strays.runs and max(rows, columns) <= state.strays.longest
    return fits and none_negative(after.even & after.odd)


@step
def _lines(one: int, other: int) -> int:
    """A bit for each line from one to the other. Lines 64 apart share one, and count too few."""
    lines = 0
    for line in range(min(one, other), max(one, other) + 1):
        lines |= signed(1 << (line & 63))
    return lines
