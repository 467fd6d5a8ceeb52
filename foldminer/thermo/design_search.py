"""Design a sequence by turns: anneal it against rival folds, then fold it to find more."""

from collections.abc import Iterable
from random import Random

import numpy as np

from foldminer.errors import InputError
from foldminer.lattice import Conformation, EnergyModel
from foldminer.thermo.design import spell

LONGEST = 100
_MOST_RIVALS = 2000
"""The newest are kept."""
_SWEEPS = 12
# These three are in standard deviations of the model's contact energies.
_SOFTNESS = 0.7
"""Rivals count by their Boltzmann weights at this temperature."""
_HOT, _COLD = 0.1, 0.003


class Designer:
    """The target, and the other folds met so far."""

    def __init__(self, target: Conformation, model: EnergyModel, seed: int) -> None:
        self.target, self.model = target.canonical(), model
        self.length = len(target.moves) + 1
        if self.length > LONGEST:
            raise InputError(f"a design takes up to {LONGEST} residues, not {self.length:,}")
        self._own = self._contact_map(self.target)
        self._rivals: dict[str, np.ndarray] = {}
        self._random = np.random.default_rng(Random(seed).getrandbits(64))
        self._classes = self._random_classes()

    def random_pattern(self) -> str:
        return spell(self.model, self._random_classes()[None])[0]

    def meet(self, folds: Iterable[Conformation]) -> None:
        for fold in map(Conformation.canonical, folds):
            if fold == self.target:
                continue
            self._rivals[fold.moves] = difference = self._contact_map(fold) - self._own
            if not difference.any():
                raise InputError(
                    f"no sequence designs this fold: {fold.moves} has the same contacts"
                )

    def gap(self, pattern: str) -> int | None:
        """From the target up to the best rival, in the model's units."""
        classes = self.model.encode(pattern)
        pairs = self.model.matrix[np.ix_(classes, classes)]
        return min((int((one * pairs).sum()) // 2 for one in self._rivals.values()), default=None)

    def anneal(self) -> str:
        """A pattern under which the target outweighs its rivals, by heat-bath steps."""
        if not self._rivals:
            return self.random_pattern()
        matrix, classes = self.model.matrix.astype(float), self._classes
        spread = matrix.std() or 1
        # By residue, rival and partner. Whole numbers add up exactly in floats, in any order.
        maps = np.stack([*self._rivals.values()][-_MOST_RIVALS:], axis=1, dtype=np.float32)
        gaps = sum(maps[at] @ matrix[classes, kind] for at, kind in enumerate(classes)) / 2
        for temperature in spread * np.geomspace(_HOT, _COLD, _SWEEPS):
            for residue in self._random.permutation(self.length):
                by_letter = matrix[:, classes] @ maps[residue].T
                trials = gaps + by_letter - by_letter[classes[residue]]
                noise = temperature * self._random.gumbel(size=len(matrix))
                classes[residue] = (_soft_minimum(trials, _SOFTNESS * spread) + noise).argmax()
                gaps = trials[classes[residue]]
        return spell(self.model, classes[None])[0]

    def _random_classes(self) -> np.ndarray:
        return self._random.integers(0, len(self.model.letters), self.length, np.uint8)

    def _contact_map(self, fold: Conformation) -> np.ndarray:
        touching = np.zeros((self.length, self.length), np.int8)
        touching[tuple(fold.contacts.T)] = 1
        return touching + touching.T


def _soft_minimum(rows: np.ndarray, temperature: float) -> np.ndarray:
    least = rows.min(axis=1)
    return least - temperature * np.log(np.exp((least[:, None] - rows) / temperature).sum(axis=1))
