"""Work out where each residue that is not yet placed could still lie: its *domain*."""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import lowest_bit, reversed_bits, unsigned
from foldminer._numba.jit import step
from foldminer._numba.lanes import BIT_LANES, Vector, aligned, any_bit, count_bits, first_bit
from foldminer.exact.faces.partial import (
    LONGEST,
    Aim,
    keep_room,
    mixed_bonds,
    place,
    settle,
)
from foldminer.exact.faces.window import (
    add,
    around,
    crowding,
    get,
    habitable,
    nowhere,
    put,
    rim,
    spot,
)

_H_ROLES, _ROLES = 9, 12
_MOST_SIDES = 4
_FAMILY = _MOST_SIDES + 3
_BY_P, _BY_CLOSED, _BY_H = range(0, 3 * _FAMILY, _FAMILY)


class Desk(NamedTuple):
    """Boards that are worked out afresh for each partial fold."""

    domains: np.ndarray
    """By residue."""
    paying: np.ndarray
    """By parity, the H that would waste a face if another site beside them were closed."""
    affordable: np.ndarray
    """By parity and role. The role of an H is 3 times its bonds to P, and that of a P is 9. To
    that come the bonds to placed residues of the other kind."""
    crowded: np.ndarray
    """The sites with more than 0, 1, 2, ... neighbours of each of three kinds."""
    digits: np.ndarray
    """In binary, how many H could take each site."""
    wanted: np.ndarray
    """By parity, the sites that the window has to move for."""


def new_desk() -> Desk:
    sizes = LONGEST + 1, 2, 2 * _ROLES, 3 * _FAMILY, 4, 2
    return Desk(*(aligned((size, BIT_LANES), np.uint16) for size in sizes))


@step
def narrow(aim: Aim, partial: np.record, desk: Desk) -> bool:
    """Fill in the domains, and draw the conclusions. False if no fold can follow."""
    if not _is_solvent(aim, partial, desk):
        return False
    for parity in range(2):
        _price_sites(partial, desk, parity)
    if not _walk_forwards(aim, partial, desk):
        return False
    _walk_backwards(aim, partial, desk)
    return _place_the_forced(aim, partial, desk) and _is_solvent(aim, partial, desk)


@step
def _is_solvent(aim: Aim, partial: np.record, desk: Desk) -> bool:
    for parity in range(2):
        keep_room(partial, parity)
        put(desk.paying, parity, settle(aim, partial, parity))
    return partial.spare[0] | partial.spare[1] >= 0


@step
def _price_sites(partial: np.record, desk: Desk, parity: int) -> None:
    """Find the sites that each role could afford, were it the only one to waste faces."""
    other, closed = 1 - parity, get(partial.closed, parity)
    _note_crowding(desk.crowded, _BY_P, get(partial.p, other), other)
    _note_crowding(desk.crowded, _BY_CLOSED, get(partial.closed, other), other)
    _note_crowding(desk.crowded, _BY_H, get(partial.h, other), other)
    own, others = min(partial.spare[parity], _MOST_SIDES), min(partial.spare[other], _MOST_SIDES)
    h, p = get(partial.h, parity), get(partial.p, parity)
    for made in range(3):
        role = _ROLES * parity + made
        barred = h | closed | get(desk.crowded, _BY_P + own + made)
        for bonds in range(made, 3):
            costly = barred | get(desk.crowded, _BY_CLOSED + own + bonds)
            put(desk.affordable, role + 3 * bonds, ~costly | rim(parity))
        costly = h | p | get(desk.crowded, _BY_H + others + made) & ~closed
        put(desk.affordable, role + _H_ROLES, ~costly)


@step
def _note_crowding(crowded: np.ndarray, family: int, board: Vector, parity: int) -> None:
    one, two, three, four = crowding(board, parity)
    put(crowded, family, one)
    put(crowded, family + 1, two)
    put(crowded, family + 2, three)
    put(crowded, family + 3, four)


@step
def _walk_forwards(aim: Aim, partial: np.record, desk: Desk) -> bool:
    """Keep the sites that a walk over affordable sites reaches. It may cross itself."""
    placed, reached = partial.placed, ~nowhere()
    left = aim.residues & ~placed
    while left:
        residue = lowest_bit(left)
        parity, left = residue & 1, left & left - 1
        if placed << 1 >> residue & 1:
            reached = spot(partial.sites[unsigned(residue - 1)])
        role = 3 * mixed_bonds(aim, residue, aim.residues) if aim.h >> residue & 1 else _H_ROLES
        role += _ROLES * parity + mixed_bonds(aim, residue, placed)
        reached = around(reached, 1 - parity) & get(desk.affordable, role)
        if placed >> 1 >> residue & 1:
            reached = reached & around(spot(partial.sites[unsigned(residue + 1)]), 1 - parity)
        if not any_bit(reached):
            return False
        put(desk.domains, residue, reached)
    return True


@step
def _walk_backwards(aim: Aim, partial: np.record, desk: Desk) -> None:
    """Keep the sites from which the walk goes on, and close those that no H can then take."""
    unplaced, reached = aim.residues & ~partial.placed, nowhere()
    even, odd = get(partial.h, 0) | rim(0), get(partial.h, 1) | rim(1)
    left = reversed_bits(unplaced)
    while left:
        residue, left = LONGEST - lowest_bit(left), left & left - 1
        if unplaced >> 1 >> residue & 1:
            reached = get(desk.domains, residue) & around(reached, ~residue & 1)
            put(desk.domains, residue, reached)
        else:
            reached = get(desk.domains, residue)
        if aim.h >> residue & 1:
            if residue & 1:
                odd = odd | reached
            else:
                even = even | reached
    add(partial.closed, 0, ~even)
    add(partial.closed, 1, ~odd)


@step
def _place_the_forced(aim: Aim, partial: np.record, desk: Desk) -> bool:
    """Place each residue that has one site left. False if two need the same."""
    left = aim.residues & ~partial.placed
    while left:
        residue = lowest_bit(left)
        parity, left, domain = residue & 1, left & left - 1, get(desk.domains, residue)
        if count_bits(domain) == 1 and any_bit(domain & habitable(parity)):
            if any_bit(domain & (get(partial.h, parity) | get(partial.p, parity))):
                return False
            place(aim, partial, residue, first_bit(domain))
    return True
