"""Run searches in short slices, on threads, with the outcome that running them in order gives."""

from collections.abc import Generator, Iterable
from math import inf
from threading import Lock
from typing import Generic, TypeVar

from foldminer.lattice.budget import Budget
from foldminer.runner.threads import in_order

Result = TypeVar("Result")
Task = Generator[int, None, Result | None]
"""Yields the work of each slice, and returns what it found, or None."""

SLICE = 1_000_000
"""Units of work in a slice: some hundredths of a second."""


class OutOfBudget(Exception):
    """The budget ran out before the tasks did."""


def slice_size(budget: Budget) -> int:
    return max(1, int(min(SLICE, budget.work - budget.spent)))


def first_result(tasks: Iterable[Task[Result]], budget: Budget, threads: int) -> Result | None:
    """What the first task to find anything, in the order given, finds.

    If the budget runs out, a later task's find is returned if there is one.
    """
    race = _Race(tasks, budget)
    try:
        list(in_order(lambda _: race.work(), range(threads), threads))
    finally:
        race.winner = -1  # after an error or Ctrl-C, this stops the other workers
    if race.cut_short and race.found is None:
        raise OutOfBudget
    return race.found


class _Race(Generic[Result]):
    """Workers take tasks in order, and drop those that come after the earliest find."""

    def __init__(self, tasks: Iterable[Task[Result]], budget: Budget) -> None:
        self._tasks = enumerate(tasks)
        self._budget = budget
        self._lock = Lock()
        self.winner = inf
        self.found: Result | None = None
        self.cut_short = False

    def work(self) -> None:
        while self.winner == inf and not self.cut_short:
            with self._lock:
                index, task = next(self._tasks, (0, None))
            if task is None:
                return
            found = self._run(index, task)
            with self._lock:
                if found is not None and index < self.winner:
                    self.winner, self.found = index, found

    def _run(self, index: int, task: Task[Result]) -> Result | None:
        while index < self.winner:
            try:
                work = next(task)
            except StopIteration as end:
                return end.value
            with self._lock:
                self._budget.spent += work
            if self._budget.exhausted:
                self.cut_short = True
                break
        return None
