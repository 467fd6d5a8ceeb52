"""Descriptors of a prediction: of its shape, and of the language model's view of the sequence."""

from itertools import combinations_with_replacement

import numpy as np
from scipy.spatial import KDTree

from foldminer.descriptors.shape import extent
from foldminer.results.prediction import EMBEDDING_SIZE, Prediction
from foldminer.structure.comparing import long_range_contacts
from foldminer.structure.geometry import BOND_ANGSTROMS, beta_carbons, frames

_STATES = {"H": "helix", "E": "strand", "C": "coil"}
_STATE_PAIRS = list(combinations_with_replacement(_STATES, 2))
_SEPARATIONS = (7, 12, 20, 32, 50, 80, 130)
_LADDER_ANGSTROMS = 5.7  # between the alpha carbons of paired strands
_SHAPE = (
    *("confidence", "radius", "asphericity", "end_distance", "contacts", "contact_order"),
    *("parallel", "antiparallel"),
    *(f"{_STATES[first]}_{_STATES[second]}" for first, second in _STATE_PAIRS),
    *(f"apart_{least}" for least in _SEPARATIONS),
)


def columns(language_model: str) -> tuple[str, ...]:
    """Each language model has components of its own, so their names say whose they are."""
    components = (f"lm_{language_model}_{number}" for number in range(1, EMBEDDING_SIZE + 1))
    return (*(f"shape_{name}" for name in _SHAPE), *components)


def describe(prediction: Prediction) -> dict[str, float]:
    """Counts of contacts are per residue and under a square root, which evens out their spread."""
    ca, length = prediction.ca, len(prediction.ca)
    contacts = long_range_contacts(beta_carbons(ca, prediction.sequence))
    separations = contacts[:, 1] - contacts[:, 0]
    states = np.array([list(_STATES).index(state) for state in str(prediction.fold.structure)])
    lower, higher = np.sort(states[contacts]).T
    by_states = np.bincount(3 * lower + higher, minlength=9).reshape(3, 3)[np.triu_indices(3)]
    by_separation = np.histogram(separations, (*_SEPARATIONS, np.inf))[0]
    values = (
        prediction.confidence,
        *extent(ca / BOND_ANGSTROMS),
        len(contacts) / length,
        separations.sum() / (max(len(contacts), 1) * length),
        *np.sqrt(np.concatenate([_ladders(ca, states == 1), by_states, by_separation]) / length),
        *prediction.embedding,
    )
    return dict(zip(columns(prediction.language_model), map(float, values), strict=True))


def _ladders(ca: np.ndarray, is_strand: np.ndarray) -> tuple[int, int]:
    """Pairs of strand residues side by side, running the same way and opposite ways."""
    pairs = KDTree(ca).query_pairs(_LADDER_ANGSTROMS, output_type="ndarray")
    pairs = pairs[is_strand[pairs].all(axis=1) & (pairs[:, 1] - pairs[:, 0] > 2)]
    agreement = np.vecdot(*frames(ca)[:, 0][pairs.T])
    return int((agreement > 0).sum()), int((agreement < 0).sum())
