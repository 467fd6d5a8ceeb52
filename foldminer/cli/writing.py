"""Single files that a command writes: checked before the work, and never left half written."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from foldminer._io.files import refuse_inputs, whole_file
from foldminer.cli.interrupt import unwind_on_interrupt
from foldminer.errors import InputError, OptionError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PICTURES = {".png": "Software", ".svg": "Creator", ".pdf": "Creator"}
"""The field of each format that names the program."""
_SIGNATURE = "drawn by foldminer"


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


def check_plot(path: Path, overwrite: bool) -> None:
    if path.suffix.lower() not in _PICTURES:
        raise OptionError(f"--plot writes {', '.join(_PICTURES)} files, not {path.name}")
    check_free(path, overwrite, lambda path: _SIGNATURE.encode() in path.read_bytes())


def save_plot(figure: "Figure", path: Path) -> None:
    suffix = path.suffix.lower()
    with unwind_on_interrupt(), whole_file(path) as file:
        figure.savefig(file, format=suffix[1:], metadata={_PICTURES[suffix]: _SIGNATURE})
