"""Writing that survives being killed at any moment."""

import os
from collections.abc import Iterable
from pathlib import Path

from foldminer._io.files import whole_file
from foldminer.output.folder.names import PARTIAL


def append(path: Path, data: bytes) -> None:
    """Add to a file, and return once the disk has it."""
    with path.open("ab") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def replace(path: Path, pieces: Iterable[str]) -> None:
    """Write a text file, so that `path` never holds only a part of it."""
    with whole_file(path, PARTIAL) as file:
        file.writelines(piece.encode() for piece in pieces)
