"""The whole search: lower the energy, try to prove it, then choose among the best folds."""

from contextlib import closing
from dataclasses import dataclass
from math import inf
from random import Random

import numpy as np
from deap.tools import Logbook, selBest

from foldminer.exact import prove
from foldminer.lattice import Chain, Conformation
from foldminer.lattice.bounds import lower_bound
from foldminer.lattice.budget import WORK_PER_RESIDUE, Budget
from foldminer.lattice.recipes import Recipe
from foldminer.runner.threads import Tasks
from foldminer.search.choosing.criteria import Criteria
from foldminer.search.choosing.selection import Candidate, Ranking, Selection
from foldminer.search.distance.goals import PredictedDistances, Restrained
from foldminer.search.distance.operators import distance_recipe
from foldminer.search.evolution import Birth, Evolution
from foldminer.search.problem import Problem

_EARLY_PROOFS = ((0.01, 0.03), (0.2, 0.1))
"""When a proof is tried and what it may spend, as shares of the budget up to an effort of 1."""
_LATEST_PROOF = 0.2  # the share of the budget after which a proof is tried in any case
_LEAST_PROOF = 0.01  # the share of the seconds that an open-ended proof gets at least


@dataclass(frozen=True)
class StopRule:
    """What ends the lowering of the energy, besides the budget and a proof."""

    target: float = -inf
    """In the model's units."""
    exact: bool = False
    """Go on until there is a proof, or the seconds run out."""


@dataclass(frozen=True)
class Outcome:
    folds: list[Candidate]
    lower_bound: int
    history: Logbook
    population: list[np.ndarray]
    """The directions of the GA's last folds, the fittest first."""


def search(
    chain: Chain,
    criteria: Criteria,
    ranking: Ranking,
    stop_rule: StopRule,
    budget: Budget,
    *,
    seed: int = 0,
    threads: int = 1,
    recipe: Recipe | None = None,
    distances: PredictedDistances | None = None,
) -> Outcome:
    """Given `distances`, the fold that meets them best is the one result, whatever its energy."""
    random = Random(seed)
    with closing(Problem(chain, budget.stop)) as problem:
        problem.goal = distances
        if criteria.restraints and any(one.second > one.first + 1 for one in criteria.restraints):
            problem.goal = Restrained(chain, criteria.restraints, problem.contact, problem.spoils)
        share = 1 if distances else 1 - ranking.share(criteria)
        usual = distance_recipe(chain.lattice.recipe) if problem.goal else problem.recipe
        with Tasks[Birth](threads) as tasks:
            evolution = Evolution(problem, recipe or usual, budget, random, tasks)
            if problem.goal:
                evolution.run(share, -inf)
                bound = lower_bound(chain)
            else:
                bound = _lower_energy(evolution, stop_rule, share, threads)
        selection = Selection(problem, criteria, ranking)
        selection.offer(evolution.best.directions)
        if not distances and (evolution.best.energy > stop_rule.target or ranking.top > 1):
            part = budget.share(ranking.share(criteria))
            selection.improve(evolution, part, random, threads)
            budget.spent += part.spent
    fittest = selBest(evolution.population, len(evolution.population))
    return Outcome(selection.folds, bound, evolution.history, [one.directions for one in fittest])


def _lower_energy(evolution: Evolution, stop_rule: StopRule, share: float, threads: int) -> int:
    """Let the GA and the exact search take turns, and return the bound that they reach."""
    chain, budget = evolution.problem.chain, evolution.budget
    usual = min(WORK_PER_RESIDUE * len(chain) / budget.expected_work, 1)
    bound = lower_bound(chain)
    target = stop_rule.target
    for when, part in _EARLY_PROOFS:
        # Who names a target wants speed to it, and a proof only if it proves out of reach.
        evolution.run(when * usual if target == -inf else _LATEST_PROOF, max(bound, target))
        allowed = Budget(work=part * usual * budget.expected_work, stop=budget.stop)
        bound = _prove(evolution, target, bound, allowed, threads)
    if stop_rule.exact:
        timed = budget.seconds < inf
        evolution.run(min(usual, _LATEST_PROOF) if timed else share, max(bound, target))
        seconds = budget.seconds * max(share - budget.used, _LEAST_PROOF)
        bound = _prove(evolution, target, bound, Budget(seconds=seconds, stop=budget.stop), threads)
    evolution.run(share, max(bound, target))
    return bound


def _prove(evolution: Evolution, target: float, bound: int, budget: Budget, threads: int) -> int:
    if evolution.best.energy <= max(bound, target):
        return bound
    chain = evolution.problem.chain
    best = Conformation.from_directions(chain.lattice, evolution.best.directions)
    proof = prove(chain, best, budget, threads)
    evolution.adopt(proof.conformation.directions, proof.conformation.energy_units(chain))
    if budget.work < inf:  # what an open-ended proof spends depends on the threads
        evolution.budget.spent += budget.spent
    return max(bound, proof.lower_bound)
