"""Fit a model behind a workflow, and cross-validate the two together."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags

from foldminer._io.text import note
from foldminer.errors import InputError
from foldminer.mining.base import Split, stratified_splits
from foldminer.mining.cleaning import Cleaner, indicators
from foldminer.mining.jobs.workflow import Workflow
from foldminer.mining.tables.dataset import Dataset


def takes_mixed_tables(model: Any) -> bool:
    """Whether the model reads categories and missing cells itself, as ours that allow NaN do."""
    return get_tags(model).input_tags.allow_nan and type(model).__module__.startswith("foldminer")


def to_numbers() -> list[tuple[str, Any]]:
    return [("numbers", FunctionTransformer(indicators)), ("fill", Cleaner())]


def fit(model: Any, data: Dataset, workflow: Workflow) -> Pipeline:
    data = data.one_a_record() if workflow.method else data
    steps = [] if takes_mixed_tables(model) else to_numbers()
    pipeline = workflow.pipeline(*steps, ("model", workflow.configure(clone(model))))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")  # `check_classes` judges
        return pipeline.fit(data.features, data.target)


def cross_validate(
    model: Any,
    data: Dataset,
    workflow: Workflow,
    folds: int,
    predict: Callable[[Pipeline, pd.DataFrame], np.ndarray],
) -> tuple[np.ndarray, float]:
    """Each row's prediction by a pipeline that never saw it, and the mean of features kept.

    Outliers are removed from training only: a model is judged on every row.
    """
    tells_kinds_apart = workflow.method or workflow.outliers or workflow.scaling != "none"
    if not (tells_kinds_apart or takes_mixed_tables(model)):  # then once will do for all folds
        data = replace(data, features=indicators(data.features))
    tested, predictions, widths = [], [], []
    for train, test in _splits(data, folds, workflow.seed, stratify=is_classifier(model)):
        training = workflow.inliers(data.rows(train), quiet=True)
        if len(train) < 3 or pd.Series(training.target).nunique() < 2:
            raise InputError(
                "too few rows to cross-validate: each fold must leave three, with unlike targets"
            )
        pipeline = fit(model, training, workflow)
        tested.append(test)
        predictions.append(predict(pipeline, data.features.iloc[test]))
        widths.append(pipeline[-1].n_features_in_)
    return np.concatenate(predictions)[np.argsort(np.concatenate(tested))], float(np.mean(widths))


def _splits(data: Dataset, folds: int, seed: int, *, stratify: bool) -> list[Split]:
    """Rows that share an id, such as several folds of one protein, stay on one side."""
    groups, ids = pd.factorize(data.features.index)
    if len(ids) < len(groups):
        note("some ids repeat; rows with the same id are held out together")
    firsts = np.unique(groups, return_index=True)[1]
    classes = pd.factorize(data.target, sort=True)[0] if stratify else np.zeros(len(groups))
    return [
        (np.flatnonzero(np.isin(groups, train)), np.flatnonzero(np.isin(groups, test)))
        for train, test in stratified_splits(classes[firsts], folds, seed % 2**32)
    ]
