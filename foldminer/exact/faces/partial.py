"""A partial fold: some residues on sites, in any order, and some sites closed to H."""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import popcount, unsigned
from foldminer._numba.jit import step
from foldminer._numba.lanes import BIT_LANES, Vector, count_bits
from foldminer.exact.faces.window import (
    SITES,
    add,
    around,
    centring,
    crowding,
    diagonals,
    get,
    lines_in,
    moved,
    put,
    spot,
)
from foldminer.exact.groups import face_counts

LONGEST = 63
"""Sets of residues are words, with bit i for residue i."""
EVENS = 0x5555_5555_5555_5555

_MOST_MOVES = 20
"""Of the window, on the way to one fold. It could otherwise go to and fro for ever."""

_BOARDS = ("h", "p", "closed", "owes", "owes_two")
PARTIAL = np.dtype(
    [(name, np.uint16, (2, BIT_LANES)) for name in _BOARDS]
    + [("sites", np.uint8, LONGEST + 1), ("spare", np.int64, 2)]
    + [("placed", np.int64), ("moves", np.int64)]
)
"""Boards by parity: the H, the P, the sites that no H may take, and the H that have yet to get a
bonded P, or two. `spare` is how many more faces the even H may waste, and the odd."""


class Aim(NamedTuple):
    """A chain, and how many faces its even H may waste in all, and its odd."""

    residues: int
    h: int
    mixed: int
    """Bit i is set if the bond after residue i joins an H and a P."""
    waste: tuple[int, int]


def aim_for(group: int, length: int, contacts: int) -> Aim:
    residues, (even, odd) = (1 << length) - 1, face_counts(group, length)
    mixed = (group ^ group >> 1) & residues >> 1
    return Aim(residues, group, mixed, (even - contacts, odd - contacts))


def lines_of(partial: np.void) -> np.ndarray:
    """The lines of the placed residues, in the chain's order."""
    residues = np.flatnonzero(partial["placed"] >> np.arange(LONGEST) & 1)
    return diagonals(partial["sites"][residues].astype(np.int64), residues & 1)


def recentre(partial: np.void, wanted: np.ndarray) -> bool:
    """Move the window so that the `wanted` sites become habitable too. False if they cannot."""
    move = centring(np.hstack([lines_of(partial), lines_in(wanted)]))
    if move is None or partial["moves"] == _MOST_MOVES:
        return False
    for name in _BOARDS:
        partial[name] = moved(partial[name], *move)
    partial["sites"] += np.uint8((BIT_LANES * move[0] + move[1]) % SITES)
    partial["moves"] += 1
    return True


@step
def mixed_bonds(aim: Aim, residue: int, partners: int) -> int:
    """How many bonds join a residue to those of `partners` that are of the other kind."""
    to_next, to_last = aim.mixed & partners >> 1, (aim.mixed & partners) << 1
    return (to_next >> residue & 1) + (to_last >> residue & 1)


@step
def place(aim: Aim, partial: np.record, residue: int, site: int) -> None:
    parity, here = residue & 1, spot(site)
    if aim.h >> residue & 1:
        add(partial.h, parity, here)
        owed = mixed_bonds(aim, residue, ~partial.placed)
        if owed > 0:
            add(partial.owes, parity, here)
        if owed > 1:
            add(partial.owes_two, parity, here)
    else:
        add(partial.p, parity, here)
        add(partial.closed, parity, here)
        partners = aim.h & partial.placed
        if partners << 1 >> residue & 1:
            _repay(partial, residue - 1)
        if partners >> 1 >> residue & 1:
            _repay(partial, residue + 1)
    partial.sites[unsigned(residue)] = site
    partial.placed |= 1 << residue


@step
def _repay(partial: np.record, residue: int) -> None:
    parity, others = residue & 1, ~spot(partial.sites[unsigned(residue)])
    owes_two = get(partial.owes_two, parity)
    put(partial.owes, parity, get(partial.owes, parity) & others | owes_two)
    put(partial.owes_two, parity, owes_two & others)


@step
def keep_room(partial: np.record, parity: int) -> None:
    """Close the sites around each H of this parity that needs all of them for its bonded P."""
    other = 1 - parity
    taken = get(partial.h, other)
    _, two, three, _ = crowding(~(taken | get(partial.p, other)), other)
    full = get(partial.owes, parity) & ~two | get(partial.owes_two, parity) & ~three
    add(partial.closed, other, around(full, parity) & ~taken)


@step
def settle(aim: Aim, partial: np.record, parity: int) -> Vector:
    """Work out `spare` for the H of this parity. Returns those that one more closed site costs.

    A side towards a closed site is wasted, unless it is a bond or could yet become one.
    """
    other, h = 1 - parity, get(partial.h, parity)
    owes, owes_two = get(partial.owes, parity), get(partial.owes_two, parity)
    closed, exposed = get(partial.closed, other), 0
    for sites in crowding(closed, other):
        exposed += count_bits(h & sites)
    placed, own = partial.placed, aim.h & EVENS << parity
    bonds = popcount(aim.mixed & placed & placed >> 1 & (own | own >> 1))
    one, two, _, _ = crowding(closed & ~get(partial.p, other), other)
    hoped = count_bits(owes & one) + count_bits(owes_two & two)
    partial.spare[unsigned(parity)] = aim.waste[parity] - exposed + bonds + hoped
    return h & ~(owes & ~one | owes_two & ~two)
