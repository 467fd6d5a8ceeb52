"""How much a search may spend."""

from dataclasses import dataclass, field
from math import inf
from threading import Event

from foldminer._numba.jit import clock
from foldminer.lattice.chain import Chain

WORK_PER_RESIDUE = 125_000
"""At an effort of 1."""
_WORK_PER_SECOND = 18e6
_SHORT_AND_DENSE = 60  # residues


def usual_work(chain: Chain) -> int:
    """At an effort of 1. A short chain gets more under a dense model, which has one best fold."""
    length = len(chain)
    if chain.model.is_dense:
        length = max(length, min(2 * length, _SHORT_AND_DENSE))
    return WORK_PER_RESIDUE * length


class Stopped(Exception):
    """The caller gave the search up."""


@dataclass
class Budget:
    """A limit of work, which is repeatable, or of seconds, which is not.

    A unit of work is one partial chain scored or one move tried: some tens of nanoseconds.
    """

    work: float = inf
    seconds: float = inf
    stop: Event | None = None
    spent: int = 0
    started: float = field(default_factory=clock)

    @property
    def elapsed(self) -> float:
        return clock() - self.started

    @property
    def used(self) -> float:
        """The share of the budget that is gone. Ask between kernel calls: it raises `Stopped`."""
        if self.stop is not None and self.stop.is_set():
            raise Stopped
        return max(self.spent / self.work, self.elapsed / self.seconds)

    @property
    def expected_work(self) -> float:
        """About how much work fits, for sizing the steps of a search."""
        return min(self.work, self.seconds * _WORK_PER_SECOND)

    @property
    def exhausted(self) -> bool:
        return self.used >= 1

    def share(self, part: float) -> "Budget":
        """A new budget, starting now, of `part` of this one's size."""
        return Budget(self.work * part, self.seconds * part, self.stop)
