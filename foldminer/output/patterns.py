"""PPA of descriptors.tsv, which is read in blocks and never held."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from foldminer._io.tsv import tsv_line
from foldminer.descriptors import COLUMNS
from foldminer.mining import PPA, Moments, TooFewRows

_BLOCK_ROWS = 1024
_MOST_MISSING = 0.1
"""A descriptor that more rows lack, as when proteins and patterns are mixed, is left out.

PPA would fill its cells with the mean, and so take noise among a few rows for a pattern of all.
"""


class Patterns:
    """`model` is None when there are too few rows for PPA, and `obstacle` then says so.

    A record's `ranked` folds are near copies, so only its best is learned from, unless it is the
    only record. All are scored.
    """

    def __init__(self, table: Path, *, ranked: bool = False) -> None:
        self._table = table
        self._only_best = ranked and sum(_are_best(keys).sum() for keys, _ in self._blocks()) > 1
        self.model: PPA | None = None
        self.names: list[str] = []
        self.obstacle = ""
        moments, missing = self._moments(np.zeros(len(COLUMNS), bool))
        patchy = (missing > _MOST_MISSING * moments.rows) & (missing < moments.rows)
        if patchy.any():
            moments, _ = self._moments(patchy)
        try:
            self.model = PPA().fit_moments(moments)
            self.names = list(self.model.get_feature_names_out())
        except TooFewRows as error:
            self.obstacle = str(error)

    def _moments(self, left_out: np.ndarray) -> tuple[Moments, np.ndarray]:
        """The table's moments without some columns, and how many cells each column lacks."""
        moments, missing = Moments(COLUMNS), np.zeros(len(COLUMNS), int)
        for keys, block in self._blocks():
            values = block[_are_best(keys)] if self._only_best else block
            missing += np.isnan(values).sum(axis=0)
            moments.add(np.where(left_out, np.nan, values))
        return moments, missing

    def _blocks(self) -> Iterator[tuple[list[str], np.ndarray]]:
        """Rows as their keys, still in TSV, and their numbers."""
        with self._table.open(encoding="utf-8", newline="\n") as file:
            next(file)
            while lines := list(islice(file, _BLOCK_ROWS)):
                rows = [line[:-1].rsplit("\t", len(COLUMNS)) for line in lines]
                values = [[float(cell or "nan") for cell in row[1:]] for row in rows]
                yield [row[0] for row in rows], np.array(values)

    def rows(self) -> Iterator[tuple[str, list[float], str]]:
        """Each row's key, its scores and its dominant pattern."""
        if self.model is None:
            return
        for keys, values in self._blocks():
            dominant = (self.names[index] for index in self.model.dominant_pattern(values))
            yield from zip(
                keys, self.model.transform(values).round(6).tolist(), dominant, strict=True
            )

    def score_lines(self, key: tuple[str, ...]) -> Iterator[str]:
        yield tsv_line((*key, *self.names, "dominant_pattern"))
        for row_key, scores, dominant in self.rows():
            yield f"{row_key}\t{tsv_line((*scores, dominant))}"

    def loadings(self) -> Iterator[tuple[str, list[float], str, float]]:
        """Each descriptor that varies, its loadings, its main pattern and its communality."""
        if self.model is None:
            return
        loadings, communalities = self.model.loadings_.round(6), self.model.communalities_.round(6)
        for row, pattern in enumerate(self.model.feature_patterns_):
            if pattern >= 0:
                yield COLUMNS[row], loadings[row].tolist(), self.names[pattern], communalities[row]

    def loading_lines(self) -> Iterator[str]:
        yield tsv_line(("feature", *self.names, "pattern", "communality"))
        for feature, loadings, pattern, communality in self.loadings():
            yield tsv_line((feature, *loadings, pattern, communality))


def _are_best(keys: list[str]) -> np.ndarray:
    return np.array([key.endswith("\t1") for key in keys])
