"""Superposing two traces whose residues correspond, and the usual measures of their likeness."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

_GDT_CUTOFFS = (1, 2, 4, 8)
LDDT_RADIUS, _LDDT_TOLERANCES = 15, (0.5, 1, 2, 4)
_SHORTEST_SEED = 4
_SEEDS_OF_A_SIZE = 24
_ROUNDS = 12


class Motion(NamedTuple):
    """One rigid motion, or a stack of them."""

    rotation: np.ndarray
    shift: np.ndarray

    def apply(self, points: np.ndarray) -> np.ndarray:
        return points @ self.rotation + self.shift


def superpose(moving: np.ndarray, fixed: np.ndarray, weights: np.ndarray | None = None) -> Motion:
    """The motion of least weighted squares (Kabsch 1976), for each row of `weights` at once."""
    weights = np.ones(len(fixed)) if weights is None else weights
    weights = weights / weights.sum(axis=-1, keepdims=True)
    centre, goal = (weights @ moving)[..., None, :], (weights @ fixed)[..., None, :]
    products = (moving[:, :, None] * fixed[:, None, :]).reshape(-1, 9)
    covariance = (weights @ products).reshape(*weights.shape[:-1], 3, 3) - centre.mT * goal
    left, _, right = np.linalg.svd(covariance)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]  # never a reflection
    rotation = left @ right
    return Motion(rotation, goal - centre @ rotation)


def rmsd(moving: np.ndarray, fixed: np.ndarray) -> float:
    return float(np.sqrt(_squares(superpose(moving, fixed), moving, fixed).mean()))


def _squares(motion: Motion, moving: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    apart = motion.apply(moving) - fixed
    return np.einsum("...k,...k->...", apart, apart)


def _seeds(length: int) -> np.ndarray:
    """Weights that pick stretches of the chain: all of it, halves, quarters, and so on."""
    rows, size, positions = [], length, np.arange(length)
    while True:
        starts = np.unique(np.linspace(0, length - size, _SEEDS_OF_A_SIZE).astype(int))[:, None]
        rows.append((positions >= starts) & (positions < starts + size))
        if size <= _SHORTEST_SEED:
            return np.concatenate(rows).astype(float)
        size = max(size // 2, _SHORTEST_SEED)


def tm_scale(length: int) -> float:
    """The distance at which a residue counts half (Zhang and Skolnick 2004)."""
    return max(1.24 * float(np.cbrt(length - 15)) - 1.8, 0.5)


def tm_score(moving: np.ndarray, fixed: np.ndarray, length: int) -> tuple[float, Motion]:
    """The TM-score for a reference of `length` residues, and the motion that gives it.

    Least squares under these weights can only raise the score, so each seed climbs to a peak.
    """
    weights = _seeds(len(fixed))
    for done in range(2 * _ROUNDS):
        motions = superpose(moving, fixed, weights)
        terms = 1 / (1 + _squares(motions, moving, fixed) / tm_scale(length) ** 2)
        scores = terms.sum(axis=1) / length
        weights = terms[np.argsort(-scores)[: 5 if done >= _ROUNDS // 2 else None]] ** 2
    best = scores.argmax()
    return float(scores[best]), Motion(motions.rotation[best], motions.shift[best])


def gdt_ts(moving: np.ndarray, fixed: np.ndarray, length: int) -> float:
    """The mean over four cutoffs of the largest share of residues that a motion brings within."""
    limits = np.square(_GDT_CUTOFFS)
    most = np.zeros(len(limits))
    for limit in limits:
        weights = _seeds(len(fixed))
        for _ in range(_ROUNDS // 2):
            squares = _squares(superpose(moving, fixed, weights), moving, fixed)
            most = np.maximum(most, (squares <= limits[:, None, None]).sum(axis=2).max(axis=1))
            weights = 1 / (1 + (squares / limit) ** 2) ** 2
    return float(most.mean() / length)


def residue_lddt(model: np.ndarray, reference: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each residue, the summed lDDT (Mariani et al. 2013) of its pairs, and their number.

    A pair is lost if the model has NaN for either residue.
    """
    pairs = KDTree(reference).query_pairs(LDDT_RADIUS, output_type="ndarray")
    found, true = (np.linalg.norm(np.subtract(*one[pairs.T]), axis=1) for one in (model, reference))
    kept = (abs(found - true)[:, None] < _LDDT_TOLERANCES).mean(axis=1)
    ends = pairs.ravel()
    return np.bincount(ends, kept.repeat(2), len(model)), np.bincount(ends, minlength=len(model))
