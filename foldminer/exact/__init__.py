"""The exact search, which proves a fold optimal or finds a better one. See docs/exact.md."""

import warnings
from contextlib import suppress
from math import inf, log
from typing import NamedTuple

import numpy as np

from foldminer.errors import FoldminerWarning
from foldminer.exact.branching import ChainSearch
from foldminer.exact.cores.search import CoreSearch
from foldminer.exact.faces.search import FaceSearch, Overflow
from foldminer.exact.groups import MAX_LENGTH
from foldminer.lattice import Chain, Conformation
from foldminer.lattice.bounds import lower_bound
from foldminer.lattice.budget import Budget
from foldminer.runner.race import OutOfBudget, first_result

_BOUND_STEPS = 6
"""Branch and bound closes the gap in this many steps, so that it has a bound to show if stopped."""
_OPTIMISM = 10
"""A small budget is tried if the proof is expected to need at most this many times as much."""
_SMALL_LOG_WORK = 12
"""Up to this logarithm of work the first search is taken, so that the other need not compile."""
BRANCHING_POWER = 0.55
"""Branch and bound costs this power of the count of walks, as training/fit_proofs.py fits it."""
_WORK_PER_SECOND = 3e7
_AMPLE_SECONDS = 2
"""This much time is spent even where a proof is out of reach, for the sake of the bound."""

_HpSearch = CoreSearch | FaceSearch


class Proof(NamedTuple):
    conformation: Conformation
    lower_bound: int
    """In the model's units. The conformation is optimal if this is its energy."""


def prove(chain: Chain, best: Conformation, budget: Budget, threads: int = 1) -> Proof:
    """Raise the lower bound until it meets the energy of `best`, or of a better fold found.

    The outcome does not depend on `threads`, unless a budget of seconds runs out.
    """
    bound, energy = lower_bound(chain), best.energy_units(chain)
    if bound == energy or _too_long(chain, budget):
        return Proof(best, bound)
    threads = threads if budget.work == inf else 1
    stride = -((bound - energy) // _BOUND_STEPS)
    searches = _hp_searches(chain, budget)
    branching = None
    if not _worth_trying(_expected_log_work(chain, searches, energy), budget):
        return Proof(best, bound)

    with suppress(OutOfBudget):
        while bound < energy:
            if search := _quickest(searches, bound):
                target = bound + search.gain - 1
                found = first_result(search.tasks(bound), budget, threads)
                if isinstance(found, Overflow):
                    searches.remove(search)
                    continue
            else:
                branching = branching or ChainSearch(chain, budget)
                target = min(bound + stride, energy) - 1
                found = first_result(branching.tasks(target), budget, threads)
            if found:
                best, energy = found, found.energy_units(chain)
            else:
                bound = target + 1
    return Proof(best, bound)


def _too_long(chain: Chain, budget: Budget) -> bool:
    if len(chain) > MAX_LENGTH and budget.work == budget.seconds == inf:
        message = f"no proof is attempted for chains of more than {MAX_LENGTH} residues"
        warnings.warn(message, FoldminerWarning, stacklevel=2)
    return len(chain) > MAX_LENGTH


def _worth_trying(expected_log_work: float, budget: Budget) -> bool:
    if budget.work == inf and budget.seconds >= _AMPLE_SECONDS:
        return True
    allowance = min(budget.work, budget.seconds * _WORK_PER_SECOND)
    return allowance > 0 and expected_log_work <= log(_OPTIMISM * allowance)


def _hp_searches(chain: Chain, budget: Budget) -> list[_HpSearch]:
    """The searches for a chain that is on the square lattice and in effect an HP pattern."""
    present = np.flatnonzero(np.bincount(chain.classes))
    matrix = chain.model.matrix[np.ix_(present, present)]
    is_h = matrix.any(axis=0)
    gain = -int(matrix.min())
    is_square = len(chain.lattice.steps) == 4  # two steps and their opposites, at whatever angle
    if not is_square or gain <= 0 or (matrix != -gain * np.outer(is_h, is_h)).any():
        return []
    members = set(present[is_h].tolist())
    group = sum(1 << index for index, kind in enumerate(chain.classes.tolist()) if kind in members)
    return [CoreSearch(chain, group, gain, budget), FaceSearch(chain, group, gain, budget)]


def _quickest(searches: list[_HpSearch], energy: int) -> _HpSearch | None:
    able = [search for search in searches if search.covers(energy)]
    return min(
        able, key=lambda one: max(one.expected_log_work(energy), _SMALL_LOG_WORK), default=None
    )


def _expected_log_work(chain: Chain, searches: list[_HpSearch], energy: int) -> float:
    """The logarithm of the work that a proof of this size takes."""
    if search := _quickest(searches, energy - 1):
        return search.expected_log_work(energy - search.gain)
    return BRANCHING_POWER * len(chain) * log(chain.lattice.coordination - 1)
