"""Unsupervised ranking of features by the entropy of similarity (Dash and Liu 2000)."""

from dataclasses import KW_ONLY, dataclass
from math import ceil, log, sqrt
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from foldminer.mining.base import column_means, unit_range
from foldminer.mining.selector import Ranker

ONE_AT_A_TIME = 40
"""With more features left than this, a round removes the worse half of those above it."""
_CELLS_AT_ONCE = 10_000
_TINY = 1e-300
Pairs = tuple[np.ndarray, np.ndarray]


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
        pairs = self._pairs(len(X))
        removed, left = list(np.flatnonzero(~varying)), np.flatnonzero(varying)
        while len(left) > 1:
            entropies = _entropies_without(columns[left], self.categorical_[left], pairs)
            order = left[np.argsort(entropies, kind="stable")]
            count = max(1, (len(left) - ONE_AT_A_TIME) // 2)
            removed.extend(order[:count])
            left = np.sort(order[count:])
        importances = (np.argsort([*removed, *left]) + 1) / X.shape[1]
        self._rank(importances, min(ceil(sqrt(X.shape[1])), varying.sum()))
        return self

    def _pairs(self, rows: int) -> Pairs:
        if rows * (rows - 1) // 2 <= self.max_pairs:
            return np.triu_indices(rows, 1)
        random = check_random_state(self.random_state)
        first = np.sort(random.randint(rows, size=self.max_pairs))
        return first, (first + random.randint(1, rows, size=self.max_pairs)) % rows


def _entropies_without(columns: np.ndarray, categorical: np.ndarray, pairs: Pairs) -> np.ndarray:
    """The entropy of `columns`, a row for each feature, less each one of them in turn."""
    height = ceil(_CELLS_AT_ONCE / len(pairs[0]))
    blocks = [slice(top, top + height) for top in range(0, len(columns), height)]
    is_category = categorical[:, None].astype(float)
    is_number = 1 - is_category
    numbers, categories = is_number.sum() - is_number, is_category.sum() - is_category
    # For each pair: its squared distance over all numbers, and how many categories differ.
    totals = np.zeros((2, len(pairs[0])))
    kinds = np.hstack([is_number, is_category]).T
    for block in blocks:
        totals += kinds[:, block] @ _squares(columns[block], pairs)
    squares, unequal = totals
    entropies = np.empty(len(columns))
    for block in blocks:
        own = _squares(columns[block], pairs)
        distances = np.sqrt(np.maximum(squares - is_number[block] * own, 0))
        decay = log(2) / np.maximum(distances.mean(axis=1, keepdims=True), _TINY)
        equal = categories[block] - (unequal - is_category[block] * own)
        alike = (numbers[block] * np.exp(-decay * distances) + equal) / (len(columns) - 1)
        entropies[block] = _entropy(alike) + _entropy(1 - alike)
    return entropies


def _squares(columns: np.ndarray, pairs: Pairs) -> np.ndarray:
    first, second = (columns.take(rows, axis=1) for rows in pairs)
    return np.minimum((first - second) ** 2, 1)


def _entropy(shares: np.ndarray) -> np.ndarray:
    """Of each row. `scipy.special.entr` takes several times as long as NumPy's logarithm."""
    return -np.vecdot(shares, np.log(np.maximum(shares, _TINY)))
