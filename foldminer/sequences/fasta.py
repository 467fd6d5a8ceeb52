"""FASTA text as entries. Biopython parses it, and the lines are kept for `residues` to check."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from foldminer._io.text import printable
from foldminer.errors import InputError
from foldminer.sequences.records import MAX_RESIDUES, BadSequence, too_long
from foldminer.sequences.residues import COMMENT_MARKS, read_residues

_MOST_LINES = 500_000
_NARROWEST_WRAP = 50
_PASTED = re.compile(r"(?m)^(\d+\s+[A-Za-z]|[A-Za-z]+\s+\d+$|\w{10} \w{10}\b)")
"""Position numbers or blocks of ten, as databases print one sequence."""
_OTHER_FORMATS = {
    r"\{\\rtf": "this is RTF; save it as plain text",
    r"%PDF": "this is PDF; save the sequences as plain text",
    r"(?i)<(!doctype|html|\?xml)": "this is HTML or XML; download the sequences as FASTA",
    r"@.*\n.*\n\+": "this is FASTQ, which holds DNA reads; give proteins as FASTA",
    r"LOCUS  |ID   [A-Z\d]+_": "this is a GenBank or UniProt entry; download it as FASTA",
    r"CLUSTAL|# STOCKHOLM|#NEXUS": "this is an alignment in another format; export it as FASTA",
}


class Entry(NamedTuple):
    line: int
    """That of the header; 0 for what stands above the first header."""
    header: str
    letters: str
    lines: list[str]
    is_last: bool

    def residues(self, notes: set[str], case_counts: bool) -> str:
        """The checked letters; none for a title."""
        raw = self.letters.removesuffix("*").encode(errors="replace")
        has_spaces = len(self.letters) < sum(map(len, self.lines))
        if self.line and raw.isalpha() and (raw.isupper() or raw.islower()) and not has_spaces:
            return raw.decode()
        if not self.line and not self.is_last:
            return _title(self.lines, notes)
        if len(raw.translate(None, b"-.~")) > 4 * MAX_RESIDUES:  # room for numbers and comments
            raise too_long(f"about {len(raw):,}")
        letters = read_residues(self.lines, notes, case_counts)
        if not self.line:
            _refuse_list(self.lines, letters, notes)
        return letters


def refuse_other_formats(top: list[str], name: str) -> None:
    for signature, advice in _OTHER_FORMATS.items():
        if re.match(signature, "\n".join(top).lstrip()):
            raise InputError(f"{name}: {advice}")


def entries(lines: Iterable[str], name: str) -> Iterator[Entry]:
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    seen: list[str] = []
    start = 0

    def remembered() -> Iterator[str]:
        for line in map(str.strip, lines):
            seen.append(line)
            if len(seen) > _MOST_LINES:
                raise InputError(f"{name}, line {start}: {too_long('millions of')}")
            yield line or " "

    # The parser passes over whatever stands above the first header, so that is given one too.
    for header, letters in SimpleFastaParser(chain([">"], remembered())):
        is_last = not seen or not seen[-1].startswith(">")
        yield Entry(start, header, letters, seen[: None if is_last else -1], is_last)
        start += len(seen)
        seen.clear()


def _title(lines: list[str], notes: set[str]) -> str:
    """A title is skipped. A sequence never is."""
    for offset, line in enumerate(lines):
        letters, changes = "", set[str]()
        with suppress(BadSequence):
            letters = read_residues([line], changes)
        is_words = not letters or letters[:2].istitle() or (" " in line and changes)
        if line and not line.startswith(COMMENT_MARKS):
            if not is_words or re.search("[A-Za-z]{20}", line):
                advice = "put a line like >name above it, or a ; before it if it is a title"
                reason = f'"{printable(line, 40)}" is a sequence with no header; {advice}'
                raise BadSequence(reason, offset)
            notes.add("what stands above the first header was skipped as a title")
    return ""


def _refuse_list(lines: list[str], letters: str, notes: set[str]) -> None:
    """Bare lines are one sequence only if they were pasted, or are a protein that is wrapped."""
    is_protein, text = len(set(letters)) > 5, "\n".join(lines)
    if _PASTED.search(text):
        return
    parts = re.split(r"[\n\t]" if is_protein else r"\n|(?<=\w\w)\s+", text)
    bare = [word for part in parts if (word := re.sub(r"[\s*.~-]", "", part)).isalnum()]
    if len(bare) < 2:
        return
    width, *others, last = map(len, bare)
    is_wrapped = set(others) == {width} or (not others and width % 10 == 0)
    if not (is_wrapped and last < width >= _NARROWEST_WRAP and is_protein):
        reason = f"{len(bare)} pieces with no header could be one sequence or several"
        raise BadSequence(f"{reason}; put a line like >name above each sequence", 0)
    notes.add(f"{len(bare)} lines with no header were read as one sequence")
