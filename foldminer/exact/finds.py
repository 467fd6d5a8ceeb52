"""Where searches that go on after the first fold put what they find."""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import unsigned
from foldminer._numba.jit import step

_BATCH = 1000


class Finds(NamedTuple):
    """A kernel returns once this is full. If it has no room at all, folds are only counted."""

    directions: np.ndarray
    energies: np.ndarray
    found: np.ndarray
    """How many, in its one element."""


def new_finds(room: int, length: int) -> Finds:
    directions = np.zeros((room, length - 1), np.uint8)
    return Finds(directions, np.zeros(room, np.int64), np.zeros(1, np.int64))


@step
def is_full(finds: Finds) -> bool:
    return 0 < len(finds.energies) <= finds.found[0]


@step
def add_find(finds: Finds, directions: np.ndarray, energy: int) -> None:
    """`directions` holds the direction in which each residue follows the one before."""
    row = unsigned(finds.found[0])
    finds.found[0] += 1
    if len(finds.energies):
        finds.energies[row] = energy
        for bond in range(finds.directions.shape[1]):
            finds.directions[row, bond] = directions[bond + 1]


class Collector:
    """Counts the folds at or below `target`, and keeps the first `most` of them."""

    def __init__(self, length: int, target: int, most: int) -> None:
        self.target, self.most = target, most
        self.count = 0
        self.directions, self.energies, _ = new_finds(0, length)
        self._length = length

    def empty_finds(self) -> Finds:
        return new_finds(self._room(), self._length)

    def add(self, finds: Finds) -> None:
        count = int(finds.found[0])
        self.count += count
        if count and len(finds.energies):
            self.directions = np.concatenate([self.directions, finds.directions[:count]])
            self.energies = np.concatenate([self.energies, finds.energies[:count]])

    def _room(self) -> int:
        return min(self.most - len(self.energies), _BATCH)


class LowestCollector(Collector):
    """Keeps the `top` lowest folds, and their equals up to `most` in all. `target` falls."""

    def __init__(self, length: int, target: int, top: int, most: int) -> None:
        super().__init__(length, target, most)
        self._top = top

    def add(self, finds: Finds) -> None:
        super().add(finds)
        if len(self.energies) < self._top:
            return
        order = np.argsort(self.energies, kind="stable")
        last = int(self.energies[order[self._top - 1]])
        kept = order[self.energies[order] <= last]
        self.target = min(self.target, last if len(kept) <= self.most else last - 1)
        self.directions = self.directions[kept[: self.most]]
        self.energies = self.energies[kept[: self.most]]

    def _room(self) -> int:
        return _BATCH
