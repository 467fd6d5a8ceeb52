"""Split a partial fold into cases, on the question that promises the least work.

A question is either what lies on an open site beside an H, or where a residue lies. The costs only
order the questions, so any values give the same proofs. They were tuned on random chains.
"""

import numpy as np

from foldminer._numba.bits import copy_record, lowest_bit, unsigned
from foldminer._numba.jit import step
from foldminer._numba.lanes import Vector, any_bit, count_bits, first_bit
from foldminer.exact.faces.narrowing import Desk
from foldminer.exact.faces.partial import EVENS, Aim, place
from foldminer.exact.faces.window import (
    DISTANCES,
    add,
    around,
    get,
    habitable,
    holds,
    nowhere,
    put,
    spot,
)

ESCAPED = -1
_NO_SITE = -1

_MOST_SPARE = 15
_FACES = np.arange(_MOST_SPARE + 2.0)
_COST_OF_A_SITE = 3.8 * (1 + _FACES) ** 1.2
"""In a residue's domain, by the faces that its parity can spare."""
_COST_OF_CLOSING = 1.2 * _FACES**1.4
"""Beside 1 for each H that could take the site, by 1 + the faces that closing it would leave."""
_IF_CLOSABLE = 2.2
_BY_DISTANCE = (2.0 + DISTANCES) ** 0.45
"""Sites near the centre come first, which keeps the placed residues together."""


@step
def split(aim: Aim, partial: np.record, desk: Desk, pile: np.ndarray, top: int) -> int:
    """Put the cases on the pile from `top`, and return its height.

    If a case would not be habitable, return ESCAPED and leave the sites in `desk.wanted`.
    """
    unplaced = aim.residues & ~partial.placed
    cost, residue = _cheapest_residue(partial, desk, unplaced & aim.h or unplaced)
    site, parity = _NO_SITE, residue & 1
    for each in range(2):
        site_cost, candidate = _cheapest_site(partial, desk, unplaced & aim.h & EVENS << each, each)
        if site_cost < cost:
            cost, site, parity = site_cost, candidate, each

    sites = _vacancies(aim, partial, desk, residue) if site == _NO_SITE else spot(site)
    if any_bit(sites & ~habitable(parity)):
        put(desk.wanted, parity, sites)
        put(desk.wanted, 1 - parity, nowhere())
        return ESCAPED
    residues = 1 << residue if site == _NO_SITE else unplaced & aim.h & EVENS << parity
    if site != _NO_SITE and _spare_if_closed(partial, desk, parity, site) >= 0:
        copy_record(partial, pile[unsigned(top)])
        add(pile[unsigned(top)].closed, parity, sites)
        top += 1
    while residues:
        residue, residues = lowest_bit(residues), residues & residues - 1
        left = sites & get(desk.domains, residue)
        while any_bit(left):
            site = first_bit(left)
            copy_record(partial, pile[unsigned(top)])
            place(aim, pile[unsigned(top)], residue, site)
            left, top = left & ~spot(site), top + 1
    return top


@step
def _vacancies(aim: Aim, partial: np.record, desk: Desk, residue: int) -> Vector:
    parity = residue & 1
    barred = get(partial.closed, parity) if aim.h >> residue & 1 else get(partial.p, parity)
    return get(desk.domains, residue) & ~(barred | get(partial.h, parity))


@step
def _cheapest_residue(partial: np.record, desk: Desk, residues: int) -> tuple[float, int]:
    least, best = np.inf, 0
    while residues:
        residue, residues = lowest_bit(residues), residues & residues - 1
        spare = unsigned(min(partial.spare[unsigned(residue & 1)], _MOST_SPARE))
        cost = count_bits(get(desk.domains, residue)) * _COST_OF_A_SITE[spare]
        if cost < least:
            least, best = cost, residue
    return least, best


@step
def _cheapest_site(partial: np.record, desk: Desk, takers: int, parity: int) -> tuple[float, int]:
    _count_takers(desk, takers)
    decided = get(partial.h, parity) | get(partial.closed, parity)
    sites = around(get(partial.h, 1 - parity), 1 - parity) & ~decided
    least, best = np.inf, _NO_SITE
    while any_bit(sites):
        site = first_bit(sites)
        sites, count = sites & ~spot(site), 0
        for digit in range(4):
            count += holds(desk.digits, digit, site) << digit
        spare = min(max(_spare_if_closed(partial, desk, parity, site), -1), _MOST_SPARE)
        cost = (count + _COST_OF_CLOSING[unsigned(spare + 1)]) * (_IF_CLOSABLE if spare >= 0 else 1)
        cost *= _BY_DISTANCE[unsigned(parity), unsigned(site)]
        if cost < least:
            least, best = cost, site
    return least, best


@step
def _count_takers(desk: Desk, takers: int) -> None:
    """Add up the domains on all sites at once. The last digit stays set once it is reached."""
    ones = twos = fours = eights = nowhere()
    while takers:
        carry, takers = get(desk.domains, lowest_bit(takers)), takers & takers - 1
        ones, carry = ones ^ carry, ones & carry
        twos, carry = twos ^ carry, twos & carry
        fours, eights = fours ^ carry, eights | fours & carry
    put(desk.digits, 0, ones)
    put(desk.digits, 1, twos)
    put(desk.digits, 2, fours)
    put(desk.digits, 3, eights)


@step
def _spare_if_closed(partial: np.record, desk: Desk, parity: int, site: int) -> int:
    payers = around(spot(site), parity) & get(desk.paying, 1 - parity)
    return partial.spare[unsigned(1 - parity)] - count_bits(payers)
