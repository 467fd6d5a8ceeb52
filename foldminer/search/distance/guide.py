"""Beam growth of a chain outwards from one residue, under costs that depend on distances.

Points are Cartesian, in bonds, and costs are in contacts, as the beam's ranks are.
"""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import random_share, single, unsigned
from foldminer._numba.jit import kernel, step
from foldminer.lattice.grid import Grid, cell, direction_between, energy_at, spoiled_at
from foldminer.search.beam import (
    HOPELESS,
    Beam,
    add_child,
    add_root,
    core_key,
    new_beam,
    open_level,
    select,
    visit,
)

LOOKUPS_PER_WORK = 48
"""So many look-ups in a table take as long as one child takes to make."""
MISS_SLOPE = 0.1
"""What a missed restraint costs for each bond that it misses by, as a share of its weight."""

_SITE_BITS = 24


class PairCosts(NamedTuple):
    """Residue r has the partners `partners[starts[r] : starts[r + 1]]`, in rising order."""

    starts: np.ndarray
    partners: np.ndarray
    rows: np.ndarray
    """For each of `partners`, the pair's row of `tables`."""
    tables: np.ndarray
    """By row and squared distance, rounded. The last column serves for all beyond."""


class Terms(NamedTuple):
    """All that ranks a partial chain."""

    pairs: PairCosts
    pair_weight: float
    restrained: np.ndarray
    """Rows of two residues that should meet, and so draw the growing tips towards each other."""
    restraint_weights: np.ndarray
    foresight: float
    """How hard they draw."""
    targets: np.ndarray
    """For each residue a point, whose squared distance it pays unless that is NaN; or no rows."""
    energy_weight: float
    spoils: np.ndarray
    spoil_weight: float
    noise: float


class Plan(NamedTuple):
    order: np.ndarray
    """Each residue is bonded to one before it here, so those placed are always one stretch."""
    kept: int
    """The first so many keep their bonds."""
    greedy: int
    """Up to this level one chain grows, so that its rotated images cannot fill the beam."""
    width: int


class _Growth(NamedTuple):
    bonds: np.ndarray
    """The vector of each direction, with the axes first."""
    points: np.ndarray
    """Of the residues on the grid."""
    costs: np.ndarray
    """For each direction from the tip, what a child pays for good."""
    outlooks: np.ndarray
    """And what it is expected to pay later."""
    squares: np.ndarray


@step
def _anchor(order: np.ndarray, level: int) -> int:
    """The residue that the one of this level is bonded to."""
    return order[level] - 1 if order[level] > order[0] else order[level] + 1


@step
def _follow(growth: _Growth, grid: Grid, order: np.ndarray, first: int, last: int) -> None:
    """Work out the points of the levels that `visit` has just moved."""
    for level in range(max(first, 1), last + 1):
        residue, anchor = order[level], _anchor(order, level)
        direction = direction_between(grid, grid.sites[anchor], grid.sites[residue])
        for axis in range(3):
            growth.points[residue, axis] = (
                growth.points[anchor, axis] + growth.bonds[axis, direction]
            )


@step
def _measure(growth: _Growth, grid: Grid, anchor: int, points: np.ndarray, other: int) -> None:
    """Fill `squares` with the squared distance from each site round the anchor to another point."""
    x = growth.points[unsigned(anchor), 0] - points[unsigned(other), 0]
    y = growth.points[unsigned(anchor), 1] - points[unsigned(other), 1]
    z = growth.points[unsigned(anchor), 2] - points[unsigned(other), 2]
    common = x * x + y * y + z * z + single(1)
    for direction in range(len(grid.steps)):
        along = x * growth.bonds[0, direction] + y * growth.bonds[1, direction]
        along += z * growth.bonds[2, direction]
        growth.squares[direction] = common + along + along


@step
def _add_pairs(
    growth: _Growth, grid: Grid, pairs: PairCosts, anchor: int, first: int, end: int
) -> None:
    """Add the costs of the partners from index `first` up to `end`."""
    farthest = single(pairs.tables.shape[1] - 1)
    for index in range(first, end):
        _measure(growth, grid, anchor, growth.points, pairs.partners[unsigned(index)])
        row = unsigned(pairs.rows[unsigned(index)])
        for direction in range(len(grid.steps)):
            column = np.int32(min(growth.squares[direction] + single(0.5), farthest))
            growth.costs[direction] += pairs.tables[row, unsigned(column)]


@step
def _risk(square: float, bonds: int, foresight: float) -> float:
    """The share of a restraint's weight at stake, with `bonds` left to cover a distance."""
    gap = max(np.sqrt(max(square, 0)) - 1, 0)
    if gap > bonds + 0.5:
        return 1 + MISS_SLOPE * (gap - bonds)
    return min(foresight * gap * gap / bonds, 1)


@step
def _add_outlooks(
    growth: _Growth, grid: Grid, terms: Terms, residue: int, anchor: int, low: int, high: int
) -> None:
    """Add the risk to each restraint with just one end in the stretch from `low` to `high`."""
    for index in range(len(terms.restrained)):
        first, second = terms.restrained[index, 0], terms.restrained[index, 1]
        if low <= first <= high < second:
            placed, tip, bonds = first, high, second - high
        elif first < low <= second <= high:
            placed, tip, bonds = second, low, low - first
        else:
            continue
        weight = terms.restraint_weights[index]
        if placed == tip:
            continue
        if residue in (placed, tip):
            _measure(growth, grid, anchor, growth.points, placed + tip - residue)
            for direction in range(len(grid.steps)):
                risk = _risk(growth.squares[direction], bonds, terms.foresight)
                growth.outlooks[direction] += weight * risk
        else:
            square = single(0)
            for axis in range(3):
                square += (growth.points[placed, axis] - growth.points[tip, axis]) ** 2
            risk = _risk(square, bonds, terms.foresight)
            for direction in range(len(grid.steps)):
                growth.outlooks[direction] += weight * risk


@step
def _placed_partners(pairs: PairCosts, residue: int, low: int, high: int) -> tuple[int, int]:
    first = end = pairs.starts[residue]
    for index in range(pairs.starts[residue], pairs.starts[residue + 1]):
        first += pairs.partners[index] < low
        end += pairs.partners[index] <= high
    return first, end


@step
def _score_directions(
    growth: _Growth, grid: Grid, terms: Terms, residue: int, anchor: int, first: int, end: int
) -> None:
    for direction in range(len(grid.steps)):
        growth.costs[direction] = growth.outlooks[direction] = 0
    _add_pairs(growth, grid, terms.pairs, anchor, first, end)
    for direction in range(len(grid.steps)):
        growth.costs[direction] *= single(terms.pair_weight)
    if len(terms.targets) and not np.isnan(terms.targets[residue, 0]):
        _measure(growth, grid, anchor, terms.targets, residue)
        for direction in range(len(grid.steps)):
            growth.costs[direction] += growth.squares[direction]


@step
def _has_exit(grid: Grid, site: int) -> bool:
    free = False
    for offset in grid.steps:
        free |= cell(grid, site + offset) == 0
    return free


@step
def _expand(
    beam: Beam,
    grid: Grid,
    growth: _Growth,
    terms: Terms,
    level: int,
    leaves: int,
    only: int,
    state: np.ndarray,
) -> tuple[int, int]:
    """Make and rank the children of every leaf: in all directions, or in that of `only`.

    Returns how many there are, and the work done.
    """
    residue, anchor = beam.order[level], _anchor(beam.order, level)
    code = grid.codes[residue]
    low = residue if residue < anchor else residue - level
    high = low + level
    first, end = _placed_partners(terms.pairs, residue, low, high)
    is_end = residue in (0, len(grid.codes) - 1)
    count, shared = 0, level
    for leaf in range(leaves):
        parent = beam.leaves[leaf]
        visit(beam, grid, level - 1, leaf, parent.shared)
        _follow(growth, grid, beam.order, parent.shared, level - 1)
        shared = min(shared, parent.shared)
        _score_directions(growth, grid, terms, residue, anchor, first, end)
        _add_outlooks(growth, grid, terms, residue, anchor, low, high)
        other_tip = grid.sites[low + high - residue]
        for direction in range(len(grid.steps)):
            site = (grid.sites[anchor] + grid.steps[direction]) & grid.mask
            if cell(grid, site) or (only >= 0 and direction != only):
                continue
            if not (is_end or _has_exit(grid, site)):
                continue
            gain, bias = 0, growth.costs[direction]
            if terms.energy_weight:
                gain = energy_at(grid, code, site)
                bias += single(terms.spoil_weight) * spoiled_at(grid, terms.spoils, code, site)
            add_child(beam, count, leaf, shared, code, site, gain, bias)
            child = beam.children[count]
            expected = growth.outlooks[direction] + terms.noise * random_share(state)
            beam.ranks[count] = child.energy * terms.energy_weight + child.bias + expected
            beam.keys[count] = core_key(child.core, site + (other_tip << _SITE_BITS))
            count, shared = count + 1, level
    lookups = leaves * len(grid.steps) * (end - first + len(terms.restrained))
    return count, count + lookups // LOOKUPS_PER_WORK


@step
def _keep_only_best(beam: Beam, count: int) -> None:
    best = 0
    for index in range(count):
        if beam.ranks[index] < beam.ranks[best]:
            best = index
    for index in range(count):
        if index != best:
            beam.ranks[index] = HOPELESS


@step
def _best_leaf(beam: Beam, terms: Terms, leaves: int) -> int:
    best, least = 0, np.inf
    for leaf in range(leaves):
        cost = beam.leaves[leaf].energy * terms.energy_weight + beam.leaves[leaf].bias
        if cost < least:
            best, least = leaf, cost
    return best


@step
def _take_off(grid: Grid, order: np.ndarray, placed: int, directions: np.ndarray) -> None:
    """Write the bonds of the first `placed` residues of the order, and empty the grid."""
    for level in range(1, placed):
        bond = min(order[level], _anchor(order, level))
        directions[bond] = direction_between(grid, grid.sites[bond], grid.sites[bond + 1])
    for level in range(placed):
        grid.cells[grid.sites[order[level]]] = 0


@kernel
def grow(
    grid: Grid,
    bonds: np.ndarray,
    terms: Terms,
    plan: Plan,
    directions: np.ndarray,
    state: np.ndarray,
) -> tuple[int, int]:
    """Grow the chain and write its bonds into `directions`. The first residue is at the origin.

    Returns how many residues of the order were placed before a dead end, and the work done.
    """
    order, sides = plan.order, len(grid.steps)
    points = np.zeros((len(order), 3), np.float32)
    scratch = np.empty((3, sides), np.float32)
    growth = _Growth(bonds, points, scratch[0], scratch[1], scratch[2])
    beam = new_beam(order, plan.width, sides)
    # On an alternating lattice, odd residues lie on the other kind of site.
    add_root(beam, 0, ((grid.mask >> 1) + (order[0] % 2) * grid.steps[0]) & grid.mask, 0, 0)
    leaves, work = 1, 0
    for level in range(1, len(order)):
        only = -1
        if level < plan.kept and order[level] > order[0]:
            only = directions[order[level] - 1]
        elif level < plan.kept:
            only = (directions[order[level]] + sides // 2) % sides
        open_level(beam, grid, level - 1)
        count, effort = _expand(beam, grid, growth, terms, level, leaves, only, state)
        work += effort
        if not count:
            _take_off(grid, order, level, directions)
            return level, work
        if level < plan.greedy:
            _keep_only_best(beam, count)
        leaves = select(beam, level, leaves, count)
    open_level(beam, grid, len(order) - 1)
    visit(beam, grid, len(order) - 1, _best_leaf(beam, terms, leaves), 0)
    _take_off(grid, order, len(order), directions)
    return len(order), work
