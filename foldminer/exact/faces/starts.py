"""The partial folds that the search starts from: a few residues, laid out once up to symmetry."""

import numpy as np

from foldminer._numba.jit import kernel
from foldminer.exact.faces.partial import PARTIAL, Aim, place
from foldminer.exact.faces.window import CENTRE, diagonals, site_at

_LONGEST_STRAIGHT = 6
_FADING = 0.8
"""How much less an H counts for each bond between it and the start."""


def starts(aim: Aim) -> np.ndarray:
    """Grow a straight line, and at each new residue give the fold that turns there instead.

    Every fold is an image of one that extends a start. The chain has three residues or more.
    """
    tightness = _tightness(aim)
    is_h = (aim.h >> np.arange(len(tightness))) & 1
    pivot = 1 + int((tightness * is_h)[1:-1].argmax())
    first, last, layouts = pivot - 1, pivot, []
    while last - first + 1 < min(_LONGEST_STRAIGHT, len(tightness)):
        before, after = np.pad(tightness, 1, constant_values=-1)[[first, last + 2]]
        onwards = last == pivot or after >= before
        first, last = (first, last + 1) if onwards else (first - 1, last)
        lines = _straight(first - pivot, last - pivot)
        lines[1, -1 if onwards else 0] -= 2 if onwards else -2
        layouts.append((first, lines))
    layouts.append((first, _straight(first - pivot, last - pivot)))

    partials = np.zeros(len(layouts), PARTIAL)
    for index, (first, lines) in enumerate(reversed(layouts)):
        _lay(aim, partials, index, first, site_at(lines + diagonals(CENTRE, pivot & 1)[:, None]))
    return partials


def _straight(first: int, last: int) -> np.ndarray:
    return np.tile(np.arange(first, last + 1), (2, 1))


def _tightness(aim: Aim) -> np.ndarray:
    """For each residue, how many H are near that can waste little. The search fails soon there."""
    residues = np.arange(aim.residues.bit_count())
    weights = (aim.h >> residues & 1) / (1 + np.maximum(aim.waste, 0)[residues & 1]) ** 2
    return _FADING ** abs(residues[:, None] - residues) @ weights


@kernel
def _lay(aim: Aim, partials: np.ndarray, index: int, first: int, sites: np.ndarray) -> None:
    for offset in range(len(sites)):
        place(aim, partials[index], first + offset, sites[offset])
