"""Folding short chains by looking their energy up in every set of contacts that a fold can have."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from foldminer.lattice import Chain, Conformation
from foldminer.thermo.contact_sets import ContactSets, contact_sets
from foldminer.thermo.lookup import ground_states


class Best(NamedTuple):
    conformation: Conformation
    energy: int
    work: int


def best_folds(chains: Sequence[Chain]) -> list[Best | None]:
    """An optimal fold with no cavity for each of some chains that differ only in their letters.

    None stands for a fold that has a cavity, since another ground state may have none.
    """
    first = chains[0]
    sets = _sets(len(first), first.lattice.name)
    classes = first.model.encode("".join(chain.pattern for chain in chains))
    ground = ground_states(sets, first.model, classes.reshape(len(chains), -1))
    folds = [_example(sets, index) for index in ground.sets.tolist()]
    return [
        None if fold.cavities else Best(fold, energy, len(sets))
        for fold, energy in zip(folds, ground.energies.tolist(), strict=True)
    ]


@lru_cache(maxsize=64)
def _sets(length: int, lattice_name: str) -> ContactSets:
    """These are small enough to keep for every length."""
    return contact_sets(length, lattice_name)


@lru_cache(maxsize=1 << 14)
def _example(sets: ContactSets, index: int) -> Conformation:
    return Conformation(sets.lattice, sets.moves(index))
