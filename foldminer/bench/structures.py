"""How much of a real structure a lattice fold has, beside what is known without folding."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from foldminer.api.proteins import annotate
from foldminer.bench.solved import Solved
from foldminer.lattice import LATTICES
from foldminer.lattice.models import HYDROPHOBIC, MODEL_NAMES
from foldminer.options import FoldOptions
from foldminer.pipeline import Prepared, fold_prepared, prepare
from foldminer.results.fold import Fold
from foldminer.results.protein import Classification
from foldminer.runner.threads import in_order
from foldminer.structure.comparing import LONG_RANGE


class Trial(NamedTuple):
    name: str
    settings: dict[str, Any]
    uses_families: bool = True


class Tally(NamedTuple):
    """Counts for one fold; they add up over many."""

    residues: int
    right_burial: int
    contacts: int
    right_contacts: int
    by_chance: float
    energy: float


class Row(NamedTuple):
    """A line of the table. Shares run from 0 to 1, and a baseline has only `burial`."""

    setting: str
    lattice: str | None = None
    model: str | None = None
    burial: float | None = None
    energy: float | None = None
    contacts: float | None = None
    precision: float | None = None
    chance: float | None = None
    over_chance: float | None = None
    error: float | None = None
    """The standard error of `over_chance`, from how the proteins differ."""


STAGES = (
    Trial("energy alone: --weights 1,0,0", {"weights": (1, 0, 0)}),
    Trial("HMM, without families", {}, uses_families=False),
    Trial("default: HMM and families", {}),
    Trial("--hydrophobic hmm", {"hydrophobic": "hmm"}),
    Trial("--weights 1,4,0", {"weights": (1, 4, 0)}),
)
GRID = tuple(
    Trial(name, {"lattice": lattice} | settings)
    for lattice in LATTICES
    for name, settings in [
        *(("default", {"model": model}) for model in MODEL_NAMES),
        ("--hydrophobic hmm", {"hydrophobic": "hmm"}),
    ]
)
_AMONG_STAGES = [{"lattice": "square", "model": "hp"}, {"lattice": "square", "hydrophobic": "hmm"}]
ABLATIONS = {
    "stages": STAGES,
    "grid": GRID,
    "all": STAGES + tuple(trial for trial in GRID if trial.settings not in _AMONG_STAGES),
}


def _is_hydrophobic(solved: Solved) -> np.ndarray:
    return np.isin(list(solved.record.sequence), list(HYDROPHOBIC)) & solved.observed


def tally(solved: Solved, fold: Fold) -> Tally:
    """Only contacts between two H letters are judged, so that all models meet the same chance.

    A contact's chance is the share of this protein's H-H pairs at its separation that touch.
    """
    hydrophobic = _is_hydrophobic(solved)
    length = len(hydrophobic)

    def judged(pairs: np.ndarray) -> np.ndarray:
        return pairs[hydrophobic[pairs].all(axis=1) & (pairs[:, 1] - pairs[:, 0] >= LONG_RANGE)]

    told, true = judged(fold.conformation.contacts), judged(solved.contacts)
    possible = np.correlate(hydrophobic.astype(int), hydrophobic.astype(int), "full")[length - 1 :]
    touching = np.bincount(true[:, 1] - true[:, 0], minlength=length)
    separations = told[:, 1] - told[:, 0]
    return Tally(
        residues=int(solved.observed.sum()),
        right_burial=int((fold.conformation.buried == solved.buried)[solved.observed].sum()),
        contacts=len(told),
        right_contacts=int(np.isin(told @ (length, 1), true @ (length, 1)).sum()),
        by_chance=float((touching[separations] / possible[separations]).sum()),
        energy=fold.energy,
    )


def baselines(structures: Sequence[Solved]) -> list[Row]:
    """The burial accuracy that needs no fold."""
    truth = np.concatenate([solved.buried for solved in structures])
    observed = np.concatenate([solved.observed for solved in structures])
    records = [solved.record for solved in structures]

    def by_hmm(profiles: bool) -> np.ndarray:
        results = annotate(records, profiles=profiles, alphabet="protein")
        return np.array(list("".join(result.burial for result in results))) == "B"

    guesses = {
        "no fold: everything exposed": np.zeros_like(truth),
        "no fold: every H buried": np.concatenate(list(map(_is_hydrophobic, structures))),
        "no fold: the HMM, without families": by_hmm(False),
        "no fold: the HMM": by_hmm(True),
    }
    return [
        Row(name, burial=float((guess == truth)[observed].mean()))
        for name, guess in guesses.items()
    ]


def _without_families(prepared: Prepared) -> Prepared:
    record = prepared.record
    nothing = Classification(record.id, None, None, 1, (), np.zeros(len(record.sequence), bool))
    (annotation,) = annotate(record, profiles=False, alphabet="protein")
    return replace(prepared, classification=nothing, annotation=annotation)


def _summary(trial: Trial, options: FoldOptions, tallies: np.ndarray) -> Row:
    """`tallies` has a row for each protein: the mean of its Tally over the seeds."""
    each, whole = Tally(*tallies.T), Tally(*tallies.sum(axis=0).tolist())
    row = Row(trial.name, options.lattice, options.energy_model.name)
    burial = whole.right_burial / whole.residues
    row = row._replace(burial=burial, energy=whole.energy, contacts=whole.contacts)
    if not whole.by_chance:
        return row
    ratio = whole.right_contacts / whole.by_chance
    error = np.linalg.norm(each.right_contacts - ratio * each.by_chance) / whole.by_chance
    return row._replace(
        precision=whole.right_contacts / whole.contacts,
        chance=whole.by_chance / whole.contacts,
        over_chance=ratio,
        error=float(error) if len(tallies) > 1 else None,
    )


def run_trials(
    structures: Sequence[Solved],
    trials: Sequence[Trial],
    *,
    effort: float,
    seeds: int = 1,
    threads: int = 1,
    advance: Callable[[int], None] = lambda folds: None,
) -> Iterator[Row]:
    """Fold every structure's sequence once for each seed, under each trial's settings."""

    def judge(solved: Solved, options: FoldOptions, uses_families: bool) -> Tally:
        (prepared,) = prepare([solved.record], options)
        fold = fold_prepared(prepared if uses_families else _without_families(prepared), options)[0]
        advance(1)
        return tally(solved, fold)

    for trial in trials:
        options = [FoldOptions(effort=effort, seed=s, **trial.settings) for s in range(seeds)]
        jobs = product(structures, options, [trial.uses_families])
        tallies = np.array(list(in_order(lambda job: judge(*job), jobs, threads)))
        yield _summary(trial, options[0], tallies.reshape(len(structures), seeds, -1).mean(1))
