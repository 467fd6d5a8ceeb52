"""What every way of counting folds returns, and the range of energies that it counts over."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from foldminer.errors import InputError
from foldminer.lattice import Chain
from foldminer.lattice.bounds import faces, lower_bound

MOST_LEVELS = 1 << 21

Progress = Callable[[float], None]
"""Is told each further share of the job that is done. The shares add up to about 1."""


class Counts(NamedTuple):
    """An exact density of states."""

    energies: np.ndarray
    """Each energy that some fold has, in the model's units, lowest first."""
    walks: np.ndarray
    degeneracy: int
    ground_states: list[str]


class Estimate(NamedTuple):
    """A sampled density of states."""

    energies: np.ndarray
    log_walks: np.ndarray
    replicates: np.ndarray
    """`log_walks` again with each sampler left out in turn, for jackknife errors."""
    lowest: int
    """The lowest energy met, perhaps while the weights were still being learnt."""
    ground_states: list[str]


def energy_range(chain: Chain) -> tuple[int, int]:
    """The lowest energy that a fold could have, and how many levels there are from it upwards."""
    worst = np.maximum(chain.model.matrix[:, chain.classes].max(axis=1), 0)[chain.classes]
    lowest = lower_bound(chain)
    return lowest, checked_levels(chain, int(worst @ faces(chain)) // 2 - lowest + 1)


def checked_levels(chain: Chain, levels: int) -> int:
    if levels > MOST_LEVELS:
        raise InputError(
            f"the model {chain.model.name} gives this chain {levels:,} possible energies, and the "
            f"limit is {MOST_LEVELS:,}; round its energies to fewer digits"
        )
    return levels
