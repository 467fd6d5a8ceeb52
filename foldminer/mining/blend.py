"""The default classifier: trees, a kernel machine and a linear model, weighed by their record."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from scipy.linalg import inv
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import RidgeCV
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state

from foldminer.mining.base import Classifier, class_codes
from foldminer.mining.relief import ReliefF

_KERNEL_ROWS = 4000
"""The kernel machine's cost is cubic, so it learns from a sample of a longer table."""
_KERNEL_DECAY = 0.75
_KERNEL_RIDGE = 0.2
_MOST_TRUST = 1.5
_TREE_ROWS = 30_000
_LINEAR_RIDGES = np.logspace(-2, 4, 7)
_EVEN_WEIGHT = 3.0
_PULL_TO_EVEN = 0.1
"""How firmly the weights are held together where the rows say little."""


@dataclass(eq=False, repr=False)
class Blend(Classifier):
    """A classifier that needs no tuning, for tall tables and wide ones.

    Extra trees, kernel ridge regression and linear ridge regression each score the classes.
    Every training row also has scores from models that never saw it, out of bag or left out in
    closed form. These fit `weights_`, the three weights of a softmax, at no cost of refitting.

    Parameters
    ----------
    n_trees, n_jobs : how many extra trees there are, and how many threads fit them.
    """

    n_trees: int = 200
    _: KW_ONLY
    n_jobs: int | None = None
    random_state: Any = 0

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._read_numbers(X, y)
        classes = class_codes(y)
        self.classes_ = np.unique(y)
        random = check_random_state(self.random_state)
        self._scaler = StandardScaler().set_output(transform="default").fit(X)
        X, targets = self._scaler.transform(X), np.eye(len(self.classes_))[classes]
        one_of_each = np.unique(classes, return_index=True)[1]
        sample = np.union1d(random.permutation(len(X))[:_KERNEL_ROWS], one_of_each)
        unseen = [
            self._fit_trees(X, classes, random)[sample],
            self._fit_kernel(X[sample], targets[sample]),
            self._fit_linear(X, targets)[sample],
        ]
        self.weights_ = _softmax_weights(np.stack(unseen, axis=-1), targets[sample])
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        X = self._read_numbers(X, reset=False)
        X = self._scaler.transform(X)
        blocks = np.array_split(X, 1 + len(X) // _KERNEL_ROWS)
        scores = [
            np.sqrt(self._trees.predict_proba(X)),
            np.vstack([self._kernel(block) @ self._duals for block in blocks]),
            self._linear.predict(X),
        ]
        return softmax(np.stack(scores, axis=-1) @ self.weights_, axis=1)

    def _fit_trees(
        self, X: np.ndarray, classes: np.ndarray, random: np.random.RandomState
    ) -> np.ndarray:
        self._trees = ExtraTreesClassifier(
            self.n_trees,
            bootstrap=True,
            oob_score=True,
            max_samples=_TREE_ROWS if len(X) > _TREE_ROWS else None,
            n_jobs=self.n_jobs,
            random_state=random,
        ).fit(X, classes)
        self._trees.n_jobs = None  # threads would add the trees' votes in varying order
        return np.sqrt(self._trees.oob_decision_function_)

    def _fit_kernel(self, X: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Distance counts a feature by its ReliefF weight, given the rows to judge that."""
        weights = ReliefF(n_jobs=self.n_jobs).fit(X, targets.argmax(axis=1)).feature_importances_
        trust = min(len(X) / X.shape[1], _MOST_TRUST)
        relevance = np.maximum(weights, max(weights.max(), 1e-9) / 1000) ** trust
        self._stretch = np.sqrt(relevance / relevance.sum())
        self._rows = X * self._stretch
        inverse = inv(self._kernel(X) + _KERNEL_RIDGE * np.eye(len(X)), overwrite_a=True)
        self._duals = inverse @ targets
        return targets - self._duals / inverse.diagonal()[:, None]

    def _kernel(self, X: np.ndarray) -> np.ndarray:
        """The added 1 serves as an intercept."""
        return rbf_kernel(X * self._stretch, self._rows, gamma=_KERNEL_DECAY) + 1

    def _fit_linear(self, X: np.ndarray, targets: np.ndarray) -> np.ndarray:
        self._linear = RidgeCV(
            _LINEAR_RIDGES, scoring="neg_mean_squared_error", store_cv_results=True
        ).fit(X, targets)
        return self._linear.cv_results_[:, :, np.searchsorted(_LINEAR_RIDGES, self._linear.alpha_)]


def _softmax_weights(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The weights, none negative, of greatest likelihood. `scores` is rows by classes by models."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs, drift = log_softmax(scores @ weights, axis=1), weights - _EVEN_WEIGHT
        slope = np.einsum("rc,rcm->m", np.exp(logs) - targets, scores) + _PULL_TO_EVEN * drift
        return _PULL_TO_EVEN * (drift @ drift) / 2 - (logs * targets).sum(), slope

    start = np.full(scores.shape[2], _EVEN_WEIGHT)
    return minimize(loss, start, jac=True, bounds=[(0, None)] * len(start)).x
