"""A landscape as the rows of a table, or as text for a person."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, fields
from decimal import Decimal
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from foldminer._io.columns import aligned
from foldminer._io.text import printable
from foldminer.results.landscape import QUANTITIES, Landscape, Mutant

Rows = Iterator[dict[str, Any]]
_TARGET_FIELDS = ("energy", "probability", "free_energy", "free_energy_error", "is_native")
_MOST_SHOWN = 60


class LandscapeTable(NamedTuple):
    columns: tuple[str, ...]
    """Every row also begins with the id, and with whether the landscape is exact."""
    rows: Callable[[Landscape, ArrayLike | None], Rows]


def _summary(landscape: Landscape, _: ArrayLike | None) -> Rows:
    target = landscape.target
    row = {
        "length": len(landscape.pattern),
        "fraction_folded": landscape.fraction_folded(landscape.temperature),
        "moves": landscape.ground_states[0],
        **{f"target_{name}": getattr(target, name, None) for name in _TARGET_FIELDS},
    }
    others = [name for name in TABLES["summary"].columns if name not in row]
    yield row | {name: getattr(landscape, name) for name in others}


def _states(landscape: Landscape, _: ArrayLike | None) -> Rows:
    logs, errors = landscape.log_walks, landscape.log_walks_error
    for energy, walks in landscape.walks.items():
        yield {
            "energy": energy,
            "walks": walks if landscape.exact else f"{Decimal(walks):.4g}",
            "log_walks": logs[energy],
            "log_walks_error": errors[energy],
        }


def _ground(landscape: Landscape, _: ArrayLike | None) -> Rows:
    shared = {
        name: getattr(landscape, name) for name in TABLES["ground"].columns if name != "moves"
    }
    return ({**shared, "moves": moves} for moves in landscape.ground_states)


def _thermo(landscape: Landscape, temperatures: ArrayLike | None) -> Rows:
    table = landscape.thermodynamics(temperatures)
    return (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))


def _mutants(landscape: Landscape, _: ArrayLike | None) -> Rows:
    return map(asdict, landscape.mutants or ())


TABLES = {
    "summary": LandscapeTable(
        (
            *("length", "energy", "lower_bound", "degeneracy", "gap", "folding_temperature"),
            *("temperature", "fraction_folded", *(f"target_{name}" for name in _TARGET_FIELDS)),
            *("lattice", "model", "moves", "pattern"),
        ),
        _summary,
    ),
    "states": LandscapeTable(("energy", "walks", "log_walks", "log_walks_error"), _states),
    "ground": LandscapeTable(
        ("energy", "degeneracy", "lattice", "model", "moves", "pattern"), _ground
    ),
    "thermo": LandscapeTable(
        ("temperature", *QUANTITIES, "fraction_folded", *(f"{q}_error" for q in QUANTITIES)),
        _thermo,
    ),
    "mutants": LandscapeTable(tuple(field.name for field in fields(Mutant)), _mutants),
}


def as_text(landscape: Landscape, table: str | None, temperatures: ArrayLike | None) -> str:
    """The main facts, then a table. If none is named, that is the start of the states."""
    chosen = TABLES[table or "states"]
    rows = list(chosen.rows(landscape, temperatures)) if table != "summary" else []
    shown = rows if table else rows[:_MOST_SHOWN]
    columns = [name for name in chosen.columns if not (landscape.exact and name.endswith("_error"))]
    lines = aligned([columns, *([_cell(row[name]) for name in columns] for row in shown)])
    if hidden := len(rows) - len(shown):
        lines.append(f"and {hidden:,} higher energies; --table states lists them all")
    return "\n".join([*_facts(landscape), "", *([*lines, ""] if rows else [])]) + "\n"


def _facts(landscape: Landscape) -> Iterator[str]:
    kind = "exact" if landscape.exact else "estimated by sampling"
    yield (
        f"{printable(landscape.id, 60)}: {len(landscape.pattern):,} residues, "
        f"{landscape.lattice} lattice, {printable(landscape.model)}; {kind}"
    )
    if landscape.exact:
        yield f"ground state: energy {landscape.energy}, degeneracy {landscape.degeneracy:,}"
    else:
        yield f"lowest energy met: {landscape.energy}; lower bound: {landscape.lower_bound}"
    yield f"moves: {landscape.ground_states[0]}"
    folded = _cell(landscape.fraction_folded(landscape.temperature))
    yield f"fraction folded at temperature {landscape.temperature:g}: {folded}"
    yield f"folding temperature: {_cell(landscape.folding_temperature)}"
    if target := landscape.target:
        error = "" if landscape.exact else f" +/- {_cell(target.free_energy_error)}"
        yield (
            f"target: energy {target.energy}, probability {_cell(target.probability)}, "
            f"free energy of folding {_cell(target.free_energy)}{error}"
        )


def _cell(value: Any) -> str:
    if value is None:
        return "undefined"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:.6g}" if isinstance(value, float) else printable(value)
