"""Keeping workers busy, and handing their results on in the order of the input."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from threading import Event

from foldminer.options import FoldOptions
from foldminer.runner.batches import cut, share_threads
from foldminer.runner.threads import Result, Threads
from foldminer.runner.workers import Workers
from foldminer.sequences import Record

_LEAD = 32
"""How many batches a worker may be ahead of the oldest unfinished one. This bounds memory."""
_WAKE_SECONDS = 0.2
"""On Windows, Ctrl-C is heard only between waits."""


def run_batches(
    work: Callable[[list[Record], FoldOptions, int, Event], Result],
    records: Iterable[Record],
    options: FoldOptions,
    workers: Workers,
    start: int = 0,
    waiting: MutableMapping[int, Result] | None = None,
) -> Iterator[list[Result]]:
    """Yield in order what `work(records, options, threads, stop)` makes of each batch.

    All results whose turn has come are yielded together, so that a slow disk can keep up.
    A result that is ready before its turn stays in `waiting`, under the position of its first
    record, until the caller has dealt with it. To resume a run, give the number of records
    dealt with as `start`, and `waiting` as it was left.
    """
    is_local = isinstance(workers, Threads)
    threads = workers.slots if is_local else 1
    options = options if is_local else _with_absolute_paths(options)
    shares = share_threads(
        cut(records, options, start),
        threads,
        lookahead=_LEAD * threads,
        timed=options.time is not None,
    )
    tasks = ((batch.start, partial(work, batch.records, options, share)) for batch, share in shares)
    yield from run_in_order(tasks, workers, {} if waiting is None else waiting)


def _with_absolute_paths(options: FoldOptions) -> FoldOptions:
    """Workers elsewhere have another working directory. The energy model travels whole."""
    families, residue_model = (
        path and Path(path).expanduser().absolute()
        for path in (options.families, options.residue_model)
    )
    return replace(options, families=families, residue_model=residue_model)


def run_in_order(
    tasks: Iterator[tuple[int, Callable[[Event], Result]]],
    workers: Workers,
    waiting: MutableMapping[int, Result],
) -> Iterator[list[Result]]:
    """Yield the results of numbered tasks. A failure, too, is raised only in its turn."""
    turns: deque[int] = deque()
    running: dict[int, Future[Result]] = {}
    while True:
        for key, task in islice(tasks, max(0, _LEAD * workers.slots - len(turns))):
            turns.append(key)
            if key not in waiting:
                running[key] = workers.submit(task)
        if not turns:
            return
        if ready := list(
            takewhile(lambda key: key not in running or _succeeded(running[key]), turns)
        ):
            kept = [key for key in ready if key not in running]
            yield [running.pop(key).result() if key in running else waiting[key] for key in ready]
            turns = deque(islice(turns, len(ready), None))
            for key in kept:
                del waiting[key]
        else:
            _await_first(turns[0], running, waiting)


def _succeeded(future: Future[Result]) -> bool:
    return future.done() and not future.cancelled() and not future.exception()


def _await_first(
    first: int, running: dict[int, Future[Result]], waiting: MutableMapping[int, Result]
) -> None:
    """Wait for the task whose turn it is, and meanwhile keep the results of later ones."""
    while not running[first].done():
        busy = [future for future in running.values() if not future.done()]
        for key in [key for key in running if key != first and _succeeded(running[key])]:
            waiting[key] = running.pop(key).result()
        wait([running[first], *busy], _WAKE_SECONDS, FIRST_COMPLETED)
    running[first].result()
