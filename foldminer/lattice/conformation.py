"""A walk on a lattice, and what can be read off its shape."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from foldminer.lattice.chain import Chain
from foldminer.lattice.geometry import Lattice, follow


@dataclass(frozen=True)
class Conformation:
    """A self-avoiding walk from the origin. Making one does not check that it avoids itself."""

    lattice: Lattice
    moves: str
    """One of `lattice.letters` for each bond."""

    @classmethod
    def from_directions(cls, lattice: Lattice, directions: np.ndarray) -> Self:
        letters = np.frombuffer(lattice.letters.encode(), np.uint8)
        return cls(lattice, letters[directions].tobytes().decode())

    @cached_property
    def directions(self) -> np.ndarray:
        table = {ord(letter): index for index, letter in enumerate(self.lattice.letters)}
        return np.frombuffer(bytearray(self.moves.translate(table), "ascii"), np.uint8)

    @cached_property
    def points(self) -> np.ndarray:
        """Integer coordinates, a row for each residue."""
        return follow(self.lattice.offsets, self.directions)

    @cached_property
    def positions(self) -> np.ndarray:
        """Three Cartesian coordinates for each residue, in bonds."""
        positions = np.zeros((len(self.points), 3))
        positions[:, : self.lattice.dimensions] = self.lattice.cartesian(self.points)
        return positions

    @cached_property
    def neighbours(self) -> np.ndarray:
        """The residue at the far end of each step from each residue, or -1 for none."""
        steps = self.lattice.flat_steps(2 * len(self.points) + 3)
        sites = follow(steps, self.directions)
        order = np.argsort(sites)
        around = sites[:, None] + steps
        nearest = order[np.searchsorted(sites[order], around) % len(sites)]
        return np.where(sites[nearest] == around, nearest, -1)

    @cached_property
    def contacts(self) -> np.ndarray:
        """Pairs (i, j), i < j, that are neighbours in space and not along the chain."""
        first, side = np.nonzero(self.neighbours > np.arange(len(self.points))[:, None] + 1)
        return np.column_stack([first, self.neighbours[first, side]])

    @property
    def buried(self) -> np.ndarray:
        """Whether each residue has `lattice.buried_at` or more occupied neighbour sites."""
        return (self.neighbours >= 0).sum(axis=1) >= self.lattice.buried_at

    @cached_property
    def cavities(self) -> int:
        """How many empty sites the walk cuts off from the outside."""
        from foldminer.lattice.cavities import enclosed_sites  # loads numba

        return enclosed_sites(self.lattice, self.directions)

    def energy_units(self, chain: Chain) -> int:
        """The energy of `chain` in this shape, in its model's units."""
        first, second = chain.classes[self.contacts.T]
        return int(chain.model.matrix[first, second].sum())

    def inverted(self) -> Self:
        """The same walk with every step reversed, which in space has the other hand."""
        sides = len(self.lattice.steps)
        return self.from_directions(self.lattice, (self.directions + sides // 2) % sides)

    def canonical(self) -> Self:
        """The one image under rotation and reflection that stands for them all."""
        images = self.lattice.symmetries[:, self.lattice.from_origin(self.directions)]
        least = min(image.tobytes() for image in images)
        return self.from_directions(self.lattice, np.frombuffer(least, np.uint8))
