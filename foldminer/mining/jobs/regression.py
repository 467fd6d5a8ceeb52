"""Cross-validate a linear regression, and predict with it."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score, root_mean_squared_error
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from foldminer._io.text import note
from foldminer.errors import InputError
from foldminer.mining import plots
from foldminer.mining.jobs.validation import cross_validate, fit
from foldminer.mining.jobs.workflow import Workflow, inspect, labelled
from foldminer.mining.tables.dataset import Dataset
from foldminer.results.mined import Report

_SHOWN_COEFFICIENTS = 20


def regress(data: Dataset, workflow: Workflow, new: Dataset | None) -> Report:
    # Least squares would take a column of tiny units for rounding error, unless scaled.
    model, known = make_pipeline(StandardScaler(), LinearRegression()), labelled(data)
    inspect(known.features, workflow, fills_later=True)
    if pd.Series(known.target).nunique() < 2:
        raise InputError("the target is constant, so there is nothing to predict")
    predicted, width = cross_validate(model, known, workflow, Pipeline.predict)
    training = workflow.inliers(known)
    pipeline = fit(model, training, workflow)
    if width >= len(training.features) - 1:
        note("there are as many features as rows, so the fit is exact and means little; reduce")

    report = Report()
    rows, folds = len(predicted), workflow.cv
    report.say(f"linear: {rows} rows, {width:g} features, {folds} folds", model="linear", rows=rows)
    validation = report.tables["validation"] = known.beside_targets(predicted=predicted)
    report.summary |= _say_fit(report, "Cross-validated", validation)
    fitted = training.beside_targets(predicted=pipeline.predict(training.features))
    report.summary["fitted"] = _say_fit(report, "Fitted", fitted)
    residuals = (fitted["actual"] - fitted["predicted"]).to_numpy()
    report.plots["normal_probability"] = partial(plots.normal_probability, residuals)
    coefficients = report.tables["coefficients"] = _coefficients(*pipeline[-1])
    if len(coefficients) <= _SHOWN_COEFFICIENTS:
        report.show("Coefficients:", coefficients)
    if new := new or data.unlabelled():
        guesses = new.beside_targets(predicted=pipeline.predict(new.features))
        report.tables["predictions"] = guesses
        if new.target is not None and new.target.notna().sum() > 1:
            report.summary["new_rows"] = _say_fit(report, "New rows'", guesses.dropna())
    return report


def _say_fit(report: Report, whose: str, guesses: pd.DataFrame) -> dict[str, float]:
    pair = guesses["actual"], guesses["predicted"]
    r_squared, error = float(r2_score(*pair)), float(root_mean_squared_error(*pair))
    report.say(f"{whose} r squared {r_squared:.4f}, root mean square error {error:.4g}")
    return {"r_squared": r_squared, "rmse": error}


def _coefficients(scaler: StandardScaler, line: LinearRegression) -> pd.DataFrame:
    """In the units that the features had before `scaler`."""
    slopes = np.where(scaler.var_ > 0, line.coef_ / scaler.scale_, 0)
    names = pd.Index(["(intercept)", *scaler.feature_names_in_], name="feature")
    return pd.DataFrame({"coefficient": [line.intercept_ - slopes @ scaler.mean_, *slopes]}, names)
