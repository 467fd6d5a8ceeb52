"""Tab-separated rows that are safe to open in a spreadsheet."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

from foldminer._io.text import spreadsheet_text


def tsv_line(cells: Iterable[Any]) -> str:
    """One row with its newline. None and NaN are empty, and text never becomes a formula."""
    return "\t".join(map(tsv_cell, cells)) + "\n"


def tsv_cell(value: Any) -> str:
    if isinstance(value, str):
        return spreadsheet_text(value)
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return f"{value + 0.0:.12g}"
    if isinstance(value, bool) or type(value).__name__ == "bool":  # numpy has its own
        return "true" if value else "false"
    if isinstance(value, Integral | Real):
        return str(value)
    return tsv_cell(str(value))
