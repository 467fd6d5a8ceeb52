"""Folds for a person at a terminal: a table that grows row by row, then drawings."""

import os
import shutil
from collections.abc import Iterable

import click

from foldminer._io.text import printable
from foldminer.cli.streams import emit
from foldminer.options import FoldOptions
from foldminer.output.drawing import terminal
from foldminer.output.tables import tsv_cell
from foldminer.results.fold import Fold
from foldminer.sequences import Record

_FAMILY_WIDTH = 15
_NARROWEST_ID = 12
_GUTTER = "  "
_TEXT_COLUMNS = ("id", "family")


class FoldTable:
    """Column widths are settled from the input, since rows are shown as they come."""

    def __init__(self, records: Iterable[Record], options: FoldOptions) -> None:
        longest_id, has_proteins = len("id"), False
        for record in records:
            longest_id = max(longest_id, len(printable(record.id)))
            has_proteins |= not record.is_pattern
        unused = set() if has_proteins else {"family", "similarity"}
        unused |= set() if options.top or options.pareto else {"rank"}
        digits = 6 if options.energy_model.unit.denominator == 1 else 9
        widths = {
            "rank": 4,
            "length": 6,
            "family": _FAMILY_WIDTH,
            "energy": digits,
            "bound": digits,
        }
        widths |= {"optimal": 7, "similarity": 10, "gaps": 4}
        widths = {name: width for name, width in widths.items() if name not in unused}
        room = shutil.get_terminal_size().columns - sum(widths.values()) - 2 * len(widths)
        if room < longest_id:
            room += widths.pop("length") + len(_GUTTER)
        self._widths = {"id": min(longest_id, max(room, _NARROWEST_ID)), **widths}

    def show(self, folds: Iterable[Fold], drawings: int) -> None:
        """Print a row for each fold, and draw the first few."""
        colour = not os.environ.get("NO_COLOR")
        heading = self._line({name: name for name in self._widths})
        emit((click.style(heading, bold=True) if colour else heading) + "\n")
        to_draw: list[Fold] = []
        for fold in folds:
            emit(self._line(_cells(fold)) + "\n")
            if len(to_draw) < drawings:
                to_draw.append(fold)
        for fold in to_draw:
            emit(f"\n{terminal(fold, colour=colour)}\nmoves: {printable(fold.moves, 400)}\n")

    def _line(self, cells: dict[str, str]) -> str:
        return _GUTTER.join(
            printable(cells[name], width).ljust(width)
            if name in _TEXT_COLUMNS
            else cells[name].rjust(width)
            for name, width in self._widths.items()
        )


def _cells(fold: Fold) -> dict[str, str]:
    return {
        "id": printable(fold.id),
        "rank": str(fold.rank),
        "length": str(len(fold.pattern)),
        "family": fold.family_name or fold.family or "-",
        "energy": tsv_cell(fold.energy),
        "bound": tsv_cell(fold.lower_bound),
        "optimal": "proven" if fold.optimal else "unknown",
        "similarity": "-" if fold.similarity is None else f"{fold.similarity:.3f}",
        "gaps": str(fold.gaps),
    }
