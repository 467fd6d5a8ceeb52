"""A full backbone from a trace of alpha carbons.

Between two alpha carbons lies a flat peptide group, whose one freedom is to turn about the line
that joins them. The bends and the twist of the trace there say much of that turn, and the angles
at the alpha carbons settle the rest.
"""

from functools import cache
from pathlib import Path

import numpy as np

from foldminer._io.modelfile import ModelFormat
from foldminer.structure.geometry import unit

FORMAT = ModelFormat("peptide model", version=1)
WEIGHTS_FILE = Path(__file__).with_name("peptides.npz")

_CARBON, _OXYGEN, _NEXT_NITROGEN = (-0.47, 0.54), (-0.29, 1.76), (0.48, -0.37)
"""A trans peptide, in angstroms from the middle of the line: along it, and towards the oxygen."""
_ALPHA_COSINE = np.cos(np.radians(111))  # of the angle N-CA-C
_TURNS = np.radians(np.arange(-60, 61, 4))  # tried on either side of the expected one
_ANGLE_WEIGHT = 120.0  # against the turn's, which is the length of the regression's vector
_BETA = (-0.5827, 0.5680, -0.5407)
"""C-beta from the bonds N-CA and CA-C and their cross product (Yang et al. 2020)."""


def peptide_frames(ca: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each bond of the trace, its three axes, and the terms of the regression for its turn."""
    bonds = unit(np.diff(ca, axis=0))
    # At each end, the chain is taken to go on as it did two bonds away.
    before, after = np.vstack([bonds[1], bonds[:-1]]), np.vstack([bonds[1:], bonds[-2]])
    normal = unit(np.cross(before + 1e-4 * np.array([1, 2, 3]), bonds))
    across = np.cross(normal, bonds)
    twist = np.arctan2(np.vecdot(after, normal), np.vecdot(after, across))[:, None] * np.arange(4)
    waves = np.hstack([np.cos(twist), np.sin(twist[:, 1:])])
    first, second = np.vecdot(before, bonds), np.vecdot(bonds, after)
    bends = np.column_stack([first**0, first, second, first * second, first**2, second**2])
    terms = (waves[:, :, None] * bends[:, None]).reshape(len(bonds), -1)
    return np.stack([bonds, across, normal], axis=1), terms


@cache
def _weights() -> np.ndarray:
    return FORMAT.read(WEIGHTS_FILE, ("weights",))["weights"]


def backbone(ca: np.ndarray, sequence: str) -> np.ndarray:
    """The atoms of `BACKBONE_ATOMS`, by residue."""
    # A residue is added at each end, whose peptide gives the first N and the last C and O.
    trace = np.vstack([ca[0] - (ca[2] - ca[1]), ca, ca[-1] + (ca[-2] - ca[-3])])
    axes, terms = peptide_frames(trace)
    expected = terms @ _weights()
    turns = np.arctan2(expected[:, 1:], expected[:, :1]) + _TURNS
    sideways = np.stack([np.cos(turns), np.sin(turns)], axis=-1) @ axes[:, 1:]
    middles = (trace[:-1] + trace[1:]) / 2
    carbons, oxygens, nitrogens = (
        (middles + along * axes[:, 0])[:, None] + aside * sideways
        for along, aside in (_CARBON, _OXYGEN, _NEXT_NITROGEN)
    )
    cosines = unit(nitrogens[:-1] - ca[:, None]) @ unit(carbons[1:] - ca[:, None]).mT
    own_costs = np.linalg.norm(expected, axis=1, keepdims=True) * _TURNS**2
    chosen = (
        np.arange(len(axes)),
        _cheapest_path(own_costs, _ANGLE_WEIGHT * (cosines - _ALPHA_COSINE) ** 2),
    )
    n, c, o = nitrogens[chosen][:-1], carbons[chosen][1:], oxygens[chosen][1:]
    cb = ca + _BETA[0] * np.cross(ca - n, c - ca) + _BETA[1] * (ca - n) + _BETA[2] * (c - ca)
    cb[[letter == "G" for letter in sequence]] = np.nan
    return np.stack([n, ca, c, o, cb], axis=1)


def _cheapest_path(own_costs: np.ndarray, step_costs: np.ndarray) -> list[int]:
    """Viterbi's algorithm: a choice for each row, given the costs of each two in a row."""
    totals, trail = own_costs[0], []
    for own, steps in zip(own_costs[1:], step_costs, strict=True):
        through = totals[:, None] + steps
        trail.append(through.argmin(axis=0))
        totals = through.min(axis=0) + own
    path = [int(totals.argmin())]
    for earlier in reversed(trail):
        path.append(earlier[path[-1]])
    return path[::-1]
