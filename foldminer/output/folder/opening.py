"""Taking a results folder for one run: a new one, or one to resume, and never another's."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from foldminer import __version__
from foldminer._io.lines import Source
from foldminer._io.text import note
from foldminer.errors import InputError
from foldminer.output.folder import names
from foldminer.output.folder.growing import ResultsFolder
from foldminer.output.folder.lines import Lines
from foldminer.output.folder.manifest import REMEDY, Manifest
from foldminer.output.folder.waiting import WaitingBatches
from foldminer.output.owner import Owner

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def open_folder(
    folder: Path,
    wanted: Manifest,
    headers: Lines,
    inputs: Iterable[Source | None],
    *,
    overwrite: bool,
) -> Iterator[ResultsFolder]:
    """Lock `folder` for as long as the block lasts. A new one's tables begin with `headers`."""
    owner = Owner(folder, "fold", _listing, inputs)
    _resumable(owner, wanted, overwrite)  # so that a refused folder is not even given a lock file
    with _explaining_full_disk(folder), owner.hold():
        manifest = _resumable(owner, wanted, overwrite)
        if manifest is None:
            owner.clear(names.ALWAYS, overwrite=overwrite)
            WaitingBatches(folder / names.WAITING).remove()
            wanted.write(folder)
        elif manifest.foldminer != __version__ and manifest.records_done < manifest.records:
            WaitingBatches(folder / names.WAITING).remove()  # it may have cut other batches
            note(f"{folder} was begun by foldminer {manifest.foldminer}, whose folds are kept")
        yield ResultsFolder(owner, manifest or wanted, headers)


def _listing(folder: Path) -> list[str] | None:
    manifest = Manifest.read(folder)
    return None if manifest is None else manifest.files


def _resumable(owner: Owner, wanted: Manifest, overwrite: bool) -> Manifest | None:
    """The manifest of an earlier start of the same run, or None if a fresh start is allowed."""
    found = Manifest.read(owner.folder)
    if found and not overwrite:
        if reasons := found.differences(wanted):
            raise InputError(f"{owner.folder} was made with {', '.join(reasons)}; {REMEDY}")
        return found
    if found and found.records and not wanted.records:
        raise InputError(f"the input has no sequences, so the results in {owner.folder} are kept")
    owner.check(names.ALWAYS, overwrite=overwrite)
    return None


@contextmanager
def _explaining_full_disk(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        message = f"{folder}: {error.strerror}. Make room, and the same command will resume"
        raise OSError(message) from error
