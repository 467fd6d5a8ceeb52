"""A partial fold: some residues on sites, in any order, and some sites closed to H."""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import popcount, unsigned
from foldminer._numba.jit import step
from foldminer._numba.lanes import BIT_LANES, Vector, count_bits
from foldminer.exact.faces import bitboards
from foldminer.exact.faces.bitboards import add, around, by_neighbours, get, only, put
from foldminer.exact.groups import EVEN_BITS, face_counts

LONGEST = 63
"""Sets of residues are words, with bit i for residue i."""
_MOST_MOVES = 20
"""Of the region, on the way to one fold. It could otherwise go to and fro for ever."""

_BITBOARDS = ("h", "p", "closed", "needs_p", "needs_two")
PARTIAL = np.dtype(
    [(name, np.uint16, (2, BIT_LANES)) for name in _BITBOARDS]
    + [("sites", np.uint8, LONGEST + 1), ("spare", np.int64, 2)]
    + [("placed", np.int64), ("moves", np.int64)]
)
"""Bitboards by parity: the H, the P, the sites that no H may take, and the H that have yet to get a
bonded P, or two. `spare` is how many more faces the even H may waste, and the odd."""


class Target(NamedTuple):
    """A chain, and how many faces its even H may waste in all, and its odd."""

    residues: int
    h: int
    mixed: int
    """Bit i is set if the bond after residue i joins an H and a P."""
    waste: tuple[int, int]


def target_for(group: int, length: int, contacts: int) -> Target:
    residues = (1 << length) - 1
    mixed = (group ^ (group >> 1)) & (residues >> 1)
    even, odd = face_counts(group, length)
    return Target(residues, group, mixed, (even - contacts, odd - contacts))


def lines_of(partial: np.void) -> np.ndarray:
    """The lines of the placed residues, in the chain's order."""
    residues = np.flatnonzero((partial["placed"] >> np.arange(LONGEST)) & 1)
    return bitboards.diagonals(partial["sites"][residues].astype(np.int64), residues & 1)


def recentre(partial: np.void, wanted: np.ndarray) -> bool:
    """Move the region to have the `wanted` sites in its interior too, if that can be."""
    move = bitboards.centring(np.hstack([lines_of(partial), bitboards.lines_in(wanted)]))
    if move is None or partial["moves"] == _MOST_MOVES:
        return False
    for name in _BITBOARDS:
        partial[name] = bitboards.moved(partial[name], *move)
    partial["sites"] += np.uint8((BIT_LANES * move[0] + move[1]) % bitboards.SITES)
    partial["moves"] += 1
    return True


@step
def mixed_bonds(target: Target, residue: int, partners: int) -> int:
    """How many bonds join a residue to those of `partners` that are of the other kind."""
    to_next = target.mixed & (partners >> 1)
    to_previous = (target.mixed & partners) << 1
    return ((to_next >> residue) & 1) + ((to_previous >> residue) & 1)


@step
def place(target: Target, partial: np.record, residue: int, site: int) -> None:
    parity = residue & 1
    if (target.h >> residue) & 1:
        add(partial.h, parity, only(site))
        p_to_come = mixed_bonds(target, residue, ~partial.placed)
        if p_to_come > 0:
            add(partial.needs_p, parity, only(site))
        if p_to_come > 1:
            add(partial.needs_two, parity, only(site))
    else:
        add(partial.p, parity, only(site))
        add(partial.closed, parity, only(site))
        placed_h = target.h & partial.placed
        if ((placed_h << 1) >> residue) & 1:
            _needs_one_less(partial, residue - 1)
        if ((placed_h >> 1) >> residue) & 1:
            _needs_one_less(partial, residue + 1)
    partial.sites[unsigned(residue)] = site
    partial.placed |= 1 << residue


@step
def _needs_one_less(partial: np.record, residue: int) -> None:
    """Note that a placed H has got one of its bonded P."""
    parity = residue & 1
    others = ~only(partial.sites[unsigned(residue)])
    needs_two = get(partial.needs_two, parity)
    put(partial.needs_p, parity, (get(partial.needs_p, parity) & others) | needs_two)
    put(partial.needs_two, parity, needs_two & others)


@step
def keep_room(partial: np.record, parity: int) -> None:
    """Close the sites around each H of this parity that needs all of them for its bonded P."""
    other = 1 - parity
    taken = get(partial.h, other)
    _, two_free, three_free, _ = by_neighbours(~(taken | get(partial.p, other)), other)
    full = (get(partial.needs_p, parity) & ~two_free) | (
        get(partial.needs_two, parity) & ~three_free
    )
    add(partial.closed, other, around(full, parity) & ~taken)


@step
def count_spare(target: Target, partial: np.record, parity: int) -> Vector:
    """Work out `spare` for the H of this parity. Returns those that one more closed site costs.

    A side towards a closed site is wasted, unless it is a bond or could yet become one.
    """
    other = 1 - parity
    h, closed = get(partial.h, parity), get(partial.closed, other)
    needs_p, needs_two = get(partial.needs_p, parity), get(partial.needs_two, parity)
    exposed = 0
    for sites in by_neighbours(closed, other):
        exposed += count_bits(h & sites)
    own_h = target.h & (EVEN_BITS << parity)
    laid_bonds = partial.placed & (partial.placed >> 1)
    bonds = popcount(target.mixed & laid_bonds & (own_h | (own_h >> 1)))
    one_free, two_free, _, _ = by_neighbours(closed & ~get(partial.p, other), other)
    future_bonds = count_bits(needs_p & one_free) + count_bits(needs_two & two_free)
    partial.spare[unsigned(parity)] = target.waste[parity] - exposed + bonds + future_bonds
    return h & ~((needs_p & ~one_free) | (needs_two & ~two_free))
