"""The published benchmarks and known proteins that ship with the package, and users' tables."""

import csv
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from foldminer._io.lines import plain_name, read_lines, source_name
from foldminer._io.numbers import MISSING, parse_number
from foldminer._io.table import read_table
from foldminer._io.text import listed, note, printable
from foldminer.errors import InputError, OptionError
from foldminer.lattice import LATTICES, EnergyModel, get_lattice, get_model
from foldminer.sequences import Record, as_records, read_fasta

KNOWN = Path(__file__).with_name("known")
_CLASSICS = 11
"""The table starts with these, 2D20 to 2D100b."""
_ENERGY_COLUMNS = ("best_known", "best known", "optimum", "target", "energy", "e*")
_ROUNDING = 0.01
"""An energy this near to a whole number of a model's units is taken to mean it."""


@dataclass(frozen=True)
class Instance:
    name: str
    lattice: str
    sequence: str
    """A pattern in the model's letters, or a protein."""
    best_known: float | None
    model: str = "hp"
    standing: str = ""
    """Of `best_known`: optimal, seen in some fold, or only a bound. Empty if that is not known."""


@cache
def published() -> dict[str, Instance]:
    """The classic HP benchmarks, by name."""
    return _shipped("benchmarks.tsv")


@cache
def catalogue() -> dict[str, Instance]:
    """Every benchmark that has an energy, by its name in lower case."""
    both = published() | _shipped("more_benchmarks.tsv")
    return {name.lower(): instance for name, instance in both.items()}


def named(name: str) -> Instance | None:
    return catalogue().get(name.strip().lower())


def _shipped(file: str) -> dict[str, Instance]:
    instances = {}
    with (KNOWN / file).open(encoding="utf-8") as lines:
        for row in csv.DictReader(lines, delimiter="\t"):
            energy = row.get("best_known") or row["energy"]
            instances[row["name"]] = Instance(
                row["name"],
                row["lattice"],
                row["sequence"],
                float(energy) if "." in energy else int(energy),
                row.get("model", "hp"),
                row.get("standing", "optimal" if row.get("proven") == "yes" else ""),
            )
    return instances


def known_proteins() -> list[Instance]:
    """Real proteins on the square lattice, whose lowest energies nobody has published."""
    records = read_fasta(KNOWN / "known_proteins.fasta")
    return [Instance(record.id, "square", record.sequence, None) for record in records]


def choose(names: Iterable[str], **for_tables: str) -> list[Instance]:
    """The instances of the suites, single benchmarks and files named, each once.

    `for_tables` are keywords of `read_instances`.
    """
    everything = [*catalogue().values(), *known_proteins()]
    suites = {
        "classic": everything[:_CLASSICS],
        "proteins": known_proteins(),
        "643d": [one for one in everything if one.name.startswith("643d")],
        **{name: [one for one in catalogue().values() if one.lattice == name] for name in LATTICES},
        "all": everything,
    }
    suites = {name: suite for name, suite in suites.items() if suite}
    by_name = suites | {one.name.lower(): [one] for one in everything}
    names = list(names)
    if for_tables and all(name.lower() in by_name for name in names):
        raise OptionError(
            f"--{next(iter(for_tables))} is for a table of your own; each benchmark has its own"
        )
    chosen: list[Instance] = []
    for name in names:
        if name.lower() in by_name:
            chosen += by_name[name.lower()]
        elif name == "-" or os.path.lexists(name):
            chosen += read_instances(name, **for_tables)
        else:
            raise OptionError(
                f"there is no benchmark or file {printable(name, 200)!r}; choose "
                f"{', '.join(suites)}, or one of {', '.join(one.name for one in everything)}"
            )
    return list(dict.fromkeys(chosen))


def read_instances(
    path: str, lattice: str = "square", model: str = "hp", alphabet: str = "auto"
) -> list[Instance]:
    """A table of sequences and energies. `lattice` and `model` are for rows that name none."""
    table = read_table(read_lines(path), source_name(path))
    columns = {
        "name": table.find("name", "id"),
        "sequence": table.require("sequence", "seq", "pattern"),
        "energy": table.find(*_ENERGY_COLUMNS),
        **{key: table.find(key) for key in ("lattice", "model", "standing")},
    }
    if columns["energy"] is None:
        note(
            f"{table.name}: there is no column 'energy' among {listed(table.header)}, "
            "so each target is the best of its runs"
        )
    instances, read_model = [], cache(get_model)
    for number, (line, cells) in enumerate(table.records(), 1):
        row = {key: "" if at is None else cells[at] for key, at in columns.items()}
        name = row["name"] or f"{plain_name(path).stem}_{number}"
        try:
            energies = read_model(row["model"] or model)
            [record] = as_records(
                [Record(name, row["sequence"])], alphabet=alphabet, model=energies
            )
            instance = Instance(
                name,
                get_lattice(row["lattice"] or lattice).name,
                record.sequence if record.is_pattern else energies.pattern(record.sequence),
                _energy(row["energy"], energies),
                row["model"] or model,
                row["standing"],
            )
        except (InputError, OptionError) as error:
            raise InputError(f"{table.name}, line {line}: {error}") from None
        instances.append(instance)
    if not instances:
        raise InputError(f"{table.name}: the table has no rows")
    return instances


def _energy(cell: str, model: EnergyModel) -> float | None:
    if cell in MISSING:
        return None
    value = parse_number(cell, "." if "." in cell else ",")
    if value is None or not abs(value) < 2**53:
        raise InputError(f"the energy {printable(cell, 40)!r} is not a number")
    if "." not in cell and parse_number(cell, ".") not in (None, value):
        raise InputError(f"the comma in {cell} may mark decimals or thousands")
    if value > 0:
        raise InputError(f"a best energy is 0 or less; did you mean {-value:g}?")
    units = value / model.unit
    return model.energy(round(units)) if abs(units - round(units)) < _ROUNDING else value
