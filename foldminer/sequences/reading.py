"""Records from files, strings, tables and Biopython objects, all checked before any is used."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from os import PathLike
from typing import Any

from foldminer._io.keywords import public
from foldminer._io.lines import Source, plain_name, read_lines, reading_as, source_name
from foldminer._io.numbers import MISSING
from foldminer._io.table import Table, read_table
from foldminer._io.text import note, printable
from foldminer.errors import InputError
from foldminer.lattice import ModelLike, get_model
from foldminer.sequences import fasta
from foldminer.sequences.alphabets import Alphabet
from foldminer.sequences.notation import expand
from foldminer.sequences.records import BadSequence, Record, Reject
from foldminer.sequences.residues import read_residues

Sequences = str | Record | PathLike[str] | Iterable[Any]
"""One or many, in any form that `Reader.items` takes."""
Draft = tuple[str, str, str, str]
"""The arguments of `Alphabet.record`: an id, checked letters, a description and an alphabet."""
Objection = Callable[[str], str | None]
"""Says what is wrong with a sequence for the job at hand, if anything is."""

_MOST_ERRORS = 200
_MOST_NOTES = 20
_FILE_NAME = re.compile(
    r"\S*\.(fa|faa|fas|fasta|fsa|pep|seq|txt|gz|tsv|csv|xlsx|pdb|cif)", re.IGNORECASE
)
_STRUCTURE = re.compile(r"(HEADER    |REMARK [ \d]{3}|CRYST1 |MODEL {5}|ATOM  [ \d]{5} |_\w+\.\w)")
_HEADING = re.compile(r"(?i)(?!;\s|#|SQ ).*?\bseq(uence)?\b")


class Reader:
    """One input, which may have many sources. Draw every draft, then call `finish`."""

    def __init__(
        self,
        alphabet: str = "auto",
        model: ModelLike = "hp",
        skip_invalid: bool = False,
        objection: Objection | None = None,
    ) -> None:
        self._objection = objection
        self.alphabet = Alphabet(alphabet, get_model(model))
        self.skip_invalid = skip_invalid
        self.rejects: list[Reject] = []
        self._notes: set[str] = set()
        has_case = not self.alphabet.model.letters.isupper()
        self._case_counts = has_case and self.alphabet.name != "protein"

    def file(self, path: Source) -> Iterator[Draft]:
        return self._text(read_lines(path), source_name(path), printable(plain_name(path).stem))

    def items(self, sequences: Any) -> Iterator[Draft]:
        """Strings, records, paths and Biopython objects: one, many, a mapping by id or a frame."""
        if hasattr(sequences, "columns"):
            table = Table("the DataFrame", list(map(str, sequences.columns)), iter(()))
            rows = sequences.astype(object).fillna("").itertuples()
            sequences = [_row_record(table, cells, str(index)) for index, *cells in rows]
        elif isinstance(sequences, str | bytes) or _is_biopython(sequences):
            sequences = [sequences]
        if isinstance(sequences, Mapping):
            named = [(str(id), item) for id, item in sequences.items()]
        else:
            many = sequences if isinstance(sequences, Iterable) else [sequences]
            named = [(f"sequence_{number}", item) for number, item in enumerate(many, 1)]
        for id, item in named:
            yield from self._item(item, id)
        self._tell_notes("the input")

    def finish(self, may_go_on: bool) -> None:
        """Report on the whole input. Skipping bad records is no use unless some good are left."""
        if self.rejects and not (self.skip_invalid and may_go_on):
            raise self._error()
        self.alphabet.decide()
        for reject in self.rejects[:_MOST_NOTES]:
            note(f"skipped {reject}")
        if len(self.rejects) > _MOST_NOTES:
            note(f"skipped {len(self.rejects):,} records in all")

    def records(self, drafts: Iterable[Draft]) -> list[Record]:
        checked = list(drafts)
        self.finish(bool(checked))
        return [self.alphabet.record(*draft) for draft in checked]

    def _text(self, lines: Iterator[str], source: str, stem: str) -> Iterator[Draft]:
        top = list(islice(lines, 100))
        fasta.refuse_other_formats(top, source)
        has_header = any(line.lstrip().startswith(">") for line in top)
        read = self._table if any(map(_HEADING.match, top)) and not has_header else self._fasta
        if not has_header and any(map(_STRUCTURE.match, top)):
            read = self._structure
        draft, rejects = None, len(self.rejects)
        for draft in read(chain(top, lines), source, stem):
            yield draft
        if draft is None and len(self.rejects) == rejects:
            self._notes.add("there are no sequences in it")
        self._tell_notes(source)

    def _fasta(self, lines: Iterable[str], source: str, stem: str) -> Iterator[Draft]:
        name = self.alphabet.name
        for number, entry in enumerate(fasta.entries(lines, source)):
            words = entry.header.split(None, 1)
            id = words[0] if words else f"{stem}_{number}" if number else stem
            try:
                letters = entry.residues(self._notes, self._case_counts)
                if letters or number:
                    self._check(id, letters, name)
                    yield id, letters, "".join(words[1:]), name
            except BadSequence as problem:
                line = entry.line + (0 if problem.line is None else problem.line + 1)
                self._reject(Reject(source, line or None, id if words else "", str(problem)))

    def _table(self, lines: Iterable[str], source: str, stem: str) -> Iterator[Draft]:
        table = read_table(lines, source)
        for number, (line, cells) in enumerate(table.records(), 1):
            record = _row_record(table, cells, f"{stem}_{number}")
            if record.sequence in MISSING - {""} and self.alphabet.name == "auto":
                reason = f"{record.sequence} may mean no sequence; if not, pass --alphabet protein"
                self._reject(Reject(source, line, record.id, reason))
            else:
                yield from self._item(record, record.id, source, line)

    def _structure(self, lines: Iterable[str], source: str, stem: str) -> Iterator[Draft]:
        """A record for each protein chain that is no copy of an earlier one."""
        from foldminer.structure.reading import protein_chains

        names: dict[str, str] = {}
        for one in protein_chains("\n".join(lines), source):
            names.setdefault(one.trace.sequence, one.name)
        if not any(sequence.strip("X") for sequence in names):
            raise InputError(f"{source} is a structure, but has no chain of known amino acids")
        for sequence, name in names.items():
            id = stem if len(names) == 1 else f"{stem}_{printable(name)}"
            if sequence.strip("X"):
                yield from self._item(Record(id, sequence), id, source)

    def _item(self, item: Any, id: str, source: str = "", line: int = 0) -> Iterator[Draft]:
        if isinstance(item, PathLike):
            yield from self.file(item)
        elif isinstance(item, str) and (item.lstrip().startswith(">") or "\n" in item.strip()):
            yield from self._text(iter(item.splitlines()), "the text", id)
        else:
            description, name = "", self.alphabet.name
            if isinstance(item, Record):
                id, description, name = item.id, item.description, self.alphabet.name_for(item)
                is_unedited = item.as_typed.upper() == str(item.sequence).upper()
                item = item.as_typed if is_unedited else item.sequence
            elif _is_biopython(item) and hasattr(item, "seq"):
                id = id if item.id in (None, "<unknown id>") else item.id
                description = item.description.removeprefix(id).strip()
                description = description.removeprefix("<unknown description>")
                item = item.seq
            try:
                letters = self._typed_letters(item)
                self._check(id, letters, name)
                yield id, letters, description, name
            except BadSequence as problem:
                self._reject(Reject(source, line or None, id, str(problem)))

    def _typed_letters(self, item: Any) -> str:
        if not isinstance(item, str) and not _is_biopython(item):
            raise BadSequence(f"a sequence is a string or a record, not {type(item).__name__}")
        text, alphabet = str(item), self.alphabet
        if text.isascii() and text.isalpha() and text.isupper():
            return text
        if _FILE_NAME.fullmatch(text):
            raise BadSequence(
                f"{printable(text, 60)} looks like a file name; pass it to a command "
                "without -s, or in Python to read_fasta"
            )
        letters = alphabet.model.letters if alphabet.name == "pattern" else alphabet.pattern_letters
        return read_residues(expand(text, letters).splitlines(), self._notes, self._case_counts)

    def _check(self, id: str, letters: str, alphabet: str) -> None:
        self.alphabet.check(id, letters, alphabet)
        if self._objection and (reason := self._objection(letters.upper())):
            raise BadSequence(reason)

    def _reject(self, reject: Reject) -> None:
        self.rejects.append(reject)
        if len(self.rejects) == _MOST_ERRORS and not self.skip_invalid:
            raise self._error()

    def _error(self) -> InputError:
        if len(self.rejects) == 1:
            return InputError(str(self.rejects[0]))
        count = f"{len(self.rejects):,}"
        if self.skip_invalid:
            summary = f"none of the {count} records can be read:"
        else:
            count = f"at least {count}" if len(self.rejects) == _MOST_ERRORS else count
            summary = f"{count} records cannot be read (--skip-invalid leaves them out):"
        return InputError("\n  ".join([summary, *map(str, self.rejects[:_MOST_ERRORS])]))

    def _tell_notes(self, source: str) -> None:
        for message in sorted(self._notes):
            note(f"{source}: {message}")
        self._notes.clear()


def _row_record(table: Table, cells: Sequence[Any], default_id: str) -> Record:
    columns = table.find("id", "name", "entry", "accession", ""), table.find("description")
    id, description = ("" if at is None else " ".join(str(cells[at]).split()) for at in columns)
    return Record(id or default_id, cells[table.require("sequence", "seq")], description)


def _is_biopython(item: Any) -> bool:
    """Tell a `Seq` or `SeqRecord` without importing Biopython, which is slow to load."""
    return any(kind.__module__ in ("Bio.Seq", "Bio.SeqRecord") for kind in type(item).__mro__)


@public
def read_fasta(
    path: Source,
    *,
    alphabet: str = "auto",
    model: ModelLike = "hp",
    skip_invalid: bool = False,
    encoding: str | None = None,
) -> list[Record]:
    """Read a FASTA file, a table with a column `sequence`, or the chains of a structure file.

    Parameters
    ----------
    path : the file, or "-" for standard input
    alphabet : protein, pattern, or auto, which reads patterns if all records have only H and P
    model : as for `fold`; it gives patterns their letters
    skip_invalid : whether to leave out bad records with a warning; else one error lists them
    encoding : that of a file in neither Unicode nor Windows-1252

    Returns
    -------
    list of Record

    Examples
    --------
    >>> foldminer.read_fasta("sequences/square_benchmarks.fasta")[0].sequence
    'HPHPPHHPHPPHPHHPPHPH'
    """
    reader = Reader(alphabet, model, skip_invalid)
    with reading_as(encoding=encoding):
        return reader.records(reader.file(path))


def as_records(
    sequences: Any,
    *,
    alphabet: str = "auto",
    model: ModelLike = "hp",
    objection: Objection | None = None,
) -> list[Record]:
    """Checked records from a string, `Record`, `Path` or Biopython record, or from many of them.

    A string is a sequence, shorthand such as H2(PH)3, or FASTA text. Records that were read
    before are read again under this `alphabet` and `model`.
    """
    reader = Reader(alphabet, model, objection=objection)
    return reader.records(reader.items(sequences))
