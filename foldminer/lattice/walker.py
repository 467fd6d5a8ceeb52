"""Visit every self-avoiding walk once up to rotation and reflection, in order of directions."""

from functools import cache
from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import unsigned
from foldminer._numba.jit import step
from foldminer.lattice import Lattice

ASYMMETRIC = 0
"""The symmetry state of a walk that only the identity leaves in place."""
_PREFIXES_A_STRIPE = 40


class Walker(NamedTuple):
    """A depth-first search that can pause. Its grid is wide enough that no two sites alias."""

    steps: tuple[int, ...]
    cells: np.ndarray
    """The residue on each site, counted from 1, or 0."""
    sites: np.ndarray
    directions: np.ndarray
    """The direction in which each residue was placed, or -1 while it is not placed."""
    states: np.ndarray
    """The symmetry state after each residue."""
    transitions: np.ndarray
    stripe: int
    stripes: int
    split: int
    cursor: np.ndarray
    """The residue to move next, which is 0 when all is done, and the count of prefixes dealt."""


def start_walker(lattice: Lattice, length: int, stripe: int = 0, stripes: int = 1) -> Walker:
    """A walker with residue 0 placed, for one of `stripes` interleaved shares of the walks."""
    side = length + 1
    steps = lattice.flat_steps(side)
    origin = side * int(abs(steps).max())
    cells = np.zeros(2 * origin + 1, np.uint8)
    cells[origin] = 1
    transitions, _ = symmetry_automaton(lattice)
    return Walker(
        tuple(steps.tolist()),
        cells,
        np.full(length, origin),
        np.full(length + 1, -1),
        np.ones(length, np.int64),
        transitions,
        stripe,
        stripes,
        _split_depth(lattice, length, stripes),
        np.array([min(1, length - 1), 0]),
    )


def _split_depth(lattice: Lattice, length: int, stripes: int) -> int:
    prefixes = _PREFIXES_A_STRIPE * stripes * len(lattice.symmetries)
    return min(int(np.log(prefixes) / np.log(lattice.coordination - 1)) + 1, length // 2)


@cache
def symmetry_automaton(lattice: Lattice) -> tuple[np.ndarray, np.ndarray]:
    """The next state by state and direction, and how many distinct images each state has.

    A state is the set of symmetries that fix the walk so far; state 1 has them all. A direction
    that one of them maps to an earlier one is barred, with -1.
    """
    symmetries = [tuple(row) for row in lattice.symmetries.tolist()]
    states, transitions = [symmetries[:1], symmetries], []
    for fixing in states:
        row = []
        for direction in range(len(symmetries[0])):
            still = [image for image in fixing if image[direction] == direction]
            if still not in states:
                states.append(still)
            is_first = all(image[direction] >= direction for image in fixing)
            row.append(states.index(still) if is_first else -1)
        transitions.append(row)
    return np.array(transitions), len(symmetries) // np.array([len(state) for state in states])


@step
def advance(walker: Walker, residue: int) -> bool:
    """Move the last residue to its next free site. If there is none, take it off."""
    at = unsigned(residue)
    if walker.directions[at] >= 0:
        walker.cells[unsigned(walker.sites[at])] = 0
    before, state = walker.sites[unsigned(residue - 1)], walker.states[unsigned(residue - 1)]
    for direction in range(walker.directions[at] + 1, len(walker.steps)):
        site = before + walker.steps[direction]
        after = walker.transitions[unsigned(state), unsigned(direction)]
        if walker.cells[unsigned(site)] or after < 0:
            continue
        if residue == walker.split:
            walker.cursor[1] += 1
            if walker.cursor[1] % walker.stripes != walker.stripe:
                continue
        walker.cells[unsigned(site)] = residue + 1
        walker.sites[at], walker.directions[at], walker.states[at] = site, direction, after
        return True
    walker.directions[at] = -1
    return False
