"""Growth towards a core: a guide for any lattice and model.

Hydrophobic residues pay a toll outside the core and polar ones inside it. A chain ranks by its
energy, the tolls it has paid, and the least that it has still to pay.
"""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import choose, lowest_bit, random_bits, scramble, single, unsigned
from foldminer._numba.jit import kernel, step
from foldminer.lattice.grid import Grid, cell, energy_at, read_bond, spoiled_at
from foldminer.search import beam as beams
from foldminer.search.beam import HOPELESS, Beam
from foldminer.search.core.cost_to_go import (
    FAR,
    NONE,
    Box,
    Segments,
    cost_to_go,
    find_segments,
    toll,
)

_BARRED = np.where(np.arange(256), FAR, single(0))
"""By cell code. Adding this is quicker than branching on the code."""
_NOISE_BITS = 5  # for each child, so that one random word serves a leaf's twelve
_SITE_BITS = 24
_SITES_PER_WORK = 16  # of the cost to go


class CoreWeights(NamedTuple):
    """In contacts."""

    scale: float
    """For each unit of energy."""
    spoil: float
    """For each contact between H and P."""
    empty_site_costs: np.ndarray
    """For passing by an empty site of the core, by its number of free neighbours."""
    foresight: float
    """For each future contact with a fixed residue."""
    noise: float


class _Guide(NamedTuple):
    box: Box
    steps: np.ndarray
    segments: Segments
    to_go: np.ndarray
    spoils: np.ndarray
    weights: CoreWeights


@step
def _outlook(guide: _Guide, level: int, site: int, taken: int) -> float:
    """The least cost to go from the free sites round `site`, other than `taken`, for `level`."""
    grid = guide.box.grid
    least = FAR
    for offset in grid.steps:
        onward = site + offset
        cost = guide.to_go[unsigned(level), unsigned(onward)]
        cost += _BARRED[unsigned(choose(onward == taken, 1, cell(grid, onward)))]
        least = cost if cost < least else least
    return least


@step
def _cost_if_empty(guide: _Guide, site: int) -> float:
    """What it costs to leave an empty site behind, as it may never be filled."""
    grid = guide.box.grid
    exits = 0
    for offset in grid.steps:
        exits += cell(grid, site + offset) == 0
    return guide.box.inside[unsigned(site)] * guide.weights.empty_site_costs[unsigned(exits)]


@step
def _rank(beam: Beam, guide: _Guide, grid: Grid, level: int, index: int, noise: int) -> None:
    """Give a child its rank, and a key from its core and the tips that will grow on."""
    child = beam.children[unsigned(index)]
    onward = guide.segments.onward[level]
    waiting = guide.segments.waiting[level]
    draw = noise & ((1 << _NOISE_BITS) - 1)
    rank = single(child.energy) * single(guide.weights.scale) + child.bias
    rank += single(draw) * single(guide.weights.noise / (1 << _NOISE_BITS))
    tips = 0
    if onward != NONE:
        rank += _outlook(guide, onward, child.site, NONE)
        tips = child.site
    elif guide.to_go[unsigned(level), unsigned(child.site)] >= HOPELESS:  # it misses its goal
        rank = FAR
    if waiting != NONE:
        other_tip = grid.sites[unsigned(beam.order[waiting] - guide.segments.way[waiting])]
        rank += _outlook(guide, waiting, other_tip, child.site)
        tips += other_tip << _SITE_BITS
    beam.ranks[unsigned(index)] = rank
    beam.keys[unsigned(index)] = beams.core_key(child.core, tips)


@step
def _expand(beam: Beam, guide: _Guide, level: int, leaves: int, state: np.ndarray) -> int:
    """Make and rank the children of every leaf; returns how many there are."""
    grid = guide.box.grid
    residue = beam.order[level]
    code = grid.codes[residue]
    anchor = unsigned(residue - guide.segments.way[level])
    count, shared = 0, level
    for leaf in range(leaves):
        parent = beam.leaves[leaf]
        beams.visit(beam, grid, level - 1, leaf, parent.shared)
        shared = min(shared, parent.shared)
        noise = random_bits(state)
        tip = grid.sites[anchor]
        free = 0  # a bit for each direction
        for direction in range(len(grid.steps)):
            free |= (cell(grid, tip + grid.steps[direction]) == 0) << direction
        # A child leaves the sites of its siblings empty: it pays for all, less its own.
        first_child = count
        all_empty = single(0)
        while free:
            site = tip + guide.steps[unsigned(lowest_bit(free))]
            free &= free - 1
            own_empty = _cost_if_empty(guide, site)
            all_empty += own_empty
            bias = single(guide.weights.spoil) * spoiled_at(grid, guide.spoils, code, site)
            bias += toll(guide.box, residue, site) - own_empty
            gain = energy_at(grid, code, site)
            beams.add_child(beam, count, leaf, shared, code, site, gain, bias)
            _rank(beam, guide, grid, level, count, noise)
            noise >>= _NOISE_BITS
            count, shared = count + 1, level
        for index in range(first_child, count):
            beam.children[index].bias += all_empty
            beam.ranks[index] += all_empty
    return count


@kernel
def grow_in_box(
    box: Box,
    spoils: np.ndarray,
    weights: CoreWeights,
    width: int,
    directions: np.ndarray,
    state: np.ndarray,
) -> tuple[bool, int]:
    """Grow the residues of `box.order` and write their bonds into `directions`.

    Returns whether any chain got through, and the work done.
    """
    grid, order = box.grid, box.order
    segments = find_segments(order, len(grid.codes))
    to_go = cost_to_go(box, segments, weights.foresight * weights.scale)
    guide = _Guide(box, np.array(grid.steps), segments, to_go, spoils, weights)
    beam = beams.new_beam(order, max(width, len(box.starts)), len(grid.steps))
    work = to_go.size // _SITES_PER_WORK
    leaves = len(box.starts)
    for index in range(leaves):
        site = box.starts[index]
        grid.cells[site] = 0
        beams.add_root(beam, index, site, toll(box, order[0], site), scramble(site))
    for level in range(1, len(order)):
        beams.open_level(beam, grid, level - 1)
        count = _expand(beam, guide, level, leaves, state)
        leaves = beams.select(beam, level, leaves, count)
        work += count
        if not leaves:
            return False, work
    best = 0
    for leaf in range(leaves):
        if beam.leaves[leaf].energy < beam.leaves[best].energy:
            best = leaf
    beams.open_level(beam, grid, len(order) - 1)
    beams.visit(beam, grid, len(order) - 1, best, 0)
    for level in range(1, len(order)):
        for bond in range(max(order[level] - 1, 0), min(order[level] + 1, len(directions))):
            read_bond(grid, directions, bond)
    return True, work
