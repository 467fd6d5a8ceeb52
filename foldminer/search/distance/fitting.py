"""The lattice fold nearest to a structure, which LatFit (Mann et al. 2012) also seeks by growth."""

from functools import partial
from operator import attrgetter
from random import Random
from typing import NamedTuple

import numpy as np

from foldminer.lattice import Chain, Conformation, Lattice
from foldminer.search.distance.goals import no_pairs, plain_terms
from foldminer.search.distance.guide import Plan
from foldminer.search.distance.operators import grow_through
from foldminer.search.problem import Problem
from foldminer.structure.poses import promising_poses
from foldminer.structure.superposing import superpose

_RESIDUE_POSES = 100_000  # poses are grown until they and the residues multiply to this
_FEWEST_POSES, _MOST_POSES = 12, 600
_ROUNDS, _THINNING = 3, 4  # after each round, one pose in so many goes on
_WIDTH, _LAST_WIDTH = 6, 200


class _Trial(NamedTuple):
    rmsd: float
    fold: Conformation
    pose: np.ndarray
    """The points, superposed on the fold."""


def nearest_fold(chain: Chain, points: np.ndarray, seed: int) -> Conformation:
    """`points` are in bonds, and NaN for a residue that may lie anywhere; the first is not one.

    For one pose of the points, a narrow beam finds the nearest fold. So the search is over poses:
    a fold is grown along each, and the best are superposed on their folds and grown along again.
    """
    grow = partial(_trial, Problem(chain), Random(seed))
    count = min(max(_RESIDUE_POSES // len(chain), _FEWEST_POSES), _MOST_POSES)
    poses = list(promising_poses(points, chain.lattice, count, np.random.default_rng(abs(seed))))
    trials: list[_Trial] = []
    for _ in range(_ROUNDS):
        trials = sorted(trials + [grow(pose, _WIDTH) for pose in poses], key=attrgetter("rmsd"))
        poses = [trial.pose for trial in trials[: len(poses) // _THINNING + 1]]
    return min(trials[0], grow(poses[0], _LAST_WIDTH), key=attrgetter("rmsd")).fold


def _trial(problem: Problem, random: Random, pose: np.ndarray, width: int) -> _Trial:
    lattice, length = problem.chain.lattice, len(pose)
    targets = pose.astype(np.float32)
    targets[:, : lattice.dimensions] -= _nearest_site(lattice, pose[0, : lattice.dimensions])
    terms = plain_terms(no_pairs(length))._replace(targets=targets)
    directions = lattice.straight(length - 1)
    if not grow_through(problem, terms, Plan(np.arange(length), 1, 0, width), directions, random)[
        0
    ]:
        directions = lattice.straight(length - 1)
    fold = Conformation.from_directions(lattice, directions)
    seen = ~np.isnan(pose[:, 0])
    moved = superpose(pose[seen], fold.positions[seen]).apply(pose)
    return _Trial(np.sqrt(np.square(moved - fold.positions)[seen].sum() / seen.sum()), fold, moved)


def _nearest_site(lattice: Lattice, point: np.ndarray) -> np.ndarray:
    steps = lattice.cartesian(lattice.offsets)
    basis = steps[: lattice.dimensions]
    sites = np.rint(point @ np.linalg.inv(basis)) @ basis + np.vstack([0 * point, steps])
    return sites[np.square(sites - point).sum(axis=1).argmin()]
