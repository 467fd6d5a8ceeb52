"""The second phase: among folds of low energy, finding those that rank best on all criteria."""

from collections.abc import Reversible
from dataclasses import dataclass
from functools import partial
from operator import is_, itemgetter
from random import Random
from typing import Self

import numpy as np
from deap import base, tools

from foldminer.lattice import Conformation
from foldminer.lattice.budget import Budget
from foldminer.runner.threads import Tasks
from foldminer.search.choosing.criteria import Criteria
from foldminer.search.choosing.walks import Walk, Weights, in_turn
from foldminer.search.evolution import Evolution
from foldminer.search.problem import Problem

_PATIENCE = 60
"""This many walks in a row without a gain end the phase."""
_STARTS = 10
_SCORING_WORK = 20
"""For each residue of a fold that is scored from scratch."""
_SHORTEST_WALK = 60
"""Attempts for each residue."""
_LONGEST_WALK = 2_000_000
_TRADING_WALK = 10  # attempts at most, times the cube of the length
_AT_ONCE = 3
_SHARE_TO_TRADE, _SHARE_OF_PROTEIN, _SHARE_OF_PATTERN = 0.4, 0.1, 0.02  # of the whole budget
_SHARE_FOR_STARTS = 0.25  # of this phase's
_FRONT_ENERGY_POWERS, _FRONT_GAP_POWERS = (-2, 1.5), (-2, 1)
"""Each walk towards the front draws its weights from these powers of 4."""


class Merit(base.Fitness):
    """DEAP compares these in order: restraints met, weighted cost, energy, similarity, gaps."""

    weights = (1, -1, -1, 1, -1)


@dataclass(frozen=True)
class Candidate:
    conformation: Conformation
    energy: int
    similarity: float | None
    gaps: int
    fitness: Merit

    def __deepcopy__(self, _: object) -> Self:
        return self  # DEAP's archives copy what they keep


@dataclass(frozen=True)
class Ranking:
    """Which folds to return."""

    top: int = 1
    weights: Weights | None = None
    """None ranks by each criterion in turn."""
    pareto: bool = False

    @property
    def trades(self) -> bool:
        """Whether folds above the lowest energy may be wanted."""
        return self.pareto or self.top > 1 or any((self.weights or ())[1:])

    def share(self, criteria: Criteria) -> float:
        """The part of the budget that the second phase may have."""
        if self.trades:
            return _SHARE_TO_TRADE
        return _SHARE_OF_PATTERN if criteria.buried_probability is None else _SHARE_OF_PROTEIN


class Selection:
    """The best folds so far, distinct up to symmetry."""

    def __init__(self, problem: Problem, criteria: Criteria, ranking: Ranking) -> None:
        self.problem, self.criteria, self.ranking = problem, criteria, ranking
        self._seen: set[str] = set()
        # `offer` lets no fold through twice. The front keeps one fold of each fitness.
        front = tools.ParetoFront(similar=lambda *_: True)
        self._hall = front if ranking.pareto else tools.HallOfFame(ranking.top, similar=is_)

    @property
    def folds(self) -> list[Candidate]:
        return list(self._hall)

    def offer(self, directions: np.ndarray) -> None:
        """Score a fold from scratch, and keep it if it is among the best."""
        chain, weights = self.problem.chain, self.ranking.weights
        conformation = Conformation.from_directions(chain.lattice, directions).canonical()
        if conformation.moves in self._seen:
            return
        self._seen.add(conformation.moves)
        energy = conformation.energy_units(chain)
        similarity, gaps = self.criteria.similarity(conformation), self.criteria.gaps(conformation)
        merit = (0.0, energy, similarity or 0.0, gaps)
        if weights:
            amounts = (chain.model.energy(energy), -len(chain) * merit[2], gaps)
            cost = round(float(np.dot(amounts, weights)), 9)
            merit = (cost, energy, merit[2] * bool(weights[1]), gaps * bool(weights[2]))
        fitness = Merit((self.criteria.restraint_weight(conformation), *merit))
        self._hall.update([Candidate(conformation, energy, similarity, gaps, fitness)])

    def improve(self, evolution: Evolution, budget: Budget, random: Random, threads: int) -> None:
        """Walk from the best folds until the budget is spent and there are enough of them."""
        length = len(self.problem.chain)
        if length < 3 or not self._can_gain():
            return
        starts = self._promising(evolution.equals, budget)
        attempts = self._attempts(budget)
        in_vain = 0
        with Tasks[tuple[np.ndarray, int]](threads) as tasks:
            while self._can_gain() and in_vain < min(length, _PATIENCE):
                while len(tasks) < _AT_ONCE:
                    walk = self._plan(attempts, random)
                    own = Random(random.getrandbits(64))
                    if starts:
                        tasks.put(partial(walk.run, starts.pop(), own))
                    else:
                        tasks.put(partial(_vary, evolution, walk, random.choice(self.folds), own))
                before = self.folds
                found, work = tasks.take()
                for directions in found:
                    self.problem.checkpoint()
                    self.offer(directions)
                budget.spent += work + _SCORING_WORK * length * len(found)
                in_vain = in_vain + 1 if self.folds == before else 0
                if budget.exhausted and not self._lacks():
                    return

    def _promising(self, equals: Reversible[np.ndarray], budget: Budget) -> list[np.ndarray]:
        """The few best of the GA's folds of lowest energy, the very best last.

        They have other cores, which pull moves would not find.
        """
        chain = self.problem.chain
        merits = []
        for directions in reversed(equals):
            conformation = Conformation.from_directions(chain.lattice, directions)
            merits.append((self.criteria.similarity(conformation) or 0, directions))
            budget.spent += _SCORING_WORK * len(chain) // 2
            if budget.used > _SHARE_FOR_STARTS:
                break
        return [directions for _, directions in sorted(merits, key=itemgetter(0))[-_STARTS:]]

    def _attempts(self, budget: Budget) -> int:
        """Polishing a fold takes a short walk; trading its energy away takes a long one."""
        length, ranking = len(self.problem.chain), self.ranking
        attempts = _SHORTEST_WALK * max(length, ranking.top)
        if ranking.trades:
            affordable = budget.expected_work / _PATIENCE
            attempts = max(attempts, int(min(affordable, _TRADING_WALK * length**3)))
        return min(attempts, _LONGEST_WALK)

    def _lacks(self) -> bool:
        return len(self._hall) < self.ranking.top

    def _can_gain(self) -> bool:
        if self.ranking.pareto or self.ranking.top > 1:
            return True
        best = self._hall[0]
        _, of_similarity, of_gaps = self.ranking.weights or (1, 1, 1)
        return bool(of_similarity and best.similarity is not None) or bool(of_gaps and best.gaps)

    def _plan(self, attempts: int, random: Random) -> Walk:
        problem, ranking = self.problem, self.ranking
        weights = ranking.weights or in_turn(problem)
        if ranking.pareto:
            contact = problem.contact * float(problem.chain.model.unit)
            of_energy = 4 ** random.uniform(*_FRONT_ENERGY_POWERS) / contact
            weights = (of_energy, 1, 4 ** random.uniform(*_FRONT_GAP_POWERS))
        roams = self._lacks() or (ranking.top > 1 and random.random() < 0.5)
        return Walk(problem, self.criteria, weights, attempts, ranking.top, roams)


def _vary(
    evolution: Evolution, walk: Walk, start: Candidate, random: Random
) -> tuple[np.ndarray, int]:
    """Regrow part of a fold, and walk from the result if that has lost no energy."""
    directions = start.conformation.directions
    _, mutant, regrowth = evolution.mutant(directions, start.energy, random)
    if mutant and mutant.energy <= start.energy:
        directions = mutant.directions
    found, work = walk.run(directions, random)
    return found, regrowth + work
