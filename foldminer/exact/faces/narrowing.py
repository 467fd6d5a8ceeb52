"""Work out where each residue that is not yet placed could still lie: its *domain*."""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import lowest_bit, reversed_bits, signed, unsigned
from foldminer._numba.jit import step
from foldminer._numba.lanes import BIT_LANES, Vector, aligned, any_bit, count_bits, first_bit
from foldminer.exact.faces import bitboards
from foldminer.exact.faces.bitboards import add, around, border, empty, get, only, put
from foldminer.exact.faces.partial import (
    LONGEST,
    Target,
    count_spare,
    keep_room,
    mixed_bonds,
    place,
)

_P_ROLE, _ROLES = 9, 12
_MOST_SIDES = 4
_COUNTS = _MOST_SIDES + 3  # a residue may be allowed all its sides, and two bonds besides
_BY_P, _BY_CLOSED, _BY_H = 0, _COUNTS, 2 * _COUNTS


class Scratch(NamedTuple):
    """Bitboards that are worked out afresh for each partial fold."""

    domains: np.ndarray
    """By residue."""
    would_waste: np.ndarray
    """By parity, the H that would waste a face if another site beside them were closed."""
    affordable: np.ndarray
    """By parity and role. The role of an H is 3 times its bonds to P, and that of a P is 9. To
    that come the bonds to placed residues of the other kind."""
    more_than: np.ndarray
    """At _BY_P + k, the sites with more than k neighbours that hold a P; and so on."""
    digits: np.ndarray
    """In binary, how many H could take each site."""
    wanted: np.ndarray
    """By parity, the sites that the region has to move for."""


def new_scratch() -> Scratch:
    sizes = LONGEST + 1, 2, 2 * _ROLES, 3 * _COUNTS, 4, 2
    return Scratch(*(aligned((size, BIT_LANES), np.uint16) for size in sizes))


@step
def narrow(target: Target, partial: np.record, scratch: Scratch) -> bool:
    """Fill in the domains, and draw the conclusions. False if no fold can follow."""
    if not _within_waste(target, partial, scratch):
        return False
    for parity in range(2):
        _find_affordable(partial, scratch, parity)
    if not _walk_forwards(target, partial, scratch):
        return False
    _walk_backwards(target, partial, scratch)
    return _place_the_forced(target, partial, scratch) and _within_waste(target, partial, scratch)


@step
def _within_waste(target: Target, partial: np.record, scratch: Scratch) -> bool:
    for parity in range(2):
        keep_room(partial, parity)
        put(scratch.would_waste, parity, count_spare(target, partial, parity))
    return (partial.spare[0] >= 0) & (partial.spare[1] >= 0)


@step
def _find_affordable(partial: np.record, scratch: Scratch, parity: int) -> None:
    """Find the sites that each role could afford, were it the only one to waste faces."""
    other = 1 - parity
    _count_neighbours(scratch.more_than, _BY_P, get(partial.p, other), other)
    _count_neighbours(scratch.more_than, _BY_CLOSED, get(partial.closed, other), other)
    _count_neighbours(scratch.more_than, _BY_H, get(partial.h, other), other)
    own_spare = min(partial.spare[parity], _MOST_SIDES)
    other_spare = min(partial.spare[other], _MOST_SIDES)
    h, p, closed = get(partial.h, parity), get(partial.p, parity), get(partial.closed, parity)
    for made in range(3):
        role = _ROLES * parity + made
        # An H wastes a face on each P and each closed site beside it, but for those of its bonds.
        barred = h | closed | get(scratch.more_than, _BY_P + own_spare + made)
        for bonds in range(made, 3):
            costly = barred | get(scratch.more_than, _BY_CLOSED + own_spare + bonds)
            put(scratch.affordable, role + 3 * bonds, ~costly | border(parity))
        # A P wastes a face of each H beside it, unless they are bonded or the site was closed.
        costly = h | p | (get(scratch.more_than, _BY_H + other_spare + made) & ~closed)
        put(scratch.affordable, role + _P_ROLE, ~costly)


@step
def _count_neighbours(more_than: np.ndarray, start: int, sites: Vector, parity: int) -> None:
    for count, crowded in enumerate(bitboards.by_neighbours(sites, parity)):
        put(more_than, start + count, crowded)


@step
def _walk_forwards(target: Target, partial: np.record, scratch: Scratch) -> bool:
    """Keep the sites that a walk over affordable sites reaches. It may cross itself."""
    placed = partial.placed
    reached = ~empty()
    left = target.residues & ~placed
    while left:
        residue = lowest_bit(left)
        left &= left - 1
        parity = residue & 1
        if ((placed << 1) >> residue) & 1:  # the residue before it is placed
            reached = only(partial.sites[unsigned(residue - 1)])
        is_h = (target.h >> residue) & 1
        role = 3 * mixed_bonds(target, residue, target.residues) if is_h else _P_ROLE
        role += _ROLES * parity + mixed_bonds(target, residue, placed)
        reached = around(reached, 1 - parity) & get(scratch.affordable, role)
        if ((placed >> 1) >> residue) & 1:  # the residue after it is placed
            reached = reached & around(only(partial.sites[unsigned(residue + 1)]), 1 - parity)
        if not any_bit(reached):
            return False
        put(scratch.domains, residue, reached)
    return True


@step
def _walk_backwards(target: Target, partial: np.record, scratch: Scratch) -> None:
    """Keep the sites from which the walk goes on, and close those that no H can then take."""
    unplaced = target.residues & ~partial.placed
    reached = empty()
    even_h, odd_h = get(partial.h, 0) | border(0), get(partial.h, 1) | border(1)
    left = reversed_bits(unplaced)
    while left:
        residue = LONGEST - lowest_bit(left)
        left &= signed(left - 1)
        if ((unplaced >> 1) >> residue) & 1:  # `reached` is the domain of the residue after it
            reached = get(scratch.domains, residue) & around(reached, (residue + 1) & 1)
            put(scratch.domains, residue, reached)
        else:
            reached = get(scratch.domains, residue)
        if (target.h >> residue) & 1:
            if residue & 1:
                odd_h = odd_h | reached
            else:
                even_h = even_h | reached
    add(partial.closed, 0, ~even_h)
    add(partial.closed, 1, ~odd_h)


@step
def _place_the_forced(target: Target, partial: np.record, scratch: Scratch) -> bool:
    """Place each residue that has one site left. False if two need the same."""
    left = target.residues & ~partial.placed
    while left:
        residue = lowest_bit(left)
        left &= left - 1
        domain = get(scratch.domains, residue)
        if count_bits(domain) == 1 and any_bit(domain & bitboards.interior(residue & 1)):
            if any_bit(domain & (get(partial.h, residue & 1) | get(partial.p, residue & 1))):
                return False
            place(target, partial, residue, first_bit(domain))
    return True
