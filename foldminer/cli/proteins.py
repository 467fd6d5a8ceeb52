"""What `foldminer classify` and `foldminer annotate` share: read proteins, and print results."""

from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

from foldminer._io.waiting import announce
from foldminer.api.proteins import in_batches, require_protein
from foldminer.cli.progress import progress_bar
from foldminer.cli.sources import open_sequences
from foldminer.cli.streams import chosen_format, emit
from foldminer.errors import OptionError
from foldminer.output.protein import View

_SLOW = 1e-4
"""Seconds a residue above which each protein is a batch of its own."""


def choose_view(views: Mapping[str, View], output_format: str | None, rows: str | None) -> View:
    """`rows` names a TSV view that the user asked for in place of the usual one."""
    if rows and output_format == "jsonl":
        raise OptionError(f"--{rows} chooses the rows of a TSV; JSON Lines holds it all")
    return views[rows or chosen_format(output_format)]


def run(
    activity: str, work: Callable, view: View, seconds_a_residue: float, given: Mapping[str, Any]
) -> None:
    """Print what `work` makes of each batch of the proteins that the `given` options name."""
    with open_sequences(given) as records:
        residues = 0
        for record in records:
            require_protein(record)
            residues += len(record.sequence)
        announce(activity.lower(), seconds_a_residue * residues)
        emit(view.header)
        with (
            progress_bar(activity, len(records), quiet=given["quiet"]) as advance,
            closing(
                in_batches(work, records, given["threads"], seconds_a_residue > _SLOW)
            ) as batches,
        ):
            for results in batches:
                emit("".join(map(view.show, results)))
                advance(len(results))
