"""Reject most cores before they are threaded, by walking the chain from all sites at once.

These walks may cross themselves, but never step straight back. Each residue stands on a site that
the ledgers could afford were it the only one to pay. Every threading is such a walk.

A *board* is a word with a bit for each site of one parity, in the core's box and a margin of one.
Two rows share a field of bits, since a parity takes alternate columns in them. A step goes left,
right, to the *twin* row in the same field, or *across* to the next field.
"""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import signed, touching, unsigned
from foldminer._numba.jit import kernel, step
from foldminer.exact.cores.drawing import EVEN_BITS
from foldminer.exact.cores.ledger import (
    IN_CORE,
    P_ROLE,
    PLACEMENT_COSTS,
    STRAY_ROLE,
    solvent,
)

_UNSEEN = STRAY_ROLE
"""Stands for the role of any residue that could lie off the board. The walk starts anew there."""
_BOARD_BITS = 63


class Sieve(NamedTuple):
    roles: np.ndarray
    places: np.ndarray
    """By parity and role, the board of the sites that a residue can afford."""


def start_sieve(plan: np.ndarray, length: int) -> Sieve:
    """A P with no bond to the core is sure to be on the board only between two that have one."""
    roles = np.full(length + 2, _UNSEEN)
    roles[plan["residue"] + 1] = plan["role"]
    before, own, after = roles[:-2], roles[1:-1], roles[2:]
    is_held = (before == P_ROLE + 1) & (after == P_ROLE + 1)
    seen = np.where((own == P_ROLE) & ~is_held, _UNSEEN, own)
    return Sieve(seen, np.full((2, _UNSEEN + 1), -1))


def sift(sieve: Sieve, shapes: np.ndarray) -> np.ndarray:
    """The cores that may have a threading, in the same order."""
    return shapes[np.flatnonzero(_passes(sieve, shapes))]


@kernel
def _passes(sieve: Sieve, shapes: np.ndarray) -> np.ndarray:
    passes = np.empty(len(shapes), np.bool_)
    for index in range(len(shapes)):
        passes[index] = _may_fit(sieve, shapes[index])
    return passes


@step
def _may_fit(sieve: Sieve, shape: np.record) -> bool:
    field, lines = signed(shape.width) + 2, signed(shape.height) + 2
    if field * (lines + 1 >> 1) > _BOARD_BITS:
        return True
    even = odd = upper = 0
    for line in range(lines):
        row = signed(shape.rows[line])
        evens = EVEN_BITS << (line + shape.phase & 1) & (1 << field) - 1
        shift = field * (line >> 1)
        even |= (row & evens) << shift
        odd |= (row & ~evens) << shift
        upper |= evens * (~line & 1) << shift
    for parity in range(2):
        ledger, opposite = (shape.odd, shape.even) if parity else (shape.even, shape.odd)
        _mark_places(sieve.places[parity], even, odd, _across(odd, ~upper, field), ledger, opposite)
        even, odd, upper = odd, even, ~upper
    return _walks(sieve, upper, field)


@step
def _across(board: int, upper: int, field: int) -> int:
    """Step to the next field. `upper` has the board's sites in the first row of each field."""
    return signed(unsigned(board & upper) >> unsigned(field)) | (board & ~upper) << field


@step
def _mark_places(
    places: np.ndarray, own: int, twin: int, across: int, ledger: int, opposite: int
) -> None:
    """For one parity, whose core sites are `own`. A P is charged to the `opposite` ledger."""
    left, right = twin << 1, twin >> 1
    one, two, three, four = touching(twin, across, left, right)
    by_neighbours = (~one, one & ~two, two & ~three, three & ~four, four)
    for role in range(_UNSEEN):
        is_h, board = role < P_ROLE, 0
        for count in range(5):
            cost = PLACEMENT_COSTS[role, IN_CORE * is_h + count]
            board |= by_neighbours[count] * solvent((ledger if is_h else opposite) - cost)
        places[role] = board & (own if is_h else ~own)


@step
def _walks(sieve: Sieve, upper: int, field: int) -> bool:
    """Keep the sites that the chain can have reached, by the kind of its last step."""
    left = right = twin = across = -1
    for residue in range(len(sieve.roles)):
        role = sieve.roles[residue]
        places = sieve.places[residue & 1, unsigned(role)]
        upper = ~upper
        sideways, vertical = left | right, twin | across
        left, right = (left | vertical) >> 1 & places, (right | vertical) << 1 & places
        twin, across = (
            (sideways | across) & places,
            _across(sideways | twin, upper, field) & places,
        )
        if role == _UNSEEN:
            left = right = twin = across = -1
        elif left | right | twin | across == 0:
            return False
    return True
