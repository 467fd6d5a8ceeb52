"""Wrapper selection, scored by an echo-state network."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from itertools import combinations
from typing import Any, Self

import numpy as np
from scipy.linalg import solve_triangular
from sklearn.utils import check_random_state

from foldminer.mining.base import NeedsClasses, class_codes, column_means
from foldminer.mining.relief import ReliefF
from foldminer.mining.selector import Selector

Subset = tuple[int, ...]

_SHORTLIST = {1: 30, 2: 14, 3: 9}
"""Features are added alone, in pairs or in threes, from among this many of ReliefF's best."""
_PRODUCT_PAIRS = 15
_PRODUCT_FEATURES = 2000
_LEAST_GAIN = 0.01
_FEEDBACK = 0.5
"""The norm of the feedback weights. Below 1, the network converges to one state for each row."""
_FEEDBACK_STEPS = 3
_RIDGE = 0.3
_CLIP = 4
"""Inputs are limited to this many deviations, so that an outlier cannot saturate the network."""


@dataclass(eq=False, repr=False)
class RecurrentSelector(NeedsClasses, Selector):
    """Find a few features that predict the class together, even if each alone says nothing.

    A subset's score is the leave-one-out r squared of a ridge read-out from a fixed random
    network with feedback, in its steady state for each row. The search adds whichever feature,
    or failing that pair or triple, scores best, and drops features that no longer earn their
    place. ReliefF proposes the candidates, as do products of two features that follow the class.

    Parameters
    ----------
    max_features : the most that are kept.
    n_units : the size of the network.
    max_rows : a longer table is sampled.

    Attributes
    ----------
    score_, feature_importances_ : the kept subset's score, and what it loses without each feature.
    """

    max_features: int = 12
    _: KW_ONLY
    n_units: int = 48
    max_rows: int = 2500
    random_state: Any = 0

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._read_mixed(X, y)
        random = check_random_state(self.random_state)
        rows = np.sort(random.permutation(len(X))[: self.max_rows])
        X, classes = X[rows], class_codes(y[rows])
        inputs = _standardised(X)
        targets = np.eye(classes.max() + 1)[classes]
        network = _EchoStateNetwork(inputs, targets - targets.mean(axis=0), self.n_units, random)
        network.read_as_categories(X, np.flatnonzero(self.categorical_), random)
        ranked = np.argsort(ReliefF().fit(inputs, classes).ranking_)
        chosen = _search(network, _proposals(inputs, network.targets, ranked), self.max_features)
        self.score_ = network.score(chosen)
        self.feature_importances_ = np.zeros(X.shape[1])
        self.feature_importances_[list(chosen)] = [
            self.score_ - network.score(_without(chosen, feature)) for feature in chosen
        ]
        self._keep(list(chosen or ranked[:1]))
        return self


class _EchoStateNetwork:
    def __init__(
        self, inputs: np.ndarray, targets: np.ndarray, units: int, random: np.random.RandomState
    ) -> None:
        self.inputs, self.targets = inputs, targets
        self.input_weights = random.normal(size=(inputs.shape[1], units)).astype(np.float32)
        self.bias = random.normal(scale=0.7, size=units).astype(np.float32)
        feedback = random.normal(size=(units, units))
        self.feedback = (feedback * _FEEDBACK / np.linalg.norm(feedback, 2)).astype(np.float32)
        self.category_drives: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        self.scores: dict[Subset, float] = {(): 0.0}

    def read_as_categories(
        self, X: np.ndarray, features: Iterable[int], random: np.random.RandomState
    ) -> None:
        """Give each category weights of its own, since the order of their codes means nothing."""
        for feature in features:
            categories, codes = np.unique(X[:, feature], return_inverse=True)
            weights = random.normal(size=(len(categories), len(self.bias))).astype(np.float32)
            self.category_drives[feature] = weights, codes
            self.input_weights[feature] = 0

    def score(self, subset: Subset) -> float:
        subset = tuple(sorted(subset))
        if subset not in self.scores:
            self.scores[subset] = _leave_one_out(self._steady_state(list(subset)), self.targets)
        return self.scores[subset]

    def _steady_state(self, subset: list[int]) -> np.ndarray:
        drive = self.inputs[:, subset] @ self.input_weights[subset]
        for feature in self.category_drives.keys() & subset:
            weights, codes = self.category_drives[feature]
            drive += weights[codes]
        drive = drive * np.float32(len(subset) ** -0.5) + self.bias
        state = np.tanh(drive)
        for _ in range(_FEEDBACK_STEPS):
            state = np.tanh(drive + state @ self.feedback)
        return state


def _leave_one_out(states: np.ndarray, targets: np.ndarray) -> float:
    """The r squared of ridge regression on rows left out one at a time, in closed form."""
    states = states - states.mean(axis=0)
    identity = np.eye(states.shape[1])
    root = np.linalg.cholesky(states.T @ states + _RIDGE * identity)
    whitened = states @ solve_triangular(root, identity, lower=True).T.astype(np.float32)
    leverage = np.einsum("ij,ij->i", whitened, whitened) + 1 / len(states)
    errors = targets - whitened @ (whitened.T @ targets.astype(np.float32))
    return float(1 - ((errors / (1 - leverage[:, None])) ** 2).sum() / (targets**2).sum())


def _standardised(X: np.ndarray) -> np.ndarray:
    """Z-scores, with 0 for missing cells and constant columns."""
    centred = np.nan_to_num(X - column_means(X))
    deviation = centred.std(axis=0)
    return (centred / np.where(deviation > 0, deviation, 1)).clip(-_CLIP, _CLIP).astype(np.float32)


def _proposals(inputs: np.ndarray, targets: np.ndarray, ranked: np.ndarray) -> list[list[Subset]]:
    """The single features, the pairs and the triples that the search may add."""
    singles, pairs, triples = (
        list(combinations(ranked[:count].tolist(), size)) for size, count in _SHORTLIST.items()
    )
    screened = ranked[:_PRODUCT_FEATURES]
    values = inputs[:, screened]
    strength = sum(((values.T * target) @ values) ** 2 for target in targets.T.astype(np.float32))
    strength = np.triu(strength, 1).ravel()
    count = min(_PRODUCT_PAIRS, len(strength))
    first, second = np.divmod(np.sort(np.argpartition(-strength, count - 1)[:count]), len(screened))
    products = [(int(a), int(b)) for a, b in zip(screened[first], screened[second], strict=True)]
    return [singles, pairs + products, triples]


def _search(network: _EchoStateNetwork, proposals: list[list[Subset]], most: int) -> Subset:
    """Climb until no addition or removal raises the score by `_LEAST_GAIN` a feature."""

    def merit(subset: Subset) -> float:
        return network.score(subset) - _LEAST_GAIN * len(subset)

    chosen: Subset = ()
    while True:
        removals = [_without(chosen, feature) for feature in chosen]
        additions = ([tuple(sorted({*chosen, *more})) for more in group] for group in proposals)
        for moves in (removals, *additions):
            best = max((move for move in moves if len(move) <= most), key=merit, default=chosen)
            if merit(best) > merit(chosen):
                chosen = best
                break
        else:
            return chosen


def _without(subset: Subset, feature: int) -> Subset:
    return tuple(other for other in subset if other != feature)
