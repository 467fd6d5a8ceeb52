"""Contact energies from the user: a full matrix, either triangle of one, or a list of pairs."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice, takewhile
from math import isfinite
from typing import Any, NamedTuple

import numpy as np

from foldminer._io.lines import Source, read_lines, source_name
from foldminer._io.numbers import MISSING, fitting_marks, parse_number
from foldminer._io.rows import cells_of, split_rows
from foldminer._io.text import listed
from foldminer.errors import InputError
from foldminer.lattice.energy import AMINO_ACIDS

Energies = Mapping[str, float]
"""Contact energies by pair of letters, such as {"HH": -1}."""

_MAX_LINES = 10_000
_AAINDEX_HEADER = re.compile(r"M rows = (\w+), cols = \1")
_COMMENT = re.compile(r'^\s*"?(#|//|```).*|#\s[^"]*$')


class _Line(NamedTuple):
    number: int
    """0 if it comes from no file."""
    letters: str
    """Those that its first cells name."""
    cells: list[str]

    def is_row(self) -> bool:
        """A row with a bad number must not pass for a title, or its pair would score 0."""
        if self.letters and self.cells:
            return self.cells[0] in MISSING or bool(re.search(r"\d|#|inf", self.cells[0]))
        return bool(self.cells) and all(fitting_marks(cell) for cell in self.cells if cell)


def read_matrix(path: Source) -> Energies:
    """The energy of each pair that a file gives, under both orders of its letters."""
    name, texts = source_name(path), list(islice(read_lines(path), _MAX_LINES + 1))
    entries = [at for at, text in enumerate(texts) if _AAINDEX_HEADER.match(text)]
    if len(texts) > _MAX_LINES or len(entries) > 1:
        raise InputError(f"{name}: this is more than one energy matrix; give one a file of its own")
    for at in entries:  # AAindex describes the matrix first
        texts[: at + 1] = [""] * at + [" ".join(texts[at].split()[-1])]
    lines = [_line(*row) for row in split_rows((_COMMENT.sub("", one) for one in texts), name)[1]]
    titles = list(takewhile(lambda line: not line.is_row(), lines))
    try:
        if not (rows := lines[len(titles) :]):
            raise InputError("no row of energies found; a row is a letter followed by numbers")
        if len(rows[0].letters) != 2:
            rows = [row for row in rows if row.letters or row.is_row()]
            return _symmetric(list(_grid(titles[-1] if titles else _Line(0, "", []), rows)))
        damaged = (one for one in titles if not "".join(one.cells).isalpha())
        return _symmetric([one for one in damaged if len(one.letters) == 2] + rows)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def given_matrix(given: Any) -> Energies:
    """The same for a dict by pair, a dict of dicts, a DataFrame or an array."""
    by_key = given.to_dict() if hasattr(given, "to_dict") else given
    pairs = []
    try:
        for key, entry in (by_key if isinstance(by_key, Mapping) else _by_row(given)).items():
            for rest, energy in entry.items() if isinstance(entry, Mapping) else [((), entry)]:
                names = np.append(np.array(key, str), np.array(rest, str)).tolist()
                if len(pair := "".join(_letters(name) or "???" for name in names)) != 2:
                    raise InputError(f"{listed(names)} is no pair of letters, such as HP")
                pairs += [_Line(0, order, [str(energy)]) for order in (pair, pair[::-1])]
        if not (energies := _symmetric(pairs)):
            raise InputError("it has no energies")
    except InputError as error:
        raise InputError(f"the model: {error}") from None
    return {"PP": 0, **energies} if set(energies) == {"HH"} else energies


def _by_row(array: Any) -> dict[str, dict[str, Any]]:
    """Biopython's matrices state their own order."""
    rows = np.array(array, object)
    letters = getattr(array, "alphabet", "HP" if rows.size == 4 else AMINO_ACIDS)
    if rows.shape != (len(letters),) * 2:
        raise InputError(
            f"an array is 2 by 2 in the order HP, or 20 by 20 in the order {AMINO_ACIDS}, not of "
            f"shape {rows.shape}; give other letters as a dict, such as {{'HN': -1}}"
        )
    return {a: dict(zip(letters, rows[at], strict=True)) for at, a in enumerate(letters)}


def _line(number: int, row: str) -> _Line:
    cells = [word for cell in cells_of(row.strip()) for word in cell.split() or [""]]
    heads = list(takewhile(bool, map(_letters, cells)))
    return _Line(number, "".join(heads), cells[len(heads) :])


def _letters(head: str) -> str:
    """Ala is A, and HP or H-P is H and P."""
    if re.fullmatch("[A-Za-z]{3}", head):
        from Bio.Data.IUPACData import protein_letters_3to1

        return protein_letters_3to1.get(head.title(), "")
    return head.replace("-", "") if re.fullmatch("[A-Za-z](-?[A-Za-z])?", head) else ""


def _grid(above: _Line, rows: list[_Line]) -> Iterator[_Line]:
    """A matrix as a list of pairs. Only cells left of an upper triangle may be blank."""
    heads, columns = "".join(row.letters for row in rows), above.letters[-len(rows) :]
    if above.cells:  # a word in the corner, LatPack's alphabet, or a title
        named = list(map(_letters, above.cells[1:]))
        columns = "".join(named) * all(named) or ("" if heads else above.cells[0])
    columns, heads = columns or heads, heads or columns
    if not columns.isalpha() or len(set(columns)) < len(columns):
        raise InputError("name each row, or each column, with a letter of its own")
    if len(rows) != len(heads) or sorted(heads.upper()) != sorted(columns.upper()):
        raise InputError(f"the columns are {columns}, but there are {len(rows)} rows {heads}")
    is_lower, is_upper = len(rows[0].cells) == 1, not any(rows[-1].cells[:-1])
    if (is_lower or is_upper) and heads.upper() != columns.upper():
        raise InputError("a triangular matrix needs its rows in the order of its columns")
    for index, (head, (number, _, cells)) in enumerate(zip(heads, rows, strict=True)):
        partners = columns[: index + 1] if is_lower else columns[index:] if is_upper else columns
        cells = cells[index:] if is_upper and not any(cells[:index]) else cells
        if len(cells) != len(partners):
            raise InputError(f"line {number}: row {head} needs energies for {' '.join(partners)}")
        for partner, cell in zip(partners, cells, strict=True):
            yield _Line(number, head + partner, [cell])


def _symmetric(pairs: list[_Line]) -> Energies:
    """Letter case counts only where it tells two of the rows apart."""
    firsts = {pair.letters[:1] for pair in pairs}
    case_counts = len(firsts) > len({letter.upper() for letter in firsts})
    fitting = (fitting_marks(cell) for pair in pairs for cell in pair.cells)
    mark = next((marks[0] for marks in fitting if len(marks) == 1), None)
    energies: dict[str, float] = {}
    for line, letters, cells in pairs:
        pair, text = letters if case_counts else letters.upper(), "; ".join(cells)
        place = f"line {line}: " if line else ""
        value = parse_number(text, mark or ".")
        if value is None or not isfinite(value) or len(pair) != 2 or ("," in text and not mark):
            raise InputError(f"{place}'{listed([text])}' for the pair {pair} is not a number")
        value = float(f"{value:.12g}")  # without the noise of 0.30000000000000004
        if energies.setdefault(pair, value) != value:
            raise InputError(
                f"{place}{pair} is {value:g} here but {energies[pair]:g} above; "
                "a matrix must be symmetric, or have one triangle left empty"
            )
        energies[pair[::-1]] = value
    return energies
