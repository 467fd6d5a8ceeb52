"""From entries to scores."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import isclose

import numpy as np

from foldminer._io.lines import Source
from foldminer._io.text import note, printable
from foldminer.errors import InputError, OptionError
from foldminer.lattice import Chain, Conformation, EnergyModel, get_lattice
from foldminer.lattice.models import MODEL_NAMES
from foldminer.lattice.tracing import trace
from foldminer.options import FoldOptions
from foldminer.scoring.entries import Entry
from foldminer.scoring.forms import Walks, readings
from foldminer.scoring.results import Score, Scores, Subjects, fold_label
from foldminer.sequences import Record, as_records

_RESIDUES_A_CALL = 1 << 18
_MOST_NOTES = 10


@dataclass(frozen=True, kw_only=True)
class Referee:
    """The user's settings. Where one is None or "auto", each entry's own applies."""

    lattice: str | None = None
    model: Source | EnergyModel | None = None
    hydrophobic: str | None = None
    alphabet: str = "auto"
    form: str = "auto"
    families: str | None = None
    residue_model: str | None = None

    def score(self, entry: Entry) -> Score | Scores:
        """One fold or an array of them. What is no fold of this sequence at all is an error."""
        [(record, subjects)] = self._subjects([entry])
        pattern, model = self._pattern(entry, record, subjects), subjects.options.energy_model
        walks = self._walks(entry, pattern, model)
        if walks.is_single:
            return self._judge(entry, record, subjects, walks)
        return _score_array(pattern, model, walks)

    def score_each(self, entries: Sequence[Entry]) -> list[Score]:
        """A fold that cannot be read is not valid. A false claim of energy gets a note."""
        subjects = self._subjects(entries)
        scores = [self._judge(e, *subject) for e, subject in zip(entries, subjects, strict=True)]
        if self.model is None and self.hydrophobic is None:
            false = [(e, s) for e, s in zip(entries, scores, strict=True) if _is_false_claim(e, s)]
            for entry, score in false[:_MOST_NOTES]:
                claim = printable(f"{score.label} claims energy {entry.claimed_energy}", 300)
                note(f"{claim}, but has {score.energy}")
            if len(false) > _MOST_NOTES:
                note(f"{len(false):,} folds in all claim an energy that they do not have")
        return scores

    def _subjects(self, entries: Sequence[Entry]) -> list[tuple[Record, Subjects]]:
        """Each entry's record. Those under one model and alphabet are read as one input."""
        groups: dict[tuple[str, str], list[int]] = defaultdict(list)
        for index, entry in enumerate(entries):
            groups[entry.model, entry.alphabet].append(index)
        found: dict[int, tuple[Record, Subjects]] = {}
        for (model, alphabet), indices in groups.items():
            options = self._options(model)
            if self.alphabet != "auto" or (alphabet == "pattern" and not _agree(model, options)):
                alphabet = self.alphabet
            records = _records([entries[index] for index in indices], alphabet, options)
            subjects = Subjects(records, options)
            found |= {i: (record, subjects) for i, record in zip(indices, records, strict=True)}
        return [found[index] for index in range(len(entries))]

    def _options(self, stated_model: str) -> FoldOptions:
        if self.model is None and stated_model.lower() not in ("", *MODEL_NAMES):
            raise OptionError(
                f"these folds were made under {printable(stated_model, 80)}, which is not a "
                "built-in model; give its matrix file with --model"
            )
        return FoldOptions(
            model=self.model or stated_model or "hp",
            hydrophobic=self.hydrophobic,
            families=self.families,
            residue_model=self.residue_model,
        )

    def _walks(self, entry: Entry, pattern: str, model: EnergyModel) -> Walks:
        """The usual reading, unless another is valid and gives another result."""
        name = self.lattice or entry.lattice
        form = entry.form if self.form == "auto" else self.form
        lattice = get_lattice(name) if name else None
        usual, *others = readings(entry.fold, len(pattern), lattice, form)
        for other in others:
            first, second = (_score_array(pattern, model, one) for one in (usual, other))
            if len(differing := np.flatnonzero(second.valid & (first.energy != second.energy))):
                row = differing[0]
                said = f"energy {first.energy[row]:g}" if first.valid[row] else "a clash"
                raise InputError(
                    f"{'the moves' if usual.is_single else f'the moves of fold {row + 1}'} have "
                    f"{said} as {usual.form}, but energy {second.energy[row]:g} as {other.form}; "
                    "say which with --from (in Python, form=)"
                )
            if second.valid.any():
                note(f"read as {usual.form}, with the same energy as {other.form}; --from chooses")
        return usual

    def _pattern(self, entry: Entry, record: Record, subjects: Subjects) -> str:
        letters = subjects.options.energy_model.letters
        is_as_folded = self.hydrophobic is None and _agree(entry.model, subjects.options)
        fits = len(entry.pattern) == len(record.sequence) and not entry.pattern.strip(letters)
        return entry.pattern if is_as_folded and fits else subjects.pattern(record)

    def _judge(
        self, entry: Entry, record: Record, subjects: Subjects, walks: Walks | None = None
    ) -> Score:
        model = subjects.options.energy_model
        pattern = self._pattern(entry, record, subjects)
        result = partial(
            Score,
            id=entry.id or record.id,
            file=entry.file,
            sequence=record.sequence,
            pattern=pattern,
            model=model.name,
            subjects=subjects,
        )
        try:
            walks = walks or self._walks(entry, pattern, model)
            if not walks.is_single:
                raise InputError("these are several folds, or points of the wrong number")
        except InputError as error:
            return result(lattice=self.lattice or entry.lattice, problem=str(error))
        result = partial(result, lattice=walks.lattice.name, form=walks.form)
        directions = walks.directions()
        [units], [fault] = trace(Chain(pattern, walks.lattice, model), directions)
        if fault:
            return result(problem=_problem(walks, directions[0, :fault]))
        shape = Conformation.from_directions(walks.lattice, directions[0])
        return result(energy=model.energy(units), shape=shape)


def _agree(stated_model: str, options: FoldOptions) -> bool:
    return stated_model.lower() in ("", options.energy_model.name.lower())


def _records(entries: list[Entry], alphabet: str, options: FoldOptions) -> list[Record]:
    """A record for each entry; a sequence that many entries share is read once."""
    keys = [e.sequence if isinstance(e.sequence, str) else id(e.sequence) for e in entries]
    if "" in keys:
        entry = entries[keys.index("")]
        name = fold_label(entry.file, entry.id) or "the fold"
        raise InputError(f"{name} has no sequence; give -s or --fasta, or a column named sequence")
    items = {
        key: Record(entry.id or "sequence_1", key) if isinstance(key, str) else entry.sequence
        for key, entry in zip(keys[::-1], entries[::-1], strict=True)
    }
    records = as_records(items.values(), alphabet=alphabet, model=options.energy_model)
    if len(records) != len(items):
        raise InputError(f"a fold has one sequence, not {len(records)}")
    by_key = dict(zip(items, records, strict=True))
    return [by_key[key] for key in keys]


def _problem(walks: Walks, directions: np.ndarray) -> str:
    """Why the residue at the end of these bonds is misplaced."""
    lattice, residue = walks.lattice, len(directions) + 1
    if directions[-1] >= len(lattice.steps):
        return (
            f"broken bond: residues {residue - 1} and {residue} are not neighbours "
            f"on the {lattice.name} lattice"
        )
    points = Conformation.from_directions(lattice, directions).points
    earlier = int((points == points[-1]).all(axis=1).argmax()) + 1
    return f"clash: residue {residue} is on the same site as residue {earlier}"


def _is_false_claim(entry: Entry, score: Score) -> bool:
    with suppress(ValueError):
        claimed = float(str(entry.claimed_energy).replace(",", ".").replace("\u2212", "-"))
        return score.energy is not None and not isclose(claimed, score.energy, rel_tol=1e-6)
    return False


def _score_array(pattern: str, model: EnergyModel, walks: Walks) -> Scores:
    chain = Chain(pattern, walks.lattice, model)
    units, faults = np.empty((2, len(walks.rows)), np.int64)
    size = _RESIDUES_A_CALL // len(chain)
    for start in range(0, len(units), size):
        part = slice(start, start + size)
        units[part], faults[part] = trace(chain, walks.directions(start, start + size))
    valid, unit = faults == 0, chain.model.unit
    energy = np.where(valid, units * float(unit.numerator) / unit.denominator, np.nan)
    return Scores(valid, energy, np.where(valid, 0, faults + 1))
