"""The partial folds that the search starts from: a few residues, laid out once up to symmetry."""

import numpy as np

from foldminer._numba.jit import kernel
from foldminer.exact.faces.bitboards import CENTRE, diagonals, site_at
from foldminer.exact.faces.partial import PARTIAL, Target, place

_LONGEST_STRAIGHT = 6
_FADING = 0.8
"""How much less an H counts for each bond between it and the start."""


def starts(target: Target) -> np.ndarray:
    """Grow a straight line, and at each new residue give the fold that turns there instead.

    Every fold is an image of one that extends a start. The chain has three residues or more.
    """
    tightness = _tightness(target)
    is_h = (target.h >> np.arange(len(tightness))) & 1
    pivot = 1 + int((tightness * is_h)[1:-1].argmax())
    first, last = pivot - 1, pivot
    layouts = []
    while last - first + 1 < min(_LONGEST_STRAIGHT, len(tightness)):
        before, after = np.pad(tightness, 1, constant_values=-1)[[first, last + 2]]
        onwards = last == pivot or after >= before
        first, last = (first, last + 1) if onwards else (first - 1, last)
        lines = _straight(first - pivot, last - pivot)
        lines[1, -1 if onwards else 0] -= 2 if onwards else -2  # the new residue turns
        layouts.append((first, lines))
    layouts.append((first, _straight(first - pivot, last - pivot)))

    partials = np.zeros(len(layouts), PARTIAL)
    for index, (first, lines) in enumerate(reversed(layouts)):
        sites = site_at(lines + diagonals(CENTRE, pivot & 1)[:, None])
        _lay(target, partials, index, first, sites)
    return partials


def _straight(first: int, last: int) -> np.ndarray:
    return np.tile(np.arange(first, last + 1), (2, 1))


def _tightness(target: Target) -> np.ndarray:
    """For each residue, how many H are near that can waste little. The search fails soon there."""
    residues = np.arange(target.residues.bit_count())
    weights = ((target.h >> residues) & 1) / (1 + np.maximum(target.waste, 0)[residues & 1]) ** 2
    return _FADING ** abs(residues[:, None] - residues) @ weights


@kernel
def _lay(target: Target, partials: np.ndarray, index: int, first: int, sites: np.ndarray) -> None:
    for offset in range(len(sites)):
        place(target, partials[index], first + offset, sites[offset])
