"""The letters of one sequence, out of the lines it was typed or pasted on."""

import re
from itertools import accumulate

from foldminer._io.text import printable
from foldminer.sequences.records import BadSequence

COMMENT_MARKS = (";", "#")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\xad\x1a"))
_NO_GAPS = dict.fromkeys(map(ord, "-.~"))
_AROUND_SEQUENCE = re.compile(r"//|[\d\s]*|ORIGIN|SQ +SEQUENCE .*;")
"""What GenBank and UniProt print around a sequence: an end mark, a ruler, a summary."""
_NUMBERED = re.compile(r"(?:([0-9]{1,9})\s+)?(.*?)(?:\s+([0-9]{1,9}))?")
_THREE_LETTER = re.compile(r"[A-Za-z]{3}([\s-]+[A-Za-z]{3}){2,}|([A-Z][a-z]{2}\s*){3,}")
_FAULTS = {
    r"(?<=[A-Za-z*])\s*>": "a newline is missing before >",
    r"(?<=[A-Za-z*])[:/,|+](?=[A-Za-z]+\b(?! ))": "several chains in one record; give each its own",
    r"[^A-Za-z.~*\s-]": "{!r} is not a residue",
}
_LONGEST_WORD = 20


def read_residues(lines: list[str], notes: set[str], case_counts: bool = False) -> str:
    """The letters on `lines`, case kept, or their 1s and 0s. Changes are added to `notes`."""
    lines = [line.translate(_INVISIBLE).strip() for line in lines]
    lines = ["" if line.startswith(COMMENT_MARKS) else line for line in lines]
    text = " ".join(lines).strip()
    if not text.strip("01 "):
        return text.replace(" ", "")
    if not case_counts and _THREE_LETTER.fullmatch(text):
        from Bio.SeqUtils import seq1

        if "?" not in (letters := seq1(re.sub(r"[\s-]", "", text), undef_code="?")):
            notes.add("three-letter codes were read as amino acids")
            return letters
    rows = _without_numbers(lines)
    joined = "".join("".join(rows.values()).split())
    letters = joined.translate(_NO_GAPS).rstrip("*")
    is_mixed = not (case_counts or joined.isupper() or joined.islower())
    for offset, row in rows.items():
        if "*" in row and "*" in letters:
            raise _fault("a stop (*) inside the sequence", row, row.index("*"), offset)
        is_end = offset in (next(iter(rows)), next(reversed(rows)))
        if len(row.split()) > 1 or (is_end and len(row) <= _LONGEST_WORD):
            _refuse_prose(row, offset, joined if is_mixed else "", notes)
    if len(letters) < len(joined.rstrip("*")):
        notes.add("alignment gaps were removed")
    return letters


def _without_numbers(lines: list[str]) -> dict[int, str]:
    """The lines that hold residues, by offset, without position numbers, which must add up."""
    rows: dict[int, str] = {}
    position = 0
    for offset, line in enumerate(lines):
        if _AROUND_SEQUENCE.fullmatch(line):
            continue
        start, row, end = _NUMBERED.fullmatch(line).groups()  # type: ignore[union-attr]
        for pattern, reason in _FAULTS.items():
            if not (row.isascii() and row.isalpha()) and (found := re.search(pattern, row)):
                raise _fault(reason.format(found[0]), row, found.start(), offset)
        length = sum(map(str.isalpha, row))
        if not rows:
            position = int(start) - 1 if start else max(int(end or 0) - length, 0)
        if (start and int(start) != position + 1) or (end and int(end) != position + length):
            raise _fault(f"the number does not follow from residue {position}", line, 0, offset)
        position += length
        rows[offset] = row
    return rows


def _refuse_prose(row: str, offset: int, whole: str, notes: set[str]) -> None:
    """Words are made of residue letters, so only spaces and letter case give them away.

    `whole` is all of the record's letters if their case is mixed and means nothing, else empty.
    """
    *blocks, last = row.rstrip("* ").split() or [""]
    is_regular = len(blocks) > 1 and {max(len(blocks[0]), len(last))} == set(map(len, blocks))
    strays = 0 if is_regular else sum(cut % 10 > 0 for cut in accumulate(map(len, blocks)))
    is_wordy = re.search("(?i)[JO]", row) or not (row.isupper() or row.islower() or not whole)
    if strays > 1 or (strays and is_wordy):
        raise _fault("words, or spaces that part no equal blocks", row, 0, offset)
    if strays:
        notes.add("a stray space was removed")
    word = "".join([*blocks, last]).strip(".-")
    rest = "" if word.isupper() else whole.replace(word, "", 1)
    is_title = word[:1].isupper() and word[1:].islower() and (rest.islower() or (blocks and whole))
    if is_title or (rest.isupper() and word[1:].islower()):
        raise _fault("a word, by its letter case", row, 0, offset)


def _fault(reason: str, line: str, place: int, offset: int) -> BadSequence:
    start = max(place - 25, 0)
    return BadSequence(f'{reason}, in "{"..." * bool(start)}{printable(line[start:], 60)}"', offset)
