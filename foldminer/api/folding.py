"""`foldminer.fold` and `foldminer.fold_many`."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from foldminer.errors import InputError
from foldminer.options import FoldOptions, check_threads
from foldminer.pipeline import fold_batch
from foldminer.results.fold import Fold
from foldminer.runner.ordering import run_batches
from foldminer.runner.workers import open_workers
from foldminer.sequences import as_records


def fold(
    sequence: Any,
    *,
    lattice: str = "square",
    model: str | Path = "hp",
    effort: float = 1.0,
    time: float | None = None,
    target: float | None = None,
    exact: bool = False,
    seed: int = 0,
    threads: int = 1,
    alphabet: str = "auto",
    **more: Any,
) -> Any:
    """Fold one protein or pattern, given as a string or a record, and return its `Fold`.

    Args:
        lattice: square, triangular, cubic or fcc.
        model: hp, hpc, hpnx, hhpnx, mj1985, mj1996, or the path of a matrix file.
        effort: Work for each residue; 1 costs about a second for 150 residues.
        time: Seconds of search, in place of `effort`. The result is then not repeatable.
        target: Stop as soon as the energy is this low.
        exact: Go on until the energy is proven to be the lowest, or `time` runs out.
        seed: With the sequence and the settings, it alone decides the result.
        threads: How many threads share the search.
        alphabet: auto, protein, or pattern for the model's own letters.
        **more: `hydrophobic`, `weights`, `families` and `residue_model`, as on the command
            line; and `top` or `pareto`, with which a list of folds is returned, the best first.
    """
    options = FoldOptions(
        lattice=lattice,
        model=model,
        effort=effort,
        time=time,
        target=target,
        exact=exact,
        seed=seed,
        **more,
    )
    records = as_records(sequence, alphabet=alphabet, model=options.energy_model)
    if len(records) != 1:
        raise InputError(f"fold takes one sequence, not {len(records)}; use fold_many")
    folds = fold_batch(records, options, check_threads(threads)).folds
    return folds if options.is_ranked else folds[0]


def fold_many(
    sequences: Iterable[Any],
    *,
    alphabet: str = "auto",
    threads: int = 1,
    scheduler: str | None = None,
    **settings: Any,
) -> list[Fold]:
    """Fold many sequences with the settings of `fold`, and return their folds in order.

    All are checked before any is folded. With `top` or `pareto`, each sequence's folds follow
    one another by `rank`. `scheduler` is the file or address of a Dask scheduler, whose
    workers then do the work.
    """
    options = FoldOptions(**settings)
    records = as_records(sequences, alphabet=alphabet, model=options.energy_model)
    with open_workers(threads, scheduler) as workers:
        batches = chain.from_iterable(run_batches(fold_batch, records, options, workers))
        return [one for batch in batches for one in batch.folds]
