"""FAST (Song, Ni and Wang 2013): one feature from each cluster of relevant features."""

from dataclasses import KW_ONLY, dataclass
from math import ceil, log2, sqrt
from typing import Any, Self

import numpy as np
from scipy.special import chdtrc

from foldminer.mining.base import NeedsClasses, class_codes
from foldminer.mining.information import Bins, Levels, default_bins, maximum_spanning_tree
from foldminer.mining.selector import Selector

_SIGNIFICANCE = 0.01
_ROUNDING = 1e-12


@dataclass(eq=False, repr=False)
class FAST(NeedsClasses, Selector):
    """Drop irrelevant features, cluster the rest on a spanning tree, and keep each cluster's best.

    Relevance and redundancy are both symmetric uncertainty (SU), from 0 to 1. An edge of the
    maximum spanning tree is cut when it is weaker than the relevance of both its ends.

    Parameters
    ----------
    threshold : the SU with the class that a relevant feature exceeds. By default a feature must
        pass a G-test at 1% and be among the best sqrt(m) log2(m) of the m features.
    bins : how many levels numbers are cut into. By default, 3 to 6, by the number of rows.

    Attributes
    ----------
    feature_importances_ : each feature's SU with the class.
    clusters_ : the kept feature that stands for each feature, or -1 if it is irrelevant.
    """

    threshold: float | None = None
    _: KW_ONLY
    bins: int | None = None

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._read_mixed(X, y)
        codes = Bins.fit(X, self.categorical_, max(self.bins or default_bins(len(X)), 2)).codes(X)
        levels = Levels(np.column_stack([codes, class_codes(y)]))
        target = X.shape[1]

        def uncertainty(one: int, others: np.ndarray) -> np.ndarray:
            apart = levels.entropies[one] + levels.entropies[others]
            together = levels.joint_entropies(levels.of(one), others)
            return 2 * (apart - together) / np.maximum(apart, _ROUNDING)

        relevance = uncertainty(target, np.arange(target)).clip(0, 1)
        relevant = self._relevant(relevance, levels, len(X))
        self.feature_importances_ = relevance
        self.clusters_ = _clusters(
            relevant, relevance, maximum_spanning_tree(relevant, uncertainty)
        )
        self._keep(self.clusters_[relevant])
        return self

    def _relevant(self, relevance: np.ndarray, levels: Levels, rows: int) -> np.ndarray:
        """The relevant features, best first, and never none. The class is the last of `levels`."""
        order = np.argsort(-relevance, kind="stable")
        if self.threshold is not None:
            return order[: max(1, (relevance > self.threshold).sum())]
        g_statistic = rows * relevance * (levels.entropies[:-1] + levels.entropies[-1])
        freedom = np.maximum((levels.counts[:-1] - 1) * (levels.counts[-1] - 1), 1)
        significant = order[chdtrc(freedom, g_statistic)[order] < _SIGNIFICANCE]
        most = max(ceil(sqrt(len(order)) * log2(len(order))), 1)
        return significant[:most] if len(significant) else order[:1]


def _clusters(
    relevant: np.ndarray, relevance: np.ndarray, edges: list[tuple[int, int, float]]
) -> np.ndarray:
    """Cut the weak edges, and name each remaining tree after its most relevant feature."""
    roots = np.full(len(relevance), -1)
    roots[relevant] = relevant
    for parent, child, weight in edges:
        if weight >= min(relevance[parent], relevance[child]) - _ROUNDING:
            roots[child] = roots[parent]
    best: dict[int, int] = {}
    roots[relevant] = [best.setdefault(roots[feature], feature) for feature in relevant]
    return roots
