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
    grades: np.ndarray
    """For each residue: at 0 it pays the polar toll, at 1 the hydrophobic, and so in proportion."""
    polar_toll: np.ndarray
    hydrophobic_toll: np.ndarray
    """What such a residue pays at each site, in contacts."""
    inside: np.ndarray
    """For each site: 1 within the core, fading to 0 outside."""


class Segments(NamedTuple):
    """How each level joins the chain. A segment is a run of residues that grow the same way."""

    way: np.ndarray
    """+1 or -1: the level's residue is bonded to `residue - way`."""
    onward: np.ndarray
    """The level that continues the segment, or NONE."""
    waiting: np.ndarray
    """The level that starts the next segment, or NONE."""


@helper
def find_segments(order: np.ndarray, length: int) -> Segments:
    # Residue r is at r + 1. Fixed residues have level NONE, and those off both ends never come.
    level_of = np.empty(length + 2, np.int64)
    for residue in range(length):
        level_of[residue + 1] = NONE
    level_of[0] = level_of[length + 1] = len(order)
    way = np.empty(len(order), np.int64)
    onward = np.empty(len(order), np.int64)
    waiting = np.empty(len(order), np.int64)
    for level in range(len(order)):
        level_of[order[level] + 1] = level
        onward[level] = NONE
    next_segment = NONE
    for level in range(len(order) - 1, 0, -1):
        behind, ahead = level_of[order[level]], level_of[order[level] + 2]
        forward = behind < level and not behind < ahead < level
        way[level] = 1 if forward else -1
        anchor = behind if forward else ahead
        waiting[level] = next_segment
        if anchor > 0:
            onward[anchor] = level
        else:
            next_segment = level
    return Segments(way, onward, waiting)


@step
def toll(box: Box, residue: int, site: int) -> float:
    polar, hydrophobic = box.polar_toll[unsigned(site)], box.hydrophobic_toll[unsigned(site)]
    return polar + box.grades[unsigned(residue)] * (hydrophobic - polar)


@step
def _end_segment(grid: Grid, goal: int, here: np.ndarray, row: np.ndarray) -> None:
    """The last residue of a segment must touch `goal`, unless the chain ends before that."""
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
    """One level, in passes that vectorise. `old` and `new` are by direction of arrival.

    A walk goes on the cheapest way, or the second cheapest if the cheapest is straight back.
    """
    sides = len(steps)
    rim = 0  # sites this near either end of the array are walls
    for offset in steps:
        rim = max(rim, offset)
    inner = len(row) - 2 * rim
    best = row[rim:]
    second = new[sides, rim:]
    own = here[rim:]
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
        backwards = old[back, rim + steps[back] :]
        arriving = new[direction, rim:]
        for site in range(inner):
            least, next_least = best[site], second[site]
            arriving[site] = own[site] + (next_least if backwards[site] == least else least)
        for site in range(rim):
            new[direction, site] = new[direction, len(row) - 1 - site] = FAR
    for site in range(len(row)):
        row[site] += here[site]


@helper
def cost_to_go(box: Box, segments: Segments, foresight: float) -> np.ndarray:
    """The least that a segment pays from each level and site on, that site included.

    `foresight` is the worth of a unit of energy that it will gain from the fixed residues.
    """
    grid = box.grid
    size, sides = len(box.inside), len(grid.steps)
    to_go = np.empty((len(box.order), size), np.float32)
    site_costs = np.empty((len(grid.energies), size), np.float32)  # for each class of residue
    for kind in range(len(site_costs)):
        site_costs[kind, 0] = 0  # not yet made; once it is, this site is a wall
    arriving = np.empty((2, sides + 1, size), np.float32)  # for this level and the next, in turn
    for level in range(len(box.order) - 1, 0, -1):
        residue = box.order[level]
        code = grid.codes[residue]
        row = to_go[level]
        new, old = arriving[level % 2], arriving[1 - level % 2]
        here = site_costs[code >> CLASS_SHIFT]
        if here[0] == 0:
            for site in range(size):
                here[site] = FAR
                if not grid.cells[site]:
                    here[site] = toll(box, residue, site) + foresight * energy_at(grid, code, site)
        if segments.onward[level] != NONE:
            _step_back(grid.steps, here, old, new, row)
            continue
        _end_segment(grid, residue + segments.way[level], here, row)
        for direction in range(sides):
            for site in range(size):
                new[direction, site] = row[site]
    return to_go
