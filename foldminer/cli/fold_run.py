"""The two ways in which `foldminer fold` runs: straight to standard output, or into a folder."""

import shutil
import sys
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from foldminer._io.text import note, printable
from foldminer._io.waiting import announce
from foldminer.cli.fold_table import show_folds
from foldminer.cli.progress import progress_bar
from foldminer.cli.streams import emit
from foldminer.exact.groups import MAX_LENGTH
from foldminer.options import FoldOptions
from foldminer.output.listing import header, listing
from foldminer.pipeline import fold_batch
from foldminer.results.fold import Fold
from foldminer.runner.batches import cost_of
from foldminer.runner.ordering import run_batches
from foldminer.runner.workers import open_workers
from foldminer.sequences import Input

_ROWS_OF_A_FOLDER = 20
_QUICK_PROOF = {True: 50, False: 16}
"""Residues up to which a proof takes under a minute: in square HP, and otherwise."""


@dataclass(frozen=True)
class Run:
    records: Input
    options: FoldOptions
    threads: int
    scheduler: str | None
    view: str
    """tsv, jsonl, or table for a person at a terminal."""
    quiet: bool

    def stream(self, drawings: int) -> None:
        """Print each record's folds as soon as it is their turn."""
        self._announce(0)
        with closing(self._folds()) as batches:
            if self.view == "table":
                show_folds(chain.from_iterable(batches), self.records, self.options, drawings)
                return
            emit(header(self.view))
            for folds in batches:
                emit(listing(folds, self.view))

    def _announce(self, done: int) -> None:
        options, seconds, longest = self.options, 0.0, 0
        for record in islice(self.records, done, None):
            seconds += cost_of(record, options)
            if len(record.sequence) <= MAX_LENGTH:
                longest = max(longest, len(record.sequence))
        announce("folding", seconds, f"a lower --{'time' if options.time else 'effort'} is quicker")
        is_classic = options.lattice == "square" and options.energy_model.name == "hp"
        if options.exact and not options.time and longest > _QUICK_PROOF[is_classic]:
            note(f"a proof for {longest:,} residues may take hours or more; --time sets a limit")

    def _folds(self) -> Generator[list[Fold], None, None]:
        with (
            open_workers(self.threads, self.scheduler) as workers,
            progress_bar("Folding", len(self.records), quiet=self.quiet) as advance,
        ):
            for ready in run_batches(fold_batch, self.records, self.options, workers):
                advance(sum(batch.records for batch in ready))
                yield [fold for batch in ready for fold in batch.folds]

    def save(self, path: Path, drawings: int, overwrite: bool) -> None:
        """Fill the folder, and only then print: a reader who leaves early must not end the run."""
        from foldminer.runner.saving import fill, folder_for

        total = len(self.records)
        opening = folder_for(path, self.records, self.options, overwrite)
        with open_workers(self.threads, self.scheduler) as workers, opening as folder:
            if folder.done:
                note(f"{path} already holds {folder.done:,} of the {total:,} records")
            self._announce(folder.done)
            with progress_bar("Folding", total, done=folder.done, quiet=self.quiet) as advance:
                fill(folder, self.records, self.options, workers, advance, drawings)
        self._print_saved(path, drawings)

    def _print_saved(self, folder: Path, drawings: int) -> None:
        from foldminer.output.folder import lines, names

        if self.view != "table":
            name = names.FOLDS_TSV if self.view == "tsv" else names.FOLDS_JSONL
            with (folder / name).open("rb") as file:
                shutil.copyfileobj(file, sys.stdout.buffer)
            sys.stdout.buffer.flush()
            return
        folds = lines.read_folds(folder)
        show_folds(islice(folds, _ROWS_OF_A_FOLDER), self.records, self.options, min(1, drawings))
        if next(folds, None):
            emit(f"These are the first {_ROWS_OF_A_FOLDER} folds; {names.FOLDS_TSV} has all.\n")
        emit(f"Open {printable(str(folder / names.REPORT))} for the report.\n")
