"""What the emission network is told of each residue."""

import numpy as np

from foldminer.results.protein import Classification
from foldminer.sequences.aminos import BACKGROUND, UNKNOWN, encode

_LETTER, _COLUMN, _COMPOSITION = (slice(k * UNKNOWN, (k + 1) * UNKNOWN) for k in range(3))
_IN_CHAIN, _LENGTH, _IN_PROFILE, _INSERTED = range(3 * UNKNOWN, 3 * UNKNOWN + 4)
_GAP_OPENINGS = slice(_INSERTED + 1, _INSERTED + 3)
FEATURES = _GAP_OPENINGS.stop

# Scales that bring each group of features to about the same spread.
_PER_AMINO_ACID = 0.5 / np.sqrt(BACKGROUND)
_COMPOSITION_SCALE, _LOG_SCALE = 6.0, 0.4
_OWN_WEIGHT, _COLUMN_WEIGHT = 0.45, 1.3
"""Where a residue has a column, its letter is blended with the column's, so that what the network
learns of letters from every chain also serves for profiles, which few chains have."""
_USUAL_LENGTH, _USUAL_GAP_OPENING = 150, 0.015
_LETTERS = ((np.eye(UNKNOWN + 1, UNKNOWN) - BACKGROUND) * _PER_AMINO_ACID).astype(np.float32)


def residue_features(sequence: str, classification: Classification | None) -> np.ndarray:
    """A row of FEATURES numbers for each residue. A row of zeros means "past the chain's end"."""
    length = len(sequence)
    letters = _LETTERS[encode(sequence)]
    features = np.zeros((length, FEATURES), np.float32)
    features[:, _LETTER] = letters
    features[:, _COMPOSITION] = letters.sum(axis=0) * (_COMPOSITION_SCALE / (length + 50))
    features[:, _IN_CHAIN] = 1
    features[:, _LENGTH] = np.log(min(max(length, 30), 600) / _USUAL_LENGTH)
    if classification is None or classification.profile is None:
        return features

    (aligned,) = classification.profile[:, 0].nonzero()
    columns = classification.profile[aligned].astype(np.float32)
    shares, openings = columns[:, :UNKNOWN], columns[:, UNKNOWN:]
    column_letters = (shares - BACKGROUND) * _PER_AMINO_ACID
    features[aligned, _LETTER] = _OWN_WEIGHT * letters[aligned] + _COLUMN_WEIGHT * column_letters
    features[aligned, _COLUMN] = _LOG_SCALE * np.log(np.maximum(shares / BACKGROUND, 0.05))
    features[aligned, _GAP_OPENINGS] = _LOG_SCALE * np.log(
        np.maximum(openings / _USUAL_GAP_OPENING, 0.2)
    )
    features[aligned, _IN_PROFILE] = 0.5
    features[:, _INSERTED] = classification.inserted
    return features
