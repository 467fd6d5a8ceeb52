"""A folder of format 1, whose manifest lists no files, brought to format 2."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from foldminer._io.jsonl import json_records
from foldminer.output.folder import names


def migrated(fields: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Format 1 wrote its other files once the tables were whole, and named drawings after folds."""
    written = []
    if fields["records_done"] == fields["records"]:
        written = [*names.SUMMARIES]
        with suppress(OSError), (folder / names.REJECTS).open("rb") as file:
            written += [names.REJECTS] * file.read(30).startswith(b"source\tline\tid\treason\n")
        with (
            suppress(OSError, ValueError, KeyError),
            (folder / names.FOLDS_JSONL).open(encoding="utf-8") as file,
        ):
            for number, record in json_records(file, file.name):
                stem = names.drawing(number, record["id"], "")
                is_pdb = (folder / f"{stem}.pdb").exists()
                written += [f"{stem}.svg", f"{stem}.pdb" if is_pdb else f"{stem}.cif"]
    found = [name for name in written if (folder / name).is_file()]
    return fields | {"format": 2, "files": sorted([*names.TABLES, *found])}
