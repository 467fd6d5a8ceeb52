"""Entropies of discretised columns, counted over bit sets, and the spanning trees they weigh."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import entr

from foldminer._numba.bits import popcount
from foldminer._numba.jit import kernel

MAX_BINS = 6


def default_bins(rows: int) -> int:
    """The fourth root of the rows. With finer bins, unrelated columns seem to share information."""
    return int(np.clip(round(rows ** (1 / 4)), 3, MAX_BINS))


@dataclass(frozen=True)
class Bins:
    """A cut of each column into levels. Level 0 is for missing cells."""

    edges: np.ndarray
    """A row for each column, padded with infinity. A cell above k edges is of level k + 1."""
    categorical: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray, categorical: np.ndarray, bins: int) -> Self:
        """Equally full bins; or a bin for each value, in a column with no more values than bins."""
        ordered = X.T.copy()
        ordered.sort()
        edges = np.full((X.shape[1], bins - 1), np.inf)
        _place_edges(ordered, edges)
        return cls(edges, categorical)

    def codes(self, X: np.ndarray) -> np.ndarray:
        codes = np.ones(X.shape, np.int32)
        for edge in self.edges.T:
            codes += edge < X
        codes[:, self.categorical] = np.nan_to_num(X[:, self.categorical]) + 1
        codes[np.isnan(X)] = 0
        return codes


@kernel
def _place_edges(ordered: np.ndarray, edges: np.ndarray) -> None:
    """Put each edge midway between two values, at the first change past a bin's fair share."""
    for column in range(len(ordered)):
        values, bins = ordered[column], edges.shape[1] + 1
        changes = present = 0
        for row in range(len(values)):
            present += values[row] == values[row]
            changes += row > 0 and values[row] > values[row - 1]
        placed = begun = 0
        for row in range(1, present):
            full = (row - begun + 0.5) * (bins - placed) >= present - begun
            last_chance = placed == 0 and values[row] == values[present - 1]
            if values[row] > values[row - 1] and (changes < bins or full or last_chance):
                edges[column, placed] = (values[row] + values[row - 1]) / 2
                placed, begun = placed + 1, row
                if placed == bins - 1:
                    break


class Levels:
    """For each level that occurs in each column of `codes`, the set of its rows, as bits."""

    def __init__(self, codes: np.ndarray) -> None:
        rows, width = codes.shape
        sizes = codes.max(axis=0) + 1
        firsts = np.cumsum(sizes) - sizes
        bits = np.zeros((sizes.sum(), (rows + 63) // 64), np.uint64)
        _set_bits(np.ascontiguousarray(codes + firsts, np.int64), bits)
        occurs = bits.any(axis=1)
        self.bits = bits[occurs]
        self.counts = np.add.reduceat(occurs, firsts, dtype=np.int64)
        """How many levels occur in each column."""
        self.starts = np.append(0, np.cumsum(self.counts))
        self._terms = entr(np.arange(rows + 1) / rows)
        self.columns = np.arange(width)
        self.entropies = self.joint_entropies(np.bitwise_or.reduce(self.of(0))[None], self.columns)

    def of(self, column: int) -> np.ndarray:
        return self.bits[self.starts[column] : self.starts[column + 1]]

    def joint_entropies(self, partition: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The entropy, in nats, of each of `columns` together with a partition of the rows."""
        entropies = np.empty(len(columns))
        _joint_entropies(partition, self.bits, self.starts, columns, self._terms, entropies)
        return entropies


@kernel
def _set_bits(levels: np.ndarray, bits: np.ndarray) -> None:
    for row in range(len(levels)):
        for level in levels[row]:
            bits[level, row >> 6] |= np.uint64(1) << np.uint64(row & 63)


@kernel
def _joint_entropies(
    partition: np.ndarray,
    bits: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    terms: np.ndarray,
    out: np.ndarray,
) -> None:
    for place, column in enumerate(columns):
        entropy = 0.0
        for level in range(starts[column], starts[column + 1]):
            for part in range(len(partition)):
                shared = 0
                for word in range(bits.shape[1]):
                    both = bits[level, word] & partition[part, word]
                    shared += popcount(both)
                entropy += terms[shared]
        out[place] = entropy


def maximum_spanning_tree(
    nodes: np.ndarray, weigh: Callable[[int, np.ndarray], np.ndarray]
) -> list[tuple[int, int, float]]:
    """Edges (parent, child, weight) from the root `nodes[0]` outwards, by Prim's algorithm.

    `weigh(node, others)` gives edges as they are needed. SciPy and networkx would want them all
    at once, which for thousands of features takes far more time and memory.
    """
    edges = []
    newest, outside = int(nodes[0]), nodes[1:].copy()
    best, parents = np.full(len(outside), -np.inf), np.empty_like(outside)
    for left in range(len(outside), 0, -1):
        weights = weigh(newest, outside[:left])
        parents[:left][weights > best[:left]] = newest
        np.maximum(best[:left], weights, out=best[:left])
        place = best[:left].argmax()
        newest = int(outside[place])
        edges.append((int(parents[place]), newest, float(best[place])))
        for array in (outside, parents, best):
            array[place] = array[left - 1]
    return edges
