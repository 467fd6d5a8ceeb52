"""Annealing by pull moves on all three criteria at once, keeping the best distinct folds met."""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import random_bits, scramble, unsigned
from foldminer._numba.jit import kernel, step
from foldminer.lattice.grid import CLASH, Grid, lay, lift, read_directions
from foldminer.lattice.pull import accepts, random_pull, undo

_POSITIVE = (1 << 62) - 1
_HEADROOM = 20  # bits, so that a sum of hashes over the bonds does not overflow
_LOOKUP_SPACING = 16  # residues for each attempt between look-ups, which keeps the time linear
_LARGEST_GAIN = 2  # that a move is taken to make in burial, in starting temperatures


class Burial(NamedTuple):
    """Running count of what burial costs. An owner is a residue counted from 1, or 0 for nobody."""

    owners: np.ndarray
    """For each site."""
    crowds: np.ndarray
    """For each site, its occupied neighbours."""
    buried_at: np.ndarray
    """For each owner, the crowd that buries it."""
    costs: np.ndarray
    """For each owner, what it costs to be buried."""


class Schedule(NamedTuple):
    attempts: int
    hot: float
    cold: float
    """The temperatures of the burial costs at the start and at the end."""
    energy_hot: float
    energy_cold: float
    """The same for the energy."""
    energy_weight: float
    """The cost of a unit of energy when folds are compared."""


class Archive(NamedTuple):
    directions: np.ndarray
    costs: np.ndarray
    """Infinite for a row that is not yet filled."""
    shapes: np.ndarray
    symmetries: np.ndarray


@step
def _cost_at(burial: Burial, site: int) -> int:
    owner = unsigned(burial.owners[unsigned(site)])
    return burial.costs[owner] * (burial.crowds[unsigned(site)] >= burial.buried_at[owner])


@step
def _set_owner(grid: Grid, burial: Burial, site: int, owner: int) -> int:
    """Fill an empty site or empty a full one; returns the change of cost."""
    change = -_cost_at(burial, site)
    burial.owners[unsigned(site)] = owner
    change += _cost_at(burial, site)
    for offset in grid.steps:
        near = (site + offset) & grid.mask
        change -= _cost_at(burial, near)
        burial.crowds[unsigned(near)] += 1 if owner else -1
        change += _cost_at(burial, near)
    return change


@step
def _replay(
    grid: Grid,
    burial: Burial,
    vacated: np.ndarray,
    residue: int,
    way: int,
    moved: int,
    back: bool,
) -> int:
    """Repeat the last pull in `burial`, or take it `back`; returns the change of cost."""
    change = 0
    for turn in range(2 * moved):
        filling = turn >= moved  # all the old sites are emptied before any new one is filled
        index = turn - moved * filling
        follower = residue - way * index
        site = vacated[index] if filling == back else grid.sites[follower]
        change += _set_owner(grid, burial, site, (follower + 1) * filling)
    return change


@step
def _shape(archive: Archive, directions: np.ndarray, sums: np.ndarray) -> int:
    """A hash that all rotations and reflections of a fold share."""
    for direction in range(len(sums)):
        sums[direction] = 0
    for bond in range(len(directions)):
        sums[directions[bond]] += scramble(bond + 1) >> _HEADROOM
    shape = 0
    for symmetry in range(len(archive.symmetries)):
        image = 0
        for direction in range(len(sums)):
            image = scramble(image ^ sums[archive.symmetries[symmetry, direction]])
        shape = max(shape, ((image >> 2) & _POSITIVE) + 1)
    return shape


@step
def _keep(archive: Archive, worst: int, directions: np.ndarray, cost: float, shape: int) -> int:
    """Put a fold in place of the `worst`, unless it is there already; returns the new worst."""
    for row in range(len(archive.costs)):
        if archive.shapes[row] == shape:
            return worst
    archive.costs[worst] = cost
    archive.shapes[worst] = shape
    for bond in range(len(directions)):
        archive.directions[worst, bond] = directions[bond]
    for row in range(len(archive.costs)):
        if archive.costs[row] > archive.costs[worst]:
            worst = row
    return worst


@kernel
def anneal(
    grid: Grid,
    burial: Burial,
    directions: np.ndarray,
    schedule: Schedule,
    archive: Archive,
    state: np.ndarray,
) -> None:
    """Anneal from `directions`, which is overwritten, and fill `archive`."""
    count = len(grid.sites)
    if lay(grid, directions) == CLASH:
        return
    for residue in range(count):
        _set_owner(grid, burial, grid.sites[residue], residue + 1)
    vacated = np.empty(count, np.int64)
    sums = np.empty(len(grid.steps), np.int64)
    energy = cost = worst = 0
    stride = 1 + count // _LOOKUP_SPACING
    for start in range(0, schedule.attempts, stride):
        total = energy * schedule.energy_weight + cost
        if total < archive.costs[worst]:
            read_directions(grid, directions)
            worst = _keep(archive, worst, directions, total, _shape(archive, directions, sums))
        left = 1 - start / schedule.attempts
        heat = schedule.cold + (schedule.hot - schedule.cold) * left
        energy_heat = schedule.energy_cold + (schedule.energy_hot - schedule.energy_cold) * left
        for _ in range(stride):
            bits = random_bits(state)
            residue, way, moved, rise = random_pull(grid, vacated, bits)
            # No move gains more than a few buried residues, so most rises fail without a count.
            least_rise = rise / energy_heat - _LARGEST_GAIN * schedule.hot / heat
            if moved and accepts(least_rise, 1.0, bits):
                change = _replay(grid, burial, vacated, residue, way, moved, False)
                if accepts(rise / energy_heat + change / heat, 1.0, bits):
                    energy += rise
                    cost += change
                    continue
                _replay(grid, burial, vacated, residue, way, moved, True)
            undo(grid, vacated, residue, way, moved)
    lift(grid, count)
