"""The first phase: a steady-state genetic algorithm that lowers the energy."""

from collections import deque
from dataclasses import dataclass
from functools import partial
from math import exp
from random import Random
from typing import NamedTuple

import numpy as np
from deap import base, tools

from foldminer._numba.bits import random_state
from foldminer.lattice.budget import WORK_PER_RESIDUE, Budget
from foldminer.lattice.grid import CLASH
from foldminer.lattice.pull import relax
from foldminer.lattice.recipes import Recipe
from foldminer.runner.threads import Tasks
from foldminer.search.breeding import NOTHING, PIECE, Breeding, Operator
from foldminer.search.core import operators as core_operators
from foldminer.search.problem import Problem
from foldminer.search.window import operators as window_operators

_SEEDS: dict[str, Operator] = {"window": window_operators.seed, "core": core_operators.seed}
_OPERATORS: dict[str, tuple[str, Operator]] = {
    "splice": ("window", window_operators.splice),
    "cross": ("window", window_operators.cross),
    "regrow_ends": ("core", core_operators.regrow_ends),
    "regrow_inside": ("core", core_operators.regrow_inside),
}
_LARGEST_POPULATION = 16
_MOST_CHILDREN = 4_000_000
"""In one beam, and as many pull moves in one call, so that Ctrl-C does not wait long."""
_MOST_FAILURES = 50
_WORK_PER_BIRTH = 500
_MOST_EQUALS = 200


class Energy(base.Fitness):
    weights = (-1,)


@dataclass
class Individual:
    directions: np.ndarray
    fitness: Energy
    guide: str
    """The guide that grew its seed."""
    stalled: int = 0
    """Offspring since the last one that was better."""

    @property
    def energy(self) -> int:
        return -self.fitness.wvalues[0]


class Gain(NamedTuple):
    """A moment at which the lowest energy fell."""

    seconds: float
    work: int
    energy: int


Birth = tuple[int, Individual | None, int]
"""A place in the population, the offspring made for it, and the work that took."""


class Evolution:
    """Each place in the population always has one offspring under way, which may take it.

    Offspring are planned and admitted in a fixed order, so threads do not change the outcome.
    """

    def __init__(
        self, problem: Problem, recipe: Recipe, budget: Budget, random: Random, tasks: Tasks[Birth]
    ) -> None:
        self.problem, self.recipe, self.budget = problem, recipe, budget
        self._random, self._tasks = random, tasks
        self._allowance = budget.expected_work / len(problem.chain)
        self._places: list[Individual | None] = [None] * self._population_size()
        self._records = dict.fromkeys(recipe.operators, 0)
        self._births = 0
        self.best = Individual(np.zeros(len(problem.chain) - 1, np.uint8), Energy((0,)), "core")
        """At first a straight chain, which has no contacts."""
        self.equals: deque[np.ndarray] = deque(maxlen=_MOST_EQUALS)
        """The latest folds that were as good as the best."""
        self.history: list[Gain] = []

    @property
    def population(self) -> list[Individual]:
        return [one for one in self._places if one]

    def run(self, share: float, goal: float) -> None:
        """Go on until that share of the budget is gone or the energy is down to `goal`."""
        while self.best.energy > goal and (self.budget.used < share or self._is_barren()):
            while len(self._tasks) < len(self._places):
                self._plan((self._births + len(self._tasks)) % len(self._places))
            place, child, work = self._tasks.take()
            self.budget.spent += work
            self._births += 1
            self._admit(place, child)

    def adopt(self, directions: np.ndarray, energy: int) -> None:
        """Take a fold from elsewhere as the best, if it is."""
        self._compare(Individual(directions, Energy((energy,)), self.best.guide))

    def mutant(self, directions: np.ndarray, energy: int, random: Random) -> Birth:
        """An offspring of a fold from outside the population. Any thread may ask for one."""
        guide, operator = self._pick(self.best.guide, random)
        width = int(min(self.recipe.widths[guide] / 4, self._allowance / 100 + 8))
        breeding = Breeding(
            self.problem, self.recipe, random, width, directions, directions, energy
        )
        return _breed(0, self.best.guide, guide, operator, breeding)

    def _population_size(self) -> int:
        """Smaller for a small budget, and for a short chain, which has few parts to combine."""
        size = self.recipe.population * (self._allowance / WORK_PER_RESIDUE) ** 0.3
        size *= min(len(self.problem.chain) / 250, 1)
        return int(min(max(size, 2), _LARGEST_POPULATION))

    def _pick(self, lineage: str, random: Random) -> tuple[str, Operator]:
        shares = self.recipe.operators[lineage]
        return _OPERATORS[random.choices(list(shares), list(shares.values()))[0]]

    def _compare(self, one: Individual) -> None:
        if one.fitness > self.best.fitness:
            self.best = one
            self.history.append(Gain(self.budget.elapsed, self.budget.spent, one.energy))
            self.equals.clear()
        if one.fitness == self.best.fitness:
            self.equals.append(one.directions)

    def _is_barren(self) -> bool:
        """However small the budget, one fold is grown."""
        return self.best.energy == 0 and self._births < _MOST_FAILURES

    def _admit(self, place: int, child: Individual | None) -> None:
        mother = self._places[place]
        if mother:
            mother.stalled += 1
        if child is None:
            return
        if mother is None or child.fitness > mother.fitness:
            self._places[place] = child
            self._records[child.guide] = min(self._records[child.guide], child.energy)
        elif child.fitness == mother.fitness:
            mother.directions = child.directions
        self._compare(child)

    def _promise(self, guide: str) -> float:
        """1 for the guide that has led to the lowest energy, falling with each contact behind."""
        behind = (self._records[guide] - self.best.energy) / self.problem.contact
        # Growth round a core is hit or miss, so on a short chain its first misses say little.
        forgiven = 2 * (100 / len(self.problem.chain)) ** 2 if guide == "core" else 0.5
        return max(exp(-max(behind - forgiven, 0)), 0.02)

    def _is_spent(self, one: Individual) -> bool:
        """On a short chain a new seed costs little more than an offspring, and gains more."""
        recipe, length = self.recipe, len(self.problem.chain)
        patience = recipe.patience * (length / 100) ** recipe.patience_power
        patience *= 3 if one is self.best else self._promise(one.guide) ** 2
        return one.stalled >= int(patience)

    def _width(self, guide: str, share: float) -> int:
        """Beams start narrow, so that easy chains end soon, and widen as work is spent."""
        chain = self.problem.chain
        sides = chain.lattice.coordination
        progress = 1 + 10 * self.budget.spent / (WORK_PER_RESIDUE * len(chain))
        width = min(
            share * self.recipe.widths[guide] * progress**self.recipe.widening,
            self._allowance / (len(self._places) * 2 * sides),
            _MOST_CHILDREN / (min(len(chain), PIECE) * sides),
        )
        return max(8, int(width * self._random.uniform(0.7, 1.3)))

    def _next_guide(self, place: int) -> str:
        """The guide for a new seed. The first seeds try both; later ones follow their promise."""
        odds = {guide: self._promise(guide) for guide in self._records}
        if len(odds) == 1:
            return "core"
        # The fewer the hydrophobic residues, the less often they are best off in a single core.
        odds["core"] *= min(max(5 * (self.problem.hydrophobic.mean() - 0.47), 0.25), 1)
        if self._births:
            return self._random.choices(list(odds), list(odds.values()))[0]
        return "core" if (place % 2 == 0 if odds["core"] > 0.8 else place == 1) else "window"

    def _plan(self, place: int) -> None:
        random, mother = self._random, self._places[place]
        own = Random(random.getrandbits(64))
        if mother is None or self._is_spent(mother):
            self._places[place] = None
            lineage = self._next_guide(place)
            guide, operator, parents = lineage, _SEEDS[lineage], (NOTHING, NOTHING, 0)
        else:
            lineage, father = mother.guide, mother
            guide, operator = self._pick(lineage, random)
            if others := [one for one in self.population if one is not mother]:
                father = tools.selBest(random.choices(others, k=2), 1)[0]
            parents = (mother.directions, father.directions, mother.energy)
        width = self._width(guide, self.recipe.narrowing if self._places[place] else 1)
        breeding = Breeding(self.problem, self.recipe, own, width, *parents)
        self._tasks.put(partial(_breed, place, lineage, guide, operator, breeding))


def _breed(place: int, lineage: str, guide: str, operator: Operator, breeding: Breeding) -> Birth:
    """Make an offspring, and polish it by pull moves if it grew round a core."""
    problem, recipe = breeding.problem, breeding.recipe
    directions = operator(breeding)
    work = breeding.work + _WORK_PER_BIRTH
    if directions is None:
        return place, None, work
    attempts = min(int(work * recipe.pulls), _MOST_CHILDREN) if guide == "core" else 0
    heat, state = recipe.temperature * problem.contact, random_state(breeding.random)
    energy = relax(problem.grid, directions, attempts, heat, state)
    child = Individual(directions, Energy((energy - problem.bond_energy,)), lineage)
    return place, None if energy == CLASH else child, work + (attempts + len(directions)) // 2
