"""The ground states of all two-letter sequences in a box, without scoring every fold for each.

Residues at odd positions never touch each other. So once the other residues are fixed, a fold's
energy is a base plus a weight for each such *free* residue that takes the second letter. Folds
are sorted by their weights, as words in a dictionary. Those that share the weights of the last
free residues compete over the first ones alone, and only their minima go on.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import popcount, unsigned
from foldminer._numba.jit import kernel, step
from foldminer.lattice import EnergyModel
from foldminer.lattice.boxed import MOST_FOLDS
from foldminer.runner.threads import in_order
from foldminer.thermo.contact_sets import ContactSets
from foldminer.thermo.density import Progress
from foldminer.thermo.lookup import set_energies

_FOLD_BITS = MOST_FOLDS.bit_length()
_LAST_FOLD = (1 << _FOLD_BITS) - 1
_EMPTY = 1 << 62


class _Free(NamedTuple):
    """A *code* stands for a free residue's number of contacts, and how many of those partners
    have the second letter. A fold's *key* holds its index, and above that each code."""

    residues: np.ndarray
    partners: np.ndarray
    """By free residue and fold, a bit for each residue that it touches."""
    first_codes: np.ndarray
    """Likewise, its code if no partner has the second letter. Each that has adds 1."""
    weights: np.ndarray
    """By free residue and code."""
    shifts: np.ndarray
    """Where each code starts in a key, and where the last one ends."""


def unique_ground_states(
    sets: ContactSets, model: EnergyModel, threads: int, progress: Progress
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """In blocks: the classes of the sequences with one ground state, and the index of its set."""
    free = _free_residues(sets, model)
    fixed = np.delete(np.arange(sets.length), free.residues)
    free_letters = _binary(np.arange(1 << len(free.residues)), len(free.residues))

    def solve(block: int) -> tuple[np.ndarray, np.ndarray]:
        classes = np.zeros(sets.length, np.uint8)
        classes[fixed] = _binary(np.array(block), len(fixed))
        keys = np.arange(len(sets))
        _add_codes(free, int(classes @ (1 << np.arange(sets.length))), keys)
        keys.sort()
        tables = np.full(4 * len(free_letters), _EMPTY)
        _lowest_folds(free, keys, set_energies(sets, model, classes), tables)
        first, last = (tables[len(tables) // 2 :] & _LAST_FOLD).reshape(-1, 2).T
        is_unique = first == _LAST_FOLD - last
        designs = np.tile(classes, (is_unique.sum(), 1))
        designs[:, free.residues] = free_letters[is_unique]
        return designs, first[is_unique]

    for solved in in_order(solve, range(1 << len(fixed)), threads):
        progress(0.5 ** len(fixed))
        yield solved


def _binary(numbers: np.ndarray, digits: int) -> np.ndarray:
    return ((numbers[..., None] >> np.arange(digits)) & 1).astype(np.uint8)


def _free_residues(sets: ContactSets, model: EnergyModel) -> _Free:
    """As many of the odd residues as a key has room for."""
    residues, sides = np.arange(1, sets.length, 2), len(sets.lattice.steps)
    partners = np.zeros((len(residues), len(sets)), np.uint32)
    for bit, pair in enumerate(sets.pairs.tolist()):
        odd, even = pair if pair[0] % 2 else pair[::-1]
        partners[odd // 2] |= ((sets.keys[bit // 64] >> (bit % 64)) & 1).astype(np.uint32) << even

    gain_by_partner = model.matrix[1] - model.matrix[0]
    first_codes = np.zeros(partners.shape, np.uint8)
    weights = np.zeros((len(residues), sides**2), np.int64)
    shifts = [_FOLD_BITS]
    for row, contacts in enumerate(np.bitwise_count(partners)):
        codes = 0
        for count in np.unique(contacts).tolist():
            first_codes[row, contacts == count] = codes
            for second in range(count + 1):
                weights[row, codes] = gain_by_partner @ (count - second, second)
                codes += 1
        shifts.append(shifts[-1] + (codes - 1).bit_length())
    kept = sum(end < 64 for end in shifts[1:])
    columns = (column[:kept] for column in (residues, partners, first_codes, weights))
    return _Free._make([*columns, np.array(shifts[: kept + 1])])


@kernel
def _add_codes(free: _Free, with_second_letter: int, keys: np.ndarray) -> None:
    for row in range(len(free.residues)):
        partners, first_codes, shift = free.partners[row], free.first_codes[row], free.shifts[row]
        for fold in range(len(keys)):
            code = first_codes[fold] + popcount(partners[fold] & with_second_letter)
            keys[fold] |= code << shift


@kernel
def _lowest_folds(free: _Free, keys: np.ndarray, bases: np.ndarray, tables: np.ndarray) -> None:
    """Fill the last half of `tables`, which start as _EMPTY.

    Table k starts at 2 << k. For each way to letter the first k free residues it has the lowest
    energy twice: once with the index of the first fold that has it, once with that of the last,
    counted backwards. Both are then plain minima, and name one fold only if there is no tie.
    """
    for at in range(len(keys)):
        key = keys[at]
        fold = key & _LAST_FOLD
        energy = bases[unsigned(fold)] << _FOLD_BITS
        tables[2] = min(tables[2], energy + fold)
        tables[3] = min(tables[3], energy + _LAST_FOLD - fold)
        changed = key ^ keys[at + 1] if at + 1 < len(keys) else -1
        for row in range(len(free.residues)):
            if changed >> free.shifts[row] == 0:
                break
            width = free.shifts[row + 1] - free.shifts[row]
            code = (key >> free.shifts[row]) & ((1 << width) - 1)
            _pass_on(tables, 2 << row, free.weights[row, unsigned(code)] << _FOLD_BITS)


@step
def _pass_on(tables: np.ndarray, size: int, weight: int) -> None:
    """Empty the table of this size into the next, which has one more residue."""
    own, first_letter, second_letter = tables[size:], tables[2 * size :], tables[3 * size :]
    for at in range(size):
        first_letter[at] = min(first_letter[at], own[at])
        second_letter[at] = min(second_letter[at], own[at] + weight)
        own[at] = _EMPTY
