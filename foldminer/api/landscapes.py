"""Whole energy landscapes, and the sequences that design a fold. See docs/landscape.md."""

from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any

from foldminer._io.text import printable
from foldminer.errors import InputError
from foldminer.lattice import Conformation
from foldminer.results.landscape import Landscape
from foldminer.sequences import Record, as_records
from foldminer.thermo import design
from foldminer.thermo.contact_sets import contact_sets
from foldminer.thermo.density import Progress
from foldminer.thermo.plot import plot_landscape
from foldminer.thermo.settings import LandscapeOptions
from foldminer.thermo.survey import Survey

__all__ = ["designing_sequences", "landscape", "landscapes", "plot_landscape", "survey_records"]


def _ignore(_: float) -> None:
    pass


def landscape(
    sequence: Any, *, alphabet: str = "auto", target: Any = None, **settings: Any
) -> Landscape:
    """The density of states of one sequence: exact if that takes under a minute, else sampled.

    `target` is a fold, in any form that `score` takes, whose stability is wanted. The settings
    are `lattice`, `model`, `hydrophobic`, `method` ("auto", "exact" or "sample"), `effort`,
    `time`, `seed`, `temperature`, `ground_states` (how many to list), `mutants` and `threads`.
    """
    options = LandscapeOptions(**settings)
    records = as_records(sequence, alphabet=alphabet, model=options.energy_model)
    if len(records) != 1:
        raise InputError(f"landscape takes one sequence, not {len(records)}; use landscapes")
    return next(survey_records(records, options, target))


def landscapes(
    sequences: Iterable[Any],
    *,
    alphabet: str = "auto",
    target: Any = None,
    ground_states: int = 1,
    **settings: Any,
) -> list[Landscape]:
    """The landscape of each sequence. Short ones of one length share a single enumeration."""
    options = LandscapeOptions(ground_states=ground_states, **settings)
    records = as_records(sequences, alphabet=alphabet, model=options.energy_model)
    return list(survey_records(records, options, target))


def survey_records(
    records: Iterable[Record], options: LandscapeOptions, target: Any, progress: Progress = _ignore
) -> Iterator[Landscape]:
    """Check all the records, which must bear being read again, and then yield as they are done."""
    by_length = {len(record.sequence): record for record in records}
    folds = {
        length: None if target is None else _read_fold(record, target, options)
        for length, record in by_length.items()
    }
    routes = options.routes(len(record.sequence) for record in records)
    return (
        Survey(record, options, routes[len(record.sequence)], progress).landscape(
            folds[len(record.sequence)]
        )
        for record in records
    )


def designing_sequences(
    fold_or_length: Any,
    *,
    lattice: str = "square",
    model: Any = "hp",
    threads: int = 1,
    progress: Progress = _ignore,
) -> dict[str, str]:
    """The patterns that have only one ground state, each with its moves.

    Given a fold, as absolute moves or a `Fold`, those whose ground state it is. Given a length,
    all of that length.
    """
    options = LandscapeOptions(lattice=lattice, model=model, threads=threads)
    energies = design.restricted(options.energy_model, options.substitutes)
    name = options.geometry.name
    if isinstance(fold_or_length, Integral):
        length = int(fold_or_length)
        design.check_size(energies, length)
        return design.designing_sequences(contact_sets(length, name), energies, threads, progress)
    moves = getattr(fold_or_length, "moves", fold_or_length)
    if not isinstance(moves, str) or not moves.strip().isalpha():
        raise InputError(f"give a length, or a fold as moves in {options.geometry.letters}")
    length = len(moves.strip()) + 1
    blank = Record("fold", energies.letters[0] * length, is_pattern=True)
    fold = _read_fold(blank, moves, options, form="absolute")
    design.check_size(energies, length)
    return design.sequences_for(contact_sets(length, name), energies, fold, threads, progress)


def _read_fold(
    record: Record, fold: Any, options: LandscapeOptions, form: str = "auto"
) -> Conformation:
    from foldminer.api.scoring import score

    scored = score(
        record,
        fold,
        lattice=options.lattice,
        model=options.energy_model,
        alphabet="pattern" if record.is_pattern else "protein",
        form=form,
    )
    if not hasattr(scored, "problem"):
        raise InputError("the target must be a single fold")
    if not scored.valid:
        raise InputError(f"{printable(record.id, 60)}: that is no valid fold: {scored.problem}")
    return scored.conformation
