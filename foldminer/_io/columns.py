"""Tables for people. Rows can be shown as they come, and users' text is never taken for markup."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from foldminer._io.text import printable


class Column(NamedTuple):
    heading: str
    width: int
    """In cells of a terminal. A longer value is never cut, and pushes the rest of its row along."""
    format: str = ""
    """As for `format`. With "s" the column is text, which is aligned left."""

    def pad(self, text: str) -> str:
        from rich.cells import cell_len  # a Chinese letter fills two cells, and an accent none

        text = printable(text)
        space = " " * (self.width - cell_len(text))
        return text + space if self.format == "s" else space + text


class TextTable(NamedTuple):
    """Gives its lines one by one, without their ends."""

    columns: Sequence[Column]
    gutter: str = "  "
    missing: str = "-"
    """What stands for None."""

    def heading(self) -> str:
        return self.gutter.join(column.pad(column.heading) for column in self.columns)

    def row(self, values: Iterable[Any]) -> str:
        return self.gutter.join(
            column.pad(self.missing if value is None else format(value, column.format))
            for column, value in zip(self.columns, values, strict=True)
        )


def aligned(rows: Sequence[Sequence[str]], *, text_columns: int = 0) -> list[str]:
    """The lines of a whole table, its headings first. The first `text_columns` are aligned left."""
    from rich.cells import cell_len

    widths = (max(map(cell_len, map(printable, cells))) for cells in zip(*rows, strict=True))
    columns = [Column("", width, "s" * (at < text_columns)) for at, width in enumerate(widths)]
    return list(map(TextTable(columns).row, rows))
