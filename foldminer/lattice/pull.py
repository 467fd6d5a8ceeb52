"""Pull moves (Lesh, Mitzenmacher and Whitesides 2003), on any lattice.

A residue steps to a free site, and those behind it follow in its tracks until the chain is
whole again. As published, not every move can be reversed.
"""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import random_bits, unsigned
from foldminer._numba.jit import kernel, step
from foldminer.lattice.grid import (
    CLASH,
    Grid,
    adjacent,
    cell,
    energy_at,
    lay,
    lift,
    read_directions,
)
from foldminer.lattice.reversal import find_reversal, reverse

NO_SITE = -1
_LONGEST_REVERSAL = 24  # longer ones cost more, and are hardly ever accepted
_ROUND = 16  # attempts, of which the first few are reversals
_ATTEMPTS_A_TIE = 4
"""For each bond. Ties let a fold drift on a plateau; noting them seldom keeps the cost linear."""


@step
def destination(grid: Grid, residue: int, way: int, first: int, second: int) -> tuple[int, int]:
    """Where `residue` and its follower go: (target, corner), or NO_SITE twice if blocked.

    `residue + way` stays put, and `residue - way` follows. `first` is the direction of the
    target from the residue that stays. A chain's end has none such: it steps along `first`
    and then along `second`. Where the target touches the site that the residue leaves,
    as it may on a lattice with triangles, that site is the corner.
    """
    here = grid.sites[unsigned(residue)]
    corner = (here + grid.steps[first]) & grid.mask
    if 0 <= residue + way < len(grid.sites):
        target = (grid.sites[unsigned(residue + way)] + grid.steps[first]) & grid.mask
    else:
        target = (corner + grid.steps[second]) & grid.mask
    if cell(grid, target):
        return NO_SITE, NO_SITE
    if adjacent(grid, here, target):
        return target, here
    follower = residue - way
    has_follower = 0 <= follower < len(grid.sites)
    if cell(grid, corner) and has_follower and grid.sites[unsigned(follower)] != corner:
        return NO_SITE, NO_SITE
    return target, corner


@step
def pull(
    grid: Grid, vacated: np.ndarray, residue: int, way: int, target: int, corner: int
) -> tuple[int, int]:
    """Make a move that `destination` gave, and note the sites left in `vacated`.

    Returns how many residues moved and the change of energy.
    """
    lag = 1 if corner == grid.sites[unsigned(residue)] else 2
    moved = change = 0
    while True:
        code, here = grid.codes[unsigned(residue)], grid.sites[unsigned(residue)]
        vacated[unsigned(moved)] = here
        grid.cells[unsigned(here)] = 0
        change += energy_at(grid, code, target) - energy_at(grid, code, here)
        grid.cells[unsigned(target)] = code
        grid.sites[unsigned(residue)] = target
        moved += 1
        residue -= way
        if not 0 <= residue < len(grid.sites):
            return moved, change
        if adjacent(grid, grid.sites[unsigned(residue)], target):
            return moved, change
        target = corner if moved < lag else vacated[unsigned(moved - lag)]


@step
def undo(grid: Grid, vacated: np.ndarray, residue: int, way: int, moved: int) -> None:
    """Take the last `pull` back."""
    for turn in range(moved - 1, -1, -1):
        follower = unsigned(residue - way * turn)
        grid.cells[unsigned(grid.sites[follower])] = 0
        grid.sites[follower] = vacated[turn]
        grid.cells[unsigned(vacated[turn])] = grid.codes[follower]


@step
def pick(bits: int, start: int, width: int, choices: int) -> int:
    """One of `choices`, by `width` random bits from bit `start` on."""
    return (((bits >> start) & ((1 << width) - 1)) * choices) >> width


@step
def random_pull(grid: Grid, vacated: np.ndarray, bits: int) -> tuple[int, int, int, int]:
    """Try the move that the low 41 `bits` pick: (residue, way, residues moved, energy change)."""
    residue = pick(bits, 0, 24, len(grid.sites))
    way = 2 * pick(bits, 24, 1, 2) - 1
    first, second = pick(bits, 25, 8, len(grid.steps)), pick(bits, 33, 8, len(grid.steps))
    target, corner = destination(grid, residue, way, first, second)
    if target == NO_SITE:
        return residue, way, 0, 0
    moved, change = pull(grid, vacated, residue, way, target, corner)
    return residue, way, moved, change


@step
def accepts(rise: float, temperature: float, bits: int) -> bool:
    """The Metropolis rule, drawing on the 22 `bits` above those that picked the move."""
    if rise <= 0:
        return True
    chance = (pick(bits, 41, 22, 1 << 22) + 1) / (1 << 22)
    ratio = rise / temperature
    # The start of the series for exp refuses most rises without calling it.
    return chance * (1 + ratio * (1 + ratio / 2)) < 1 and chance < np.exp(-ratio)


class Relaxation(NamedTuple):
    attempts: int
    hot: float
    cold: float
    """The temperatures at the start and at the end, in the model's units."""
    reversals: float
    """The share of the attempts that are reversals rather than pull moves."""


@step
def _try_pull(grid: Grid, vacated: np.ndarray, temperature: float, bits: int) -> tuple[bool, int]:
    """Whether the move was accepted, and the change of energy."""
    residue, way, moved, change = random_pull(grid, vacated, bits)
    if accepts(change, temperature, bits):
        return True, change
    undo(grid, vacated, residue, way, moved)
    return False, 0


@step
def _try_reversal(grid: Grid, temperature: float, bits: int) -> tuple[bool, int]:
    residue = pick(bits, 0, 24, len(grid.sites))
    way = 2 * pick(bits, 24, 1, 2) - 1
    direction = pick(bits, 25, 8, len(grid.steps))
    first, last = find_reversal(grid, residue, way, direction, _LONGEST_REVERSAL)
    change = reverse(grid, first, last)
    if accepts(change, temperature, bits):
        return True, change
    reverse(grid, first, last)
    return False, 0


@kernel
def relax(grid: Grid, directions: np.ndarray, schedule: Relaxation, state: np.ndarray) -> int:
    """Walk at random, leave a fold of the least energy met in `directions`, and give that."""
    energy = least = lay(grid, directions)
    if energy == CLASH:
        return CLASH
    vacated = np.empty(len(grid.sites), np.int64)
    noted = 0
    cooling = (schedule.hot - schedule.cold) / max(schedule.attempts, 1)
    reversals = int(schedule.reversals * _ROUND + 0.5)
    for attempt in range(schedule.attempts):
        bits = random_bits(state)
        temperature = schedule.hot - cooling * attempt
        if attempt % _ROUND < reversals:
            accepted, change = _try_reversal(grid, temperature, bits)
        else:
            accepted, change = _try_pull(grid, vacated, temperature, bits)
        if not accepted:
            continue
        energy += change
        is_due = attempt > noted + _ATTEMPTS_A_TIE * len(directions)
        if energy < least or (energy == least and is_due):
            least, noted = energy, attempt
            read_directions(grid, directions)
    lift(grid, len(grid.sites))
    return least
