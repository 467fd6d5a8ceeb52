"""Score many sequences against stored contact sets.

A sequence's pair energies are split into binary planes, each a mask over the pairs. The energy
of a set is then a weighted sum of bit counts, and HP needs only one.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import popcount
from foldminer._numba.jit import kernel, step
from foldminer.lattice import Chain, EnergyModel
from foldminer.runner.race import SLICE
from foldminer.runner.threads import Tasks
from foldminer.thermo.contact_sets import ContactSets
from foldminer.thermo.density import Counts, energy_range

_CHUNK = 256
_SETS_A_SLICE = 50 * SLICE


class Ground(NamedTuple):
    """For each sequence, its lowest energy, how many folds have it, and one set that does."""

    energies: np.ndarray
    degeneracies: np.ndarray
    sets: np.ndarray


class _Scorer(NamedTuple):
    keys: np.ndarray
    pairs: np.ndarray
    codes: np.ndarray
    """By two classes, which planes make up their energy."""
    weights: np.ndarray
    planes: np.ndarray
    energies: np.ndarray


def _scorer(sets: ContactSets, model: EnergyModel) -> _Scorer:
    """Gains take the low planes and repulsions those above."""
    gains, costs = np.maximum(-model.matrix, 0), np.maximum(model.matrix, 0)
    low, high = int(gains.max()).bit_length(), int(costs.max()).bit_length()
    weights = np.concatenate([-(1 << np.arange(low)), 1 << np.arange(high)])
    planes = np.zeros((len(weights), len(sets.keys)), np.uint64)
    codes = gains | costs << low
    return _Scorer(sets.keys, sets.pairs, codes, weights, planes, np.zeros(_CHUNK, np.int64))


def ground_states(
    sets: ContactSets, model: EnergyModel, classes: np.ndarray, threads: int = 1
) -> Ground:
    """`classes` has a row for each sequence, as `Chain.classes`."""
    found = np.zeros((len(classes), 3), np.int64)
    rows, strongest = max(_SETS_A_SLICE // (len(sets) + 1000), 1), min(int(model.matrix.min()), 0)
    floors = sets.sizes[::_CHUNK] * strongest

    def score(part: slice) -> None:
        _lowest(_scorer(sets, model), sets.folds, floors, classes[part], found[part])

    with Tasks[None](threads) as tasks:
        for start in range(0, len(classes), rows):
            tasks.put(partial(score, slice(start, start + rows)))
        while tasks:
            tasks.take()
    return Ground(*found.T)


def count_states(sets: ContactSets, chain: Chain) -> Counts:
    """The density of states, with the first ground state."""
    lowest, levels = energy_range(chain)
    energies = np.empty(len(sets), np.int64)
    walks = np.zeros(levels, np.int64)
    _histogram(_scorer(sets, chain.model), sets.walks, chain.classes, lowest, energies, walks)
    found = np.flatnonzero(walks)
    ground = np.flatnonzero(energies == found[0] + lowest)
    first = sets.moves(ground[sets.examples[ground].argmin()])
    return Counts(found + lowest, walks[found], int(sets.folds[ground].sum()), [first])


@kernel
def _lowest(
    scorer: _Scorer, folds: np.ndarray, floors: np.ndarray, classes: np.ndarray, found: np.ndarray
) -> None:
    """No set from a chunk onwards has an energy below that chunk's entry in `floors`."""
    for row in range(len(classes)):
        _split_into_planes(scorer, classes[row])
        lowest, degeneracy, first = 1 << 62, 0, 0
        for start in range(0, len(folds), _CHUNK):
            if floors[start // _CHUNK] > lowest:
                break
            count = _score_chunk(scorer, start)
            reaching = 0
            for index in range(count):
                reaching += scorer.energies[index] <= lowest
            for index in range(count * (reaching > 0)):
                if scorer.energies[index] < lowest:
                    lowest, degeneracy, first = scorer.energies[index], 0, start + index
                if scorer.energies[index] == lowest:
                    degeneracy += folds[start + index]
        found[row, 0], found[row, 1], found[row, 2] = lowest, degeneracy, first


@kernel
def _histogram(
    scorer: _Scorer,
    walks: np.ndarray,
    classes: np.ndarray,
    lowest: int,
    energies: np.ndarray,
    by_level: np.ndarray,
) -> None:
    _split_into_planes(scorer, classes)
    for start in range(0, len(walks), _CHUNK):
        for index in range(_score_chunk(scorer, start)):
            energies[start + index] = scorer.energies[index]
            by_level[scorer.energies[index] - lowest] += walks[start + index]


@step
def _split_into_planes(scorer: _Scorer, classes: np.ndarray) -> None:
    for plane in range(len(scorer.planes)):
        for word in range(len(scorer.keys)):
            mask = 0
            for pair in range(64 * word, min(64 * word + 64, len(scorer.pairs))):
                code = scorer.codes[classes[scorer.pairs[pair, 0]], classes[scorer.pairs[pair, 1]]]
                mask |= (code >> plane & 1) << (pair & 63)
            scorer.planes[plane, word] = mask


@step
def _score_chunk(scorer: _Scorer, start: int) -> int:
    """Put the energies of the sets from `start` in `scorer.energies`, and say how many."""
    energies, count = scorer.energies, min(_CHUNK, scorer.keys.shape[1] - start)
    for index in range(count):
        energies[index] = 0
    for plane in range(len(scorer.planes)):
        weight = np.int32(scorer.weights[plane])
        for word in range(len(scorer.keys)):
            mask, keys = scorer.planes[plane, word], scorer.keys[word, start:]
            for index in range(count * (mask != 0)):
                energies[index] += np.int64(weight) * np.int32(popcount(keys[index] & mask))
    return count
