"""Setting up an annealing walk of the second phase."""

from dataclasses import dataclass
from math import inf, log
from random import Random

import numpy as np

from foldminer._numba.bits import random_state
from foldminer.search.choosing.annealing import Archive, Burial, Schedule, anneal
from foldminer.search.choosing.criteria import Criteria
from foldminer.search.problem import Problem

Weights = tuple[float, float, float]
"""Of the energy, of similarity summed over the residues, and of gaps."""

_LARGEST_COST = 1 << 16
"""Burial costs are scaled to whole numbers up to this, so that they add up exactly."""
_HOT, _COLD = 0.2, 0.03
"""Temperatures of the burial costs, as shares of the largest."""
_ENERGY_HOT, _ENERGY_COLD = 1.5, 0.6
"""Those of the energy, as shares of one at which the chain is seldom above its lowest."""
_BARRIER = 1.5  # that temperature is a contact divided by this plus the log of the length
_ROAMING_POWERS = (-2, 1)  # of 2, in contacts: the first temperature of a walk that roams
_LAST_WEIGHT = 0.001


def in_turn(problem: Problem) -> Weights:
    """Weights so far apart that they rank by each criterion in turn."""
    return len(problem.chain) / float(problem.chain.model.unit), 1, _LAST_WEIGHT


@dataclass(frozen=True)
class Walk:
    problem: Problem
    criteria: Criteria
    weights: Weights
    attempts: int
    keeps: int
    roams: bool
    """Whether to start warm enough to reach other cores and higher energies."""

    def run(self, start: np.ndarray, random: Random) -> tuple[np.ndarray, int]:
        """The directions of the best distinct folds met, a row for each, and the work done."""
        chain, grid = self.problem.chain, self.problem.grid
        costs = self._costs()
        scale = _LARGEST_COST / (np.abs(costs).max() or 1)
        buried_at = np.full(len(costs), chain.lattice.buried_at)
        buried_at[0] = chain.lattice.coordination
        owners, crowds = np.zeros(len(grid.cells), np.uint16), np.zeros(len(grid.cells), np.int8)
        burial = Burial(owners, crowds, buried_at, np.rint(costs * scale).astype(np.int64))
        archive = Archive(
            np.zeros((self.keeps, len(start)), np.uint8),
            np.full(self.keeps, inf),
            np.zeros(self.keeps, np.int64),
            chain.lattice.symmetries,
        )
        schedule = self._schedule(scale, random)
        anneal(grid, burial, start.copy(), schedule, archive, random_state(random))
        return archive.directions[archive.costs < inf], self.attempts

    def _costs(self) -> np.ndarray:
        """What burial costs: first of an empty site, then of each residue."""
        _, of_similarity, of_gaps = self.weights
        costs = np.zeros(len(self.problem.chain) + 1)
        costs[0] = of_gaps
        if self.criteria.buried_probability is not None:
            costs[1:] += of_similarity * (1 - 2 * self.criteria.buried_probability)
        if self.criteria.inserted is not None:
            costs[1:] += of_gaps * self.criteria.inserted
        return costs

    def _schedule(self, scale: float, random: Random) -> Schedule:
        chain, contact = self.problem.chain, self.problem.contact
        weight = max(self.weights[0] * float(chain.model.unit) * scale, 1e-9)
        hot, cold = _HOT * _LARGEST_COST, _COLD * _LARGEST_COST
        # A longer chain has more places that can come undone, so it must be kept cooler.
        usual = contact / (log(len(chain)) + _BARRIER)
        energy_hot = usual * _ENERGY_HOT
        if self.roams:
            energy_hot = contact * 2 ** random.uniform(*_ROAMING_POWERS)
        energy_heats = max(energy_hot, hot / weight), max(usual * _ENERGY_COLD, cold / weight)
        return Schedule(self.attempts, hot, cold, *energy_heats, weight)
