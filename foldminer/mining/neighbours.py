"""Each row's nearest rows of every class, by Manhattan distance, in memory linear in the rows."""

from typing import NamedTuple

import numpy as np

from foldminer._numba.jit import kernel, step
from foldminer._numba.sums import accumulate
from foldminer.runner.threads import in_order

_CELLS_A_CALL = 1 << 29
_MAX_STRIP_ROWS = 32


class Neighbours(NamedTuple):
    """Arrays of shape (rows, classes, count), nearest first. Ties go to the earlier row."""

    distances: np.ndarray
    rows: np.ndarray
    """-1 where a class has too few rows."""


def nearest_by_class(
    X: np.ndarray, classes: np.ndarray, count: int, *, plain: bool, threads: int
) -> Neighbours:
    """`X` is from `unit_range`. It is `plain` if it has no category and no missing cell."""
    shape = (len(X), classes.max() + 1, count)
    found = Neighbours(np.full(shape, np.inf, np.float32), np.full(shape, -1, np.int32))
    height = int(np.clip(_CELLS_A_CALL // X.size, 1, _MAX_STRIP_ROWS))
    measure = _plain_distances if plain else _mixed_distances

    def strip(start: int) -> np.ndarray:
        stop = min(start + height, len(X))
        distances = np.empty((stop - start, stop + 3), np.float32)
        measure(X, start, distances)
        return distances

    starts = range(0, len(X), height)
    for start, distances in zip(starts, in_order(strip, starts, threads), strict=True):
        _offer_strip(found, classes, start, distances)
    return found


@kernel
def _plain_distances(X: np.ndarray, start: int, out: np.ndarray) -> None:
    """Distances from a strip of rows to all earlier rows, four at a time to save loads."""
    last = start + len(out) - 1
    for other in range(0, last, 4):
        a, b = X[other], X[min(other + 1, last)]
        c, d = X[min(other + 2, last)], X[min(other + 3, last)]
        for row in range(max(start, other + 1), last + 1):
            _to_four(X[row], a, b, c, d, out[row - start, other : other + 4])


@step
def _to_four(
    x: np.ndarray, a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray, out: np.ndarray
) -> None:
    to_a = to_b = to_c = to_d = np.float32(0)
    for feature in range(len(x)):
        value = x[feature]
        to_a = accumulate(to_a, abs(value - a[feature]))
        to_b = accumulate(to_b, abs(value - b[feature]))
        to_c = accumulate(to_c, abs(value - c[feature]))
        to_d = accumulate(to_d, abs(value - d[feature]))
    out[0], out[1], out[2], out[3] = to_a, to_b, to_c, to_d


@kernel
def _mixed_distances(X: np.ndarray, start: int, out: np.ndarray) -> None:
    """The same with categories and missing cells: the mean over features that both rows have."""
    for other in range(start + len(out)):
        for row in range(max(start, other + 1), start + len(out)):
            x, y = X[row], X[other]
            total = shared = np.float32(0)
            for feature in range(len(x)):
                difference, known = compare(x[feature], y[feature])
                total = accumulate(total, difference)
                shared = accumulate(shared, known)
            out[row - start, other] = total / shared if shared else 1


@step
def compare(a: np.float32, b: np.float32) -> tuple[np.float32, np.float32]:
    """The difference of two cells and 1, or 0 and 0 if either is missing."""
    zero, one = np.float32(0), np.float32(1)
    gap = abs(a - b)
    known = gap == gap
    return (gap if gap < one else one) if known else zero, one if known else zero


@kernel
def _offer_strip(found: Neighbours, classes: np.ndarray, start: int, strip: np.ndarray) -> None:
    """Each row meets its candidates in ascending order, which is what decides ties."""
    distances, rows = found
    for row in range(start, start + len(strip)):
        for other in range(row):
            distance = strip[row - start, other]
            _offer(distances, rows, row, classes[other], other, distance)
            _offer(distances, rows, other, classes[row], row, distance)


@step
def _offer(
    distances: np.ndarray, rows: np.ndarray, row: int, group: int, other: int, distance: float
) -> None:
    place = distances.shape[2] - 1
    if distance < distances[row, group, place]:
        while place and distance < distances[row, group, place - 1]:
            distances[row, group, place] = distances[row, group, place - 1]
            rows[row, group, place] = rows[row, group, place - 1]
            place -= 1
        distances[row, group, place] = distance
        rows[row, group, place] = other
