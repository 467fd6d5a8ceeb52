"""A command's FILES, of which some may be folders."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from foldminer._io.lines import plain_name, source_name
from foldminer._io.text import printable
from foldminer.errors import InputError, OptionError

_SUFFIXES = (".fasta", ".fa", ".faa", ".fas", ".fsa", ".pep")


def sequence_files(files: Sequence[str], inline: Sequence[str]) -> list[str]:
    """The files to read: standard input if there are neither files nor sequences."""
    if not files and not inline:
        if sys.stdin.isatty():
            raise OptionError("give a FASTA file, or a sequence with -s")
        return ["-"]
    return [path for name in files for path in _fasta_files(name)]


def _fasta_files(name: str) -> list[str]:
    """A folder stands for the FASTA files in it."""
    folder = Path(name)
    if name.isalpha() and name.isupper() and not os.path.lexists(name):
        raise InputError(f"there is no file {printable(name, 60)}; give a sequence with -s")
    if name == "-" or not folder.is_dir():
        return [name]
    found = sorted(
        str(path)
        for path in folder.iterdir()
        if plain_name(path).suffix.lower() in _SUFFIXES and not path.name.startswith(".")
    )
    if not found:
        raise InputError(
            f"{source_name(folder)} is a folder with no files named {', '.join(_SUFFIXES)}; "
            "give the files themselves"
        )
    return found
