"""What a trace of alpha carbons says of each residue's orientation."""

import numpy as np

BOND_ANGSTROMS = 3.8
LONGEST_BOND = 4.3
"""In angstroms. Alpha carbons further apart have a break between them."""

_BETA_IN_FRAME = np.array([0.17, 1.18, 0.95])
"""The usual place of C-beta: its mean over the training chains, brought to a bond's length."""


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def frames(ca: np.ndarray) -> np.ndarray:
    """Three axes for each residue: along the chain, out of its bend, and their cross product.

    They are zero at the ends and beside a break.
    """
    bonds = np.diff(ca, axis=0)
    is_whole = np.linalg.norm(bonds, axis=1) < LONGEST_BOND
    before, after = unit(bonds[:-1]), unit(bonds[1:])
    along, outward = unit(before + after), unit(before - after)
    axes = np.zeros((len(ca), 3, 3), ca.dtype)
    axes[1:-1] = np.stack([along, outward, np.cross(along, outward)], axis=1)
    axes[1:-1][~(is_whole[:-1] & is_whole[1:])] = 0
    return axes


def beta_carbons(ca: np.ndarray, sequence: str) -> np.ndarray:
    """C-beta to within about 0.4 angstroms, and C-alpha for glycine and where there is no frame."""
    has_beta = np.array([letter != "G" for letter in sequence])
    return ca + (_BETA_IN_FRAME @ frames(ca) * has_beta[:, None]).astype(ca.dtype)
