"""Keeping workers busy, and handing their results on in the order of the input."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from functools import partial
from itertools import chain, islice, takewhile
from pathlib import Path
from threading import Event

from foldminer.options import FoldOptions, check_threads
from foldminer.pipeline import fold_prepared, prepare
from foldminer.results.fold import Fold
from foldminer.runner.batches import cut, share_threads
from foldminer.runner.threads import Threads
from foldminer.runner.workers import Result, Workers
from foldminer.sequences import Record

Folded = list[list[Fold]]
"""The folds of each record of a batch."""

_LEAD = 32
"""How many batches a worker may be ahead of the oldest unfinished one. This bounds memory."""
_WAKE_SECONDS = 0.2
"""On Windows, Ctrl-C is heard only between waits."""


def fold_records(
    records: Iterable[Record],
    options: FoldOptions,
    *,
    threads: int = 1,
    scheduler: str | None = None,
) -> Iterator[list[Fold]]:
    """Yield each record's folds, in order. Closing the iterator stops the work."""
    with hire(threads, scheduler) as workers:
        for ready in fold_batches(records, options, list, workers):
            yield from chain.from_iterable(ready)


def fold_batches(
    records: Iterable[Record],
    options: FoldOptions,
    finish: Callable[[Folded], Result],
    workers: Workers,
    *,
    start: int = 0,
    shelf: MutableMapping[int, Result] | None = None,
) -> Iterator[list[Result]]:
    """Fold batches of records, and yield in order what `finish` makes of each on its worker.

    All results whose turn has come are yielded together, so that a slow disk can keep up.
    A result that is ready before its turn waits on `shelf`, under the position of its first
    record, until the caller has dealt with it. To resume a run, give the number of records
    dealt with as `start`, and the shelf as it was left.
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
    tasks = (
        (batch.start, partial(_fold_batch, batch.records, options, finish, share))
        for batch, share in shares
    )
    yield from run_in_order(tasks, workers, {} if shelf is None else shelf)


def _with_absolute_paths(options: FoldOptions) -> FoldOptions:
    """Workers elsewhere have another working directory. The energy model travels whole."""
    families, residue_model = (
        path and Path(path).expanduser().absolute()
        for path in (options.families, options.residue_model)
    )
    return replace(options, families=families, residue_model=residue_model)


def hire(threads: int, scheduler: str | None) -> AbstractContextManager[Workers]:
    """Threads of this machine, or the workers of a Dask scheduler."""
    threads = check_threads(threads)
    if not scheduler:
        return closing(Threads(threads))
    from foldminer.runner.cluster import cluster_workers

    return cluster_workers(str(scheduler))


def _fold_batch(
    records: list[Record],
    options: FoldOptions,
    finish: Callable[[Folded], Result],
    threads: int,
    stop: Event,
) -> Result:
    prepared = prepare(records, options)
    return finish([fold_prepared(one, options, threads=threads, stop=stop) for one in prepared])


def run_in_order(
    tasks: Iterator[tuple[int, Callable[[Event], Result]]],
    workers: Workers,
    shelf: MutableMapping[int, Result],
) -> Iterator[list[Result]]:
    """Yield the results of numbered tasks. A failure, too, is raised only in its turn."""
    turns: deque[int] = deque()
    running: dict[int, Future[Result]] = {}
    while True:
        for key, task in islice(tasks, max(0, _LEAD * workers.slots - len(turns))):
            turns.append(key)
            if key not in shelf:
                running[key] = workers.submit(task)
        if not turns:
            return
        if ready := list(
            takewhile(lambda key: key not in running or _succeeded(running[key]), turns)
        ):
            shelved = [key for key in ready if key not in running]
            yield [running.pop(key).result() if key in running else shelf[key] for key in ready]
            turns = deque(islice(turns, len(ready), None))
            for key in shelved:
                del shelf[key]
        else:
            _await_first(turns[0], running, shelf)


def _succeeded(future: Future[Result]) -> bool:
    return future.done() and not future.cancelled() and not future.exception()


def _await_first(
    first: int, running: dict[int, Future[Result]], shelf: MutableMapping[int, Result]
) -> None:
    """Wait for the task whose turn it is, and meanwhile shelve the results of later ones."""
    while not running[first].done():
        busy = [future for future in running.values() if not future.done()]
        for key in [key for key in running if key != first and _succeeded(running[key])]:
            shelf[key] = running.pop(key).result()
        wait([running[first], *busy], _WAKE_SECONDS, FIRST_COMPLETED)
    running[first].result()
