"""Visit every self-avoiding walk once up to rotation and reflection, in order of directions."""

from functools import cache
from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import unsigned
from foldminer._numba.jit import step
from foldminer.lattice import Lattice

_PREFIXES_A_PART = 40


class Walker(NamedTuple):
    """A depth-first search that can pause. Its box is wide enough that no two sites alias."""

    steps: tuple[int, ...]
    cells: np.ndarray
    """The residue on each site, counted from 1, or 0."""
    sites: np.ndarray
    directions: np.ndarray
    """The direction in which each residue was placed, or -1 while it is not placed."""
    states: np.ndarray
    """The symmetry state after each residue."""
    transitions: np.ndarray
    part: int
    parts: int
    split: int
    """The residue at which walks are dealt out among the parts."""
    dealt: np.ndarray
    """In its one element, how many have been."""
    cursor: np.ndarray
    """In its one element, the residue to move next, which is 0 when all is done."""


def start_walker(lattice: Lattice, length: int, part: int = 0, parts: int = 1) -> Walker:
    """A walker with residue 0 placed, for one of `parts` interleaved shares of the walks."""
    side = length + 1
    steps = lattice.flat_steps(side)
    origin = side * int(abs(steps).max())
    cells = np.zeros(2 * origin + 1, np.uint8)
    cells[origin] = 1
    return Walker(
        steps=tuple(steps.tolist()),
        cells=cells,
        sites=np.full(length, origin),
        directions=np.full(length + 1, -1),
        states=np.zeros(length, np.int64),
        transitions=symmetry_automaton(lattice)[0],
        part=part,
        parts=parts,
        split=_split_depth(lattice, length, parts),
        dealt=np.array([0]),
        cursor=np.array([min(1, length - 1)]),
    )


def _split_depth(lattice: Lattice, length: int, parts: int) -> int:
    prefixes = _PREFIXES_A_PART * parts * len(lattice.symmetries)
    return min(int(np.log(prefixes) / np.log(lattice.coordination - 1)) + 1, length // 2)


@cache
def symmetry_automaton(lattice: Lattice) -> tuple[np.ndarray, np.ndarray]:
    """The next state by state and direction, and how many distinct images each state has.

    A state is the set of symmetries that fix the walk so far, all at first, and the first of the
    directions that the site has. A direction is barred, with -1, if the site lacks it or if one
    of the symmetries maps it to an earlier one.
    """
    symmetries, directions = lattice.symmetries.tolist(), len(lattice.steps)
    states, transitions = [(symmetries, 0)], []
    for fixing, first in states:
        row, end = [-1] * directions, first + lattice.coordination
        for direction in range(first, end):
            if all(image[direction] >= direction for image in fixing):
                still = [image for image in fixing if image[direction] == direction]
                if (state := (still, end % directions)) not in states:
                    states.append(state)
                row[direction] = states.index(state)
        transitions.append(row)
    return np.array(transitions), len(symmetries) // np.array([len(fixing) for fixing, _ in states])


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
            walker.dealt[0] += 1
            if walker.dealt[0] % walker.parts != walker.part:
                continue
        walker.cells[unsigned(site)] = residue + 1
        walker.sites[at] = site
        walker.directions[at] = direction
        walker.states[at] = after
        return True
    walker.directions[at] = -1
    return False
