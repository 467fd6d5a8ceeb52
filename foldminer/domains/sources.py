"""The files that a family library is made from: FASTA, alignments and HMMER profiles."""

import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from pyhmmer.easel import DigitalMSA, MSAFile
from pyhmmer.plan7 import HMM, HMMFile

from foldminer._io.lines import open_bytes, plain_name, read_lines, source_name
from foldminer._io.text import printable
from foldminer.domains.building import AMINO, align_members, build_profile
from foldminer.errors import InputError
from foldminer.lattice.energy import RARE_AS_STANDARD
from foldminer.sequences import as_records, fasta, read_fasta

_ALIGNMENT_FORMATS = {"# STOCKHOLM": "stockholm", "CLUSTAL": "clustallike", "MUSCLE": "clustallike"}
_ROW = re.compile(r"[A-Za-z.~-]+")
_HMMER = re.compile(rb"HMMER|.\xed\xed\xe8", re.DOTALL)
"""How a text file and a binary one begin."""
_ANNOTATIONS = ("ss_", "sa_")
"""HH-suite's rows of secondary structure and accessibility."""
_INDEXES = (".h3f", ".h3i", ".h3p", ".ssi")


def family_files(paths: Iterable[str | Path]) -> list[Path]:
    """The files given, with each folder replaced by the files in it, less hmmpress's copies."""
    files = []
    for path in map(Path, paths):
        inside = [file for file in sorted(path.glob("[!.]*")) if file.is_file()]
        copies = {file.with_name(file.name + ".h3m") for file in inside}
        kept = [file for file in inside if file.suffix not in _INDEXES and file not in copies]
        files += kept or [path]
    return files


def read_families(files: Iterable[Path]) -> Iterator[HMM]:
    """A profile for each family. One with no name of its own is named after its file."""
    homes: dict[str, Path] = {}
    for path in files:
        for profile in _profiles(path):
            key = profile.accession or profile.name
            if key in homes:
                raise InputError(
                    f"{source_name(homes[key])} and {source_name(path)} both hold a family "
                    f"called {printable(key)}; rename one, or merge them"
                )
            homes[key] = path
            yield profile


def read_hmmer(path: Path) -> Iterator[HMM]:
    """The profiles of a HMMER 3 file, text or binary."""
    try:
        with open_bytes(path) as stream:  # pyhmmer takes a broken download for a short library
            is_text = stream.peek(5).startswith(b"HMMER")
            tail = b"".join(deque(iter(partial(stream.read, 1 << 20), b""), 2))
        if is_text and not tail.rstrip().endswith(b"//"):
            raise ValueError("it is cut off")
        with open_bytes(path) as stream, HMMFile(stream) as profiles:
            yield from profiles
    except ValueError as error:
        raise InputError(
            f"{source_name(path)} is not a family library: neither a file from `foldminer train "
            f"families` nor a whole HMMER 3 file ({printable(str(error.__cause__ or error), 80)})"
        ) from error


def _profiles(path: Path) -> Iterator[HMM]:
    with open_bytes(path) as stream:
        is_hmmer = _HMMER.match(stream.read(5))
    if is_hmmer:
        yield from read_hmmer(path)
        return
    top = next(filter(str.strip, read_lines(path)), "")
    name = re.sub(r"\s+", "_", printable(plain_name(path).stem))
    formats = [format for mark, format in _ALIGNMENT_FORMATS.items() if top.startswith(mark)]
    try:
        if not formats:
            yield _from_fasta(path, name)
            return
        for alignment in _alignments(path, formats[0]):
            alignment.name = alignment.name or name
            yield build_profile(alignment)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{source_name(path)}: {printable(str(error))}") from error


def _alignments(path: Path, format: str) -> Iterator[DigitalMSA]:
    """Stockholm's `//` ends an alignment, so a file of thousands is never held whole."""
    lines: list[str] = []
    for line in read_lines(path):
        if lines or line.strip():
            lines.append(line + "\n")
        if line.startswith("//"):
            yield _parse("".join(lines), format)
            lines = []
    if lines:
        yield _parse("".join(lines), format)


def _parse(text: str, format: str) -> DigitalMSA:
    with MSAFile(io.BytesIO(text.encode()), format) as file:
        alignment = file.read()
    if alignment is None:
        raise ValueError("there is no alignment in it")
    members = (re.sub(r"[^A-Za-z]", "", row).upper() for row in alignment.alignment)
    try:  # to refuse what a FASTA file would be refused for, such as DNA
        as_records({name: one for name, one in zip(alignment.names, members, strict=True) if one})
    except InputError as error:
        raise ValueError(str(error)) from error
    return alignment.digitize(AMINO)


def _from_fasta(path: Path, name: str) -> HMM:
    """An alignment is kept as it is: rows of one length, or in A3M as long but for lower case."""
    entries = fasta.entries(read_lines(path), source_name(path))
    rows = [one.letters for one in entries if one.line and not one.header.startswith(_ANNOTATIONS)]
    is_a3m = plain_name(path).suffix.lower() in (".a3m", ".a2m")
    if (is_a3m or any("-" in row or "." in row for row in rows)) and all(map(_ROW.fullmatch, rows)):
        is_a3m |= len(set(map(len, rows))) > 1
        if not is_a3m:
            rows = [row.upper().replace(".", "-") for row in rows]
        text = "".join(f">{at}\n{row.replace('~', '-')}\n" for at, row in enumerate(rows, 1))
        if len({len(re.sub("[a-z.]", "", row)) for row in rows}) == 1:
            alignment = _parse(text.translate(RARE_AS_STANDARD), "a2m")
            alignment.name = name
            return build_profile(alignment, keeps_columns=is_a3m)
    records = read_fasta(path)
    if not records or records[0].is_pattern:
        raise ValueError("there are no proteins in it")
    return build_profile(align_members(name, [record.sequence for record in records]))
