"""Sets of H as Python integers, with bit i for residue i, and what their chain alone implies.

A *stretch* is a maximal row of consecutive H in the chain. A *group* is a set of whole stretches.
The *runs* of a set of sites are its unbroken lines along rows and columns: half its perimeter.
"""

from collections.abc import Iterator
from itertools import combinations

from foldminer.lattice.bounds import ceil_sqrt

MAX_LENGTH = 200
PARITIES = (int("01" * MAX_LENGTH, 2), int("10" * MAX_LENGTH, 2))


def stretches(group: int) -> list[int]:
    found = []
    while group:
        found.append(group & ~(group + (group & -group)))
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
    ends = group & (1 | 1 << length - 1)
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
    parts, total = sorted(stretches(group), key=int.bit_count), group.bit_count()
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
