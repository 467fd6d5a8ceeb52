"""Split a partial fold into cases, on the question that promises the least work.

A question is either what lies on an open site beside an H, or where a residue lies. The costs only
order the questions, so any values give true proofs. training/fit_proofs.py fits them.
"""

import numpy as np

from foldminer._numba.bits import copy_record, lowest_bit, unsigned
from foldminer._numba.jit import step
from foldminer._numba.lanes import Vector, any_bit, count_bits, first_bit
from foldminer.exact.faces import bitboards
from foldminer.exact.faces.bitboards import add, around, empty, get, only, put
from foldminer.exact.faces.narrowing import Scratch
from foldminer.exact.faces.partial import Target, place
from foldminer.exact.groups import EVEN_BITS

NEAR_BORDER = -1
_NO_SITE = -1
_MOST_SPARE = 15


def costs(
    site: float = 3.8,
    site_power: float = 1.2,
    closing: float = 1.2,
    closing_power: float = 1.4,
    closable: float = 2.2,
    distance_power: float = 0.45,
) -> tuple[np.ndarray, np.ndarray, float, np.ndarray]:
    faces = np.arange(_MOST_SPARE + 2.0)
    by_distance = (2.0 + bitboards.DISTANCES) ** distance_power
    return site * (1 + faces) ** site_power, closing * faces**closing_power, closable, by_distance


SITE_COST, CLOSING_COST, CLOSABLE_FACTOR, DISTANCE_FACTOR = costs()
"""A site of a residue's domain costs by the faces that its parity can spare. An open site costs 1
for each H that could take it, and its closing by 1 + the faces that this would leave. The last
factor puts sites near the centre first, which keeps the placed residues together."""


@step
def split(target: Target, partial: np.record, scratch: Scratch, stack: np.ndarray, top: int) -> int:
    """Put the cases on the stack from `top`, and return its height.

    If a case would leave the interior, return NEAR_BORDER, with the sites in `scratch.wanted`.
    """
    unplaced = target.residues & ~partial.placed
    cost, residue = _cheapest_residue(partial, scratch, (unplaced & target.h) or unplaced)
    residues, parity, site = 1 << residue, residue & 1, _NO_SITE
    for each in range(2):
        takers = unplaced & target.h & (EVEN_BITS << each)
        site_cost, candidate = _cheapest_site(partial, scratch, takers, each)
        if site_cost < cost:
            cost = site_cost
            residues, parity, site = takers, each, candidate

    sites = _vacancies(target, partial, scratch, residue) if site == _NO_SITE else only(site)
    if any_bit(sites & ~bitboards.interior(parity)):
        put(scratch.wanted, parity, sites)
        put(scratch.wanted, 1 - parity, empty())
        return NEAR_BORDER
    if site != _NO_SITE and _spare_if_closed(partial, scratch, parity, site) >= 0:
        copy_record(partial, stack[unsigned(top)])
        add(stack[unsigned(top)].closed, parity, sites)
        top += 1
    while residues:
        residue = lowest_bit(residues)
        residues &= residues - 1
        left = sites & get(scratch.domains, residue)
        while any_bit(left):
            site = first_bit(left)
            left = left & ~only(site)
            copy_record(partial, stack[unsigned(top)])
            place(target, stack[unsigned(top)], residue, site)
            top += 1
    return top


@step
def _vacancies(target: Target, partial: np.record, scratch: Scratch, residue: int) -> Vector:
    barred = partial.closed if (target.h >> residue) & 1 else partial.p
    return get(scratch.domains, residue) & ~(get(barred, residue & 1) | get(partial.h, residue & 1))


@step
def _cheapest_residue(partial: np.record, scratch: Scratch, residues: int) -> tuple[float, int]:
    least, best = np.inf, 0
    while residues:
        residue = lowest_bit(residues)
        residues &= residues - 1
        spare = unsigned(min(partial.spare[unsigned(residue & 1)], _MOST_SPARE))
        cost = count_bits(get(scratch.domains, residue)) * SITE_COST[spare]
        if cost < least:
            least, best = cost, residue
    return least, best


@step
def _cheapest_site(
    partial: np.record, scratch: Scratch, takers: int, parity: int
) -> tuple[float, int]:
    _count_takers(scratch, takers)
    decided = get(partial.h, parity) | get(partial.closed, parity)
    sites = around(get(partial.h, 1 - parity), 1 - parity) & ~decided
    least, best = np.inf, _NO_SITE
    while any_bit(sites):
        site = first_bit(sites)
        sites = sites & ~only(site)
        count = 0
        for digit in range(4):
            count += bitboards.holds(scratch.digits, digit, site) << digit
        spare = min(max(_spare_if_closed(partial, scratch, parity, site), -1), _MOST_SPARE)
        cost = (count + CLOSING_COST[unsigned(spare + 1)]) * (CLOSABLE_FACTOR if spare >= 0 else 1)
        cost *= DISTANCE_FACTOR[unsigned(parity), unsigned(site)]
        if cost < least:
            least, best = cost, site
    return least, best


@step
def _count_takers(scratch: Scratch, takers: int) -> None:
    """Add up the domains on all sites at once. The last digit stays set once it is reached."""
    ones = twos = fours = eights = empty()
    while takers:
        carry = get(scratch.domains, lowest_bit(takers))
        takers &= takers - 1
        ones, carry = ones ^ carry, ones & carry
        twos, carry = twos ^ carry, twos & carry
        fours, eights = fours ^ carry, eights | (fours & carry)
    for digit, sites in enumerate((ones, twos, fours, eights)):
        put(scratch.digits, digit, sites)


@step
def _spare_if_closed(partial: np.record, scratch: Scratch, parity: int, site: int) -> int:
    wasting = around(only(site), parity) & get(scratch.would_waste, 1 - parity)
    return partial.spare[unsigned(1 - parity)] - count_bits(wasting)
