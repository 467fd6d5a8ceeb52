"""List every fold inside a box, once up to rotation and reflection.

Walks start from each site of the box, in each of its orientations. One is kept if it touches the
low wall of every axis, which leaves one of its translations.
"""

from functools import cache, lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import lowest_bit, popcount, signed
from foldminer._numba.jit import kernel, step
from foldminer.errors import InputError
from foldminer.lattice.box import Box
from foldminer.lattice.geometry import Lattice
from foldminer.lattice.walker import symmetry_automaton

MOST_FOLDS = 1_000_000
_MOST_WORK, _WORK_A_CALL = 200_000_000, 1_000_000
_WALL = -1


class _Room(NamedTuple):
    """One orientation of a box. A mask has a bit for each site."""

    beside: np.ndarray
    """The next site by site and direction, or _WALL."""
    around: np.ndarray
    """The mask of each site's neighbours."""
    low_walls: np.ndarray
    """For each axis, the mask of the sites with coordinate 0."""
    transitions: np.ndarray


class _Walk(NamedTuple):
    """A depth-first search that can pause. The first four have an entry for each residue."""

    sites: np.ndarray
    directions: np.ndarray
    states: np.ndarray
    free: np.ndarray
    """The mask of the sites that are left once it is placed."""
    cursor: np.ndarray
    """In its one element, the residue to move next, which is 0 when all is done."""


@cache
def box_objection(box: Box, length: int, lattice: Lattice) -> str | None:
    """Why the folds of this length cannot be listed, if they cannot."""
    try:
        folds_inside(box, length, lattice)
    except InputError as error:
        return str(error)
    return None


@lru_cache(maxsize=4)
def folds_inside(box: Box, length: int, lattice: Lattice) -> np.ndarray:
    """A row of directions for each fold, in its canonical image, sorted."""
    if not 1 <= length <= box.sites:
        raise InputError(f"{length:,} residues do not fit the {box.sites} sites of a {box} box")
    if length == 1:
        return np.zeros((1, 0), np.uint8)
    parts, work = [], 0
    found = np.empty((MOST_FOLDS + 1, length - 1), np.uint8)
    for sides in sorted(set(permutations(box))):
        points = np.indices(sides).reshape(len(sides), -1).T
        room, count = _room(points, lattice), 0
        for site in _starts(points, length):
            walk = _start(site, len(points), length)
            while walk.cursor[0]:
                count, spent = _list_walks(room, walk, found, count, _WORK_A_CALL)
                work += spent
                if count > MOST_FOLDS or work > _MOST_WORK:
                    raise _too_many(box, length)
        parts.append(found[:count].copy())
    rows = np.unique(np.concatenate(parts).view(f"V{length - 1}"))
    if len(rows) > MOST_FOLDS:
        raise _too_many(box, length)
    return rows.view(np.uint8).reshape(len(rows), length - 1)


def _too_many(box: Box, length: int) -> InputError:
    return InputError(
        f"{length} residues have too many folds in a {box} box to list; the limit is "
        f"{MOST_FOLDS:,}, which allows a full 3x3x3 or 6x6 but not 3x3x4 or 7x7"
    )


def _room(points: np.ndarray, lattice: Lattice) -> _Room:
    leads_to = (points[:, None, None] + lattice.offsets[:, None] == points).all(axis=3)
    bits = 1 << np.arange(len(points))
    return _Room(
        beside=np.where(leads_to.any(axis=2), leads_to.argmax(axis=2), _WALL),
        around=leads_to.any(axis=1) @ bits,
        low_walls=(points.T == 0) @ bits,
        transitions=symmetry_automaton(lattice)[0],
    )


def _starts(points: np.ndarray, length: int) -> np.ndarray:
    """A walk alternates between the colours of a chessboard, so it needs enough of each."""
    colours = points.sum(axis=1) % 2
    alike = np.bincount(colours)[colours]
    return np.flatnonzero((alike >= (length + 1) // 2) & (len(points) - alike >= length // 2))


def _start(site: int, sites: int, length: int) -> _Walk:
    others = (1 << np.delete(np.arange(sites), site)).sum()
    return _Walk(
        sites=np.full(length, site),
        directions=np.full(length, -1),
        states=np.zeros(length, np.int64),
        free=np.full(length, others),
        cursor=np.array([1]),
    )


@kernel
def _list_walks(
    room: _Room, walk: _Walk, found: np.ndarray, count: int, allowance: int
) -> tuple[int, int]:
    """Add rows to the `count` that `found` has. Gives their new number, and the work done."""
    residue, last = walk.cursor[0], len(walk.sites) - 1
    work = 0
    while residue > 0 and work < allowance and count < len(found):
        work += 1
        if not _advance(room, walk, residue):
            residue -= 1
        elif residue < last:
            residue += _room_left(room, walk.sites[residue], walk.free[residue]) >= last - residue
        elif _touches_low_walls(room, walk.free[last]):
            for bond in range(last):
                found[count, bond] = walk.directions[bond + 1]
            count += 1
    walk.cursor[0] = residue
    return count, work


@step
def _advance(room: _Room, walk: _Walk, residue: int) -> bool:
    """Move a residue to its next free site, if there is one."""
    free = walk.free[residue - 1]
    for direction in range(walk.directions[residue] + 1, room.beside.shape[1]):
        site = room.beside[walk.sites[residue - 1], direction]
        state = room.transitions[walk.states[residue - 1], direction]
        if site != _WALL and state >= 0 and (free >> site) & 1:
            walk.sites[residue] = site
            walk.directions[residue] = direction
            walk.states[residue] = state
            walk.free[residue] = free & ~signed(1 << site)
            return True
    walk.directions[residue] = -1
    return False


@step
def _room_left(room: _Room, head: int, free: int) -> int:
    """At most how many residues can follow: the sites in reach, less all dead ends but one."""
    passable = free | signed(1 << head)
    frontier = room.around[head] & free
    reached = dead_ends = 0
    while frontier:
        site = lowest_bit(frontier)
        free &= ~signed(1 << site)
        frontier = (frontier | room.around[site]) & free
        reached += 1
        dead_ends += popcount(room.around[site] & passable) < 2
    return reached - max(dead_ends - 1, 0)


@step
def _touches_low_walls(room: _Room, free: int) -> bool:
    touches = True
    for wall in room.low_walls:
        touches &= (wall & ~free) != 0
    return touches
