"""How far to trust a model: by how well it agrees with the distances that were predicted."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.special import expit

from foldminer.results.prediction import DISTANCE_BINS, PairEstimates
from foldminer.structure.superposing import LDDT_RADIUS, tm_scale

_LOCAL_SCALE = 1.4  # angstroms; the curve 1 / (1 + (error / this)²) is close to lDDT's four steps
_NEAR_IN_CHAIN = 11
"""Residues further apart are never near within one helix, so a lone helix shows no packing."""
_USUAL_LENGTH = 120


class Signs(NamedTuple):
    """What `Calibration` weighs. Each row starts with 1, for the intercept."""

    chain: np.ndarray
    residues: np.ndarray


class Calibration(NamedTuple):
    """Logistic weights, which `training/fit_heads.py` fits for each language model."""

    chain: tuple[float, ...] = (0.0,) * 5
    residue: tuple[float, ...] = (0.0,) * 4

    def confidences(self, signs: Signs) -> tuple[float, np.ndarray]:
        """The expected TM-score, and each residue's expected lDDT."""
        return float(expit(signs.chain @ self.chain)), expit(signs.residues @ self.residue)


def signs_of(ca: np.ndarray, estimates: PairEstimates) -> Signs:
    length = len(ca)
    first, second = np.triu_indices(length, 2)
    distances = squareform(pdist(ca))[first, second].astype(np.float32)
    bins = DISTANCE_BINS.astype(np.float32)
    squared_errors = (np.minimum(distances, bins[-1])[:, None] - bins) ** 2

    def agreement(scale: float) -> np.ndarray:
        return np.einsum("pb,pb->p", estimates.distances, 1 / (1 + squared_errors / scale**2))

    def by_residue(values: np.ndarray, counted: np.ndarray) -> np.ndarray:
        """The mean over a residue's counted pairs. It may lack any, so a 0 is added."""
        ends = np.append(first[counted], second[counted])
        sums = np.bincount(ends, np.tile(values[counted], 2), length)
        return sums / (np.bincount(ends, minlength=length) + 1)

    is_near, is_distant_in_chain = distances < LDDT_RADIUS, second - first > _NEAR_IN_CHAIN
    closely = agreement(_LOCAL_SCALE)
    local = by_residue(closely, is_near)
    packing = by_residue(closely, is_near & is_distant_in_chain)
    # Pairs beyond the last bin agree with any error, so they say nothing of the shape.
    overall = by_residue(agreement(tm_scale(length) / 2), distances < bins[-2])
    size = np.log(length / _USUAL_LENGTH)
    return Signs(
        np.array([1, overall.mean(), packing.mean(), np.sqrt(packing.mean()), size]),
        np.column_stack([np.ones(length), local, packing, np.full(length, packing.mean())]),
    )
