"""The lines that a batch of records adds to a folder's tables. Workers make them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from foldminer._io.jsonl import json_records
from foldminer._io.tsv import tsv_line
from foldminer.descriptors import COLUMNS, describe_fold
from foldminer.output.folder.names import DESCRIPTORS, FOLDS_JSONL, FOLDS_TSV
from foldminer.output.listing import header, listing
from foldminer.results.fold import Fold


@dataclass(frozen=True)
class Lines:
    records: int
    tables: dict[str, str]
    """The text for each table, by its file name."""


@dataclass(frozen=True)
class Layout:
    """What the tables look like. The rank is part of a row's key if records have several."""

    ranked: bool

    @property
    def key(self) -> tuple[str, ...]:
        return ("id", "rank") if self.ranked else ("id",)

    def headers(self) -> Lines:
        return Lines(
            0,
            {
                FOLDS_JSONL: header("jsonl"),
                FOLDS_TSV: header("tsv"),
                DESCRIPTORS: tsv_line((*self.key, *COLUMNS)),
            },
        )

    def lines(self, folded: list[list[Fold]]) -> Lines:
        folds = [fold for folds in folded for fold in folds]
        return Lines(
            len(folded),
            {
                FOLDS_JSONL: listing(folds, "jsonl"),
                FOLDS_TSV: listing(folds, "tsv"),
                DESCRIPTORS: "".join(map(self._descriptors, folds)),
            },
        )

    def _descriptors(self, fold: Fold) -> str:
        key = (getattr(fold, name) for name in self.key)
        return tsv_line((*key, *describe_fold(fold).values()))


def read_folds(folder: Path) -> Iterator[Fold]:
    with (folder / FOLDS_JSONL).open(encoding="utf-8") as file:
        yield from (Fold.from_dict(record) for _, record in json_records(file, file.name))
