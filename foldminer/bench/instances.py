"""The published benchmarks and the known proteins that ship with the package."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from foldminer.errors import OptionError
from foldminer.sequences import read_fasta

KNOWN = Path(__file__).with_name("known")
_CLASSICS = 11
"""The table starts with these, 2D20 to 2D100b."""


@dataclass(frozen=True)
class Instance:
    name: str
    lattice: str
    sequence: str
    best_known: int | None
    """The lowest published energy under the HP model."""


@cache
def published() -> dict[str, Instance]:
    """The published HP benchmarks, by name."""
    with (KNOWN / "benchmarks.tsv").open(encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))
    return {
        row["name"]: Instance(row["name"], row["lattice"], row["sequence"], int(row["best_known"]))
        for row in rows
    }


def known_proteins() -> list[Instance]:
    """Real proteins on the square lattice, whose lowest energies nobody has published."""
    records = read_fasta(KNOWN / "known_proteins.fasta")
    return [Instance(record.id, "square", record.sequence, None) for record in records]


def choose(names: Iterable[str]) -> list[Instance]:
    """The instances of the suites and single benchmarks named, in any letter case, each once."""
    everything = [*published().values(), *known_proteins()]
    suites = {one.name.lower(): [one] for one in everything} | {
        "classic": everything[:_CLASSICS],
        "proteins": known_proteins(),
        "all": everything,
    }
    for one in published().values():
        suites.setdefault(one.lattice, []).append(one)
    chosen: list[Instance] = []
    for name in names:
        if name.lower() not in suites:
            raise OptionError(
                f"unknown benchmark {name!r}; choose classic, proteins, square, cubic, fcc, all, "
                f"or one of {', '.join(one.name for one in everything)}"
            )
        chosen += suites[name.lower()]
    return list(dict.fromkeys(chosen))
