"""Turning and shifting a structure so that its alpha carbons come near the sites of a lattice.

A point's nearness to a site is close to a sum of waves, one along each shortest vector of the
reciprocal lattice. Summed over the chain, each wave is one complex number, as in a diffraction
pattern. So a rotation costs one pass over the residues, and its best shift none.
"""

from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from foldminer.lattice import Lattice

_SHIFTS_PER_AXIS = 8
_RESIDUE_ROTATIONS = 35_000_000  # rotations are tried until they and the residues multiply to this
_MOST_ROTATIONS = 120_000
_AT_ONCE = 200_000
_SHORTLIST = 10  # times the poses asked for; these get the search for a shift


def _waves(basis: np.ndarray) -> np.ndarray:
    """The shortest vectors of the reciprocal lattice, as rows; of two opposite ones, the first."""
    multiples = np.array(list(product((-1, 0, 1), repeat=len(basis))))
    waves = 2 * np.pi * multiples[: len(multiples) // 2] @ np.linalg.inv(basis).T
    lengths = np.linalg.norm(waves, axis=1)
    return waves[lengths < 1.2 * lengths.min()]


def promising_poses(
    points: np.ndarray, lattice: Lattice, count: int, random: np.random.Generator
) -> np.ndarray:
    """`count` copies of the points, which are in bonds, each in a pose of its own."""
    dimensions = lattice.dimensions
    basis = lattice.cartesian(lattice.offsets[:dimensions])
    waves = _waves(basis)
    centre = np.nanmean(points, axis=0)
    seen = (points - centre)[~np.isnan(points[:, 0])]
    tried = max(min(_RESIDUE_ROTATIONS // len(seen), _MOST_ROTATIONS), count)
    if dimensions == 3:
        rotations = Rotation.from_quat(random.normal(size=(tried, 4))).as_matrix()
    else:  # the flattest side stays on the plane
        flat = np.linalg.svd(seen, full_matrices=False)[2].T
        flat[:, 2] *= np.linalg.det(flat)
        rotations = (
            flat @ Rotation.from_rotvec(random.uniform(0, 7, (tried, 1)) * (0, 0, 1)).as_matrix()
        )

    turned_waves = (rotations[:, :, :dimensions] @ waves.T).mT.astype(np.float32)
    sums = []
    for part in np.array_split(turned_waves, 1 + tried * len(seen) * len(waves) // _AT_ONCE):
        phases = seen.astype(np.float32) @ part.reshape(-1, 3).T
        sums.append(np.cos(phases).sum(axis=0) + 1j * np.sin(phases).sum(axis=0))
    amplitudes = np.concatenate(sums).reshape(tried, -1)
    shortlist = np.argsort(-abs(amplitudes).sum(axis=1))[: _SHORTLIST * count]

    cell = product(np.arange(_SHIFTS_PER_AXIS) / _SHIFTS_PER_AXIS, repeat=dimensions)
    shifts = np.array(list(cell)) @ basis
    nearness = (amplitudes[shortlist] @ np.exp(1j * waves @ shifts.T)).real
    best = np.argsort(-nearness.max(axis=1))[:count]
    poses = (points - centre) @ rotations[shortlist[best]]
    poses[:, :, :dimensions] += shifts[nearness[best].argmax(axis=1), None]
    return poses
