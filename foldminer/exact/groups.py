"""Sets of H as Python integers, with bit i for residue i, and what their chain alone implies.

A *stretch* is a maximal row of consecutive H in the chain. A *group* is a set of whole stretches.
The *runs* of a set of sites are its unbroken lines along rows and columns: half its perimeter.
"""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np

from foldminer.lattice import Chain, Conformation
from foldminer.lattice.bounds import LONGEST_PROVEN, ceil_sqrt
from foldminer.lattice.budget import Budget

PARITIES = (int("01" * LONGEST_PROVEN, 2), int("10" * LONGEST_PROVEN, 2))
EVEN_BITS = 0x5555_5555_5555_5555
LARGE_LOG_WORK = 15
"""From this logarithm of work on, a search is cut into parts for the threads."""


class HpSearch:
    """Looks for folds of a given energy, where a contact within the mask `group` gains `gain`."""

    on_fold: Callable[[Conformation], bool] | None = None
    """If set, a square search shows it each fold that it finds, and goes on while it says True.
    Every set of sites that the H can take is then among those folds, up to symmetry."""

    def __init__(self, chain: Chain, group: int, gain: int, budget: Budget) -> None:
        self._lattice, self._length = chain.lattice, len(chain)
        self.group, self.gain = group, gain
        self._budget = budget

    def _pairs(self, energy: int) -> int:
        """The neighbouring pairs of H in a fold of this energy, bonded ones included."""
        return (self.group & (self.group >> 1)).bit_count() - energy // self.gain


def integer_record(*fields: str) -> np.dtype:
    """The type of a record of int64. A string may name several fields."""
    return np.dtype([(name, np.int64) for name in " ".join(fields).split()])


def stretches(group: int) -> list[int]:
    found = []
    while group:
        first = group & -group
        found.append(group & ~(group + first))  # the carry clears the whole stretch
        group ^= found[-1]
    return found


def backwards(group: int, length: int) -> int:
    """The same residues, numbered from the other end of the chain."""
    return int(f"{group:0{length}b}"[::-1], 2)


def runs_plus_contacts(group: int) -> int:
    """This sum is the same in every fold: one for each H of the group and one for each stretch."""
    return group.bit_count() + (group & ~(group << 1)).bit_count()


def face_counts(group: int, length: int) -> tuple[int, int]:
    """The sides without a bond that the even H have, and the odd."""
    ends = group & (1 | (1 << (length - 1)))
    even, odd = PARITIES
    return (
        2 * (group & even).bit_count() + (ends & even).bit_count(),
        2 * (group & odd).bit_count() + (ends & odd).bit_count(),
    )


def fewest_runs(group: int, length: int, largest: int) -> int:
    """A quick lower bound on the runs of a group that falls into clusters of at most `largest`."""
    by_parity = runs_plus_contacts(group) - min(face_counts(group, length))
    return max(by_parity, _fewest_by_area(group.bit_count(), largest))


def _fewest_by_area(area: int, largest: int) -> int:
    """A cluster of c sites has at least 2 sqrt(c) runs, which is 2c / sqrt(largest) or more."""
    return ceil_sqrt(max(4 * area, -(4 * area**2 // -largest)))


def stray_choices(group: int, runs: int) -> Iterator[int]:
    """Every part of a group, and some more, that could lie outside its largest cluster."""
    parts = sorted(stretches(group), key=int.bit_count)
    total = group.bit_count()
    most = 0
    for area in range(parts[-1].bit_count(), total):
        if ceil_sqrt(4 * area) + _fewest_by_area(total - area, area) <= runs:
            most = total - area
            break
    parts = [part for part in parts if part.bit_count() <= most]
    for count in range(1, len(parts) + 1):
        if sum(parts[:count]).bit_count() > most:
            return
        yield from map(sum, combinations(parts, count))
