"""Cutting the input into pieces of work, and deciding how many threads each deserves."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from math import ceil

from foldminer.language.catalogue import release_of
from foldminer.options import FoldOptions, PredictOptions
from foldminer.sequences import Record

# Rough costs in seconds. They steer the sharing of work and announce a wait, and change no result.
_SEARCH_PER_RESIDUE = 1 / 150
_BAYES_AND_HMM_PER_RESIDUE = 1.5e-5
_PREDICT_PER_PAIR = 3e-5
_PER_RECORD = 2e-3
_IN_A_BOX = 1e-3
_PER_LOOK_UP = 2e-4
_BATCH = 0.15
"""Long enough to hide what a task costs on Dask, short enough to lose nothing that matters."""


@dataclass(frozen=True)
class Batch:
    start: int
    """The position in the input of the first record."""
    records: list[Record]
    cost: float


def cost_of(record: Record, options: FoldOptions) -> float:
    length = len(record.sequence)
    if isinstance(options, PredictOptions):
        language = length * release_of(options.language_model).seconds_a_residue
        return max(language + _PREDICT_PER_PAIR * length**2, _BATCH)
    if record.is_pattern and length in options.looked_up:
        return _PER_LOOK_UP
    search = options.time or options.effort * length * _SEARCH_PER_RESIDUE
    search = _IN_A_BOX if options.box else search
    earlier_stages = 0 if record.is_pattern else length * _BAYES_AND_HMM_PER_RESIDUE
    return max(_PER_RECORD + earlier_stages + search, _BATCH if options.exact else 0)


def cut(records: Iterable[Record], options: FoldOptions, start: int = 0) -> Iterator[Batch]:
    """Group cheap records from position `start` on; a costly record is a batch of its own.

    The cuts do not depend on the workers, so a run resumed at a cut meets the same batches.
    """
    members: list[Record] = []
    total = 0.0
    for record in islice(records, start, None):
        cost = cost_of(record, options)
        if members and cost >= _BATCH:
            yield Batch(start, members, total)
            start, members, total = start + len(members), [], 0.0
        members.append(record)
        total += cost
        if total >= _BATCH:
            yield Batch(start, members, total)
            start, members, total = start + len(members), [], 0.0
    if members:
        yield Batch(start, members, total)


def share_threads(
    batches: Iterator[Batch], threads: int, *, lookahead: int, timed: bool
) -> Iterator[tuple[Batch, int]]:
    """Pair each batch with the threads that its own search should use.

    A batch takes several when the work behind it is too little to keep the other threads busy:
    at the end of the input, or when it dwarfs its followers. It takes twice its part, so that
    it can fill the CPUs that others leave. Searches that are `timed` would only rob each other
    that way, so they take just the threads that no batch will use.
    """
    ahead = deque(islice(batches, lookahead))
    unclaimed = max(1, threads // max(1, len(ahead)))
    while ahead:
        part = ahead[0].cost / sum(batch.cost for batch in ahead)
        yield ahead.popleft(), unclaimed if timed else min(threads, ceil(2 * threads * part))
        ahead.extend(islice(batches, 1))
