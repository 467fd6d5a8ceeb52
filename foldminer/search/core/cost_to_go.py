"""What the rest of a chain must still pay from each site of a box.

This is dynamic programming over walks that may cross themselves but never step straight back.
It tells the beam of a loop that cannot leave the core in time, or of a fixed residue that a
stretch can no more get back to.
"""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import single, unsigned
from foldminer._numba.jit import helper, step
from foldminer.lattice.grid import CLASS_SHIFT, Grid, energy_at
from foldminer.search.beam import HOPELESS

NONE = -1
FAR = single(4) * HOPELESS


class Box(NamedTuple):
    """A walled piece of lattice, in which some residues are fixed and the others will grow."""

    grid: Grid
    """The site of a residue outside the box, or not yet placed, is NONE."""
    order: np.ndarray
    """The root, which may be a fixed residue, and then those that grow."""
    starts: np.ndarray
    """Where the root may lie."""
    hydrophobicity: np.ndarray
    polar_toll: np.ndarray
    hydrophobic_toll: np.ndarray
    """What such a residue pays at each site, in contacts."""
    inside: np.ndarray
    """For each site: 1 within the core, fading to 0 outside."""


class Legs(NamedTuple):
    """How each level joins the chain. A leg is a run of residues that grow the same way."""

    way: np.ndarray
    """+1 or -1: the level's residue is bonded to `residue - way`."""
    onward: np.ndarray
    """The level that continues the leg, or NONE."""
    waiting: np.ndarray
    """The level that starts the next leg, or NONE."""


@helper
def find_legs(order: np.ndarray, length: int) -> Legs:
    level_of = np.empty(length + 2, np.int64)  # shifted by one, to have room for both ends
    for residue in range(length):
        level_of[residue + 1] = NONE
    level_of[0] = level_of[length + 1] = len(order)
    way = np.empty(len(order), np.int64)
    onward, waiting = np.empty(len(order), np.int64), np.empty(len(order), np.int64)
    for level in range(len(order)):
        level_of[order[level] + 1] = level
        onward[level] = NONE
    next_leg = NONE
    for level in range(len(order) - 1, 0, -1):
        behind, ahead = level_of[order[level]], level_of[order[level] + 2]
        forward = behind < level and not behind < ahead < level
        way[level], anchor = (1, behind) if forward else (-1, ahead)
        waiting[level] = next_leg
        if anchor > 0:
            onward[anchor] = level
        else:
            next_leg = level
    return Legs(way, onward, waiting)


@step
def toll(box: Box, residue: int, site: int) -> float:
    polar, hydrophobic = box.polar_toll[unsigned(site)], box.hydrophobic_toll[unsigned(site)]
    return polar + box.hydrophobicity[unsigned(residue)] * (hydrophobic - polar)


@step
def _end_leg(grid: Grid, goal: int, here: np.ndarray, row: np.ndarray) -> None:
    """The last residue of a leg must touch `goal`, unless the chain ends before that."""
    closes = 0 <= goal < len(grid.codes)
    for site in range(len(row)):
        row[site] = FAR if closes else here[site]
    if closes:
        for offset in grid.steps:
            row[grid.sites[goal] + offset] = here[grid.sites[goal] + offset]


@step
def _step_back(
    steps: tuple[int, ...], here: np.ndarray, old: np.ndarray, new: np.ndarray, row: np.ndarray
) -> None:
    """One level, in passes that vectorise. `old` and `new` are by direction of arrival."""
    sides, rim = len(steps), 0
    for offset in steps:
        rim = max(rim, offset)
    best, second, ground, inner = row[rim:], new[sides, rim:], here[rim:], len(row) - 2 * rim
    for site in range(len(row)):
        row[site] = new[sides, site] = FAR
    for direction in range(sides):
        onward = old[direction, rim + steps[direction] :]
        for site in range(inner):
            cost, least = onward[site], best[site]
            best[site] = cost if cost < least else least
            worse = least if cost < least else cost
            second[site] = worse if worse < second[site] else second[site]
    for direction in range(sides):
        back = (direction + sides // 2) % sides
        barred, arriving = old[back, rim + steps[back] :], new[direction, rim:]
        for site in range(inner):
            one, two = best[site], second[site]
            arriving[site] = ground[site] + (two if barred[site] == one else one)
        for site in range(rim):
            new[direction, site] = new[direction, len(row) - 1 - site] = FAR
    for site in range(len(row)):
        row[site] += here[site]


@helper
def cost_to_go(box: Box, legs: Legs, foresight: float) -> np.ndarray:
    """The least that a leg pays from each level and site on, that site included.

    `foresight` is the worth of a unit of energy that it will gain from the fixed residues.
    """
    grid, size, sides = box.grid, len(box.inside), len(box.grid.steps)
    table = np.empty((len(box.order), size), np.float32)
    grounds = np.empty((len(grid.energies), size), np.float32)
    for kind in range(len(grounds)):
        grounds[kind, 0] = 0  # not yet made; once it is, this site is a wall
    arriving = np.empty((2, sides + 1, size), np.float32)
    for level in range(len(box.order) - 1, 0, -1):
        residue = box.order[level]
        code, row, new = grid.codes[residue], table[level], arriving[level & 1]
        here = grounds[code >> CLASS_SHIFT]
        if here[0] == 0:
            for site in range(size):
                here[site] = FAR
                if not grid.cells[site]:
                    here[site] = toll(box, residue, site) + foresight * energy_at(grid, code, site)
        if legs.onward[level] != NONE:
            _step_back(grid.steps, here, arriving[~level & 1], new, row)
            continue
        _end_leg(grid, residue + legs.way[level], here, row)
        for direction in range(sides):
            for site in range(size):
                new[direction, site] = row[site]
    return table
