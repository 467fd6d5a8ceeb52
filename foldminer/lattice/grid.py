"""A chain laid on a flat array of sites, which is how kernels see every lattice and model."""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import choose, single, unsigned
from foldminer._numba.jit import step
from foldminer.lattice import Chain, Lattice

OCCUPIED, HYDROPHOBIC, CLASS_SHIFT = 1, 2, 2
"""A cell's code is 0 if empty; else these two flags, and above them the class counted from 1.
OCCUPIED alone is a wall."""
CLASH = 1 << 60
"""The energy of a fold that cannot be laid."""

_CELLS_PER_RESIDUE = 256
_FEWEST_CELLS = 1 << 18
_GOLDEN, _PLASTIC, _PLASTIC_SQUARED = 0.6180339887, 0.7548776662, 0.5698402910
"""The reciprocals of the ratios of those names, whose multiples spread most evenly."""


class Grid(NamedTuple):
    """Site `s` has the neighbours `(s + step) & mask`, so the cells form a ring.

    A walk that avoids itself on the ring does so on the lattice. The ring is so wide that a
    fold hardly ever meets itself round it, and reported energies are scored anew without it.
    Energies on a grid count bonded neighbours too, which adds a constant.
    """

    cells: np.ndarray
    steps: tuple[int, ...]
    """A tuple, so that loops over neighbours unroll when a kernel compiles."""
    mask: int
    codes: np.ndarray
    """The cell code of each residue."""
    energies: np.ndarray
    """Contact energies in the model's units, by [code >> CLASS_SHIFT, the other cell's code]."""
    sites: np.ndarray
    """The site of each residue."""


def by_code(matrix: np.ndarray) -> np.ndarray:
    """Lay a matrix over classes out as `Grid.energies` is."""
    table = np.zeros((len(matrix) + 1,) * 2, matrix.dtype)
    table[1:, 1:] = matrix
    return table.repeat(1 << CLASS_SHIFT, axis=1)


def new_grid(chain: Chain, hydrophobic: np.ndarray | bool = False) -> Grid:
    """An empty grid. `hydrophobic` flags residues for the guides that ask."""
    size = max(_FEWEST_CELLS, 1 << (_CELLS_PER_RESIDUE * len(chain)).bit_length())
    cells, steps = np.zeros(size + 8, np.uint8), _steps(chain.lattice, size)
    if chain.lattice.alternating:
        # The first site is 3 modulo 4 and the next 0, so a step out of turn meets a wall.
        forward = 4 * _steps(chain.lattice, size // 4)[: chain.lattice.coordination] + 1
        steps = np.append(forward, -forward)
        cells[1::4] = cells[2::4] = OCCUPIED
    codes = ((chain.classes + 1) << CLASS_SHIFT) | (np.uint8(HYDROPHOBIC) * hydrophobic) | OCCUPIED
    sites = np.zeros(len(chain), np.int64)
    return Grid(cells, tuple(steps.tolist()), size - 1, codes, by_code(chain.model.matrix), sites)


def _steps(lattice: Lattice, size: int) -> np.ndarray:
    """Irrational strides keep a fold's images far apart in every direction.

    In the plane they add up to 1, so a diagonal is a run of bytes that one load fetches.
    """
    golden = int(size * _GOLDEN) | 1
    spatial = (1, int(size * _PLASTIC), int(size * _PLASTIC_SQUARED))
    strides = (golden, 1 - golden) if lattice.dimensions == 2 else spatial
    return lattice.primitive_offsets @ strides


def bond_energy(chain: Chain) -> int:
    """What an energy on a grid has more than the fold's true energy."""
    return int(chain.model.matrix[chain.classes[:-1], chain.classes[1:]].sum())


@step
def cell(grid: Grid, site: int) -> int:
    return grid.cells[unsigned(site & grid.mask)]


@step
def energy_at(grid: Grid, code: int, site: int) -> int:
    """The energy between a residue at `site` and all that is round it."""
    energy = 0
    for offset in grid.steps:
        energy += grid.energies[unsigned(code >> CLASS_SHIFT), cell(grid, site + offset)]
    return energy


@step
def spoiled_at(grid: Grid, spoils: np.ndarray, code: int, site: int) -> float:
    """As `energy_at`, by a table of fractions."""
    spoiled = single(0)
    for offset in grid.steps:
        spoiled += spoils[unsigned(code >> CLASS_SHIFT), cell(grid, site + offset)]
    return spoiled


@step
def adjacent(grid: Grid, first: int, second: int) -> bool:
    touching = False
    for offset in grid.steps:
        touching |= ((first + offset) & grid.mask) == second
    return touching


@step
def direction_between(grid: Grid, first: int, second: int) -> int:
    found = 0
    for direction in range(len(grid.steps)):
        found = choose(((first + grid.steps[direction]) & grid.mask) == second, direction, found)
    return found


@step
def lift(grid: Grid, count: int) -> None:
    """Take the first `count` residues off the grid."""
    for residue in range(count):
        grid.cells[grid.sites[residue]] = 0


@step
def lay(grid: Grid, directions: np.ndarray) -> int:
    """Lay a walk on the empty grid and give its energy, or CLASH, leaving the grid empty."""
    site = grid.mask >> 1
    energy = 0
    for residue in range(len(directions) + 1):
        if residue:
            site = (site + grid.steps[directions[residue - 1]]) & grid.mask
        if cell(grid, site):
            lift(grid, residue)
            return CLASH
        energy += energy_at(grid, grid.codes[residue], site)
        grid.cells[site] = grid.codes[residue]
        grid.sites[residue] = site
    return energy


@step
def read_directions(grid: Grid, directions: np.ndarray) -> None:
    """Fill `directions` from `grid.sites`."""
    for bond in range(len(directions)):
        read_bond(grid, directions, bond)


@step
def read_bond(grid: Grid, directions: np.ndarray, bond: int) -> None:
    directions[bond] = direction_between(grid, grid.sites[bond], grid.sites[bond + 1])
