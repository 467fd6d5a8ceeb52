"""What `foldminer classify` and `foldminer annotate` share: read proteins, and print results."""

import sys
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from foldminer._io.waiting import announce
from foldminer.cli import options
from foldminer.cli.progress import progress_bar
from foldminer.cli.streams import emit
from foldminer.errors import OptionError

if TYPE_CHECKING:
    from foldminer.output.protein import View

run_options = options.together(options.threads, options.output_format, options.quiet)


@dataclass(frozen=True, kw_only=True)
class ProteinRun:
    """The options of `options.sequence_input` and `run_options`."""

    files: tuple[str, ...]
    inline: tuple[str, ...]
    alphabet: str
    skip_invalid: bool
    threads: int
    output_format: str | None
    quiet: bool

    def choose(self, views: Mapping[str, "View"], other_rows: str | None) -> "View":
        """`other_rows` names a TSV view that the user asked for in place of the usual one."""
        if other_rows and self.output_format == "jsonl":
            raise OptionError(f"--{other_rows} chooses the rows of a TSV; JSON Lines holds it all")
        return views[
            other_rows or self.output_format or ("table" if sys.stdout.isatty() else "tsv")
        ]

    def print(
        self,
        activity: str,
        work: Callable[[list[Any]], list[Any]],
        view: "View",
        seconds_a_residue: float,
    ) -> None:
        from foldminer.api.proteins import in_batches, require_protein
        from foldminer.cli.sources import sequence_files
        from foldminer.sequences import read_input

        how: dict[str, Any] = {"alphabet": self.alphabet, "skip_invalid": self.skip_invalid}
        with read_input(sequence_files(self.files, self.inline), self.inline, **how) as records:
            residues = 0
            for record in records:
                require_protein(record)
                residues += len(record.sequence)
            announce(activity.lower(), seconds_a_residue * residues)
            emit(view.header)
            with (
                progress_bar(activity, len(records), quiet=self.quiet) as advance,
                closing(in_batches(work, records, self.threads)) as batches,
            ):
                for results in batches:
                    emit("".join(map(view.show, results)))
                    advance(len(results))
