"""A workbook's sheet as the lines that saving it as CSV would give."""

import io
from collections.abc import Iterator
from typing import Any

from foldminer._io.text import listed
from foldminer.errors import InputError


def workbook_lines(content: bytes, name: str, wanted: str | None) -> Iterator[str]:
    """The only sheet that holds a table, or the `wanted` one of several."""
    from python_calamine import CalamineError, load_workbook

    try:
        book = load_workbook(io.BytesIO(content))
        sheets = [sheet for sheet in map(book.get_sheet_by_name, book.sheet_names) if sheet.height]
    except CalamineError:
        raise InputError(f"{name}: this is no workbook; unpack it, or save it as text") from None
    tables = [sheet for sheet in sheets if min(sheet.height, sheet.width) > 1] or sheets
    if wanted and len(sheets) > 1:
        tables = [sheet for sheet in sheets if sheet.name.casefold() == wanted.casefold()]
    if len(tables) != 1 and sheets:
        raise InputError(f"{name}: choose with --sheet among {listed(s.name for s in sheets)}")
    for sheet in tables:
        top, _ = sheet.start or (0, 0)
        yield from [""] * top
        yield from (",".join(map(_csv_cell, row)) for row in sheet.to_python(preserve_errors=True))


def _csv_cell(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    text = str(getattr(cell, "value", cell))  # an error, such as #DIV/0!, has a value
    return '"' + text.replace('"', '""') + '"'
