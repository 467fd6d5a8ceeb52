"""A file as lines of text, whatever it was compressed with or encoded in."""

import codecs
import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from os import PathLike
from pathlib import Path
from typing import Any

from foldminer._io.text import note, printable
from foldminer._io.workbook import workbook_lines
from foldminer.errors import InputError, OptionError

Source = str | PathLike[str]
"""A file's path, or "-" for standard input."""

_BLOCK_BYTES = 1 << 18
_NOT_WESTERN = re.compile(rb"[\xa1-\xff]{4}")
"""No language of Windows-1252 has four such letters in a row, though it can decode them."""
_chosen: ContextVar[dict[str, str]] = ContextVar("chosen")


@contextmanager
def reading_as(**choices: str | None) -> Iterator[None]:
    """Within the block, text files have this `encoding`, and workbooks are read at this `sheet`."""
    try:
        "".encode(choices.get("encoding") or "ascii")
    except LookupError:
        raise OptionError(f"unknown encoding {choices['encoding']!r}; try gbk or cp1250") from None
    token = _chosen.set(_chosen.get({}) | {key: one for key, one in choices.items() if one})
    try:
        yield
    finally:
        _chosen.reset(token)


def source_name(path: Source) -> str:
    return "standard input" if str(path) == "-" else printable(str(path))


def plain_name(path: Source) -> Path:
    """A file's name without the suffix of its compression."""
    return Path("stdin" if path == "-" else re.sub(r"(?i)\.(gz|bz2|xz|zst)$", "", Path(path).name))


@contextmanager
def open_bytes(path: Source) -> Iterator[Any]:
    """The file's bytes, decompressed. Whatever goes wrong with them is an `InputError`."""
    from xopen import xopen

    try:
        raw: Any = nullcontext(sys.stdin.buffer) if path == "-" else io.FileIO(path)
        raw.name = ""  # or xopen would trust the suffix over the content
        with raw as file, xopen(io.BufferedReader(file), "rb", threads=0) as stream:
            yield stream
    except (InputError, MemoryError, Warning):
        raise
    except (UnicodeError, LookupError):
        raise InputError(
            f"{source_name(path)}: this is not text in Unicode, Windows-1252 or an encoding that "
            "you gave. Name its encoding with --encoding, such as gbk or cp932, or save it as UTF-8"
        ) from None
    except Exception as error:  # each decompressor has errors of its own
        cause = getattr(error, "strerror", None) or f"it is damaged or cut off ({error})"
        raise InputError(f"{source_name(path)}: {cause}") from error


def read_lines(path: Source) -> Iterator[str]:
    """Each line without its end, in constant memory. A workbook's rows come as CSV."""
    name, chosen = source_name(path), _chosen.get({})
    decoder, newlines, rest = None, io.IncrementalNewlineDecoder(None, translate=True), ""
    with open_bytes(path) as stream:
        if stream.peek(4).startswith(b"PK\3\4"):
            yield from workbook_lines(stream.read(), name, chosen.get("sheet"))
        while block := stream.read(_BLOCK_BYTES):
            is_wide = b"\0" in block and block.count(0) > len(block) // 8
            block += b"" if is_wide else stream.readline()
            if decoder is None and (is_wide or not block.isascii()):
                encoding = chosen.get("encoding") or _encoding(block, is_wide, name)
                decoder = codecs.getincrementaldecoder(encoding)()
            text = newlines.decode(decoder.decode(block) if decoder else block.decode())
            if "\0" in text:
                raise InputError(f"{name}: this is not plain text, since it holds NUL bytes")
            *lines, rest = (rest + text.replace("\ufeff", "")).split("\n")
            yield from lines
    yield rest


def _encoding(block: bytes, is_wide: bool, name: str) -> str:
    from charset_normalizer import from_bytes

    wide = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
    narrow = ["utf_8"] if _NOT_WESTERN.search(block) else ["utf_8", "cp1252"]
    matches = from_bytes(block, cp_isolation=wide if is_wide else narrow, threshold=100)
    # The library ranks by likeness to prose, which would misread valid UTF-8 among numbers.
    best = sorted((match.encoding for match in matches), key=lambda one: one != "utf_8")[0]
    if best == "cp1252":
        note(f"{name}: read as Windows-1252; if it has another encoding, give --encoding")
    return best
