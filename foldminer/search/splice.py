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
    last, site = len(donor.directions), 0
    for residue in range(last, -1, -1):
        code = grid.codes[residue]
        grid.sites[residue], grid.cells[site] = site, code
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
def _joined(grid: Grid, donor: Donor, tip: int, turn: int, energy: int, bar: int) -> int:
    site, energy = grid.sites[tip], energy + donor.within[tip]
    for bond in range(tip, len(donor.directions)):
        site += grid.steps[donor.symmetries[unsigned(turn), donor.directions[unsigned(bond)]]]
        if cell(grid, site) or (bond > tip + _HORIZON and energy >= bar):
            return CLASH
        energy += energy_at(grid, grid.codes[unsigned(bond + 1)], site)
    return energy


@step
def ending(grid: Grid, donor: Donor, tip: int, energy: int, bar: int) -> tuple[int, int]:
    """The least energy of the chain on the grid ended by the donor, and the symmetry for it.

    It tries only if the chain would come under `bar` by gaining as much as the donor does.
    """
    if not len(donor.directions):
        return energy, 0
    least, best_turn = CLASH, 0
    if energy + donor.beyond[tip] < bar:
        heading = direction_between(grid, grid.sites[tip - 1], grid.sites[tip])
        for turn in range(len(donor.symmetries)):
            if donor.symmetries[turn, donor.directions[tip - 1]] == heading:
                joined = _joined(grid, donor, tip, turn, energy, bar)
                if joined < least:
                    least, best_turn = joined, turn
    return least, best_turn
