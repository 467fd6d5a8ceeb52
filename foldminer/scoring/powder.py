"""The CSV of the Protein Pow(d)er course: a letter and prospr's move a row, and then the score."""

from typing import TYPE_CHECKING, Any

from foldminer._io.numbers import parse_number
from foldminer._io.table import Table
from foldminer._io.text import printable
from foldminer.errors import InputError

if TYPE_CHECKING:
    from foldminer.scoring.results import Score


def is_powder(table: Table) -> bool:
    return table.find("amino") is not None and table.find("fold") is not None


def powder_record(table: Table) -> dict[str, Any]:
    """The course's energies are those of hp, or with C those of hpc."""
    amino, fold = table.require("amino"), table.require("fold")
    rows = [(line, cells[amino], cells[fold]) for line, cells in table.records()]
    claimed = rows.pop()[2] if rows and rows[-1][1].lower() == "score" else ""
    if not rows:
        raise InputError(f"{table.name}: there are no residues")
    for line, letter, move in rows:
        is_move = parse_number(move, ".") is not None or (not move and line == rows[-1][0])
        if len(letter) != 1 or not is_move:
            raise InputError(
                f"{table.name}, line {line}: each row has one letter and its move, and only the "
                f"last the score, but this has {printable(f'{letter},{move}', 40)!r}"
            )
    letters = "".join(letter for _, letter, _ in rows).upper()
    record = {"prospr": " ".join(move for *_, move in rows), "energy": claimed}
    if set(letters) <= set("HPC"):
        return record | {"pattern": letters, "model": "hpc" if "C" in letters else "hp"}
    return record | {"sequence": letters}


def as_powder(score: "Score") -> str:
    if score.model not in ("hp", "hpc"):
        raise InputError(f"the course's CSV is for the models hp and hpc, not {score.model}")
    rows = [("amino", "fold"), *zip(score.pattern, [*score.prospr, 0], strict=True)]
    return "".join(f"{first},{second}\n" for first, second in [*rows, ("score", score.energy)])
