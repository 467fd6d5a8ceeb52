"""An energy model: a matrix of contact energies, and the class of each amino acid."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import gcd, lcm

import numpy as np

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
RARE_AS_STANDARD = str.maketrans("UOJBZ", "CKLDE")
_DENSE_FROM = 0.75  # the share of a model's pairs that attract


@dataclass(frozen=True)
class EnergyModel:
    """A *pattern* is a sequence written in a model's `letters`, one for each class."""

    name: str
    letters: str
    energies: tuple[tuple[float, ...], ...]
    """The symmetric matrix of contact energies, in the order of `letters`."""
    classes: str
    """The letter of each of `AMINO_ACIDS`, then of X. Empty if the model takes patterns only."""

    def pattern(self, protein: str) -> str:
        """Translate an upper-case protein sequence into this model's letters."""
        table = str.maketrans(AMINO_ACIDS + "X", self.classes)
        return protein.translate(RARE_AS_STANDARD).translate(table)

    def encode(self, pattern: str) -> np.ndarray:
        """Each residue's row in the matrix."""
        table = {ord(letter): row for row, letter in enumerate(self.letters)}
        return np.frombuffer(bytearray(pattern.translate(table), "ascii"), np.uint8)

    @cached_property
    def unit(self) -> Fraction:
        """The largest energy of which every contact energy is a whole multiple."""
        values = [Fraction(str(value)) for row in self.energies for value in row]
        denominator = lcm(*(value.denominator for value in values))
        return Fraction(gcd(*(int(value * denominator) for value in values)) or 1, denominator)

    @cached_property
    def matrix(self) -> np.ndarray:
        """The energies in whole `unit`s. Kernels add these, so equal energies compare equal."""
        return np.array(
            [[int(Fraction(str(value)) / self.unit) for value in row] for row in self.energies],
            np.int64,
        )

    @cached_property
    def is_dense(self) -> bool:
        """Whether nearly every contact attracts, as under the MJ tables, so folds have no gaps."""
        return bool((self.matrix < 0).mean() >= _DENSE_FROM)

    def energy(self, units: int) -> float:
        """An energy in `unit`s as users see it: an int where the model has whole energies."""
        value = int(units) * self.unit
        return int(value) if self.unit.denominator == 1 else float(value)

    def energies_of(self, units: np.ndarray) -> np.ndarray:
        """`energy` for an array."""
        if max(self.unit.numerator, self.unit.denominator) >= 2**20:  # floats would round twice
            return np.array([self.energy(one) for one in units.tolist()])
        whole = units * self.unit.numerator
        return whole if self.unit.denominator == 1 else whole / self.unit.denominator
