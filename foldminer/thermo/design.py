"""Designing sequences: those with one ground state, up to rotation and reflection."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import log

import numpy as np

from foldminer._io.waiting import announce
from foldminer.errors import InputError
from foldminer.lattice import Conformation, EnergyModel
from foldminer.thermo.contact_sets import ContactSets
from foldminer.thermo.density import Progress
from foldminer.thermo.lookup import ground_states

MOST_SEQUENCES = 1 << 24
_SECONDS_A_PAIR = 2.5e-11
"""Roughly, for a sequence and a contact set."""
_BLOCK, _SMALL_BLOCK = 1 << 15, 1 << 9
_FIRST_RIVALS, _MORE_RIVALS = 64, 16


def restricted(model: EnergyModel, letters: str) -> EnergyModel:
    """The model with only these of its letters."""
    kept = [model.letters.index(letter) for letter in letters]
    energies = tuple(tuple(model.energies[row][column] for column in kept) for row in kept)
    return EnergyModel(model.name, letters, energies, classes="")


def check_size(model: EnergyModel, length: int) -> None:
    if len(model.letters) ** min(length, 64) > MOST_SEQUENCES:
        raise InputError(
            f"the model {model.name} has {len(model.letters)}**{length} sequences of this length, "
            f"and at most {MOST_SEQUENCES:,} are tried; take a shorter fold or fewer letters"
        )


def designing_sequences(
    sets: ContactSets, model: EnergyModel, threads: int, progress: Progress
) -> dict[str, str]:
    """Every designing sequence, with the moves of its ground state."""
    sequences = len(model.letters) ** sets.length
    announce("trying every sequence", _SECONDS_A_PAIR * sequences * len(sets))
    designs: dict[str, str] = {}
    for prefix, merged in _prefixes(sets, model, []):
        classes = _completions(model, prefix, sets.length, progress)
        ground = ground_states(merged, model, classes, threads)
        unique = ground.degeneracies == 1
        natives = map(merged.moves, ground.sets[unique])
        designs.update(zip(_spell(model, classes[unique]), natives, strict=True))
    return designs


def sequences_for(
    sets: ContactSets, model: EnergyModel, fold: Conformation, threads: int, progress: Progress
) -> dict[str, str]:
    """The sequences whose only ground state is `fold`. Most lose to one of its nearest rivals."""
    own = sets.index(fold)
    if sets.folds[own] > 1:
        return {}
    unlike = np.bitwise_count(sets.keys ^ sets.keys[:, [own]]).sum(axis=0)
    nearest = np.argsort(unlike, kind="stable")
    sizes = [_FIRST_RIVALS]
    while sizes[-1] < len(sets):
        sizes.append(sizes[-1] * _MORE_RIVALS)
    sieves = [sets.take(np.sort(nearest[:size])) for size in sizes]
    patterns = []
    open_ended = int(log(_BLOCK, max(len(model.letters), 2)))
    for prefix in product(range(len(model.letters)), repeat=max(sets.length - open_ended, 0)):
        classes = _completions(model, prefix, sets.length, progress)
        for sieve in sieves:
            ground = ground_states(sieve, model, classes, threads)
            wins = sieve.examples[ground.sets] == sets.examples[own]
            classes = classes[wins & (ground.degeneracies == 1)]
        patterns += _spell(model, classes)
    return dict.fromkeys(patterns, fold.moves)


def _prefixes(
    sets: ContactSets, model: EnergyModel, prefix: list[int]
) -> Iterator[tuple[list[int], ContactSets]]:
    """Ways to begin a sequence, each with the sets that such sequences can still tell apart."""
    if len(model.letters) ** (sets.length - len(prefix)) <= _SMALL_BLOCK:
        yield prefix, sets
        return
    for kind, energies in enumerate(model.matrix):
        merged = sets if energies.any() else sets.ignoring(len(prefix))
        yield from _prefixes(merged, model, [*prefix, kind])


def _completions(
    model: EnergyModel, prefix: Sequence[int], length: int, progress: Progress
) -> np.ndarray:
    """A row of classes for each sequence that begins with `prefix`."""
    letters, rest = len(model.letters), length - len(prefix)
    classes = np.empty((letters**rest, length), np.uint8)
    classes[:, : len(prefix)] = prefix
    classes[:, len(prefix) :] = np.indices((letters,) * rest, np.uint8).reshape(rest, -1).T
    progress(1 / letters ** len(prefix))
    return classes


def _spell(model: EnergyModel, classes: np.ndarray) -> list[str]:
    letters = np.frombuffer(model.letters.encode(), np.uint8)
    return [row.tobytes().decode() for row in letters[classes]]
