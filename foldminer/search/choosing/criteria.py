"""The three criteria that rank folds: energy, similarity and gaps. Restraints come before them."""

from dataclasses import dataclass

import numpy as np

from foldminer.lattice import Conformation
from foldminer.lattice.restraints import Restraints


@dataclass(frozen=True, eq=False)
class Criteria:
    """What the HMM and Bayes stages ask of a fold. The arrays are None for a pattern."""

    buried_probability: np.ndarray | None = None
    inserted: np.ndarray | None = None
    restraints: Restraints | None = None

    def restraint_weight(self, conformation: Conformation) -> float:
        """The summed weight of the restraints that are met."""
        if self.restraints is None:
            return 0
        return round(float(self.restraints.weights @ self.restraints.met(conformation)), 9)

    def similarity(self, conformation: Conformation) -> float | None:
        """The mean probability that the HMM gives each residue's state, buried or exposed."""
        if (chance := self.buried_probability) is None:
            return None
        return round(float(np.where(conformation.buried, chance, 1 - chance).mean(dtype=float)), 6)

    def gaps(self, conformation: Conformation) -> int:
        """Enclosed empty sites, plus buried residues that are insertions in the family."""
        if self.inserted is None:
            return conformation.cavities
        return conformation.cavities + int((conformation.buried & self.inserted).sum())
