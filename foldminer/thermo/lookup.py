"""Look up the energies of many sequences in stored contact sets.

A sequence's pair energies are split into binary planes, each a mask over the pairs. The energy
of a set is then a weighted sum of bit counts, and HP needs only one.
"""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import popcount, unsigned
from foldminer._numba.jit import kernel, step
from foldminer.lattice import Chain, EnergyModel
from foldminer.runner.race import SLICE
from foldminer.runner.threads import in_order
from foldminer.thermo.contact_sets import ContactSets
from foldminer.thermo.density import Counts, checked_levels

_CHUNK = 256
_SETS_A_SLICE = 50 * SLICE
_SETUP_SETS = 1000
"""Splitting a sequence into planes takes as long as this many sets."""


class Ground(NamedTuple):
    """For each sequence, its lowest energy, how many folds have it, and one set that does."""

    energies: np.ndarray
    degeneracies: np.ndarray
    sets: np.ndarray


class _Planes(NamedTuple):
    keys: np.ndarray
    pairs: np.ndarray
    codes: np.ndarray
    """By two classes, which planes make up their energy."""
    weights: np.ndarray
    masks: np.ndarray
    """By plane and word, for the sequence in hand."""
    energies: np.ndarray
    """Of the chunk of sets in hand."""


def _planes(sets: ContactSets, model: EnergyModel) -> _Planes:
    """Gains take the low planes and repulsions those above."""
    gains, costs = np.maximum(-model.matrix, 0), np.maximum(model.matrix, 0)
    low, high = int(gains.max()).bit_length(), int(costs.max()).bit_length()
    weights = np.concatenate([-(1 << np.arange(low)), 1 << np.arange(high)])
    masks = np.zeros((len(weights), len(sets.keys)), np.uint64)
    codes = gains | (costs << low)
    return _Planes(sets.keys, sets.pairs, codes, weights, masks, np.zeros(_CHUNK, np.int64))


def ground_states(
    sets: ContactSets, model: EnergyModel, classes: np.ndarray, threads: int = 1
) -> Ground:
    """`classes` has a row for each sequence, as `Chain.classes`."""
    found = np.zeros((3, len(classes)), np.int64)
    rows = max(_SETS_A_SLICE // (len(sets) + _SETUP_SETS), 1)
    floors = sets.sizes[::_CHUNK] * min(int(model.matrix.min()), 0)

    def look_up(start: int) -> None:
        part = slice(start, start + rows)
        _lowest(_planes(sets, model), sets.folds, floors, classes[part], Ground(*found[:, part]))

    list(in_order(look_up, range(0, len(classes), rows), threads))
    return Ground(*found)


def set_energies(sets: ContactSets, model: EnergyModel, classes: np.ndarray) -> np.ndarray:
    """The energy of one sequence in each set."""
    energies = np.empty(len(sets), np.int64)
    _sum_all(_planes(sets, model), classes, energies)
    return energies


def count_states(sets: ContactSets, chain: Chain, keep: int = 1) -> Counts:
    """The density of states, with a fold from each of the first `keep` sets of lowest energy."""
    energies = set_energies(sets, chain.model, chain.classes)
    lowest = int(energies.min())
    walks = np.zeros(checked_levels(chain, int(energies.max()) - lowest + 1), np.int64)
    _histogram(energies, sets.walks, lowest, walks)
    found = np.flatnonzero(walks)
    ground = np.flatnonzero(energies == lowest)
    first = [sets.moves(index) for index in ground[sets.examples[ground].argsort()[:keep]]]
    return Counts(found + lowest, walks[found], int(sets.folds[ground].sum()), first)


@kernel
def _lowest(
    planes: _Planes, folds: np.ndarray, floors: np.ndarray, classes: np.ndarray, found: Ground
) -> None:
    """No set from a chunk onwards has an energy below that chunk's entry in `floors`."""
    for row in range(len(classes)):
        _split_into_planes(planes, classes[row])
        lowest, degeneracy, first = 1 << 62, 0, 0
        for start in range(0, len(folds), _CHUNK):
            if floors[start // _CHUNK] > lowest:
                break
            count = _sum_chunk(planes, start)
            reaching = 0
            for index in range(count):
                reaching += planes.energies[index] <= lowest
            for index in range(count * (reaching > 0)):
                if planes.energies[index] < lowest:
                    lowest, degeneracy, first = planes.energies[index], 0, start + index
                if planes.energies[index] == lowest:
                    degeneracy += folds[start + index]
        found.energies[row] = lowest
        found.degeneracies[row] = degeneracy
        found.sets[row] = first


@kernel
def _sum_all(planes: _Planes, classes: np.ndarray, energies: np.ndarray) -> None:
    _split_into_planes(planes, classes)
    for start in range(0, len(energies), _CHUNK):
        for index in range(_sum_chunk(planes, start)):
            energies[unsigned(start + index)] = planes.energies[index]


@kernel
def _histogram(energies: np.ndarray, walks: np.ndarray, lowest: int, by_level: np.ndarray) -> None:
    for index in range(len(energies)):
        by_level[unsigned(energies[index] - lowest)] += walks[index]


@step
def _split_into_planes(planes: _Planes, classes: np.ndarray) -> None:
    for plane in range(len(planes.masks)):
        for word in range(len(planes.keys)):
            mask = 0
            for pair in range(64 * word, min(64 * word + 64, len(planes.pairs))):
                code = planes.codes[classes[planes.pairs[pair, 0]], classes[planes.pairs[pair, 1]]]
                mask |= ((code >> plane) & 1) << (pair & 63)
            planes.masks[plane, word] = mask


@step
def _sum_chunk(planes: _Planes, start: int) -> int:
    """Put the energies of the sets from `start` in `planes.energies`, and say how many."""
    energies, count = planes.energies, min(_CHUNK, planes.keys.shape[1] - start)
    for index in range(count):
        energies[index] = 0
    for plane in range(len(planes.masks)):
        weight = np.int32(planes.weights[plane])
        for word in range(len(planes.keys)):
            mask, keys = planes.masks[plane, word], planes.keys[word, start:]
            for index in range(count * (mask != 0)):
                energies[index] += np.int64(weight) * np.int32(popcount(keys[index] & mask))
    return count
