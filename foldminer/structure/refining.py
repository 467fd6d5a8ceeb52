"""Refinement off the lattice: L-BFGS on the alpha carbons, from a few starts of either hand."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize
from scipy.sparse.csgraph import shortest_path

from foldminer.results.prediction import DISTANCE_BINS, PairEstimates
from foldminer.structure.forces import energy_and_gradient
from foldminer.structure.geometry import BOND_ANGSTROMS
from foldminer.structure.potential import Potential

MIRROR = np.array([1, 1, -1])

_STEPS_WITHOUT_HAND, _STEPS_OF_TRIAL, _LAST_STEPS = 30, 60, 250
_JITTER = 0.3  # angstroms; three residues in line on the lattice have no frame
_SURE_DISTANCE = 20.0  # beyond this, the scaling takes the shortest path over nearer pairs


class Refined(NamedTuple):
    energy: float
    ca: np.ndarray
    start: int
    """The index of the start that it came from."""
    is_mirrored: bool


def minimise(
    ca: np.ndarray, potential: Potential, steps: int, *, with_directions: bool = True
) -> tuple[float, np.ndarray]:
    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        points = flat.astype(np.float32).reshape(3, -1)
        energy, gradient = energy_and_gradient(points, potential, with_directions)
        return energy, gradient.astype(float).ravel()

    options = {"maxiter": steps, "maxfun": 2 * steps, "ftol": 1e-8}
    found = minimize(objective, ca.T.ravel(), jac=True, method="L-BFGS-B", options=options)
    return found.fun, found.x.reshape(3, -1).T


def classical_scaling(estimates: PairEstimates) -> np.ndarray:
    """Points whose distances are near the expected ones (Torgerson 1952). The hand is arbitrary."""
    length = len(estimates.contacts)
    expected = np.exp(estimates.distances @ np.log(DISTANCE_BINS, dtype=np.float32))
    known = np.eye(length, k=1) * BOND_ANGSTROMS
    known[np.triu_indices(length, 2)] = expected * (expected < _SURE_DISTANCE)
    squares = shortest_path(known, directed=False) ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    values, vectors = eigh(-squares / 2, subset_by_index=(length - 3, length - 1))
    return vectors * np.sqrt(np.maximum(values, 0))


def refine(
    starts: Iterable[np.ndarray],
    potential: Potential,
    seed: int,
    checkpoint: Callable[[], object] = lambda: None,
) -> Refined:
    """Distances cannot tell a shape from its mirror image, so both get a trial with directions."""
    random = np.random.default_rng(abs(seed))
    trials = []
    for index, start in enumerate(starts):
        jittered = start + random.normal(0, _JITTER, start.shape)
        _, relaxed = minimise(jittered, potential, _STEPS_WITHOUT_HAND, with_directions=False)
        for is_mirrored in False, True:
            checkpoint()
            energy, ca = minimise(relaxed * MIRROR**is_mirrored, potential, _STEPS_OF_TRIAL)
            trials.append(Refined(energy, ca, index, is_mirrored))
    best = min(trials, key=lambda trial: trial.energy)
    energy, ca = minimise(best.ca, potential, _LAST_STEPS)
    return best._replace(energy=energy, ca=ca - ca.mean(axis=0))
