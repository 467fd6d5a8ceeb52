"""Results as TSV or JSON Lines, the same on standard output and in a results folder."""

from collections.abc import Iterable
from typing import Any

from foldminer._io.jsonl import json_line
from foldminer._io.tsv import tsv_line
from foldminer.options import FoldOptions, GroundStateOptions, PredictOptions
from foldminer.results.prediction import Prediction, Result, fold_of

FOLD_COLUMNS = (
    *("id", "rank", "length", "family", "family_name"),
    *("energy", "lower_bound", "optimal", "similarity", "gaps"),
    *("lattice", "model", "moves", "pattern", "sequence"),
)
_OF_RESTRAINTS = ("restraints_met",)
_OF_PREDICTIONS = ("confidence", "trust", "language_model")


def result_row(result: Result) -> dict[str, Any]:
    """A result's value for each column."""
    fold = fold_of(result)
    row = {
        key: len(fold.pattern) if key == "length" else getattr(fold, key) for key in FOLD_COLUMNS
    }
    if isinstance(result, Prediction):
        return row | {key: getattr(result, key) for key in _OF_PREDICTIONS}
    if fold.degeneracy is not None:
        return row | {"degeneracy": fold.degeneracy}
    if fold.box:
        return row | {"box": fold.box}
    return row | {
        key: getattr(fold, key) for key in _OF_RESTRAINTS if fold.restraints_met is not None
    }


def header(output_format: str, options: FoldOptions) -> str:
    more = _OF_RESTRAINTS * options.is_restrained + _OF_PREDICTIONS * isinstance(
        options, PredictOptions
    )
    more += ("box",) * bool(options.box)
    more += ("degeneracy",) * isinstance(options, GroundStateOptions)
    return tsv_line((*FOLD_COLUMNS, *more)) if output_format == "tsv" else ""


def listing(results: Iterable[Result], output_format: str, options: FoldOptions) -> str:
    """A line for each result."""
    if output_format == "tsv":
        rows = [result_row(result) for result in results]
        if isinstance(options, GroundStateOptions):  # the count may be unknown
            rows = [row | {"degeneracy": row.get("degeneracy")} for row in rows]
        return "".join(tsv_line(row.values()) for row in rows)
    return "".join(json_line(result.as_dict()) for result in results)
