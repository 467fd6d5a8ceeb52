"""Growth by what the tip sees: a guide for the square lattice.

Chains whose tips see the same are merged wherever they lie, so the beam works much as dynamic
programming does, and a trained network tells what each view is worth.
"""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import choose, random_bits, single, unsigned
from foldminer._numba.jit import helper, kernel, step
from foldminer.lattice.grid import (
    CLASH,
    HYDROPHOBIC,
    Grid,
    cell,
    energy_at,
    lay,
    lift,
    read_bond,
    spoiled_at,
)
from foldminer.search.beam import (
    HOPELESS,
    Beam,
    add_child,
    add_root,
    core_key,
    merge,
    new_beam,
    open_level,
    select,
    visit,
)
from foldminer.search.splice import Donor, ending, measure
from foldminer.search.window.network import Forecast, energy_to_come
from foldminer.search.window.view import PLANES, surroundings, view, view_key

_RIGHT, _LEFT = 0, 2


class WindowWeights(NamedTuple):
    """In contacts."""

    scale: float
    """For each unit of energy."""
    trust: float
    """For each contact that the network foresees."""
    spoil: float
    """For each contact between H and P, which uses up a face that may by now be out of view."""
    drift: float
    """For each step to the right, which keeps a very long chain from walling itself in."""
    noise: float


class WindowGuide(NamedTuple):
    network: Forecast
    """With a row for each level."""
    spoils: np.ndarray
    weights: WindowWeights


class Stretch(NamedTuple):
    """The residues up to `first` are kept, and those up to `last` grow."""

    first: int
    last: int
    splice_from: int
    """From this residue on, each chain also tries the rest of the donor as its own."""
    bar: int
    """Only a chain of less energy than this is wanted."""


@helper
def new_views(beam: Beam) -> np.ndarray:
    return np.empty((PLANES, len(beam.children)), np.uint64)


@step
def branch(
    beam: Beam,
    grid: Grid,
    guide: WindowGuide,
    views: np.ndarray,
    level: int,
    leaf: int,
    count: int,
    shared: int,
) -> tuple[int, int]:
    """Add the children of the leaf on the grid. Returns the new `count` and `shared`."""
    parent, code, weights = (
        beam.leaves[unsigned(leaf)],
        grid.codes[beam.order[level]],
        guide.weights,
    )
    occupied, hydrophobic = surroundings(grid, parent.site)
    shared = min(shared, parent.shared)
    for direction in range(4):
        site = (parent.site + grid.steps[direction]) & grid.mask
        bias = single(weights.spoil) * spoiled_at(grid, guide.spoils, code, site)
        bias += single(weights.drift * ((direction == _LEFT) - (direction == _RIGHT)))
        add_child(beam, count, leaf, shared, code, site, energy_at(grid, code, site), bias)
        at = unsigned(count)
        views[0, at], views[1, at] = occupied[direction]
        views[2, at], views[3, at] = hydrophobic[direction]
        # Writing every child and counting the free ones avoids a branch that cannot be foreseen.
        free = cell(grid, site) == 0
        count += free
        shared = choose(free, level, shared)
    return count, shared


@step
def planes_of(views: np.ndarray, index: int) -> tuple[int, ...]:
    seen = views[:, index]
    return seen[0], seen[1], seen[2], seen[3], seen[4], seen[5]


@step
def appraise(
    beam: Beam,
    grid: Grid,
    guide: WindowGuide,
    views: np.ndarray,
    level: int,
    count: int,
    state: np.ndarray,
) -> None:
    """Turn the children's surroundings into views, keys and ranks."""
    residue, weights = beam.order[level], guide.weights
    is_h, goes_on = grid.codes[residue] & HYDROPHOBIC != 0, residue < len(grid.codes) - 1
    for index in range(count):  # a loop of its own, so that it vectorises
        planes = view(views[0, index], views[1, index], views[2, index], views[3, index], is_h)
        for plane in range(PLANES):
            views[plane, index] = planes[plane]
    salt = random_bits(state) | 1
    for index in range(count):
        child, planes = beam.children[index], planes_of(views, index)
        key = beam.keys[index] = view_key(planes)
        rank = single(child.energy) * single(weights.scale) + child.bias
        rank += single(weights.trust) * energy_to_come(guide.network, level, planes)
        rank += single((key + index) * salt >> 48) * single(weights.noise / 65536)
        beam.ranks[index] = rank + single(2) * HOPELESS * single((planes[1] == 0) & goes_on)
    # Chains that differ only in their loops of P would flood the beam, so they merge as well.
    merge(beam, count)
    for index in range(count):
        child = beam.children[index]
        beam.keys[index] = core_key(child.core, child.site)


@step
def _note(
    grid: Grid, donor: Donor, turn: int, first: int, tip: int, directions: np.ndarray
) -> None:
    """Write down the chain on the grid, and after it the rest of the donor if there is one."""
    for bond in range(first, tip):
        read_bond(grid, directions, bond)
    for bond in range(tip, len(donor.directions)):
        directions[bond] = donor.symmetries[turn, donor.directions[bond]]


@kernel
def extend(
    grid: Grid,
    guide: WindowGuide,
    stretch: Stretch,
    donor: Donor,
    width: int,
    directions: np.ndarray,
    state: np.ndarray,
) -> tuple[bool, int]:
    """Grow a stretch, and leave the best chain in `directions`.

    Returns whether any came under the bar, and how many children were ranked.
    """
    first, last = stretch.first, stretch.last
    measure(grid, donor)
    head = lay(grid, directions[:first])
    if head == CLASH:
        return False, 0
    order = np.empty(last - first + 1, np.int64)
    for level in range(len(order)):
        order[level] = first + level
    beam = new_beam(order, width, len(grid.steps))
    views = new_views(beam)
    add_root(beam, 0, grid.sites[first], 0.0, 0)
    grid.cells[grid.sites[first]] = 0
    leaves, ranked, best, tip = 1, 0, stretch.bar - head, first
    while leaves and tip <= last:
        level = tip - first
        open_level(beam, grid, level)
        count, shared = 0, level + 1
        for leaf in range(leaves):
            visit(beam, grid, level, leaf, beam.leaves[leaf].shared)
            if tip >= stretch.splice_from:
                energy, turn = ending(grid, donor, tip, beam.leaves[leaf].energy, best)
                if energy < best:
                    best = energy
                    _note(grid, donor, turn, first, tip, directions)
            if tip < last:
                count, shared = branch(beam, grid, guide, views, level + 1, leaf, count, shared)
        if tip < last:
            appraise(beam, grid, guide, views, level + 1, count, state)
            leaves = select(beam, level + 1, leaves, count)
        tip, ranked = tip + 1, ranked + count
    lift(grid, tip)
    return best < stretch.bar - head, ranked
