"""What the distance guide grows towards: each kind ranks partial chains, and scores whole ones."""

from functools import cached_property
from random import Random
from typing import Protocol

import numpy as np

from foldminer.lattice import Chain, Conformation, Lattice
from foldminer.lattice.restraints import Restraints
from foldminer.search.distance.guide import MISS_SLOPE, PairCosts, Terms

_NO_PAIRS = np.zeros((0, 2), np.int64)
_NO_POINTS = np.zeros((0, 3), np.float32)
_NO_SPOILS = np.zeros((0, 0), np.float32)

# Each offspring draws its own weights from these ranges, in contacts.
_RESTRAINT_WEIGHT = (2.0, 10.0)
_RESTRAINT_FORESIGHT = (0.05, 0.6)
_RESTRAINT_SPOIL = (0.1, 0.6)
_RESTRAINT_NOISE = 0.3
_FARTHEST_MISS = 20  # bonds
_WEIGHT_STEPS = 1000  # the heaviest restraint counts as so many, and none as less than one

_CONTACTS_PER_NAT = 0.1
_DISTANCE_NOISE = 0.1
_ENERGY_UNITS_PER_NAT = 100


class Goal(Protocol):
    lookups: int
    """About how many distances a child is scored on."""

    def terms(self, random: Random) -> Terms: ...

    def energy(self, conformation: Conformation) -> int:
        """What the GA lowers. It is about 0 for a straight chain."""


def pair_costs(length: int, pairs: np.ndarray, tables: np.ndarray) -> PairCosts:
    """List each of the `pairs`, which have a row of `tables` each, under both its residues."""
    owners, partners = np.concatenate([pairs, pairs[:, ::-1]]).T
    order = np.argsort(owners * length + partners)
    starts = np.searchsorted(owners[order], np.arange(length + 1))
    rows = (order % max(len(pairs), 1)).astype(np.int32)
    return PairCosts(starts, partners[order].astype(np.int32), rows, np.asarray(tables, "f", "C"))


def no_pairs(length: int) -> PairCosts:
    nobody = np.zeros(0, np.int32)
    return PairCosts(np.zeros(length + 1, np.int64), nobody, nobody, np.zeros((0, 1), np.float32))


def plain_terms(pairs: PairCosts) -> Terms:
    """Terms that weigh the pairs, and nothing else."""
    return Terms(pairs, 1.0, _NO_PAIRS, np.zeros(0), 0.0, _NO_POINTS, 0.0, _NO_SPOILS, 0.0, 0.0)


class PredictedDistances:
    """Each pair j > i + 1 has a row of costs in nats, by its squared distance in bonds."""

    def __init__(self, chain: Chain, tables: np.ndarray) -> None:
        pairs = np.column_stack(np.triu_indices(len(chain), 2))
        self._pairs, self._costs = pairs, pair_costs(len(chain), pairs, tables)
        self.lookups = len(pairs) // len(chain)
        straight = chain.lattice.straight(len(chain) - 1)
        self._baseline = self._total(Conformation.from_directions(chain.lattice, straight))

    def terms(self, random: Random) -> Terms:
        terms = plain_terms(self._costs)
        return terms._replace(pair_weight=_CONTACTS_PER_NAT, noise=_DISTANCE_NOISE)

    def energy(self, conformation: Conformation) -> int:
        return round(_ENERGY_UNITS_PER_NAT * (self._total(conformation) - self._baseline))

    def _total(self, conformation: Conformation) -> float:
        from scipy.spatial.distance import cdist

        points, tables = conformation.positions, self._costs.tables
        squares = cdist(points, points, "sqeuclidean")[*self._pairs.T]
        columns = np.minimum(squares + 0.5, tables.shape[1] - 1).astype(int)
        return float(tables[np.arange(len(tables)), columns].sum(dtype=float))


class Restrained:
    """The weight of the restraints that are met comes first, and then the energy."""

    def __init__(self, chain: Chain, restraints: Restraints, contact: float, spoils: np.ndarray):
        self._chain, self._contact, self._spoils = chain, contact, spoils
        self._restraints = Restraints(one for one in restraints if one.second - one.first > 1)
        self.lookups = len(self._restraints)
        weights = self._restraints.weights
        self._shares = weights / max(weights, default=1)
        widest_span = len(chain) * chain.lattice.coordination * int(abs(chain.model.matrix).max())
        self._units = np.ceil(self._shares * _WEIGHT_STEPS).astype(object) * (widest_span + 1)

    @cached_property
    def _costs(self) -> PairCosts:
        squares = np.arange(_FARTHEST_MISS**2)
        is_miss = squares > np.rint(self._restraints.reach(self._chain.lattice))[:, None]
        tables = is_miss * (1 + MISS_SLOPE * (np.sqrt(squares) - 1)) * self._shares[:, None]
        return pair_costs(len(self._chain), self._restraints.residues, tables)

    def terms(self, random: Random) -> Terms:
        weight = random.uniform(*_RESTRAINT_WEIGHT)
        return plain_terms(self._costs)._replace(
            pair_weight=weight,
            restrained=self._restraints.residues,
            restraint_weights=weight * self._shares,
            foresight=random.uniform(*_RESTRAINT_FORESIGHT),
            energy_weight=1 / self._contact,
            spoils=self._spoils,
            spoil_weight=random.uniform(*_RESTRAINT_SPOIL),
            noise=_RESTRAINT_NOISE,
        )

    def energy(self, conformation: Conformation) -> int:
        met = self._units[self._restraints.met(conformation)].sum()
        return conformation.energy_units(self._chain) - int(met)


def bond_vectors(lattice: Lattice) -> np.ndarray:
    """The steps as `guide.grow` takes them."""
    bonds = np.zeros((3, len(lattice.steps)), np.float32)
    bonds[: lattice.dimensions] = lattice.cartesian(lattice.offsets).T
    return bonds
