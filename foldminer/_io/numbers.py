"""Numbers as people write them: 1,5 and 1.234,5 as well as 1.5 and 1,234.5."""

import re
from unicodedata import normalize

_MISSING_WORDS = ("", "NA", "N/A", "#N/A", "<NA>", "NaN", "-NaN", "null", "?", "-", ".", "\u2013")
MISSING = frozenset(case(word) for word in _MISSING_WORDS for case in (str, str.lower, str.upper))

_TIDY = str.maketrans({"\u2212": "-", "\u2013": "-", "\u2019": " ", "'": " "})
_THOUSANDS = {".": ",", ",": "."}
_FORMS = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d?\d?(?:[{other} ]\d\d\d)+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][-+]?\d+)? ?%?"
    )
    for mark, other in _THOUSANDS.items()
}


def parse_number(cell: str, mark: str) -> float | None:
    """The cell's value with `mark` as the decimal mark, or None if it is no such number."""
    cell = normalize("NFKC", cell).translate(_TIDY).lstrip()
    if not _FORMS[mark].fullmatch(cell):
        return None
    digits = cell.replace(_THOUSANDS[mark], "").replace(" ", "").replace(",", ".")
    return float(digits[:-1]) / 100 if digits.endswith("%") else float(digits)


def fitting_marks(cell: str) -> list[str]:
    """The decimal marks under which the cell is a number: none for a word."""
    return [mark for mark in _FORMS if parse_number(cell, mark) is not None]
