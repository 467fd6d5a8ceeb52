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
from foldminer.mining.base import stratified_folds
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
    fold_of = _folds(data, folds, workflow.seed, stratify=is_classifier(model))
    predictions, widths = [], []
    for fold in np.unique(fold_of):
        train, test = fold_of != fold, fold_of == fold
        training = workflow.inliers(data.rows(train), quiet=True)
        if train.sum() < 3 or pd.Series(training.target).nunique() < 2:
            raise InputError(
                "too few rows to cross-validate: each fold must leave three, with unlike targets"
            )
        pipeline = fit(model, training, workflow)
        predictions.append(predict(pipeline, data.features.iloc[test]))
        widths.append(pipeline[-1].n_features_in_)
    tested = np.argsort(fold_of, kind="stable")
    return np.concatenate(predictions)[np.argsort(tested)], float(np.mean(widths))


def _folds(data: Dataset, folds: int, seed: int, *, stratify: bool) -> np.ndarray:
    """Rows that share an id, such as several folds of one protein, are held out together."""
    groups, ids = pd.factorize(data.features.index)
    if len(ids) < len(groups):
        note("some ids repeat; rows with the same id are held out together")
    firsts = np.unique(groups, return_index=True)[1]
    classes = pd.factorize(data.target, sort=True)[0] if stratify else np.zeros(len(groups))
    return stratified_folds(classes[firsts], folds, seed % 2**32)[groups]
