"""Single files that a command writes: checked before the work, and never left half written."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from foldminer._io.files import refuse_inputs, whole_file
from foldminer.cli.interrupt import unwind_on_interrupt
from foldminer.errors import InputError, OptionError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from foldminer.output.structure import Molecule

_PICTURES = {".png": "Software", ".svg": "Creator", ".pdf": "Creator"}
"""The field of each format that names the program."""
SIGNATURE = "drawn by foldminer"


def check_free(
    path: Path, overwrite: bool, is_ours: Callable[[Path], bool], inputs: Iterable[Any] = ()
) -> None:
    """Only a file that `is_ours` may be replaced, and only on request."""
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent} for {path.name}")
    refuse_inputs([path], inputs)
    if path.exists() and not (path.is_file() and is_ours(path)):
        raise InputError(
            f"{path} exists, and foldminer replaces only what it wrote; choose another name"
        )
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists; choose another name, or give --overwrite")


def check_signed(
    path: Path, suffix: str, mark: str, overwrite: bool, inputs: Iterable[Any] = ()
) -> None:
    """For a kind of file that foldminer knows as its own by a `mark` in it."""
    if path.suffix.lower() != suffix:
        raise OptionError(f"give a name that ends in {suffix}, not {path.name}")
    check_free(path, overwrite, lambda path: mark.encode() in path.read_bytes(), inputs)


@contextmanager
def saving(path: Path) -> Iterator[BinaryIO]:
    with unwind_on_interrupt(), whole_file(path) as file:
        yield file


def check_plot(path: Path, overwrite: bool) -> None:
    if path.suffix.lower() not in _PICTURES:
        raise OptionError(f"--plot writes {', '.join(_PICTURES)} files, not {path.name}")
    check_free(path, overwrite, lambda path: SIGNATURE.encode() in path.read_bytes())


def save_plot(figure: "Figure", path: Path) -> None:
    suffix = path.suffix.lower()
    with saving(path) as file:
        figure.savefig(file, format=suffix[1:], metadata={_PICTURES[suffix]: SIGNATURE})


def check_structure(path: Path, overwrite: bool, inputs: Iterable[Any]) -> None:
    if path.suffix.lower() not in (".pdb", ".cif"):
        raise OptionError(f"-o writes a .pdb or .cif file, not {path.name}")
    mark = re.compile(rb"(?m)^(REMARK 999 )?FOLDMINER (MOVED|LATTICE) ")
    check_free(path, overwrite, lambda path: bool(mark.search(path.read_bytes())), inputs)


def save_structure(molecule: "Molecule", path: Path) -> None:
    from foldminer.output.structure import as_mmcif, as_pdb

    is_pdb = path.suffix.lower() == ".pdb"
    text = as_pdb(molecule) if is_pdb else as_mmcif(molecule)
    if is_pdb and re.search(r"(?m)^ATOM.{74,}\S", text):
        raise InputError(f"this structure does not fit the columns of PDB; write {path.stem}.cif")
    with saving(path) as file:
        file.write(text.encode())
