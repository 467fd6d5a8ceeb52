"""Folds as TSV or JSON Lines, the same on standard output and in a results folder."""

from collections.abc import Iterable
from typing import Any

from foldminer._io.jsonl import json_line
from foldminer._io.tsv import tsv_line
from foldminer.results.fold import Fold

FOLD_COLUMNS = (
    *("id", "rank", "length", "family", "family_name"),
    *("energy", "lower_bound", "optimal", "similarity", "gaps"),
    *("lattice", "model", "moves", "pattern", "sequence"),
)


def fold_row(fold: Fold) -> list[Any]:
    """A fold's value for each of `FOLD_COLUMNS`."""
    return [len(fold.pattern) if key == "length" else getattr(fold, key) for key in FOLD_COLUMNS]


def header(output_format: str) -> str:
    return tsv_line(FOLD_COLUMNS) if output_format == "tsv" else ""


def listing(folds: Iterable[Fold], output_format: str) -> str:
    """A line for each fold."""
    if output_format == "tsv":
        return "".join(tsv_line(fold_row(fold)) for fold in folds)
    return "".join(json_line(fold.as_dict()) for fold in folds)
