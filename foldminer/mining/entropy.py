"""Unsupervised ranking of features by the entropy of similarity (Dash and Liu 2000)."""

from dataclasses import KW_ONLY, dataclass
from math import ceil, exp, log, sqrt
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils import check_random_state

from foldminer._numba.jit import kernel, step
from foldminer.mining.base import column_means, unit_range
from foldminer.mining.selector import Ranker

ONE_AT_A_TIME = 40
"""With more features left than this, a round removes the worse half of those above it."""
_CELLS_A_CALL = 1 << 22


@dataclass(eq=False, repr=False)
class EntropyRanker(Ranker):
    """Rank features without classes, by how much each helps rows to fall into clusters.

    Entropy is low when pairs of rows are either very alike or very unlike. The feature whose
    removal leaves the least entropy is removed, and so on until one is left. Similarity is
    exp(-a distance) over numbers, with a set to make it 1/2 at the mean distance, and the share
    of equal cells over categories; a mixed table weighs the two by their numbers of features.
    A missing number counts as its column's mean, and a missing category as a category.

    Parameters
    ----------
    n_features_to_select : a count or a share. By default, the square root of the features.
    max_pairs : with more pairs of rows than this, a random sample of them is used.

    Attributes
    ----------
    feature_importances_ : from near 0, for the first feature removed, to 1 for the last.
    """

    n_features_to_select: int | float | None = None
    _: KW_ONLY
    max_pairs: int = 5000
    random_state: Any = 0

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._read_mixed(X)
        X = unit_range(X, self.categorical_).astype(float)
        columns = np.where(np.isnan(X), np.where(self.categorical_, -1, column_means(X)), X).T
        varying = np.ptp(columns, axis=1) > 0
        pairs = _Pairs(np.ascontiguousarray(columns), self.categorical_, *self._pairs(len(X)))
        removed, left = list(np.flatnonzero(~varying)), np.flatnonzero(varying)
        while len(left) > 1:
            order = left[np.argsort(_entropies_without(pairs, left), kind="stable")]
            count = max(1, (len(left) - ONE_AT_A_TIME) // 2)
            removed.extend(order[:count])
            left = np.sort(order[count:])
        importances = (np.argsort([*removed, *left]) + 1) / X.shape[1]
        self._rank(importances, min(ceil(sqrt(X.shape[1])), varying.sum()))
        return self

    def _pairs(self, rows: int) -> tuple[np.ndarray, np.ndarray]:
        if rows * (rows - 1) // 2 <= self.max_pairs:
            first, second = np.triu_indices(rows, 1)
            return first.copy(), second.copy()
        random = check_random_state(self.random_state)
        first = np.sort(random.randint(rows, size=self.max_pairs))
        return first, (first + random.randint(1, rows, size=self.max_pairs)) % rows


class _Pairs(NamedTuple):
    columns: np.ndarray
    categorical: np.ndarray
    first: np.ndarray
    second: np.ndarray


def _entropies_without(pairs: _Pairs, features: np.ndarray) -> np.ndarray:
    """The entropy of `features` less each one of them in turn."""
    calls = np.array_split(features, ceil(len(features) * len(pairs.first) / _CELLS_A_CALL))
    totals = np.zeros((2, len(pairs.first)))
    for some in calls:
        _add_squares(pairs, some, totals)
    counts = np.bincount(pairs.categorical[features], minlength=2)
    return np.concatenate([_leave_each_out(pairs, some, totals, counts) for some in calls])


@step
def _square(pairs: _Pairs, feature: int, pair: int) -> float:
    values = pairs.columns[feature]
    return min((values[pairs.first[pair]] - values[pairs.second[pair]]) ** 2, 1.0)


@kernel
def _add_squares(pairs: _Pairs, features: np.ndarray, totals: np.ndarray) -> None:
    """Add squared distances over numbers to `totals[0]`, and unequal categories to `totals[1]`."""
    for feature in features:
        for pair in range(len(pairs.first)):
            totals[int(pairs.categorical[feature]), pair] += _square(pairs, feature, pair)


@kernel
def _leave_each_out(
    pairs: _Pairs, features: np.ndarray, totals: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    entropies = np.empty(len(features))
    distances, unequal = np.empty(len(pairs.first)), np.empty(len(pairs.first))
    for place, feature in enumerate(features):
        kind = int(pairs.categorical[feature])
        for pair in range(len(distances)):
            square = _square(pairs, feature, pair)
            distances[pair] = sqrt(max(totals[0, pair] - (1 - kind) * square, 0.0))
            unequal[pair] = totals[1, pair] - kind * square
        entropies[place] = _entropy(distances, unequal, counts[0] - (1 - kind), counts[1] - kind)
    return entropies


@step
def _entropy(distances: np.ndarray, unequal: np.ndarray, numbers: int, categories: int) -> float:
    total = entropy = 0.0
    for distance in distances:
        total += distance
    decay = log(2) * len(distances) / total if total > 0 else 0.0
    for pair in range(len(distances)):
        alike = numbers * exp(-decay * distances[pair]) + categories - unequal[pair]
        similarity = alike / (numbers + categories)
        if 0 < similarity < 1:
            entropy -= similarity * log(similarity) + (1 - similarity) * log(1 - similarity)
    return entropy
