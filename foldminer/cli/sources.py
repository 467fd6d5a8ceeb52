"""A command's FILES, of which some may be folders."""

import os
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from foldminer._io.lines import plain_name, source_name
from foldminer._io.text import note, printable
from foldminer.errors import InputError, OptionError
from foldminer.lattice import ModelLike
from foldminer.sequences import Input, Record, read_input
from foldminer.sequences.reading import Objection
from foldminer.structure import STRUCTURE_SUFFIXES

_SUFFIXES = (".fasta", ".fa", ".faa", ".fas", ".fsa", ".pep")


def open_sequences(
    given: Mapping[str, Any], model: ModelLike = "hp", objection: Objection | None = None
) -> AbstractContextManager[Input]:
    """What `options.sequence_input` gave: standard input if neither files nor sequences."""
    files, inline = given["files"], given["inline"]
    if not files and not inline and sys.stdin.isatty():
        raise OptionError("give a FASTA file, or a sequence with -s")
    paths = [path for name in files for path in _fasta_files(name)] or ["-"] * (not inline)
    how = {name: given[name] for name in ("alphabet", "skip_invalid")}
    sequences = [spelled_out(text, given) for text in inline]
    return read_input(paths, sequences, model=model, objection=objection, **how)


def spelled_out(text: str, given: Mapping[str, Any] | None = None) -> str | Record:
    """What was typed after -s, or the benchmark that it names. A name sets no other option."""
    if text.isalpha() and not text.islower():
        return text
    from foldminer.bench.instances import named

    if (instance := named(text)) is None or instance.sequence == text.upper():
        return text
    own = {"lattice": instance.lattice, "model": instance.model}
    used = {key: str((given or {}).get(key, own[key])).lower() for key in own}
    if text.isalpha() or used != own:
        note(
            f"{instance.name} names a benchmark, whose energy of {instance.best_known} is for "
            f"--lattice {instance.lattice} --model {instance.model}"
        )
    return Record(instance.name, instance.sequence)


def _fasta_files(name: str) -> list[str]:
    """A folder stands for the FASTA files in it or, if it has none, for its structures."""
    folder = Path(name)
    if name.isalpha() and name.isupper() and not os.path.lexists(name):
        raise InputError(f"there is no file {printable(name, 60)}; give a sequence with -s")
    if name == "-" or not folder.is_dir():
        return [name]
    paths = sorted(str(path) for path in folder.iterdir() if not path.name.startswith("."))
    found = [path for path in paths if plain_name(path).suffix.lower() in _SUFFIXES] or [
        path for path in paths if plain_name(path).suffix.lower() in STRUCTURE_SUFFIXES
    ]
    if not found:
        raise InputError(
            f"{source_name(folder)} is a folder with no files named {', '.join(_SUFFIXES)}; "
            "give the files themselves"
        )
    return found
