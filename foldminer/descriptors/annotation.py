"""Descriptors of the HMM's labels: how much helix, strand and burial, and in what order."""

import re

import numpy as np

from foldminer.results.fold import Fold

_TRACKS = ("helix", "strand", "buried")
_END_RESIDUES = 12
_WAVES = np.arange(1, 7)
_BURIAL_WAVES = 4
_STRUCTURE_LAGS = (2, 5, 9, 14, 20, 28)
_BURIAL_LAGS = (1, 2, 3, 4, 7, 11)
_SEGMENTS = (re.compile("H{4,}"), re.compile("E{2,}"))

COLUMNS = tuple(
    f"hmm_{name}"
    for name in (
        *_TRACKS,
        *(f"{track}_spread" for track in _TRACKS),
        *(f"buried_in_{state}" for state in ("helix", "strand", "coil")),
        *(f"{track}_at_{end}" for end in ("start", "end") for track in _TRACKS[:2]),
        *("helices", "longest_helix", "strands", "longest_strand"),
        *(f"structure_wave{wave}" for wave in _WAVES),
        *(f"buried_wave{wave}" for wave in _WAVES[:_BURIAL_WAVES]),
        *(f"{a}_{b}_{lag}" for lag in _STRUCTURE_LAGS for a in _TRACKS[:2] for b in _TRACKS[:2]),
        *(f"buried_buried_{lag}" for lag in _BURIAL_LAGS),
        "similarity",
    )
)


def describe_annotation(fold: Fold) -> dict[str, float]:
    tracks = np.array([fold.helix_probability, fold.strand_probability, fold.buried_probability])
    length = tracks.shape[1]
    means = tracks.sum(axis=1) / length
    centred = tracks - means[:, None]
    values = np.concatenate(
        [
            means,
            np.sqrt((centred**2).sum(axis=1) / length),
            _burial_by_state(*tracks),
            _at_ends(tracks[:2]),
            _segments(str(fold.structure)),
            _waves(centred),
            _covariances(centred[:2], _STRUCTURE_LAGS),
            _covariances(centred[2:], _BURIAL_LAGS),
            [np.nan if fold.similarity is None else fold.similarity],
        ]
    )
    return dict(zip(COLUMNS, values.tolist(), strict=True))


def _burial_by_state(helix: np.ndarray, strand: np.ndarray, buried: np.ndarray) -> np.ndarray:
    """Mean burial in each state. One half-buried residue is added, as a state may be absent."""
    states = np.array([helix, strand, 1 - helix - strand])
    return ((states * buried).sum(axis=1) + 0.5) / (states.sum(axis=1) + 1)


def _at_ends(tracks: np.ndarray) -> np.ndarray:
    width = min(_END_RESIDUES, max(tracks.shape[1] // 3, 1))
    return np.append(tracks[:, :width].sum(axis=1), tracks[:, -width:].sum(axis=1)) / width


def _segments(structure: str) -> np.ndarray:
    """The square root of the number of helices and of the longest's length; the same of strands."""
    runs = [list(map(len, segment.findall(structure))) for segment in _SEGMENTS]
    return np.sqrt([size for found in runs for size in (len(found), max(found, default=0))])


def _waves(centred: np.ndarray) -> np.ndarray:
    """Cosine components of helix less strand, and of burial. Wave 1 is first half less second."""
    helix, strand, buried = centred
    length = len(helix)
    waves = np.cos(np.pi / length * _WAVES[:, None] * np.arange(0.5, length)) / length
    return np.append(
        (waves * (helix - strand)).sum(axis=1), (waves[:_BURIAL_WAVES] * buried).sum(axis=1)
    )


def _covariances(centred: np.ndarray, lags: tuple[int, ...]) -> np.ndarray:
    """Of each track with each, `lag` residues further on. They show repeats such as beta-alpha."""
    products = [np.einsum("an,bn->ab", centred[:, :-lag], centred[:, lag:]) for lag in lags]
    return np.ravel(products) / centred.shape[1]
