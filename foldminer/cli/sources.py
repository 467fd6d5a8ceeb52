"""A command's FILES, of which some may be folders."""

import os
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from foldminer._io.lines import plain_name, source_name
from foldminer._io.text import printable
from foldminer.errors import InputError, OptionError
from foldminer.lattice import ModelLike
from foldminer.sequences import Input, read_input
from foldminer.sequences.reading import Objection

_SUFFIXES = (".fasta", ".fa", ".faa", ".fas", ".fsa", ".pep")
_STRUCTURE_SUFFIXES = (".pdb", ".ent", ".cif", ".mmcif")


def open_sequences(
    given: Mapping[str, Any], model: ModelLike = "hp", objection: Objection | None = None
) -> AbstractContextManager[Input]:
    """What `options.sequence_input` gave: standard input if neither files nor sequences."""
    files, inline = given["files"], given["inline"]
    if not files and not inline and sys.stdin.isatty():
        raise OptionError("give a FASTA file, or a sequence with -s")
    paths = [path for name in files for path in _fasta_files(name)] or ["-"] * (not inline)
    how = {name: given[name] for name in ("alphabet", "skip_invalid")}
    return read_input(paths, inline, model=model, objection=objection, **how)


def _fasta_files(name: str) -> list[str]:
    """A folder stands for the FASTA files in it or, if it has none, for its structures."""
    folder = Path(name)
    if name.isalpha() and name.isupper() and not os.path.lexists(name):
        raise InputError(f"there is no file {printable(name, 60)}; give a sequence with -s")
    if name == "-" or not folder.is_dir():
        return [name]
    paths = sorted(str(path) for path in folder.iterdir() if not path.name.startswith("."))
    found = [path for path in paths if plain_name(path).suffix.lower() in _SUFFIXES] or [
        path for path in paths if plain_name(path).suffix.lower() in _STRUCTURE_SUFFIXES
    ]
    if not found:
        raise InputError(
            f"{source_name(folder)} is a folder with no files named {', '.join(_SUFFIXES)}; "
            "give the files themselves"
        )
    return found
