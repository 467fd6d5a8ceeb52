"""Counting the empty sites that a walk encloses, without visiting its whole bounding box."""

import numpy as np

from foldminer._numba.jit import kernel, step
from foldminer.lattice.geometry import Lattice

_OUTSIDE = 0


def enclosed_sites(lattice: Lattice, directions: np.ndarray) -> int:
    """How many empty sites have no path of empty sites to the outside."""
    reach = len(directions) + 1
    steps = lattice.primitive_offsets @ (4 * reach) ** np.arange(lattice.dimensions)
    sites = np.zeros(reach, np.int64)
    np.cumsum(steps[directions], out=sites[1:])
    sites.sort()
    return _enclosed(sites, steps, np.arange(reach + 1))


@step
def _root(groups: np.ndarray, gap: int) -> int:
    while groups[gap] != gap:
        groups[gap] = groups[groups[gap]]
        gap = groups[gap]
    return gap


@kernel
def _enclosed(sites: np.ndarray, steps: np.ndarray, groups: np.ndarray) -> int:
    """Join the gaps between sorted sites that touch; gap `g` ends just before `sites[g]`."""
    count = len(sites)
    groups[count] = _OUTSIDE
    for gap in range(1, count):
        if sites[gap] - sites[gap - 1] > count:  # it runs on into another row
            groups[gap] = _OUTSIDE
    for offset in steps:
        other = 0
        for gap in range(1, count):
            site, last = sites[gap - 1] + 1 + offset, sites[gap] - 1 + offset
            while site <= last < site + count:
                while other < count and sites[other] < site:
                    other += 1
                if other < count and sites[other] == site:
                    site += 1
                    continue
                one, two = _root(groups, gap), _root(groups, other)
                groups[max(one, two)] = min(one, two)
                site = sites[other] if other < count else last + 1
    total = 0
    for gap in range(1, count):
        if _root(groups, gap) != _OUTSIDE:
            total += sites[gap] - sites[gap - 1] - 1
    return total
