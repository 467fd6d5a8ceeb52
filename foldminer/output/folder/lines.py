"""The lines of a folder's tables, which workers make, and what is read back from them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from foldminer._io.jsonl import json_records
from foldminer._io.tsv import tsv_line
from foldminer.options import FoldOptions
from foldminer.output.folder.names import DESCRIPTORS, FOLDS_JSONL, FOLDS_TSV
from foldminer.output.listing import header, listing
from foldminer.results.fold import Fold
from foldminer.results.patterns import DescriptorBlock
from foldminer.results.prediction import Prediction, Result, ResultBatch, fold_of

_BLOCK_ROWS = 1024


@dataclass(frozen=True)
class Lines:
    records: int
    tables: dict[str, str]
    """The text for each table, by its file name."""


def key_columns(ranked: bool) -> Sequence[str]:
    """The rank is part of a row's key if records have several."""
    return ("id", "rank") if ranked else ("id",)


def header_lines(descriptors: Iterable[str], options: FoldOptions) -> Lines:
    names = tsv_line((*key_columns(options.is_ranked), *descriptors))
    return Lines(0, {FOLDS_JSONL: "", FOLDS_TSV: header("tsv", options), DESCRIPTORS: names})


def batch_lines(batch: ResultBatch, options: FoldOptions) -> Lines:
    ranked = options.is_ranked
    rows = (
        tsv_line((*(getattr(fold_of(fold), name) for name in key_columns(ranked)), *values))
        for fold, values in zip(batch.results, batch.descriptors, strict=True)
    )
    tables = {
        FOLDS_JSONL: listing(batch.results, "jsonl", options),
        FOLDS_TSV: listing(batch.results, "tsv", options),
    }
    return Lines(batch.records, tables | {DESCRIPTORS: "".join(rows)})


def read_results(folder: Path) -> Iterator[Result]:
    with (folder / FOLDS_JSONL).open(encoding="utf-8") as file:
        for _, record in json_records(file, file.name):
            yield (Prediction if "language_model" in record else Fold).from_dict(record)


def read_descriptors(folder: Path, ranked: bool) -> Iterator[DescriptorBlock]:
    """The keys stay in TSV, to be copied into patterns.tsv."""
    with (folder / DESCRIPTORS).open(encoding="utf-8", newline="\n") as file:
        width = len(next(file).split("\t")) - len(key_columns(ranked))
        while lines := list(islice(file, _BLOCK_ROWS)):
            rows = [line[:-1].rsplit("\t", width) for line in lines]
            is_best = [not ranked or row[0].endswith("\t1") for row in rows]
            values = [[float(cell or "nan") for cell in row[1:]] for row in rows]
            yield DescriptorBlock([row[0] for row in rows], np.array(is_best), np.array(values))
