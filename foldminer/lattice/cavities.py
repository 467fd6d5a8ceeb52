"""Counting the empty sites that a walk encloses, without visiting its whole bounding box.

Sites are numbered row by row. A *gap* is a stretch of empty sites between two residues' sites:
gap `g` ends just before `sites[g]`. Gaps that touch are joined in a union-find forest, `roots`.
"""

import numpy as np

from foldminer._numba.jit import kernel, step
from foldminer.lattice.geometry import Lattice, follow

_OUTSIDE = 0


def enclosed_sites(lattice: Lattice, directions: np.ndarray) -> int:
    """How many empty sites have no path of empty sites to the outside."""
    length = len(directions) + 1
    steps = lattice.flat_steps(4 * length)
    if lattice.alternating:
        # Number sites only, the origin's sublattice even, so that a row is a zigzag of bonds.
        forward = np.append(steps[: lattice.dimensions] | 1, -1)
        steps = np.append(forward, -forward)
    sites = np.sort(follow(steps, lattice.from_origin(directions)))
    return _enclosed(sites, steps, lattice.alternating, np.arange(length + 1))


@step
def _root(roots: np.ndarray, gap: int) -> int:
    while roots[gap] != gap:
        roots[gap] = roots[roots[gap]]
        gap = roots[gap]
    return gap


@kernel
def _enclosed(sites: np.ndarray, steps: np.ndarray, alternating: bool, roots: np.ndarray) -> int:
    count = len(sites)
    roots[count] = _OUTSIDE
    for gap in range(1, count):
        if sites[gap] - sites[gap - 1] > count:  # it runs on into another row
            roots[gap] = _OUTSIDE
    for direction, offset in enumerate(steps):
        parity = 2 * direction < len(steps)  # of the sites that it leads to, if steps alternate
        other = 0
        for gap in range(1, count):
            site, last = sites[gap - 1] + 1 + offset, sites[gap] - 1 + offset
            while site <= last < site + count:
                while other < count and sites[other] < site:
                    other += 1
                if (other < count and sites[other] == site) or (alternating and site % 2 != parity):
                    site += 1
                    continue
                one, two = _root(roots, gap), _root(roots, other)
                roots[max(one, two)] = min(one, two)
                site = sites[other] if other < count else last + 1
    total = 0
    for gap in range(1, count):
        if _root(roots, gap) != _OUTSIDE:
            total += sites[gap] - sites[gap - 1] - 1
    return total
