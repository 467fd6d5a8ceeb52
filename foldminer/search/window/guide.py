"""Growth by what the tip sees: a guide for the square lattice.

Chains whose tips see the same are merged wherever they lie, so the beam works much as dynamic
programming does, and a trained network tells what each view is worth.
"""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import choose, random_bits, signed, single, unsigned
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
from foldminer.search import beam as beams
from foldminer.search.beam import HOPELESS, Beam
from foldminer.search.splice import Donor, ending, measure
from foldminer.search.window.network import Forecast, energy_to_come
from foldminer.search.window.view import PLANES, Bitboard, View, surroundings, view, view_key

_RIGHT, _LEFT = 0, 2  # directions
_NOISE_BITS = 16
_TRAPPED = single(2) * HOPELESS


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
    ceiling: int
    """Only a chain of less energy than this is wanted."""


@helper
def new_views(beam: Beam) -> np.ndarray:
    """A column for each child: its surroundings after `branch`, and its view after `appraise`."""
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
    parent = beam.leaves[unsigned(leaf)]
    code = grid.codes[beam.order[level]]
    occupied, hydrophobic = surroundings(grid, parent.site)
    shared = min(shared, parent.shared)
    for direction in range(4):
        site = (parent.site + grid.steps[direction]) & grid.mask
        rightwards = (direction == _RIGHT) - (direction == _LEFT)
        bias = single(guide.weights.spoil) * spoiled_at(grid, guide.spoils, code, site)
        bias -= single(guide.weights.drift * rightwards)
        beams.add_child(beam, count, leaf, shared, code, site, energy_at(grid, code, site), bias)
        column = unsigned(count)
        views[0, column], views[1, column] = occupied[direction]
        views[2, column], views[3, column] = hydrophobic[direction]
        # Writing every child and counting the free ones avoids a branch that cannot be foreseen.
        free = cell(grid, site) == 0
        count += free
        shared = choose(free, level, shared)
    return count, shared


@step
def view_of(views: np.ndarray, index: int) -> View:
    column = views[:, index]
    return View(column[0], column[1], column[2], column[3], column[4], column[5])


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
    """Turn the children's surroundings into views and ranks, and merge those that see the same."""
    residue = beam.order[level]
    goes_on = residue < len(grid.codes) - 1
    tip_is_h = (grid.codes[residue] & HYDROPHOBIC) != 0
    for index in range(count):  # a loop of its own, so that it vectorises
        occupied = Bitboard(views[0, index], views[1, index])
        hydrophobic = Bitboard(views[2, index], views[3, index])
        seen = view(occupied, hydrophobic, tip_is_h)
        for plane in range(PLANES):
            views[plane, index] = seen[plane]
    weights = guide.weights
    salt = random_bits(state) | 1
    for index in range(count):
        child = beam.children[index]
        seen = view_of(views, index)
        key = beam.keys[index] = view_key(seen)
        rank = single(child.energy) * single(weights.scale) + child.bias
        rank += single(weights.trust) * energy_to_come(guide.network, level, seen)
        draw = signed((key + index) * salt) >> (64 - _NOISE_BITS)
        rank += single(draw) * single(weights.noise / (1 << _NOISE_BITS))
        trapped = (seen.reach_even == 0) & goes_on
        beam.ranks[index] = rank + _TRAPPED * single(trapped)
    # Chains that differ only in their loops of P would flood the beam, so they merge as well.
    beams.merge(beam, count)
    for index in range(count):
        child = beam.children[index]
        beam.keys[index] = beams.core_key(child.core, child.site)


@step
def _write(
    grid: Grid, donor: Donor, symmetry: int, first: int, tip: int, directions: np.ndarray
) -> None:
    """Write down the chain on the grid, and after it the rest of the donor if there is one."""
    for bond in range(first, tip):
        read_bond(grid, directions, bond)
    for bond in range(tip, len(donor.directions)):
        directions[bond] = donor.symmetries[symmetry, donor.directions[bond]]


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

    Returns whether any came under the ceiling, and how many children were ranked.
    """
    first, last = stretch.first, stretch.last
    measure(grid, donor)
    head_energy = lay(grid, directions[:first])
    if head_energy == CLASH:
        return False, 0
    order = np.empty(last - first + 1, np.int64)  # np.arange takes longer to compile
    for level in range(len(order)):
        order[level] = first + level
    beam = beams.new_beam(order, width, len(grid.steps))
    views = new_views(beam)
    beams.add_root(beam, 0, grid.sites[first], 0.0, 0)
    grid.cells[grid.sites[first]] = 0  # `visit` puts the root back

    best = ceiling = stretch.ceiling - head_energy  # the beam counts energy from the root on
    leaves = 1
    ranked = 0
    tip = first
    while leaves and tip <= last:
        level = tip - first
        beams.open_level(beam, grid, level)
        count, shared = 0, level + 1
        for leaf in range(leaves):
            beams.visit(beam, grid, level, leaf, beam.leaves[leaf].shared)
            if tip >= stretch.splice_from:
                energy, symmetry = ending(grid, donor, tip, beam.leaves[leaf].energy, best)
                if energy < best:
                    best = energy
                    _write(grid, donor, symmetry, first, tip, directions)
            if tip < last:
                count, shared = branch(beam, grid, guide, views, level + 1, leaf, count, shared)
        if tip < last:
            appraise(beam, grid, guide, views, level + 1, count, state)
            leaves = beams.select(beam, level + 1, leaves, count)
        ranked += count
        tip += 1
    lift(grid, tip)
    return best < ceiling, ranked
