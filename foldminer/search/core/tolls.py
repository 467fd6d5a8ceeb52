"""What a residue pays at each site of a box: by depth in the core, or by its share of contacts."""

from typing import NamedTuple

import numpy as np

from foldminer._numba.jit import kernel
from foldminer.lattice.grid import by_code
from foldminer.search.breeding import Breeding
from foldminer.search.core.boxes import Frame

_SURFACE = (-0.15, 0.35)  # the depths between which a site goes from inside the core to outside
_UNITS_A_CONTACT = 3  # under a dense model, whose folds differ by small parts of a contact


class Tolls(NamedTuple):
    """The first four are as `Box` has them."""

    grades: np.ndarray
    polar: np.ndarray
    hydrophobic: np.ndarray
    inside: np.ndarray
    spoils: np.ndarray
    """What to take off the gain of each kind of contact."""
    unit: float
    """Of all these and of the beam's ranks, in the model's units."""


def set_tolls(breeding: Breeding, frame: Frame, depth: np.ndarray, residues: np.ndarray) -> Tolls:
    """For a core of that depth, which is meant for those residues. The frame must be empty."""
    if breeding.problem.is_dense:
        return _by_shares(breeding, frame, depth, residues)
    problem, recipe = breeding.problem, breeding.recipe.core
    return Tolls(
        problem.hydrophobicity,
        np.interp(depth, recipe.depths, recipe.polar_tolls).astype(np.float32),
        np.interp(depth, recipe.depths, recipe.hydrophobic_tolls).astype(np.float32),
        np.interp(depth, _SURFACE, (1, 0)).astype(np.float32),
        problem.spoils,
        problem.contact,
    )


def _by_shares(breeding: Breeding, frame: Frame, depth: np.ndarray, residues: np.ndarray) -> Tolls:
    """Where the core is the whole fold, and a contact gains about the sum of two shares.

    A residue is credited at once with its share for each neighbour that its site will have, and
    so not when those come. It pays the site's price: what the residue best suited to the site
    would have gained there. A chain thus gains nothing by taking the best sites early.
    """
    problem, recipe = breeding.problem, breeding.recipe.shares
    unit = problem.contact / _UNITS_A_CONTACT
    by_class = (problem.shares / unit).astype(np.float32)
    shares = by_class[problem.chain.classes]
    is_site = frame.walls == 0
    count = min(len(residues), int(is_site.sum()))
    core = np.argpartition(np.where(is_site, depth, np.inf), count - 1)[:count]
    depth = depth - depth[core[-1]]
    filled = np.clip(0.5 - depth / breeding.random.uniform(*recipe.softness), 0, 1) * is_site
    neighbours = _sum_around(frame.steps, filled)

    # The more neighbours a site has, the larger the share of its likely tenant.
    ladder = np.sort(neighbours[core])
    tenants = np.sort(shares[residues])[-count:]
    tenants += (1 - recipe.sorting) * (tenants.mean() - tenants)
    rungs = np.append(0, ladder)
    price = np.interp(neighbours, rungs, np.append(0, np.cumsum(np.diff(rungs) * tenants)))

    # A site is also worth its neighbours' shares. Those worth less than the core's last cost more.
    tenant = filled * np.interp(neighbours, ladder, tenants)
    worth = (price + _sum_around(frame.steps, tenant)) * is_site
    shortfall = np.maximum(np.partition(worth, -count)[-count] - worth, 0)
    price += recipe.shortfall * shortfall + recipe.outside * np.maximum(depth, 0)
    return Tolls(
        shares,
        (recipe.trust * price).astype(np.float32),
        (recipe.trust * (price - neighbours)).astype(np.float32),
        filled.astype(np.float32),
        by_code(by_class[:, None] + by_class),
        unit,
    )


@kernel
def _sum_around(steps: tuple[int, ...], values: np.ndarray) -> np.ndarray:
    """For each site, the sum over its neighbours; 0 for the walls near the ends of the array."""
    rim = 0
    for offset in steps:
        rim = max(rim, offset)
    sums = np.zeros(len(values))
    for site in range(rim, len(values) - rim):
        for offset in steps:
            sums[site] += values[site + offset]
    return sums
