"""Every distinct set of contacts that the folds of one length have, to serve many sequences."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from foldminer._numba.bits import scramble, unsigned
from foldminer._numba.jit import kernel, step
from foldminer.errors import InputError
from foldminer.lattice import Conformation, Lattice, get_lattice
from foldminer.lattice.walker import Walker, advance, start_walker, symmetry_automaton
from foldminer.runner.race import SLICE

_SLOT = np.dtype([(name, np.int64) for name in ("low", "high", "folds", "walks", "example")])
"""A set's bits in two words, and its columns of `ContactSets`."""
_FIRST_SLOTS = 1 << 10


@dataclass(frozen=True, eq=False)
class ContactSets:
    """The sets with the most contacts come first."""

    lattice: Lattice
    length: int
    pairs: np.ndarray
    """The pairs of residues (i, j), i < j, that could touch."""
    keys: np.ndarray
    """By word and set, a bit for each of `pairs`."""
    folds: np.ndarray
    """How many folds have each set, up to rotation and reflection."""
    walks: np.ndarray
    examples: np.ndarray
    """The first fold of each: its row of `listed`, or its directions in base `len(steps)`."""
    listed: np.ndarray | None = None
    """In a box, the directions of every fold."""

    def __len__(self) -> int:
        return len(self.folds)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bitwise_count(self.keys).sum(axis=0, dtype=np.int64)

    def contacts_of(self, residue: int) -> np.ndarray:
        """How many contacts a residue has in each set."""
        own = self._key((self.pairs == residue).any(axis=1))
        return np.bitwise_count(self.keys & own).sum(axis=0, dtype=np.uint8)

    def moves(self, index: int) -> str:
        return self.spell(self.examples[index])

    def spell(self, example: int) -> str:
        """The moves of one of `examples`."""
        if self.listed is not None:
            return Conformation.from_directions(self.lattice, self.listed[example]).moves
        digits = np.unravel_index(example, (len(self.lattice.steps),) * (self.length - 1))
        return "".join(self.lattice.letters[digit] for digit in digits)

    def index(self, fold: Conformation) -> int:
        """Which set a fold has."""
        contacts = {tuple(pair) for pair in fold.contacts.tolist()}
        key = self._key([tuple(pair) in contacts for pair in self.pairs.tolist()])
        return int((self.keys == key).all(axis=0).argmax())

    def ignoring(self, residue: int) -> Self:
        """The sets without one residue's contacts, merged where that makes them equal."""
        keys = self.keys & self._key((self.pairs != residue).all(axis=1))
        order = np.lexsort(keys) if len(keys) > 1 else np.argsort(keys[0])
        keys = keys[:, order]
        firsts = np.flatnonzero(np.append(True, (keys[:, 1:] != keys[:, :-1]).any(axis=0)))
        return replace(
            self,
            keys=keys[:, firsts],
            folds=np.add.reduceat(self.folds[order], firsts),
            walks=np.add.reduceat(self.walks[order], firsts),
            examples=np.minimum.reduceat(self.examples[order], firsts),
        ).largest_first()

    def _key(self, has_pair: ArrayLike) -> np.ndarray:
        flags = np.zeros(64 * len(self.keys), bool)
        flags[: len(self.pairs)] = has_pair
        return np.packbits(flags, bitorder="little").view("<u8")[:, None]

    def largest_first(self) -> Self:
        sizes = np.bitwise_count(self.keys).sum(axis=0, dtype=np.uint8)
        return self.take(np.argsort(~sizes, kind="stable"))

    def take(self, indices: np.ndarray) -> Self:
        columns = {name: getattr(self, name)[indices] for name in ("folds", "walks", "examples")}
        return replace(self, keys=self.keys.take(indices, axis=1), **columns)


def possible_pairs(length: int, lattice: Lattice) -> np.ndarray:
    later, earlier = np.tril_indices(length, -2)
    could_touch = ((later - earlier) % 2 == 1) | (not lattice.bipartite)
    return np.column_stack([earlier, later])[could_touch]


@lru_cache(maxsize=2)
def contact_sets(length: int, lattice_name: str) -> ContactSets:
    """Enumerate the folds of a length. The last two answers are remembered."""
    lattice = get_lattice(lattice_name)
    if not 2 <= length <= lattice.longest_stored:
        raise InputError(
            f"contact sets are stored for 2 to {lattice.longest_stored} residues on the "
            f"{lattice.name} lattice, not {length}"
        )
    pairs = possible_pairs(length, lattice)
    bits = np.zeros((length, length + 1, 2), np.int64)
    index = np.arange(len(pairs))
    bits[pairs[:, 1], pairs[:, 0] + 1, index // 64] = 1 << (index % 64)
    images = symmetry_automaton(lattice)[1]
    walker, trail = start_walker(lattice, length), np.zeros(length, _SLOT)
    found = _HashSet(np.zeros(_FIRST_SLOTS, _SLOT), np.zeros(1, np.int64))
    while walker.cursor[0]:
        _collect(walker, bits, images, trail, found, SLICE)
        if 2 * found.filled[0] >= len(found.slots):
            larger = np.zeros(2 * len(found.slots), _SLOT)
            _move_all(found.slots, larger)
            found = found._replace(slots=larger)

    slots = found.slots[found.slots["folds"] > 0]
    keys = np.stack([slots["low"], slots["high"]])[: 1 + (len(pairs) > 64)].view(np.uint64)
    columns = (slots[name] for name in ("folds", "walks", "example"))
    return ContactSets(lattice, length, pairs, keys, *columns).largest_first()


class _HashSet(NamedTuple):
    slots: np.ndarray
    filled: np.ndarray


@kernel
def _collect(
    walker: Walker,
    bits: np.ndarray,
    images: np.ndarray,
    trail: np.ndarray,
    found: _HashSet,
    allowance: int,
) -> None:
    """Walk on until the allowance is spent or the slots are half full.

    `trail` has the set and the example so far, after each residue.
    """
    residue, last = walker.cursor[0], len(walker.sites) - 1
    while residue > 0 and allowance > 0 and 2 * found.filled[0] < len(found.slots):
        allowance -= 1
        if not advance(walker, residue):
            residue -= 1
            continue
        at, before = unsigned(residue), trail[unsigned(residue - 1)]
        low, high = before.low, before.high
        for offset in walker.steps:
            other = walker.cells[unsigned(walker.sites[at] + offset)]
            low |= bits[at, other, 0]
            high |= bits[at, other, 1]
        example = before.example * len(walker.steps) + walker.directions[at]
        if residue < last:
            trail[at].low, trail[at].high, trail[at].example = low, high, example
            residue += 1
            continue
        slot = found.slots[_find(found.slots, low, high)]
        if slot.folds == 0:
            slot.low, slot.high, slot.example = low, high, example
            found.filled[0] += 1
        slot.folds += 1
        slot.walks += images[walker.states[at]]
    walker.cursor[0] = residue


@kernel
def _move_all(old: np.ndarray, new: np.ndarray) -> None:
    for slot in old:
        if slot.folds:
            new[_find(new, slot.low, slot.high)] = slot


@step
def _find(slots: np.ndarray, low: int, high: int) -> int:
    """The slot that holds a set, or the empty one where it belongs."""
    index = scramble(low + 0x9E3779B97F4A7C1 * high)
    while True:
        index &= len(slots) - 1
        slot = slots[unsigned(index)]
        if slot.folds == 0 or (slot.low == low and slot.high == high):
            return index
        index += 1
