"""The folds inside a box as contact sets, and the best of them for one chain."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from foldminer._numba.bits import unsigned
from foldminer._numba.jit import kernel
from foldminer.lattice import Chain, Conformation, Lattice
from foldminer.lattice.box import Box
from foldminer.lattice.boxed import folds_inside
from foldminer.lattice.walker import Walker, start_walker, symmetry_automaton
from foldminer.thermo.contact_sets import ContactSets, possible_pairs
from foldminer.thermo.lookup import set_energies

_FOLDS_A_CALL = 100_000


@lru_cache(maxsize=2)
def boxed_sets(box: Box, length: int, lattice: Lattice) -> ContactSets:
    """A set for each fold, so that two may be equal. The last two answers are remembered."""
    directions, pairs = folds_inside(box, length, lattice), possible_pairs(length, lattice)
    pair_at = np.full((length, length + 1), -1)
    pair_at[pairs[:, 1], pairs[:, 0] + 1] = np.arange(len(pairs))
    keys = np.zeros((len(directions), len(pairs) // 64 + 1), np.uint64)
    states, walker = np.zeros(len(directions), np.int64), start_walker(lattice, length)
    for start in range(0, len(directions), _FOLDS_A_CALL):
        part = slice(start, start + _FOLDS_A_CALL)
        _read_contacts(walker, directions[part], pair_at, keys[part], states[part])
    return ContactSets(
        lattice,
        length,
        pairs,
        keys.T,
        folds=np.ones(len(keys), np.int64),
        walks=symmetry_automaton(lattice)[1][states],
        examples=np.arange(len(keys)),
        listed=directions,
    ).largest_first()


def lowest_folds(
    chain: Chain,
    box: Box,
    top: int,
    buried_probability: np.ndarray | None,
    gaps: Callable[[Conformation], int],
) -> list[Conformation]:
    """The `top` best folds in the box: by energy, then by similarity, then by gaps."""
    sets = boxed_sets(box, len(chain), chain.lattice)
    energies, top = set_energies(sets, chain.model, chain.classes), min(top, len(sets))
    low = np.flatnonzero(energies <= np.partition(energies, top - 1)[top - 1])
    sets, energies = sets.take(low), energies[low]
    unlike = np.zeros(len(sets))
    for residue, chance in enumerate(() if buried_probability is None else buried_probability):
        bonds = (residue > 0) + (residue < len(chain) - 1)
        is_buried = sets.contacts_of(residue) + bonds >= chain.lattice.buried_at
        unlike += np.where(is_buried, 1 - float(chance), float(chance))
    unlike = unlike.round(9)

    best: list[tuple[tuple[int, float, int], Conformation]] = []
    for index in np.lexsort((sets.examples, unlike, energies)):
        if len(best) == top and best[-1][0] <= (energies[index], unlike[index], 0):
            break
        fold = Conformation(chain.lattice, sets.moves(index))
        best.append(((energies[index], unlike[index], gaps(fold)), fold))
        best = sorted(best, key=lambda one: one[0])[:top]
    return [fold for _, fold in best]


@kernel
def _read_contacts(
    walker: Walker, folds: np.ndarray, pair_at: np.ndarray, keys: np.ndarray, states: np.ndarray
) -> None:
    """Set each fold's bits in `keys`, and note its symmetry state."""
    for fold in range(len(folds)):
        for residue in range(1, len(walker.sites)):
            direction = folds[fold, residue - 1]
            site = walker.sites[residue - 1] + walker.steps[direction]
            walker.sites[residue] = site
            walker.cells[site] = residue + 1
            states[fold] = walker.transitions[states[fold], direction]
            for offset in walker.steps:
                pair = pair_at[residue, walker.cells[unsigned(site + offset)]]
                if pair >= 0:
                    keys[fold, pair >> 6] |= unsigned(1) << unsigned(pair & 63)
        for residue in range(1, len(walker.sites)):
            walker.cells[walker.sites[residue]] = 0
