"""The owner of an output folder. Nothing else in foldminer removes results from one.

It removes only what the folder's own manifest lists, and never an input of the running command.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from os.path import lexists
from pathlib import Path, PurePosixPath

from foldminer._io.files import refuse_inputs
from foldminer._io.lines import Source
from foldminer._io.text import listed
from foldminer.errors import InputError
from foldminer.output.lock import locked

MANIFESTS = {"fold": "manifest.json", "reduce or learn": "summary.json"}
"""The file that lists the others, in the folder of each kind of command."""


@dataclass
class Owner:
    folder: Path
    kind: str
    listing: Callable[[Path], Iterable[str] | None]
    """Gives the files that a folder's manifest lists, or None if foldminer wrote none there."""
    inputs: Iterable[Source | None] = ()
    _is_held: Callable[[], bool] = field(default=lambda: False, init=False)

    def own_files(self) -> list[Path]:
        """The manifest comes last, so that a removal that is cut short can be repeated."""
        names = self.listing(self.folder)
        if names is None:
            return []
        inside = (name for name in names if not {"/", ".."} & set(PurePosixPath(name).parts))
        return [self.folder / name for name in (*inside, MANIFESTS[self.kind])]

    def check(self, names: Iterable[str] = (), *, overwrite: bool) -> None:
        """Refuse, changing nothing, unless a fresh start may write the files called `names`."""
        folder, own = self.folder, self.own_files()
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file, but results go into a folder")
        for kind, manifest in MANIFESTS.items():
            path = folder / manifest
            if not own and kind != self.kind and path.is_file() and _is_ours(path):
                raise InputError(f"{folder} holds the results of {kind}; choose another folder")
        refuse_inputs(own, self.inputs)
        wanted = [folder / name for name in (*names, MANIFESTS[self.kind])]
        if taken := [path.name for path in wanted if lexists(path) and path not in own]:
            raise InputError(
                f"{folder} holds {listed(taken)}, which foldminer did not write there and so will "
                "not replace; move that away, or choose another folder"
            )
        if not overwrite and (visible := sorted(path.name for path in folder.glob("[!.]*"))):
            raise InputError(
                f"{folder} is not empty ({listed(visible)}); choose another folder, or give "
                "--overwrite, which replaces only foldminer's own files"
            )

    @contextmanager
    def hold(self) -> Iterator[None]:
        """Lock the folder. One that was made for a run that fails at once is removed again."""
        is_new = not self.folder.exists()
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with locked(self.folder) as self._is_held:
                yield
        except Exception:
            with suppress(OSError):
                if is_new:
                    self.folder.rmdir()
            raise

    def confirm(self) -> None:
        """Call before writing. A run that was suspended may have lost the folder to another."""
        if not self._is_held():
            raise InputError(f"{self.folder} was taken over by another run of foldminer")

    def clear(self, names: Iterable[str], *, overwrite: bool) -> None:
        """Check again, now that the folder is held, and remove the earlier results."""
        self.confirm()
        self.check(names, overwrite=overwrite)
        own = self.own_files()
        for path in own:
            path.unlink(missing_ok=True)
        for parent in {path.parent for path in own} - {self.folder}:
            with suppress(OSError):
                parent.rmdir()


def _is_ours(manifest: Path) -> bool:
    with manifest.open("rb") as file:
        return b'"foldminer' in file.read(100)
