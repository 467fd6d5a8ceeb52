"""PPA with a genetic search for the few patterns that classify best."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from deap import base, tools
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.model_selection import cross_val_score
from sklearn.utils import check_random_state

from foldminer.mining.base import (
    AllowsMissing,
    NeedsClasses,
    Split,
    check_counts,
    class_codes,
    feature_names,
    numbered,
    read_numbers,
    stratified_splits,
)
from foldminer.mining.ppa import PPA

Genes = tuple[int, ...]

_SIZE_PENALTY = 0.002
"""The accuracy that one more pattern must add to be kept."""
_RIDGE = 0.05


class _Fitness(base.Fitness):
    weights = (1.0, -1.0)  # accuracy, number of patterns


class _Individual(tuple[int, ...]):
    """The patterns kept, in ascending order."""

    fitness: _Fitness


@dataclass(eq=False, repr=False)
class GeneticPPA(NeedsClasses, AllowsMissing, TransformerMixin, BaseEstimator):
    """Keep the patterns that classify best under cross-validation, and as few as will do.

    NSGA-II trades accuracy against the number of patterns.

    Parameters
    ----------
    max_patterns : the most that are kept; by default, any number.
    n_candidates : how many patterns PPA offers. By default twice those above the noise edge,
        and 20 at least, since a pattern of little variance may still tell classes apart.
    estimator : the classifier that judges a set of patterns. By default, a linear discriminant
        that reuses its sums, and so is a hundred times faster.
    cv, population, generations : the size of the search.

    Attributes
    ----------
    ppa_, selected_ : the fitted `PPA` of all candidates, and the places in it of those kept.
    loadings_ : the correlation of each feature (row) with each kept pattern (column).
    score_ : their accuracy in the search. It is optimistic; cross-validate for a fair one.
    front_ : the best accuracy found for each number of patterns on the Pareto front.
    """

    max_patterns: int | None = None
    _: KW_ONLY
    n_candidates: int | None = None
    estimator: Any = None
    cv: int = 5
    population: int = 24
    generations: int = 25
    random_state: Any = 0

    def fit(self, X: Any, y: Any) -> Self:
        check_counts(self, "cv population generations", optional="max_patterns n_candidates")
        X, y = read_numbers(self, X, y)
        classes = class_codes(y)
        random = check_random_state(self.random_state)
        self.ppa_ = self._candidates(X)
        accuracy = self._judge(self.ppa_.transform(X), classes, random)
        front = self._evolve(cache(accuracy), random)
        best = max(front, key=lambda one: one.fitness.values[0] - _SIZE_PENALTY * len(one))
        self.selected_, self.score_ = np.array(best), best.fitness.values[0]
        self.front_ = {len(one): one.fitness.values[0] for one in sorted(front, key=len)}
        self.loadings_ = self.ppa_.loadings_[:, self.selected_]
        return self

    def transform(self, X: Any) -> np.ndarray:
        X = read_numbers(self, X, reset=False)
        return self.ppa_.transform(X)[:, self.selected_]

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        feature_names(self, input_features)
        return numbered("pattern", self.ppa_.n_patterns_)[self.selected_]

    def _candidates(self, X: np.ndarray) -> PPA:
        count = self.n_candidates
        if count is None:
            plain = PPA().set_output(transform="default").fit(X)
            count = min(max(2 * plain.n_patterns_, 20), len(plain.eigenvalues_))
        return PPA(count).set_output(transform="default").fit(X)

    def _judge(
        self, scores: np.ndarray, classes: np.ndarray, random: np.random.RandomState
    ) -> Callable[[Genes], float]:
        splits = stratified_splits(classes, max(self.cv, 2), random)
        if self.estimator is None:
            return _Discriminant(scores, classes, splits).accuracy
        return lambda genes: float(
            cross_val_score(self.estimator, scores[:, genes], classes, cv=splits).mean()
        )

    def _evolve(
        self, accuracy: Callable[[Genes], float], random: np.random.RandomState
    ) -> list[_Individual]:
        """DEAP's variation operators draw on global random state, so they are written out here."""
        size = self.ppa_.n_patterns_

        def individual(mask: np.ndarray) -> _Individual:
            genes = np.flatnonzero(mask) if mask.any() else random.randint(size, size=1)
            one = _Individual(sorted(random.permutation(genes)[: self.max_patterns].tolist()))
            one.fitness = _Fitness((accuracy(tuple(one)), len(one)))
            return one

        def offspring(population: list[_Individual]) -> _Individual:
            parents = np.zeros((2, size), bool)
            for mask, place in zip(parents, random.randint(len(population), size=2), strict=True):
                mask[list(population[place])] = True
            crossed = np.where(random.random(size) < 0.5, *parents)
            return individual(crossed ^ (random.random(size) < 1.5 / size))

        densities = np.linspace(0, 1, self.population + 1)[1:]
        population = [individual(random.random(size) < density) for density in densities]
        for _ in range(self.generations):
            children = [offspring(population) for _ in range(self.population)]
            distinct = list(dict.fromkeys(population + children))
            population = tools.selNSGA2(distinct, self.population)
        return tools.sortNondominated(population, len(population), first_front_only=True)[0]


class _Discriminant:
    """Cross-validated linear discriminant analysis of any subset of the columns."""

    def __init__(self, scores: np.ndarray, classes: np.ndarray, splits: list[Split]) -> None:
        self.rows = sum(len(test) for _, test in splits)
        self.folds = []
        for train, test in splits:
            members = np.eye(classes.max() + 1)[classes[train]]
            sizes = members.sum(axis=0)
            means = scores[train].T @ members / np.maximum(sizes, 1)
            within = scores[train] - members @ means.T
            scatter = within.T @ within / len(train) + _RIDGE * np.eye(len(means))
            log_prior = np.where(sizes > 0, np.log(np.maximum(sizes, 1)), -np.inf)
            self.folds.append((means, scatter, log_prior, scores[test], classes[test]))

    def accuracy(self, genes: Genes) -> float:
        kept, right = np.array(genes), 0
        for means, scatter, log_prior, scores, classes in self.folds:
            weights = np.linalg.solve(scatter[kept][:, kept], means[kept])
            offsets = log_prior - (weights * means[kept]).sum(axis=0) / 2
            guesses = (scores[:, kept] @ weights + offsets).argmax(axis=1)
            right += int(np.count_nonzero(guesses == classes))
        return right / self.rows
