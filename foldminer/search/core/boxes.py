"""The geometry of the box in which the core guide works, and of the core inside it.

Points are in the lattice's primitive basis. A core is given by its depth: how far each site
lies outside it, negative inside.
"""

from functools import lru_cache
from math import gamma, pi, sqrt
from random import Random
from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import random_share, random_state
from foldminer._numba.jit import kernel
from foldminer.lattice import Lattice
from foldminer.lattice.grid import OCCUPIED
from foldminer.lattice.recipes import CoreRecipe

_FURTHEST_START = 1.5  # a seed's first residue lies at most this far outside the core
_SELF_WEIGHT = 2  # of a site against each of its neighbours, in a blur


class Frame(NamedTuple):
    """The sites from `low` to `high`; the outermost are walls."""

    low: np.ndarray
    high: np.ndarray
    walls: np.ndarray
    strides: np.ndarray
    steps: tuple[int, ...]

    def locate(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of the points lie within the walls, and their sites."""
        inside = np.flatnonzero(((points > self.low) & (points < self.high)).all(axis=1))
        return inside, (points[inside] - self.low) @ self.strides


def new_frame(lattice: Lattice, low: np.ndarray, high: np.ndarray) -> Frame:
    shape = high - low + 1
    walls = np.full(shape, OCCUPIED, np.uint8)
    walls[(slice(1, -1),) * len(shape)] = 0
    if lattice.alternating:
        walls[~lattice.is_site(np.indices(shape).T + low).T] = OCCUPIED
    strides = np.array(walls.strides)
    steps = tuple((lattice.primitive_offsets @ strides).tolist())
    return Frame(low, high, walls.ravel(), strides, steps)


@lru_cache
def _space(lattice: Lattice) -> tuple[np.ndarray, np.ndarray, float]:
    """The Cartesian vectors of the basis, their inverse, and the sites in a unit ball."""
    d = lattice.dimensions
    basis = lattice.cartesian(lattice.offsets[:d]).astype(float)
    return basis, np.linalg.inv(basis), pi ** (d / 2) / gamma(d / 2 + 1) / abs(np.linalg.det(basis))


def _levelled(heights: np.ndarray, size: float) -> np.ndarray:
    """Shift the heights so that `size` of them are negative."""
    count = min(max(1, round(size)), len(heights) - 1)
    return heights - np.partition(heights, count)[count]


def drawn_core(
    lattice: Lattice,
    recipe: CoreRecipe,
    walk: np.ndarray,
    residues: int,
    size: int,
    random: Random,
) -> tuple[Frame, np.ndarray, np.ndarray]:
    """A rounded box of about `size` sites, with room for `residues` round it, past a walk's end.

    Returns the frame, the depth, and the sites that stand for all others under reflection.
    """
    basis, inverse, ball = _space(lattice)
    d = lattice.dimensions
    reach = (residues / ball) ** (1 / d)
    # Away from the walk's last piece, and on the whole one way, so that it is not walled in.
    tip = walk[-1]
    heading = (tip - walk[-residues:].mean(axis=0)) @ basis + basis[0] * reach / 2
    centre = tip @ basis + heading * (reach / (np.linalg.norm(heading) or 1))
    centre += [random.random() for _ in range(d)]
    aspect = np.exp([random.gauss(0, recipe.aspect) for _ in range(d)])
    aspect /= aspect.prod() ** (1 / d)
    radii = np.maximum(aspect * (size / ball) ** (1 / d) + recipe.margin + 0.5, reach + 2)
    middle = centre @ inverse
    half = np.sqrt(radii**2 @ inverse**2)
    low = np.minimum(np.rint(middle - half).astype(np.int64), tip - 2)
    frame = new_frame(lattice, low, np.maximum(np.rint(middle + half).astype(np.int64), tip + 2))

    points = np.indices(frame.high - low + 1).reshape(d, -1)
    away = (basis / aspect).T @ (points + (low - middle)[:, None])
    squareness = min(random.uniform(*recipe.squareness), 1) * lattice.bipartite
    norm = squareness * abs(away).max(axis=0) + (1 - squareness) * np.sqrt((away**2).sum(axis=0))
    depth = _levelled(norm, size * random.uniform(*recipe.size))
    starts = (away >= -0.5).all(axis=0) & (depth < _FURTHEST_START) & (frame.walls == 0)
    return frame, depth, np.flatnonzero(starts)


def of_one_colour(
    frame: Frame, inside: np.ndarray, starts: np.ndarray, root: int, length: int, random: Random
) -> np.ndarray:
    """Those starts that give the even residues one colour of the lattice's chessboard.

    A chain of odd length fills a core only if they have the commoner colour, so that is favoured.
    The beam would learn it only at its last levels, when the chains of that colour may be gone.
    """
    colours = 1 - 2 * (np.indices(frame.high - frame.low + 1).sum(axis=0).ravel() % 2)
    excess = inside @ colours * (length % 2) + random.gauss(0, 1)
    chosen = starts[colours[starts] * excess * (-1) ** root > 0]
    return chosen if len(chosen) else starts


def inherited_core(
    frame: Frame, recipe: CoreRecipe, sites: np.ndarray, random: Random
) -> np.ndarray:
    """The depth of a core like that of a parent whose hydrophobic residues lie at `sites`."""
    density, spare = np.zeros((2, len(frame.walls)))
    density[sites] = 1
    rounds = int(random.uniform(*recipe.blur))
    roughness = random.uniform(*recipe.roughness) * sqrt(rounds)
    density = _blur(frame.steps, density, spare, rounds, roughness, random_state(random))
    heights = density * (-recipe.steepness * sqrt(rounds))
    return _levelled(heights, len(sites) * random.uniform(*recipe.size))


@kernel
def _blur(
    steps: tuple[int, ...],
    density: np.ndarray,
    spare: np.ndarray,
    rounds: int,
    roughness: float,
    state: np.ndarray,
) -> np.ndarray:
    rim = 0
    for offset in steps:
        rim = max(rim, offset)
    for site in range(len(density)):
        density[site] += roughness * (random_share(state) - 0.5)
    for _ in range(rounds):
        for site in range(rim, len(density) - rim):
            total = _SELF_WEIGHT * density[site]
            for offset in steps:
                total += density[site + offset]
            spare[site] = total / (len(steps) + _SELF_WEIGHT)
        density, spare = spare, density
    return density
