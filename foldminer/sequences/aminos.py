"""Amino acids as array indices, for the Bayes and HMM stages."""

import numpy as np

from foldminer.lattice.energy import AMINO_ACIDS, RARE_AS_STANDARD

UNKNOWN = len(AMINO_ACIDS)

# HMMER's null model: the composition of Swiss-Prot 50.8.
BACKGROUND = np.array(
    [
        *(0.0787945, 0.0151600, 0.0535222, 0.0668298, 0.0397062, 0.0695071, 0.0229198),
        *(0.0590092, 0.0594422, 0.0963728, 0.0237718, 0.0414386, 0.0482904, 0.0395639),
        *(0.0540978, 0.0683364, 0.0540687, 0.0673417, 0.0114135, 0.0304133),
    ],
    np.float32,
)

_CODES = np.full(256, UNKNOWN, np.uint8)
_CODES[list(AMINO_ACIDS.encode())] = range(UNKNOWN)
_CODES[list(RARE_AS_STANDARD)] = _CODES[list(RARE_AS_STANDARD.values())]


def encode(sequence: str) -> np.ndarray:
    """Each residue's index in AMINO_ACIDS; a rare letter as its nearest, and X as UNKNOWN."""
    return _CODES[np.frombuffer(sequence.encode("ascii"), np.uint8)]
