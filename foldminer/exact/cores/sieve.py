"""Reject most cores before they are threaded, by walking the chain from all sites at once.

These walks may cross themselves, but never step straight back. Each residue stands on a site that
the counters could afford were it the only one to pay. Every threading is such a walk.

A bitboard here is a word for the sites of one parity, in the core's box and a margin of one.
Two rows share a field of bits, since a parity takes alternate columns in them. A step goes left,
right, to the *twin* row in the same field, or *across* to the next field.
"""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import signed, touching, unsigned
from foldminer._numba.jit import kernel, step
from foldminer.exact.cores import counters
from foldminer.exact.cores.counters import IN_CORE, P_ROLE, PLACEMENT_COSTS, none_negative
from foldminer.exact.groups import EVEN_BITS

_UNSEEN = counters.STRAY_ROLE
"""The role of any residue that could lie off the bitboard. The walk starts anew there."""
_WORD_BITS = 63


class Sieve(NamedTuple):
    roles: np.ndarray
    places: np.ndarray
    """By parity and role, the sites that a residue can afford."""


def start_sieve(plan: np.ndarray, length: int) -> Sieve:
    """A P with no bond to the core is surely on the bitboard only between two that have one."""
    roles = np.full(length + 2, _UNSEEN)
    roles[plan["residue"] + 1] = plan["role"]
    before, own, after = roles[:-2], roles[1:-1], roles[2:]
    is_held = (before == P_ROLE + 1) & (after == P_ROLE + 1)
    seen = np.where((own == P_ROLE) & ~is_held, _UNSEEN, own)
    return Sieve(seen, np.full((2, _UNSEEN + 1), -1))


@kernel
def passes(sieve: Sieve, shapes: np.ndarray) -> np.ndarray:
    """Which cores may have a threading."""
    passed = np.empty(len(shapes), np.bool_)
    for index in range(len(shapes)):
        passed[index] = _may_fit(sieve, shapes[index])
    return passed


@step
def _may_fit(sieve: Sieve, shape: np.record) -> bool:
    field, lines = shape.width + 2, shape.height + 2
    if field * ((lines + 1) >> 1) > _WORD_BITS:
        return True
    even = odd = upper = 0
    for line in range(lines):
        row = signed(shape.rows[line])
        evens = (EVEN_BITS << ((line + shape.phase) & 1)) & ((1 << field) - 1)
        shift = field * (line >> 1)
        even |= (row & evens) << shift
        odd |= (row & ~evens) << shift
        upper |= (0 if line & 1 else evens) << shift
    _mark_places(sieve.places[0], even, odd, _across(odd, ~upper, field), shape.even, shape.odd)
    _mark_places(sieve.places[1], odd, even, _across(even, upper, field), shape.odd, shape.even)
    return _walks(sieve, upper, field)


@step
def _across(sites: int, upper: int, field: int) -> int:
    """Step to the next field. `upper` has their parity's sites in the first row of each field."""
    upwards = unsigned(sites & upper) >> unsigned(field)
    return signed(upwards) | signed((sites & ~upper) << field)


@step
def _mark_places(out: np.ndarray, own: int, twin: int, across: int, for_h: int, for_p: int) -> None:
    """For one parity, whose core sites are `own`, given the counters that its H and its P use."""
    one, two, three, four = touching(twin, across, twin << 1, twin >> 1)
    by_neighbours = (~one, one & ~two, two & ~three, three & ~four, four)
    for role in range(_UNSEEN):
        is_h = role < P_ROLE
        affordable = 0
        for count in range(5):
            cost = PLACEMENT_COSTS[role, IN_CORE * is_h + count]
            affordable |= by_neighbours[count] * none_negative((for_h if is_h else for_p) - cost)
        out[role] = affordable & (own if is_h else ~own)


@step
def _walks(sieve: Sieve, upper: int, field: int) -> bool:
    """Keep the sites that the chain can have reached, by the kind of its last step."""
    left = right = twin = across = -1
    for residue in range(len(sieve.roles)):
        role = sieve.roles[residue]
        places = sieve.places[residue & 1, unsigned(role)]
        upper = ~upper
        sideways, vertical = left | right, twin | across
        left = ((left | vertical) >> 1) & places
        right = signed((right | vertical) << 1) & places
        into_twin = (sideways | across) & places
        across = _across(sideways | twin, upper, field) & places
        twin = into_twin
        if role == _UNSEEN:
            left = right = twin = across = -1
        elif (left | right | twin | across) == 0:
            return False
    return True
