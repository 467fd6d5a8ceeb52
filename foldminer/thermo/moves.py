"""A Markov chain over folds that keeps detailed balance.

Not every pull move can be undone by another, nor is a move always proposed as often as its
reverse. So one with no reverse is refused, and the rest are weighed by the Hastings ratio.
"""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import random_below, random_bits, random_share, unsigned
from foldminer._numba.jit import kernel, step
from foldminer.lattice.grid import (
    OCCUPIED,
    Grid,
    adjacent,
    cell,
    direction_between,
    energy_at,
    lay,
    lift,
    read_directions,
)
from foldminer.lattice.pull import NO_SITE, destination, pick, pull, undo
from foldminer.lattice.reversal import put, reverse

_ROUND = 256
"""Pull moves between two tries of a pivot."""
_REVERSALS = 48
"""Reversals tried in a round."""


class Weights(NamedTuple):
    """A fold is visited in proportion to exp(`logs`[its energy on the grid - `floor`])."""

    logs: np.ndarray
    floor: int
    bins: np.ndarray
    """The bin of each level. The weight is the same throughout a bin."""


class Sampler(NamedTuple):
    """One run of the Markov chain."""

    directions: np.ndarray
    random: np.ndarray
    visits: np.ndarray
    """By level."""
    flows: np.ndarray
    """The pull moves from bin to bin that would have been accepted if all weights were equal."""
    best: np.ndarray
    """The directions of a fold on the level `lowest[0]`, the lowest that it has visited."""
    lowest: np.ndarray


@kernel
def wander(
    grid: Grid, symmetries: np.ndarray, weights: Weights, sampler: Sampler, moves: int
) -> None:
    """Try about `moves` moves, and count the level before each in `sampler.visits`."""
    spare = np.empty(len(grid.sites), np.int64)
    level = lay(grid, sampler.directions) - weights.floor
    for _ in range(-(moves // -_ROUND)):
        for _ in range(_ROUND):
            sampler.visits[unsigned(level)] += 1
            if level < sampler.lowest[0]:
                sampler.lowest[0] = level
                read_directions(grid, sampler.best)
            level = _try_pull(grid, spare, weights, sampler, level)
        for _ in range(_REVERSALS):
            level = _try_reversal(grid, weights, sampler.random, level)
        level = _try_pivot(grid, symmetries, spare, weights, sampler.random, level)
    read_directions(grid, sampler.directions)
    lift(grid, len(grid.sites))


@step
def _accepts(weights: Weights, level: int, change: int, odds: float, random: np.ndarray) -> bool:
    gain = weights.logs[unsigned(level + change)] - weights.logs[unsigned(level)]
    if gain >= 0 and odds >= 1:
        return True
    chance = random_share(random) / odds
    if gain < 0 and chance * (1 - gain * (1 - gain / 2)) >= 1:
        return False  # the series is below exp(-gain), and saves most calls of exp
    return chance < np.exp(gain)


@step
def _try_pull(
    grid: Grid, vacated: np.ndarray, weights: Weights, sampler: Sampler, level: int
) -> int:
    bits, sides = random_bits(sampler.random), len(grid.steps)
    residue = pick(bits, 0, 30, len(grid.sites))
    way = 2 * pick(bits, 30, 1, 2) - 1
    both = pick(bits, 31, 32, sides * sides)
    target, corner = destination(grid, residue, way, both // sides, both % sides)
    if target == NO_SITE:
        return level
    forward = _proposals(grid, residue, way, target)
    moved, change = pull(grid, vacated, residue, way, target, corner)
    odds = _reverse_proposals(grid, vacated, residue, way, moved) / forward
    source, sink = weights.bins[unsigned(level)], weights.bins[unsigned(level + change)]
    sampler.flows[source, sink] += min(odds, 1.0)
    if odds and _accepts(weights, level, change, odds, sampler.random):
        return level + change
    undo(grid, vacated, residue, way, moved)
    return level


@step
def _proposals(grid: Grid, residue: int, way: int, target: int) -> int:
    """How many of the pairs of directions that `destination` takes give the same move."""
    if 0 <= residue + way < len(grid.sites):
        return len(grid.steps)
    here, ways = grid.sites[unsigned(residue)], 0
    if not adjacent(grid, here, target):
        return 1
    for offset in grid.steps:
        ways += adjacent(grid, here + offset, target)
    return ways


@step
def _reverse_proposals(grid: Grid, vacated: np.ndarray, residue: int, way: int, moved: int) -> int:
    """The same for the move that undoes the last, or 0 if there is none.

    The last residue to have moved leads the way back. It stops where the move began, since both
    directions test the same pairs of sites for adjacency.
    """
    last, home = residue - way * (moved - 1), vacated[unsigned(moved - 1)]
    back = way if moved == 1 else -way
    if 0 <= last + back < len(grid.sites):
        direction = direction_between(grid, grid.sites[unsigned(last + back)], home)
        target, corner = destination(grid, last, back, direction, 0)
        undoes = target == home and (moved == 1 or corner == vacated[unsigned(moved - 2)])
    else:
        here = grid.sites[unsigned(last)]
        undoes = moved > 1 and adjacent(grid, here, home) == (here == vacated[unsigned(moved - 2)])
    return _proposals(grid, last, back, home) if undoes else 0


@step
def _try_reversal(grid: Grid, weights: Weights, random: np.ndarray, level: int) -> int:
    """Break two bonds and form two others, so that a stretch runs backwards over its own sites.

    That rearranges a dense core, where nothing can be pulled. At a chain's end one bond will do.
    """
    sites, count = grid.sites, len(grid.sites)
    one = random_below(random, count)
    way = 2 * random_below(random, 2) - 1
    far = (sites[one] + grid.steps[random_below(random, len(grid.steps))]) & grid.mask
    if cell(grid, far) <= OCCUPIED:  # empty, or a wall
        return level
    other = 0
    while sites[other] != far:
        other += 1
    # The stretch runs from the residue after `one` to `other`, which becomes bonded to `one`.
    if (other - one) * way < 2:
        return level
    if 0 <= other + way < count and not adjacent(grid, sites[one + way], sites[other + way]):
        return level
    first, last = min(one + way, other), max(one + way, other)
    change = reverse(grid, first, last)
    if _accepts(weights, level, change, 1.0, random):
        return level + change
    reverse(grid, first, last)
    return level


@step
def _try_pivot(
    grid: Grid,
    symmetries: np.ndarray,
    old: np.ndarray,
    weights: Weights,
    random: np.ndarray,
    level: int,
) -> int:
    """Turn or mirror the shorter side of the chain about a residue, which mixes loose folds."""
    sites, count = grid.sites, len(grid.sites)
    hinge = random_below(random, count)
    image = symmetries[random_below(random, len(symmetries))]
    way, arm = (-1, hinge) if 2 * hinge < count else (1, count - 1 - hinge)
    old[0] = sites[hinge]
    change = 0
    for turn in range(1, arm + 1):
        old[turn] = sites[hinge + way * turn]
        grid.cells[old[turn]] = 0
        change -= energy_at(grid, grid.codes[hinge + way * turn], old[turn])
    laid, site = 0, sites[hinge]
    while laid < arm:
        direction = image[direction_between(grid, old[laid], old[laid + 1])]
        site = (site + grid.steps[direction]) & grid.mask
        if cell(grid, site):
            break
        laid += 1
        sites[hinge + way * laid] = site
        change += put(grid, hinge + way * laid)
    if laid == arm and _accepts(weights, level, change, 1.0, random):
        return level + change
    for turn in range(1, laid + 1):
        grid.cells[sites[hinge + way * turn]] = 0
    for turn in range(1, arm + 1):
        sites[hinge + way * turn] = old[turn]
        grid.cells[old[turn]] = grid.codes[hinge + way * turn]
    return level
