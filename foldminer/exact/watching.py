"""Telling the caller how a long proof stands. Nothing here changes a result."""

from collections.abc import Callable, Iterable, Iterator
from math import exp
from typing import NamedTuple

from foldminer.lattice import Chain
from foldminer.runner.race import Result, Task

WORK_PER_SECOND = 3e7


class Standing(NamedTuple):
    energy: float
    lower_bound: float
    expected_seconds: float
    """Of CPU time for the whole job. It can be wrong by a factor of a hundred."""
    folds: int | None = None
    """Once the energy is proven and folds are being collected, how many so far."""


Watch = Callable[[Standing], None]
"""Called many times a second, from any thread."""


def standing(chain: Chain, energy: int, bound: int, log_work: float) -> Standing:
    seconds = exp(min(log_work, 100)) / WORK_PER_SECOND
    return Standing(chain.model.energy(energy), chain.model.energy(bound), seconds)


def watched(
    tasks: Iterable[Task[Result]], watch: Watch | None, now: Callable[[], Standing]
) -> Iterator[Task[Result]]:
    """The same tasks, which report after each slice."""
    return (_reporting(task, watch, now) if watch else task for task in tasks)


def _reporting(task: Task[Result], watch: Watch, now: Callable[[], Standing]) -> Task[Result]:
    while True:
        try:
            yield next(task)
        except StopIteration as end:
            return end.value
        watch(now())
