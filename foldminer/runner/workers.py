"""What the runner asks of workers, be they threads or a cluster."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Event
from typing import Protocol, TypeVar

Result = TypeVar("Result")


class Workers(Protocol):
    @property
    def slots(self) -> int:
        """How many tasks can run at once just now."""

    def submit(self, task: Callable[[Event], Result]) -> Future[Result]:
        """Queue `task`, which is given an event that tells it to give up."""
