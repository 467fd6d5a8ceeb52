"""Keep drawn cores for reuse, since many splits of one chain ask for the same drawing."""

from collections.abc import Generator, Iterator
from threading import Lock

import numpy as np

from foldminer.search.budget import Budget
from foldminer.search.exact.cores.drawing import SHAPE, Drawing, draw_cores, start_cores
from foldminer.search.exact.race import slice_size

_MOST_KEPT = 1 << 21
"""Cores in all, which take 150 MB. One drawing may have a quarter of the room."""
_FIRST_BATCH, _LARGEST_BATCH = 16, 4096

Batch = tuple[np.ndarray, int]
"""Cores, and the work that it took to draw them."""


def gather(batches: Iterator[Batch], count: int) -> Generator[int, None, np.ndarray]:
    """Take batches until they hold `count` cores, or run out. Yields the work."""
    parts = []
    for shapes, work in batches:
        yield work
        parts.append(shapes.tobytes())
        if (count := count - len(shapes)) <= 0:
            break
    return _joined(parts)


def _joined(parts: list[bytes]) -> np.ndarray:
    return np.frombuffer(bytearray().join(parts), SHAPE)


class Stock:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._kept: dict[Drawing, np.ndarray] = {}
        self._count = 0
        self._lock = Lock()

    def batches(self, drawing: Drawing, keep: bool = True) -> Iterator[Batch]:
        """The drawing's cores, always in the same order."""
        if (shapes := self._kept.get(drawing)) is not None:
            yield shapes, 0
            return
        cores, size = start_cores(drawing), _FIRST_BATCH
        drawn, total, is_over = [], 0, False
        while not is_over:
            batch = np.zeros(size, SHAPE)
            count, work, is_over = draw_cores(cores, batch, slice_size(self._budget))
            yield batch[:count], work
            size, total = min(4 * size, _LARGEST_BATCH), total + count
            if keep := keep and 4 * total <= _MOST_KEPT:
                drawn.append(batch[:count].tobytes())
        if keep:
            self._keep(drawing, _joined(drawn))

    def _keep(self, drawing: Drawing, shapes: np.ndarray) -> None:
        """Make room by dropping the oldest drawings."""
        with self._lock:
            if self._kept.setdefault(drawing, shapes) is shapes:
                self._count += len(shapes)
            while self._count > _MOST_KEPT:
                self._count -= len(self._kept.pop(next(iter(self._kept))))
