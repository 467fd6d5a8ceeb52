"""Crossover: ending a growing chain with the rest of another fold, turned to fit."""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import unsigned
from foldminer._numba.jit import kernel, step
from foldminer.lattice.grid import CLASH, Grid, cell, direction_between, energy_at

_HORIZON = 48
"""How much of the rest is laid before a splice that does not pay is given up."""


class Donor(NamedTuple):
    directions: np.ndarray
    """Empty if there is no donor; a chain then ends as it is."""
    symmetries: np.ndarray
    within: np.ndarray
    """For each residue, the energy among those after it."""
    beyond: np.ndarray
    """That, and the energy between them and the residues up to it."""


def new_donor(directions: np.ndarray, symmetries: np.ndarray) -> Donor:
    """A donor for `measure` to fill in."""
    return Donor(directions.copy(), symmetries, *np.zeros((2, len(directions) + 1), np.int64))


@step
def measure(grid: Grid, donor: Donor) -> None:
    """Lay the donor on the empty grid from its end, and take it off again from its end."""
    last = len(donor.directions)
    site = 0
    for residue in range(last, -1, -1):
        code = grid.codes[residue]
        grid.sites[residue] = site
        grid.cells[site] = code
        if residue:
            donor.within[residue - 1] = donor.within[residue] + energy_at(grid, code, site)
            site = (site - grid.steps[donor.directions[residue - 1]]) & grid.mask
    for residue in range(last, -1, -1):
        code, site = grid.codes[residue], grid.sites[residue]
        grid.cells[site] = 0
        if residue:
            donor.beyond[residue - 1] = donor.beyond[residue] + energy_at(grid, code, site)


@kernel
def energy_profile(grid: Grid, donor: Donor) -> np.ndarray:
    """The energy up to each residue, less the whole. A contact counts half at each of its ends."""
    measure(grid, donor)
    profile = np.empty(len(donor.within))
    for residue in range(len(profile)):
        profile[residue] = -(donor.within[residue] + donor.beyond[residue]) / 2
    return profile


@step
def _joined(grid: Grid, donor: Donor, tip: int, symmetry: int, energy: int, ceiling: int) -> int:
    """The energy with the rest of the donor after `tip`, or CLASH. Nothing is laid."""
    site = grid.sites[tip]
    energy += donor.within[tip]
    for bond in range(tip, len(donor.directions)):
        site += grid.steps[donor.symmetries[unsigned(symmetry), donor.directions[unsigned(bond)]]]
        if cell(grid, site) or (bond > tip + _HORIZON and energy >= ceiling):
            return CLASH
        energy += energy_at(grid, grid.codes[unsigned(bond + 1)], site)
    return energy


@step
def ending(grid: Grid, donor: Donor, tip: int, energy: int, ceiling: int) -> tuple[int, int]:
    """The least energy of the chain on the grid ended by the donor, and the symmetry for it.

    It tries only if the chain would come under `ceiling` by gaining as much as the donor does.
    """
    if not len(donor.directions):
        return energy, 0
    least, best_symmetry = CLASH, 0
    if energy + donor.beyond[tip] < ceiling:
        heading = direction_between(grid, grid.sites[tip - 1], grid.sites[tip])
        for symmetry in range(len(donor.symmetries)):
            if donor.symmetries[symmetry, donor.directions[tip - 1]] == heading:
                joined = _joined(grid, donor, tip, symmetry, energy, ceiling)
                if joined < least:
                    least, best_symmetry = joined, symmetry
    return least, best_symmetry
