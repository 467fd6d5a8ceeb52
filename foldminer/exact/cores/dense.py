"""Some dense cores of any lattice, found by chance. They can give a fold, but never a bound."""

from functools import lru_cache

import numpy as np

from foldminer.lattice import Lattice

TRIES = 24
_SWAPS_A_SITE = 2
_ASPECT = 0.06
"""The standard deviation of the strain of the first ball."""
_NOISE = 1.4
"""The most, in neighbours, by which chance shifts the choice of a site."""
_BARRED = np.float32(100)


def search_work(size: int) -> int:
    return _SWAPS_A_SITE * size * (1500 + 15 * size)


@lru_cache(maxsize=256)
def dense_cores(lattice: Lattice, size: int, pairs: int, seed: int) -> np.ndarray:
    """Up to `TRIES` sets of `size` points with so many neighbouring pairs.

    Each starts as a ball. Then the best vacancy is filled and the worst site emptied, in turn.
    """
    random = np.random.default_rng([size, seed])
    points, positions, touches = _ball(lattice, 3 * size + 40)
    shape = (TRIES, lattice.dimensions, lattice.dimensions)
    strains = np.eye(lattice.dimensions) + random.normal(0, _ASPECT, shape)
    centres = random.uniform(-0.5, 0.5, (TRIES, 1, lattice.dimensions))
    distances = np.linalg.norm((positions - centres) @ strains, axis=2)
    is_filled = distances.argsort(axis=1).argsort(axis=1) < size
    degrees = is_filled @ touches
    found, tries = np.zeros_like(is_filled), np.arange(TRIES)
    for _ in range(_SWAPS_A_SITE * size):
        is_hit = (degrees * is_filled).sum(axis=1) == 2 * pairs
        found[is_hit] = is_filled[is_hit]
        noise = _NOISE * random.random(degrees.shape, np.float32)
        for sign in (1, -1):
            sites = (sign * (degrees + noise - _BARRED * is_filled)).argmax(axis=1)
            is_filled[tries, sites] = sign > 0
            degrees += sign * touches[sites]
    return points[np.nonzero(found)[1]].reshape(-1, size, lattice.dimensions)


@lru_cache(maxsize=8)
def _ball(lattice: Lattice, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sites nearest to the origin, as points and in space, and which are neighbours."""
    radius = int(count ** (1 / lattice.dimensions)) + 1
    points = np.indices((2 * radius + 1,) * lattice.dimensions).reshape(lattice.dimensions, -1).T
    points = points - radius
    positions = lattice.cartesian(points @ lattice.offsets[: lattice.dimensions])
    nearest = np.argsort((positions**2).sum(axis=1).round(6), kind="stable")[:count]
    side = 4 * radius + 3
    sites = points[nearest] @ side ** np.arange(lattice.dimensions)
    touches = np.isin(sites[:, None] - sites, lattice.flat_steps(side))
    return points[nearest], positions[nearest], touches.astype(np.float32)
