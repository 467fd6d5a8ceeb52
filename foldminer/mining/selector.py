"""Bases of the estimators that keep some of a table's own columns."""

from math import ceil
from numbers import Integral, Real

import numpy as np
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from foldminer.errors import OptionError
from foldminer.mining.base import AllowsMissing, Estimator


class Selector(AllowsMissing, SelectorMixin, Estimator):
    """`fit` sets `support_`, the mask of the features kept."""

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def _keep(self, features: np.ndarray | list[int]) -> None:
        self.support_ = np.zeros(self.n_features_in_, bool)
        self.support_[features] = True


class Ranker(Selector):
    """`fit` sets `feature_importances_` and `ranking_` (1 is best), and keeps the best features."""

    n_features_to_select: int | float | None

    def _rank(self, importances: np.ndarray, default_count: int) -> None:
        """Exactly 0 marks a constant feature, which comes after even those that score below 0."""
        order = np.lexsort((-importances, importances == 0))
        self.feature_importances_ = importances
        self.ranking_ = np.argsort(order) + 1
        self._keep(order[: self._count(len(order)) or max(default_count, 1)])

    def _count(self, width: int) -> int | None:
        wanted = self.n_features_to_select
        if wanted is None:
            return None
        if isinstance(wanted, Integral) and wanted >= 1:
            return int(wanted)
        if isinstance(wanted, Real) and 0 < wanted <= 1:
            return ceil(wanted * width)
        raise OptionError(f"n_features_to_select must be a count or a share, not {wanted!r}")
