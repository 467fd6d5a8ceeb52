"""Small structures made from formulas, so that no test needs a real one."""

from functools import cache

import numpy as np
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from foldminer.output.structure import Atom, Molecule, as_mmcif, as_pdb, residue_names
from foldminer.results.prediction import DISTANCE_BINS, PairEstimates
from foldminer.structure.geometry import frames, unit

HELIX, STRAND = (91, 50), (120, -170)
SEQUENCE = "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQAPILSRVGDGTQDNLSG"


def trace(angles):
    """Alpha carbons with these angles and dihedrals, in degrees."""
    points = [np.array(point) for point in ((-5.0, 3.6, 0), (-3.8, 0, 0), (0.0, 0, 0))]
    for angle, dihedral in np.radians(angles):
        along = unit(points[-1] - points[-2])
        normal = unit(np.cross(points[-2] - points[-3], along))
        aside = np.cos(dihedral) * np.cross(normal, along) + np.sin(dihedral) * normal
        points.append(points[-1] + 3.8 * (np.sin(angle) * aside - np.cos(angle) * along))
    return np.array(points[3:])


@cache
def small_protein(length=50, seed=0):
    """The most compact of some chains of helices and strands that do not clash."""
    random, found = np.random.default_rng(seed), []
    while len(found) < 100:
        angles = []
        while len(angles) < length:
            angles += [HELIX] * 10 if random.random() < 0.6 else [STRAND] * 5
            angles += random.uniform((90, -180), (130, 180), (3, 2)).tolist()
        ca = trace(angles[:length])
        if cdist(ca, ca)[np.triu_indices(length, 2)].min() > 4.6:
            found.append(ca)
    return min(found, key=lambda ca: ca.var(axis=0).sum())


def moved(ca, seed=1):
    return ca @ Rotation.random(rng=seed).as_matrix() + (7, -20, 3)


def perfect_estimates(ca):
    """What a language model that knew this structure would say."""
    distances = cdist(ca, ca)
    wanted = np.minimum(distances[np.triu_indices(len(ca), 2)], DISTANCE_BINS[-1])
    chances = np.exp(-0.5 * (np.log(wanted[:, None] / DISTANCE_BINS) / 0.1) ** 2)
    directions = 8 * unit(ca - ca[:, None]) @ frames(ca).mT
    arrays = chances / chances.sum(axis=1, keepdims=True), directions, distances < 8
    return PairEstimates(*(array.astype(np.float32) for array in arrays))


def write_trace(path, ca, sequence=SEQUENCE, first=1):
    """Rows of NaN are left out, as residues that were not seen are."""
    atoms = [
        Atom(first + at, name, ca[at], 0)
        for at, name in enumerate(residue_names(sequence[: len(ca)]))
        if not np.isnan(ca[at, 0])
    ]
    path.write_text((as_mmcif if path.suffix == ".cif" else as_pdb)(Molecule("TEST", [], atoms)))
    return path
