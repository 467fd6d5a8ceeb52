"""Check and score folds made elsewhere."""

from os import PathLike
from typing import Any

from foldminer._io.lines import reading_as
from foldminer.errors import InputError
from foldminer.results.fold import Fold
from foldminer.scoring.entries import Entry, entry_of, read_entries
from foldminer.scoring.referee import Referee


def score(sequence: Any, fold: Any = None, *, encoding: str | None = None, **settings: Any) -> Any:
    """The validity, energy and criteria of a fold of `sequence`.

    `fold` is absolute or relative moves, prospr's move list, or coordinates, and gives a `Score`.
    An array with a fold in each row gives `Scores`, whose `valid` and `energy` are arrays.
    A `Fold` or a file's path may stand alone or after a sequence: a file with one fold, such as
    a PDB file, gives a `Score`, and one with several gives a list of them.

    The settings are `lattice`, `model`, `hydrophobic`, `alphabet`, `families` and
    `residue_model`, as for `fold`, and `form`: "absolute", "relative", "prospr" or "coordinates".
    """
    referee = Referee(**settings)
    if fold is None:
        sequence, fold = None, sequence
        if not isinstance(fold, Fold) and not _is_path(fold):
            raise InputError("score takes a sequence and a fold, or else a Fold or a file's path")
    own = {} if sequence is None else {"sequence": sequence, "pattern": "", "alphabet": "auto"}
    if _is_path(fold):
        with reading_as(encoding=encoding):
            entries = read_entries(fold)
        scores = referee.score_each([entry._replace(**own) for entry in entries])
        return scores[0] if len(scores) == 1 else scores
    entry = entry_of(fold.as_dict()) if isinstance(fold, Fold) else Entry(fold)
    return referee.score(entry._replace(**own))


def _is_path(fold: Any) -> bool:
    """No fold that is written out ends in a dot and letters."""
    if isinstance(fold, str):
        return "." in fold and fold.rpartition(".")[2].isalpha()
    return isinstance(fold, PathLike)
