"""A decision tree as rules."""

from collections.abc import Iterator
from math import inf
from typing import Any

import pandas as pd

from foldminer.mining.base import feature_names

_UNDECIDED = -1
Limits = dict[int, tuple[float, float]]
"""For each feature tested so far, the value that it is above and the value it is at most."""


def tree_rules(classifier: Any) -> pd.DataFrame:
    """The rules of a fitted `DecisionTreeClassifier`, the most used first.

    A branch whose leaves all give one class is one rule, and the tests of one feature on the way
    to it are joined into one range.
    """
    tree, names = classifier.tree_, feature_names(classifier)
    rules = []
    for node, limits, outcome in _decided_branches(tree):
        rows = int(tree.n_node_samples[node])
        tests = " AND ".join(_test(names[feature], *limits[feature]) for feature in limits)
        right = round(tree.value[node, 0, outcome] * rows)
        rules.append((tests or "anything", classifier.classes_[outcome], rows, right))
    rules.sort(key=lambda rule: -rule[2])
    index = pd.RangeIndex(1, len(rules) + 1, name="rule")
    return pd.DataFrame(rules, index, ["if", "then", "rows", "right"])


def _decided_branches(tree: Any) -> Iterator[tuple[int, Limits, int]]:
    outcomes = tree.value[:, 0].argmax(axis=1)
    for node in reversed(range(tree.node_count)):  # children come after their parent
        left, right = tree.children_left[node], tree.children_right[node]
        if left >= 0:
            outcomes[node] = outcomes[left] if outcomes[left] == outcomes[right] else _UNDECIDED
    waiting: list[tuple[int, Limits]] = [(0, {})]
    while waiting:
        node, limits = waiting.pop()
        if outcomes[node] != _UNDECIDED:
            yield node, limits, outcomes[node]
            continue
        feature, threshold = tree.feature[node], tree.threshold[node]
        low, high = limits.get(feature, (-inf, inf))
        waiting.append((tree.children_right[node], limits | {feature: (threshold, high)}))
        waiting.append((tree.children_left[node], limits | {feature: (low, threshold)}))


def _test(name: str, low: float, high: float) -> str:
    if "=" in name and {low, high} - {inf, -inf} == {0.5}:  # a category's indicator
        return name.replace("=", " is " if high == inf else " is not ", 1)
    if low == -inf:
        return f"{name} <= {high:.7g}"
    return f"{name} > {low:.7g}" if high == inf else f"{low:.7g} < {name} <= {high:.7g}"
