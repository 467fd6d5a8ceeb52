"""Means and covariances of a table that is seen one row at a time."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from foldminer.errors import InputError

_BLOCK_ROWS = 512


class Moments:
    """Sums over a stream of rows, in memory that does not grow with their number.

    A missing cell (NaN) counts as its column's mean. The result depends on the order of the
    rows, to the last bit, but not on how they are divided among calls of `add`.

    Parameters
    ----------
    names : of the columns.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self.names = tuple(names)
        self.rows = 0
        width = len(self.names)
        self._block = np.empty((_BLOCK_ROWS, width))
        # Sums are taken about each column's first value, so that large means cancel exactly.
        self._origin = np.full(width, np.nan)
        self._sums = np.zeros((2 * width, 2 * width))

    def add(self, rows: ArrayLike) -> None:
        """Take one row of numbers in the order of `names`, or a block of such rows."""
        block = np.atleast_2d(np.asarray(rows, float))
        if not block.size:
            return
        if block.shape[1:] != (len(self.names),):
            raise InputError(f"expected rows of {len(self.names)} numbers, not {block.shape[1]}")
        if np.isinf(block).any():
            raise InputError("a row holds an infinite value")
        while len(block):
            start = self.rows % _BLOCK_ROWS
            taken, block = block[: _BLOCK_ROWS - start], block[_BLOCK_ROWS - start :]
            self._block[start : start + len(taken)] = taken
            self.rows += len(taken)
            if self.rows % _BLOCK_ROWS == 0:
                self._sums += self._products(self._block)

    def mean_and_covariance(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean (0 for an empty column) and the sample covariance, of two rows or more."""
        sums = self._sums + self._products(self._block[: self.rows % _BLOCK_ROWS])
        width = len(self.names)
        products, totals = sums[:width, :width], sums[:width, width:]
        counts = sums[width:, width:]
        mean = totals.diagonal() / np.maximum(counts.diagonal(), 1)
        scatter = products - totals * mean - (totals * mean).T + counts * np.outer(mean, mean)
        return np.nan_to_num(self._origin) + mean, scatter / (self.rows - 1)

    def _products(self, block: np.ndarray) -> np.ndarray:
        """Sums of products of the columns and of the flags that say which cells are present."""
        present = ~np.isnan(block)
        for column in np.flatnonzero(np.isnan(self._origin) & present.any(axis=0)):
            self._origin[column] = block[present[:, column].argmax(), column]
        both = np.hstack([np.where(present, block - self._origin, 0), present])
        return both.T @ both
