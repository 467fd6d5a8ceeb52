"""Check and score folds made elsewhere."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, TypedDict, Unpack, overload

from numpy.typing import ArrayLike

from foldminer._io.keywords import build, public
from foldminer._io.lines import Source, reading_as
from foldminer.errors import InputError
from foldminer.lattice import Lattice, ModelLike, get_model
from foldminer.results.fold import Fold
from foldminer.scoring.entries import Entry, entry_of, read_entries
from foldminer.scoring.referee import Referee
from foldminer.scoring.results import Score, Scores
from foldminer.sequences.reading import Sequences


class _Keywords(TypedDict, total=False):
    lattice: str | Lattice | None
    model: ModelLike | None
    hydrophobic: str | None
    alphabet: str
    form: str
    families: Source | None
    residue_model: Source | None
    encoding: str | None


_OneFold = str | Fold | Sequence[int]


@overload
def score(sequence: Fold, **_: Unpack[_Keywords]) -> Score: ...
@overload
def score(sequence: Source, **_: Unpack[_Keywords]) -> Score | list[Score]: ...
@overload
def score(sequence: Sequences, fold: _OneFold, **_: Unpack[_Keywords]) -> Score: ...
@overload
def score(sequence: Sequences, fold: PathLike, **_: Unpack[_Keywords]) -> Score | list[Score]: ...
@overload
def score(sequence: Sequences, fold: ArrayLike, **_: Unpack[_Keywords]) -> Score | Scores: ...
@public
def score(
    sequence: Any,
    fold: Any = None,
    *,
    lattice: str | Lattice | None = None,
    model: ModelLike | None = None,
    hydrophobic: str | None = None,
    alphabet: str = "auto",
    form: str = "auto",
    families: Source | None = None,
    residue_model: Source | None = None,
    encoding: str | None = None,
) -> Score | Scores | list[Score]:
    """Check a fold made elsewhere, and give its energy and criteria.

    Parameters
    ----------
    sequence : as for `fold`; a `Fold` or a file's path may also stand here alone
    fold : moves, prospr's list, points, an array with a fold in each row, a `Fold` or a path
    lattice, model : as for `fold`; by default the file's, or else the fold's lattice and hp
    hydrophobic, alphabet, families, residue_model : as for `fold`
    form : absolute, relative, prospr, latpack, qiskit, qiskit-bits, coordinates, or auto
    encoding : that of a file in neither Unicode nor Windows-1252

    Returns
    -------
    Score; for an array of folds, Scores; for a file with several, a list of Score

    Examples
    --------
    >>> foldminer.score("HPPH", "RUL").energy
    -1
    >>> foldminer.score("HPPH", ["RUL", "RLR"]).valid.tolist()
    [True, False]
    """
    model = None if model is None else get_model(model, hydrophobic)
    referee = build(Referee, locals())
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
