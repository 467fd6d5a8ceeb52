"""The growing tables of a results folder, kept so that a run can die at any moment.

Lines reach the disk first, and only then does the manifest count them. Whatever a table holds
beyond the manifest's count is the remains of a crash, and is cut off when the run resumes.
"""

import os
from pathlib import Path

from foldminer._io.text import listed, note
from foldminer.errors import InputError
from foldminer.output.folder import durable
from foldminer.output.folder.lines import Lines
from foldminer.output.folder.manifest import REMEDY, Extent, Manifest
from foldminer.output.folder.names import WAITING
from foldminer.output.folder.waiting import WaitingBatches
from foldminer.output.owner import Owner


class ResultsFolder:
    def __init__(self, owner: Owner, manifest: Manifest, headers: Lines) -> None:
        """Take up a folder where its manifest leaves off."""
        self._owner, self.manifest = owner, manifest
        self.path = owner.folder
        self.waiting = WaitingBatches(self.path / WAITING)
        if manifest.tables:
            self._cut_remains()
        else:
            for name in headers.tables:
                (self.path / name).write_bytes(b"")
            self.add([headers])

    @property
    def done(self) -> int:
        """How many records the tables hold."""
        return self.manifest.records_done

    def add(self, batches: list[Lines]) -> None:
        """Append the lines of the next records."""
        self._owner.confirm()
        tables = self.manifest.tables
        for name in batches[0].tables:
            data = "".join(lines.tables[name] for lines in batches).encode()
            durable.append(self.path / name, data)
            tables[name] = tables.get(name, Extent()).plus(data)
        self.manifest.records_done += sum(lines.records for lines in batches)
        self.manifest.write(self.path)

    def register(self, names: list[str]) -> set[str]:
        """Enter in the manifest those of these files that are not there, and so may be written."""
        self._owner.confirm()
        known = set(self.manifest.files)
        missing = {name for name in names if not os.path.lexists(self.path / name)}
        if foreign := sorted(set(names) - missing - known):
            note(f"{self.path}: kept {listed(foreign)}, which foldminer did not write")
        if missing - known:
            self.manifest.files = sorted(known | missing)
            self.manifest.write(self.path)
        return missing

    def _cut_remains(self) -> None:
        extents = {self.path / name: extent for name, extent in self.manifest.tables.items()}
        for path, extent in extents.items():
            if not self._is_intact(path, extent):
                raise InputError(
                    f"{path} was changed or removed after foldminer wrote it; {REMEDY}"
                )
        for path, extent in extents.items():
            if path.stat().st_size > extent.size:
                os.truncate(path, extent.size)

    def _is_intact(self, path: Path, extent: Extent) -> bool:
        if not path.is_file():
            return False
        may_have_remains = self.done < self.manifest.records
        return (may_have_remains or path.stat().st_size == extent.size) and extent.begins(path)
