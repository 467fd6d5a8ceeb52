"""Files of contact energies: a full matrix, either triangle of one, or a list of pairs."""

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import islice, takewhile
from math import gcd, isfinite, lcm

from foldminer.errors import InputError
from foldminer.reading.lines import Source, read_lines, source_name
from foldminer.reading.numbers import MISSING, fitting_marks, parse_number
from foldminer.reading.rows import cells_of, split_rows
from foldminer.text import printable

Energies = Mapping[str, float]
"""Contact energies by pair of letters, such as {"HH": -1}."""

MAX_UNITS = 2**24
"""Energies are added as whole multiples of their common unit, which must stay below this."""

_MAX_LINES = 10_000
_AAINDEX_HEADER = re.compile(r"M rows = (\w+), cols = \1")
_COMMENT = re.compile(r'^\s*"?(#|//|```).*|#\s[^"]*$')


_Line = tuple[int, str, list[str]]
"""A line's number, the letters that its first cells name, and its other cells."""


def read_matrix(path: Source) -> Energies:
    """The energy of each pair that a file gives, under both orders of its letters."""
    name, texts = source_name(path), list(islice(read_lines(path), _MAX_LINES + 1))
    entries = [at for at, text in enumerate(texts) if _AAINDEX_HEADER.match(text)]
    if len(texts) > _MAX_LINES or len(entries) > 1:
        raise InputError(f"{name}: this is more than one energy matrix; give one a file of its own")
    for at in entries:  # AAindex describes the matrix first
        texts[: at + 1] = [""] * at + [" ".join(texts[at].split()[-1])]
    lines = [_line(*row) for row in split_rows((_COMMENT.sub("", one) for one in texts), name)[1]]
    try:
        energies = _symmetric(list(_entries(lines)))
        _check_digits(energies)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return energies


def _line(number: int, row: str) -> _Line:
    cells = [word for cell in cells_of(row.strip()) for word in cell.split() or [""]]
    labels = list(takewhile(bool, map(_letters, cells)))
    return number, "".join(labels), cells[len(labels) :]


def _letters(label: str) -> str:
    """Ala is A, and HP or H-P is H and P."""
    if re.fullmatch("[A-Za-z]{3}", label):
        from Bio.Data.IUPACData import protein_letters_3to1

        return protein_letters_3to1.get(label.title(), "")
    return label.replace("-", "") if re.fullmatch("[A-Za-z](-?[A-Za-z])?", label) else ""


def _entries(lines: list[_Line]) -> Iterator[tuple[int, str, str]]:
    """Each energy's line, pair of letters and cell. A row with a bad number is no title."""
    top = next(
        (at for at, (_, letters, cells) in enumerate(lines) if _is_row(letters, cells)), None
    )
    if top is None:
        raise InputError("no row of energies found; a row is a letter followed by numbers")
    rows = lines[top:]
    if len(rows[0][1]) == 2:
        known = set("".join(letters for _, letters, _ in rows))
        above = [line for line in lines[:top] if len(line[1]) == 2 and set(line[1]) <= known]
        return ((number, pair, " ".join(cells)) for number, pair, cells in above + rows)
    labels = "".join(letters for _, letters, _ in rows)
    _, header, words = lines[top - 1] if top else (0, "", [])
    if words and all(map(_letters, words[1:])):  # a word in the corner, or LatPack's alphabet
        header = "".join(map(_letters, words[1:])) or ("" if labels else words[0])
    return _grid(
        header[-len(rows) :] if header and labels else header or labels, labels or header, rows
    )


def _is_row(letters: str, cells: list[str]) -> bool:
    if letters and cells:
        return cells[0] in MISSING or bool(re.search(r"\d|#|inf", cells[0]))
    return bool(cells) and all(fitting_marks(cell) for cell in cells if cell)


def _grid(columns: str, labels: str, rows: list[_Line]) -> Iterator[tuple[int, str, str]]:
    """Only the cells left of an upper triangle may be blank, so that no cell can shift."""
    if not columns.isalpha() or len(set(columns)) < len(columns):
        raise InputError("name each row, or each column, with a letter of its own")
    if len(rows) != len(labels) or sorted(labels.upper()) != sorted(columns.upper()):
        raise InputError(f"the columns are {columns}, but there are {len(rows)} rows {labels}")
    is_lower, is_upper = len(rows[0][2]) == 1, not any(rows[-1][2][:-1])
    for index, (label, (number, _, cells)) in enumerate(zip(labels, rows, strict=True)):
        partners = columns[: index + 1] if is_lower else columns[index:] if is_upper else columns
        cells = cells[index:] if is_upper and not any(cells[:index]) else cells
        if len(cells) != len(partners) or (
            is_lower != is_upper and labels.upper() != columns.upper()
        ):
            raise InputError(f"line {number}: row {label} needs energies for {' '.join(partners)}")
        yield from (
            (number, label + other, cell) for other, cell in zip(partners, cells, strict=True)
        )


def _symmetric(entries: list[tuple[int, str, str]]) -> Energies:
    """Letter case counts only where it tells two of the rows apart."""
    firsts = {pair[:1] for _, pair, _ in entries}
    case_counts = len(firsts) > len({letter.upper() for letter in firsts})
    mark = next((one[0] for *_, cell in entries if len(one := fitting_marks(cell)) == 1), None)
    energies: dict[str, float] = {}
    for line, pair, cell in entries:
        pair, value = pair if case_counts else pair.upper(), parse_number(cell, mark or ".")
        if value is None or not isfinite(value) or len(pair) != 2 or ("," in cell and not mark):
            raise InputError(
                f"line {line}: {printable(cell, 30)!r} for the pair {pair} is not a number"
            )
        value = float(f"{value:.12g}")  # without the noise of 0.30000000000000004
        if energies.setdefault(pair, value) != value:
            raise InputError(
                f"line {line}: {pair} is {value:g} here but {energies[pair]:g} above; "
                "a matrix must be symmetric, or have one triangle left empty"
            )
        energies[pair[::-1]] = value
    return energies


def _check_digits(energies: Energies) -> None:
    values = [abs(Fraction(str(value))) for value in energies.values()]
    denominator = lcm(*(value.denominator for value in values))
    whole = [int(value * denominator) for value in values]
    if max(whole) >= MAX_UNITS * (gcd(*whole) or 1):
        raise InputError(
            "the energies have too many digits to be added exactly; round them so that the "
            "largest has at most 7 digits, and the others no more decimals than it"
        )
