"""Estimate how many self-avoiding walks there are, by pruned and enriched growth (PERM)."""

import numpy as np

from foldminer._numba.bits import random_below, random_share
from foldminer._numba.jit import kernel, step
from foldminer.lattice.grid import OCCUPIED, Grid, cell

_LIGHT, _HEAVY = 0.3, 3.0
"""A walk lighter than this is dropped half of the time, and one heavier is continued twice."""


@kernel
def weigh_walks(grid: Grid, growth: float, random: np.ndarray, steps: int) -> tuple[float, float]:
    """Grow walks for about `steps` steps. Returns the weight of the whole ones, and the starts.

    Their ratio, times `growth` for each bond, is an unbiased estimate of the number of walks.
    """
    sites, last = grid.sites, len(grid.sites) - 1
    weights, copies = np.ones(last + 1), np.zeros(last + 1, np.int64)
    total = starts = 0.0
    while steps > 0:
        starts += 1
        depth = 0
        sites[0] = grid.mask >> 1
        grid.cells[sites[0]] = OCCUPIED
        copies[0] = 1
        while depth >= 0:
            if copies[depth] == 0:
                grid.cells[sites[depth]] = 0
                depth -= 1
                continue
            steps -= 1
            copies[depth] -= 1
            site, free = _free_neighbour(grid, sites[depth], random)
            weight = weights[depth] * free / growth
            if free == 0 or (weight < _LIGHT and random_share(random) < 0.5):
                continue
            weight *= 2 if weight < _LIGHT else 1
            if depth + 1 == last:
                total += weight
                continue
            depth += 1
            copies[depth] = 2 if weight > _HEAVY else 1
            weights[depth] = weight / copies[depth]
            sites[depth] = site
            grid.cells[site] = OCCUPIED
    return total, starts


@step
def _free_neighbour(grid: Grid, site: int, random: np.ndarray) -> tuple[int, int]:
    """One of the free sites beside `site`, at random, and how many there are."""
    free = 0
    for offset in grid.steps:
        free += cell(grid, site + offset) == 0
    skip, chosen = random_below(random, free), site
    for offset in grid.steps:
        is_free = cell(grid, site + offset) == 0
        if is_free and skip == 0:
            chosen = site + offset
        skip -= is_free
    return chosen & grid.mask, free
