"""Metropolis dynamics with end, corner and crankshaft moves, under which steps stand for time.

A step picks one residue, or one pair of neighbours inside the chain, and then one of its other
placements. It has as many others after the move as before, so detailed balance holds.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import random_bits, random_share, unsigned
from foldminer._numba.jit import kernel, step
from foldminer.lattice import Lattice
from foldminer.lattice.grid import Grid, cell, energy_at, lay, lift
from foldminer.lattice.pull import pick

NOT_YET = -1
NO_GOAL = -(1 << 62)


class Placements(NamedTuple):
    """Where a move can lead, as the new directions of the bonds that it turns."""

    corner_counts: np.ndarray
    """By the directions of a residue's two bonds, how many other pairs span the same gap."""
    corners: np.ndarray
    crank_counts: np.ndarray
    """By the directions of a crankshaft's arm and axle, how many other arms it can have."""
    cranks: np.ndarray


class Protocol(NamedTuple):
    """What all runs of an experiment share."""

    temperatures: np.ndarray
    """In the model's units, at two or more evenly spaced steps from the first to the last."""
    steps: int
    frame_steps: np.ndarray
    """After how many steps each frame is taken."""
    goal_energy: int
    """On the grid. A run arrives at or below it, provided that it is in one of `goal_folds`."""
    goal_folds: np.ndarray
    """The directions of each image of the native fold. With no rows, any fold will do."""
    stops_on_arrival: bool


class Run(NamedTuple):
    """The last four hold one number each."""

    directions: np.ndarray
    frames: np.ndarray
    random: np.ndarray
    clock: np.ndarray
    accepted: np.ndarray
    arrival: np.ndarray
    """The step of the first passage, or NOT_YET."""


@cache
def placements(lattice: Lattice) -> Placements:
    sides, steps = len(lattice.steps), lattice.offsets
    found = Placements(
        corner_counts=np.zeros((sides, sides), np.int64),
        corners=np.zeros((sides, sides, sides, 2), np.uint8),
        crank_counts=np.zeros((sides, sides), np.int64),
        cranks=np.zeros((sides, sides, sides), np.uint8),
    )
    for first, second in product(range(sides), repeat=2):
        same_gap = (steps[:, None] + steps == steps[first] + steps[second]).all(axis=2)
        corners = [pair for pair in np.argwhere(same_gap) if pair[0] != first]
        found.corner_counts[first, second] = len(corners)
        found.corners[first, second, : len(corners)] = np.reshape(corners, (-1, 2))
        arms = sorted({*range(sides)} - {first, second, (second + sides // 2) % sides})
        found.crank_counts[first, second] = len(arms)
        found.cranks[first, second, : len(arms)] = arms
    return found


@kernel
def advance_run(grid: Grid, table: Placements, protocol: Protocol, run: Run, until: int) -> None:
    """Go on to step `until`, or to the goal if the protocol stops there."""
    energy, now = lay(grid, run.directions), run.clock[0]
    frame = np.searchsorted(protocol.frame_steps, now)
    _note_arrival(protocol, run, energy, now)
    while True:
        if frame < len(protocol.frame_steps) and protocol.frame_steps[frame] == now:
            for bond in range(len(run.directions)):
                run.frames[frame, bond] = run.directions[bond]
            frame += 1
        if now == until or (protocol.stops_on_arrival and run.arrival[0] != NOT_YET):
            break
        now += 1
        moved, change = _try_move(grid, table, protocol, run, now)
        if moved:
            energy += change
            run.accepted[0] += 1
            _note_arrival(protocol, run, energy, now)
    run.clock[0] = now
    lift(grid, len(grid.sites))


@step
def _try_move(
    grid: Grid, table: Placements, protocol: Protocol, run: Run, now: int
) -> tuple[bool, int]:
    """Whether a move was made, and the change of energy."""
    bits, length = random_bits(run.random), len(grid.sites)
    chosen = pick(bits, 0, 32, length + max(length - 3, 0))
    if chosen >= length:
        return _try_crankshaft(grid, table, protocol, run, now, chosen - length + 1, bits)
    if 0 < chosen < length - 1:
        return _try_corner(grid, table, protocol, run, now, chosen, bits)
    return _try_end(grid, protocol, run, now, chosen, bits)


@step
def _try_end(
    grid: Grid, protocol: Protocol, run: Run, now: int, residue: int, bits: int
) -> tuple[bool, int]:
    sides, bond = len(grid.steps), max(residue - 1, 0)
    direction = (run.directions[bond] + 1 + pick(bits, 32, 30, sides - 1)) % sides
    if residue == 0:
        site = (grid.sites[1] - grid.steps[direction]) & grid.mask
    else:
        site = (grid.sites[bond] + grid.steps[direction]) & grid.mask
    moved, change = _try_site(grid, protocol, run, now, residue, site)
    if moved:
        run.directions[bond] = direction
    return moved, change


@step
def _try_corner(
    grid: Grid, table: Placements, protocol: Protocol, run: Run, now: int, residue: int, bits: int
) -> tuple[bool, int]:
    before, at = unsigned(residue - 1), unsigned(residue)
    first, second = run.directions[before], run.directions[at]
    if table.corner_counts[first, second] == 0:
        return False, 0
    which = unsigned(pick(bits, 32, 30, table.corner_counts[first, second]))
    site = (grid.sites[before] + grid.steps[table.corners[first, second, which, 0]]) & grid.mask
    moved, change = _try_site(grid, protocol, run, now, residue, site)
    if moved:
        run.directions[before] = table.corners[first, second, which, 0]
        run.directions[at] = table.corners[first, second, which, 1]
    return moved, change


@step
def _try_crankshaft(
    grid: Grid, table: Placements, protocol: Protocol, run: Run, now: int, residue: int, bits: int
) -> tuple[bool, int]:
    """Swing `residue` and the next, if the bond that leaves them undoes the one that enters."""
    sides, before, after = len(grid.steps), unsigned(residue - 1), unsigned(residue + 1)
    arm, axle = run.directions[before], run.directions[unsigned(residue)]
    if run.directions[after] != (arm + sides // 2) % sides:
        return False, 0
    new_arm = table.cranks[arm, axle, pick(bits, 32, 30, table.crank_counts[arm, axle])]
    one = (grid.sites[before] + grid.steps[new_arm]) & grid.mask
    other = (one + grid.steps[axle]) & grid.mask
    old_one, old_other = grid.sites[unsigned(residue)], grid.sites[after]
    if cell(grid, one) or cell(grid, other):
        return False, 0
    change = _shift(grid, residue, one) + _shift(grid, residue + 1, other)
    if not _accepts(protocol, run, now, change):
        _place(grid, residue, old_one)
        _place(grid, residue + 1, old_other)
        return False, 0
    run.directions[before] = new_arm
    run.directions[after] = (new_arm + sides // 2) % sides
    return True, change


@step
def _try_site(
    grid: Grid, protocol: Protocol, run: Run, now: int, residue: int, site: int
) -> tuple[bool, int]:
    if cell(grid, site):
        return False, 0
    old = grid.sites[unsigned(residue)]
    change = _shift(grid, residue, site)
    if _accepts(protocol, run, now, change):
        return True, change
    _place(grid, residue, old)
    return False, 0


@step
def _shift(grid: Grid, residue: int, site: int) -> int:
    """Move a residue to a free site, and give the change of energy."""
    code = grid.codes[unsigned(residue)]
    before = energy_at(grid, code, grid.sites[unsigned(residue)])
    _place(grid, residue, site)
    return energy_at(grid, code, site) - before


@step
def _place(grid: Grid, residue: int, site: int) -> None:
    grid.cells[unsigned(grid.sites[unsigned(residue)])] = 0
    grid.cells[unsigned(site)] = grid.codes[unsigned(residue)]
    grid.sites[unsigned(residue)] = site


@step
def _accepts(protocol: Protocol, run: Run, now: int, change: int) -> bool:
    if change <= 0:
        return True
    knots = protocol.temperatures
    along = now / protocol.steps * (len(knots) - 1)
    knot = min(int(along), len(knots) - 2)
    temperature = knots[knot] + (along - knot) * (knots[knot + 1] - knots[knot])
    return random_share(run.random) < np.exp(-change / temperature)


@step
def _note_arrival(protocol: Protocol, run: Run, energy: int, now: int) -> None:
    if energy > protocol.goal_energy or run.arrival[0] != NOT_YET:
        return
    arrived = len(protocol.goal_folds) == 0
    for image in range(len(protocol.goal_folds)):
        bond = 0
        while (
            bond < len(run.directions) and run.directions[bond] == protocol.goal_folds[image, bond]
        ):
            bond += 1
        arrived |= bond == len(run.directions)
    if arrived:
        run.arrival[0] = now
