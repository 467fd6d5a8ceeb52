"""Designing sequences: those with one ground state, up to rotation and reflection."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import log
from random import Random
from typing import NamedTuple

import numpy as np

from foldminer._io.waiting import announce
from foldminer.errors import InputError
from foldminer.lattice import Conformation, EnergyModel
from foldminer.thermo.contact_sets import ContactSets
from foldminer.thermo.density import Progress
from foldminer.thermo.lookup import ground_states
from foldminer.thermo.two_letters import unique_ground_states

MOST_SEQUENCES, MOST_IN_A_BOX = 1 << 24, 1 << 27
_SECONDS_A_PAIR, _SECONDS_A_PAIR_BY_SHORTCUT, _SECONDS_A_SAMPLED_PAIR = 2.5e-11, 5e-12, 3e-9
"""Roughly, for a sequence and a contact set."""
_BLOCK, _SMALL_BLOCK, _RANDOM_BLOCK = 1 << 15, 1 << 9, 1 << 12
_FIRST_RIVALS, _MORE_RIVALS = 64, 16


class _Designs(NamedTuple):
    classes: np.ndarray
    """A row for each sequence."""
    folds: np.ndarray
    """Its only ground state, as in `ContactSets.examples`."""


def restricted(model: EnergyModel, letters: str) -> EnergyModel:
    """The model with only these of its letters."""
    kept = [model.letters.index(letter) for letter in letters]
    energies = tuple(tuple(model.energies[row][column] for column in kept) for row in kept)
    return EnergyModel(model.name, letters, energies, classes="")


def can_try_all(model: EnergyModel, length: int, is_boxed: bool) -> bool:
    is_quick = is_boxed and len(model.letters) == 2
    return len(model.letters) ** min(length, 64) <= (MOST_IN_A_BOX if is_quick else MOST_SEQUENCES)


def check_size(model: EnergyModel, length: int, is_boxed: bool, remedy: str) -> None:
    if not can_try_all(model, length, is_boxed):
        raise InputError(
            f"the model {model.name} has {len(model.letters)}**{length} sequences of this length, "
            f"and at most {MOST_SEQUENCES:,} are tried, or 2**27 of two letters in a box; {remedy}"
        )


def designing_sequences(
    sets: ContactSets, model: EnergyModel, threads: int, progress: Progress
) -> dict[str, str]:
    """Every designing sequence, with the moves of its ground state."""
    return _listed(sets, model, _among_all(sets, model, threads, progress))


def designabilities(
    sets: ContactSets,
    model: EnergyModel,
    samples: int | None,
    seed: int,
    threads: int,
    progress: Progress,
) -> dict[str, int]:
    """How many sequences design each fold, the most first. In a box, also the folds with none."""
    if samples is None:
        blocks = _among_all(sets, model, threads, progress)
    else:
        announce("trying the sequences", samples * len(sets) * _SECONDS_A_SAMPLED_PAIR)
        blocks = _among_random(sets, model, samples, seed, threads, progress)
    folds = np.concatenate([block.folds for block in blocks])
    if sets.listed is None:
        examples, counts = np.unique(folds, return_counts=True)
    else:
        examples, counts = np.arange(len(sets)), np.bincount(folds, minlength=len(sets))
    order = np.argsort(-counts, kind="stable")
    return dict(zip(map(sets.spell, examples[order]), counts[order].tolist(), strict=True))


def sequences_for(
    sets: ContactSets, model: EnergyModel, fold: Conformation, threads: int, progress: Progress
) -> dict[str, str]:
    """The sequences whose only ground state is `fold`. Most lose to one of its nearest rivals."""
    own = sets.index(fold)
    unlike = np.bitwise_count(sets.keys ^ sets.keys[:, [own]]).sum(axis=0)
    if sets.folds[unlike == 0].sum() > 1:
        return {}
    nearest = np.argsort(unlike, kind="stable")
    sizes = [_FIRST_RIVALS]
    while sizes[-1] < len(sets):
        sizes.append(sizes[-1] * _MORE_RIVALS)
    sieves = [sets.take(np.sort(nearest[:size])) for size in sizes]

    def candidates() -> Iterator[np.ndarray]:
        if _has_shortcut(sets, model):
            sieve = sieves[:2][-1]
            for classes, winners in unique_ground_states(sieve, model, threads, progress):
                yield classes[sieve.examples[winners] == sets.examples[own]]
            return
        open_ended = int(log(_BLOCK, max(len(model.letters), 2)))
        for prefix in product(range(len(model.letters)), repeat=max(sets.length - open_ended, 0)):
            yield _completions(model, prefix, sets.length, progress)

    def sifted(classes: np.ndarray) -> _Designs:
        for sieve in sieves:
            found = _among(sieve, model, classes, threads)
            classes = found.classes[found.folds == sets.examples[own]]
        return _Designs(classes, np.full(len(classes), sets.examples[own]))

    return dict.fromkeys(_listed(sets, model, map(sifted, candidates())), fold.moves)


def _has_shortcut(sets: ContactSets, model: EnergyModel) -> bool:
    return sets.listed is not None and len(model.letters) == 2


def _among(sets: ContactSets, model: EnergyModel, classes: np.ndarray, threads: int) -> _Designs:
    if not len(classes):
        return _Designs(classes, sets.examples[:0])
    ground = ground_states(sets, model, classes, threads)
    unique = ground.degeneracies == 1
    return _Designs(classes[unique], sets.examples[ground.sets[unique]])


def _among_all(
    sets: ContactSets, model: EnergyModel, threads: int, progress: Progress
) -> Iterator[_Designs]:
    pairs = len(model.letters) ** sets.length * len(sets)
    if _has_shortcut(sets, model):
        announce("trying every sequence", _SECONDS_A_PAIR_BY_SHORTCUT * pairs)
        for classes, winners in unique_ground_states(sets, model, threads, progress):
            yield _Designs(classes, sets.examples[winners])
        return
    announce("trying every sequence", _SECONDS_A_PAIR * pairs)
    for prefix, merged in _prefixes(sets, model, []):
        yield _among(merged, model, _completions(model, prefix, sets.length, progress), threads)


def _among_random(
    sets: ContactSets, model: EnergyModel, samples: int, seed: int, threads: int, progress: Progress
) -> Iterator[_Designs]:
    random = np.random.default_rng(Random(seed).getrandbits(64))
    for start in range(0, samples, _RANDOM_BLOCK):
        shape = min(_RANDOM_BLOCK, samples - start), sets.length
        yield _among(sets, model, random.integers(0, len(model.letters), shape, np.uint8), threads)
        progress(shape[0] / samples)


def _listed(sets: ContactSets, model: EnergyModel, blocks: Iterable[_Designs]) -> dict[str, str]:
    """In the order of the model's letters."""
    classes, folds = map(np.concatenate, zip(*blocks, strict=True))
    order = np.lexsort(classes.T[::-1])
    moves = {example: sets.spell(example) for example in np.unique(folds).tolist()}
    natives = map(moves.__getitem__, folds[order].tolist())
    return dict(zip(spell(model, classes[order]), natives, strict=True))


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


def spell(model: EnergyModel, classes: np.ndarray) -> list[str]:
    letters = np.frombuffer(model.letters.encode(), np.uint8)
    return [row.tobytes().decode() for row in letters[classes]]
