"""Lines as rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from foldminer.errors import InputError

JOINT = "\x1f"
"""Parts the cells of a row, which as strings of their own would take ten times the memory.
`str.strip` takes it for a space, and so strips empty cells."""
Row = tuple[int, str]
"""A line's number, and its cells."""

SAMPLE_LINES = 200
COMMENTS = ("# ", "```", "sep=")
_QUOTED = re.compile(r'"[^"]*"')
_SPACED_DECIMAL = re.compile(r" -?\d+,\d+(?!\S)")
csv.field_size_limit(max(csv.field_size_limit(), 1 << 24))


def cells_of(row: str) -> list[str]:
    return [cell.strip() for cell in row.split(JOINT)]


def split_rows(lines: Iterable[str], name: str) -> tuple[str, Iterator[Row]]:
    """The separator, and the rows that are not empty, of the text that messages call `name`."""
    numbered = enumerate(lines, 1)
    sample = list(islice(numbered, SAMPLE_LINES))
    filled = (line for _, line in sample if line.strip() and not line.startswith(COMMENTS))
    separator = _separator([_QUOTED.sub("_", line).strip(" ") for line in filled])
    return separator, _rows(chain(sample, numbered), separator, name)


def _separator(lines: list[str]) -> str:
    """Of the marks that most lines below any title have, the one that cuts most lines alike."""
    lines = [_SPACED_DECIMAL.sub(" _", " " + line)[1:] if " " in line else line for line in lines]
    lower = lines[len(lines) // 2 :]
    common = [mark for mark in "\t;,| " if 2 * sum(mark in line for line in lower) > len(lower)]

    def regularity(mark: str) -> int:
        counts = Counter(line.count(mark) for line in lines if mark in line)
        return 0 if mark == " " else max(counts.values())

    return max(common, key=regularity, default=",")


def _rows(lines: Iterator[tuple[int, str]], separator: str, name: str) -> Iterator[Row]:
    for number, line in lines:
        if '"' in line or separator == " ":
            try:
                row = _unquoted(line.strip(" "), lines, separator)
            except csv.Error:
                reason = 'a " opens a cell that does not end with one; remove it, or write """"'
                raise InputError(f"{name}, line {number}: {reason}") from None
        else:
            row = line.replace(separator, JOINT)
        if row.strip() and not (separator == " " and line.startswith(COMMENTS)):
            yield number, row


def _unquoted(first: str, later: Iterator[tuple[int, str]], separator: str) -> str:
    """A quoted cell may go on in later lines, but two ditto marks must not swallow whole rows."""
    lines = chain([first], ("\n" + line for _, line in later))
    cells = next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), [])
    long = (cell for cell in cells if "\n" in cell)
    if any(cell[0] in separator + "\n" or cell.count(separator) > len(cells) for cell in long):
        raise csv.Error
    return JOINT.join(cells)
