"""A command's input, checked as a whole and kept on disk."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from foldminer._io.lines import Source
from foldminer.errors import InputError
from foldminer.sequences.alphabets import Alphabet
from foldminer.sequences.reading import Draft, Reader
from foldminer.sequences.records import Record, Reject

_IN_MEMORY_BYTES = 1 << 18


class Input:
    """Records that can be counted, and gone through any number of times, in constant memory."""

    def __init__(self, spool: IO[bytes], paths: Sequence[Source]) -> None:
        self._spool, self.paths = spool, paths
        self._parts: list[tuple[Alphabet, int]] = []
        self.digest = hashlib.sha256()
        """The same for the same records, whatever their files are called."""
        self.rejects: list[Reject] = []
        """The records that `skip_invalid` left out."""

    def add(self, reader: Reader, drafts: Iterable[Draft], *, is_alone: bool) -> None:
        digest, count, alphabet = hashlib.sha256(), 0, reader.alphabet
        for id, letters, description, _ in drafts:
            line = f"{id}\t{letters}\t{description}\n".encode(errors="surrogatepass")
            self._spool.write(line)
            digest.update(line)
            count += 1
        reader.finish(count > 0 or not is_alone)
        digest.update(b"pattern" if alphabet.means_pattern(alphabet.name) else b"")
        self.digest.update(digest.hexdigest().encode())
        self._parts.append((alphabet, count))
        self.rejects += reader.rejects

    def __len__(self) -> int:
        return sum(count for _, count in self._parts)

    def __iter__(self) -> Iterator[Record]:
        lines = self._lines()
        for alphabet, count in self._parts:
            for line in islice(lines, count):
                id, letters, description = line[:-1].decode(errors="surrogatepass").split("\t", 2)
                yield alphabet.record(id, letters, description, alphabet.name)

    def _lines(self) -> Iterator[bytes]:
        position = self._spool.seek(0)
        while lines := self._spool.readlines(_IN_MEMORY_BYTES):
            position = self._spool.tell()
            yield from lines
            self._spool.seek(position)  # another pass may have moved it


@contextmanager
def read_input(
    paths: Sequence[Source], inline: Sequence[str | Record] = (), **how: Any
) -> Iterator[Input]:
    """The records of each file, then of the sequences in `inline`. `how` is as for `Reader`.

    Each file is read by itself, since one may hold proteins and the next patterns.
    """
    sources = [*paths, None] if inline else paths
    with SpooledTemporaryFile(_IN_MEMORY_BYTES) as spool:
        records, errors = Input(spool, paths), []
        for path in sources:
            reader = Reader(**how)
            drafts = reader.items(inline) if path is None else reader.file(path)
            try:
                records.add(reader, drafts, is_alone=len(sources) == 1)
            except InputError as error:
                errors.append(str(error))
        if errors:
            raise InputError("\n".join(errors))
        if records.rejects and not records:
            raise InputError(f"none of the {len(records.rejects):,} records can be read")
        yield records
