"""Where results wait for their turn."""

import json
import shutil
from collections.abc import Iterator, MutableMapping
from dataclasses import asdict
from pathlib import Path

from foldminer.output.folder.lines import Lines


class WaitingBatches(MutableMapping[int, Lines]):
    """Lines that were ready before their turn, a file a batch, so that a crash loses none."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _path(self, start: int) -> Path:
        return self._folder / f"{start}.json"

    def __getitem__(self, start: int) -> Lines:
        try:
            return Lines(**json.loads(self._path(start).read_bytes()))
        except (FileNotFoundError, ValueError):  # a crash may have left only a part
            raise KeyError(start) from None

    def __setitem__(self, start: int, lines: Lines) -> None:
        self._folder.mkdir(exist_ok=True)
        self._path(start).write_text(json.dumps(asdict(lines)))

    def __delitem__(self, start: int) -> None:
        self._path(start).unlink()

    def __iter__(self) -> Iterator[int]:
        return (int(path.stem) for path in self._folder.glob("*.json"))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def remove(self) -> None:
        if self._folder.exists():
            shutil.rmtree(self._folder)
