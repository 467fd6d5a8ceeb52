"""What the report shows, as JSON for its scripts. Its size is capped, however long the run."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np

from foldminer import __version__
from foldminer.lattice import get_lattice
from foldminer.output.palette import Kind, kinds
from foldminer.results.fold import Fold
from foldminer.results.patterns import Patterns
from foldminer.results.prediction import Prediction, Result, fold_of
from foldminer.structure.geometry import BOND_ANGSTROMS

MOST_LISTED = 25_000
MOST_RESIDUES_DRAWN = 1_500_000
_LONGEST_DESCRIPTION = 200
_GEOMETRY = ("name", "letters", "steps", "axes", "bipartite", "buried_at")
_FIELDS = (
    *("id", "rank", "family", "family_name"),
    *("energy", "lower_bound", "optimal", "similarity", "gaps"),
)
_json = partial(json.dumps, separators=(",", ":"), allow_nan=False)


@dataclass
class Totals:
    """All but `folds` count each record once, by its best fold."""

    folds: int = 0
    records: int = 0
    residues: int = 0
    optimal: int = 0
    proteins: int = 0
    classified: int = 0

    def count(self, fold: Fold) -> None:
        self.folds += 1
        if fold.rank == 1:
            self.records += 1
            self.residues += len(fold.pattern)
            self.optimal += fold.optimal
            self.proteins += fold.structure is not None
            self.classified += fold.family is not None


def as_json(
    results: Iterable[Result], patterns: Patterns, settings: dict[str, Any]
) -> Iterator[str]:
    """One JSON object, in pieces."""
    totals, residues, scores = Totals(), 0, patterns.scores()
    families: Counter[tuple[str, str]] = Counter()
    palette: dict[str, Kind] = {}
    yield '{"folds":['
    for place, result in enumerate(results):
        fold = fold_of(result)
        totals.count(fold)
        if fold.family and fold.rank == 1:
            families[fold.family, fold.family_name or fold.family] += 1
        if place < MOST_LISTED:
            residues += len(fold.pattern)
            palette |= kinds(fold)
            row = _row(result, next(scores, None), drawn=residues <= MOST_RESIDUES_DRAWN)
            yield ("," if place else "") + _json(row)
    rest = {
        "totals": asdict(totals),
        "families": [
            {"family": family, "name": name, "count": count}
            for (family, name), count in families.most_common()
        ],
        "settings": _settings_line(settings),
        "lattice": {name: getattr(get_lattice(settings["lattice"]), name) for name in _GEOMETRY},
        "kinds": {letter: kind._asdict() for letter, kind in palette.items()},
        "patterns": _patterns(patterns),
        "patterns_note": _patterns_note(patterns),
    }
    yield "]," + _json(rest).removeprefix("{")


def _row(
    result: Result, scores: tuple[str, list[float], str] | None, drawn: bool
) -> dict[str, Any]:
    fold = fold_of(result)
    row = {name: getattr(fold, name) for name in _FIELDS}
    row |= {"description": fold.description[:_LONGEST_DESCRIPTION], "length": len(fold.pattern)}
    if scores:
        row |= {"scores": [round(score, 2) for score in scores[1]], "dominant": scores[2]}
    if drawn:
        row["residues"] = {
            "sequence": fold.sequence,
            "pattern": fold.pattern,
            "moves": fold.moves,
            "structure": fold.structure,
            "burial": _track(fold.buried_probability),
            "helix": _track(fold.helix_probability),
            "strand": _track(fold.strand_probability),
            "domains": [asdict(domain) for domain in fold.domains],
        }
    if fold.restraints_met is not None:
        row["restraints_met"] = fold.restraints_met
    if isinstance(result, Prediction):
        row |= {"confidence": result.confidence, "trust": result.trust, "verdict": result.verdict}
        if drawn:
            row["residues"]["ca"] = (result.ca / BOND_ANGSTROMS).round(2).tolist()
            row["residues"]["confidence"] = _track(result.residue_confidence.tolist())
    return row


def _track(probabilities: Sequence[float] | None) -> str | None:
    """A character a residue, from "(" for 0 to "Z" for 1; fold.js reads it back."""
    if probabilities is None:
        return None
    levels = np.rint(np.multiply(probabilities, ord("Z") - ord("("))) + ord("(")
    return levels.astype(np.uint8).tobytes().decode()


def _settings_line(settings: dict[str, Any]) -> str:
    unused = {"model_digest", "effort"} if settings["time"] else {"model_digest"}
    parts = [
        name if value is True else f"{name.replace('_', ' ')} {value}"
        for name, value in settings.items()
        if value is not None and value is not False and name not in unused
    ]
    return " · ".join([f"foldminer {__version__}", *parts])


def _patterns(patterns: Patterns) -> dict[str, Any] | None:
    if patterns.obstacle:
        return None
    features, loadings, *_ = zip(*patterns.loadings, strict=True)
    return {
        "names": patterns.names,
        "features": features,
        "loadings": loadings,
        "variance": np.round(patterns.variance, 4).tolist(),
    }


def _patterns_note(patterns: Patterns) -> str:
    if patterns.obstacle:
        return f"No patterns were found: {patterns.obstacle}."
    sentences = [
        "A pattern is a group of descriptors that vary together. Each point is a fold, coloured "
        "by the pattern on which it stands out most.",
        f"The patterns hold {np.sum(patterns.variance):.0%} of the variance.",
    ]
    if patterns.is_chance:
        sentences.append("Even the strongest is no stronger than chance gives with so few folds.")
    if (p_value := patterns.bartlett_p) is None:
        sentences.append("KMO and Bartlett's test are undefined: the correlations are singular.")
    else:
        chance = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
        sentences.append(f"KMO is {patterns.kmo:.2f}, and Bartlett's test gives {chance}.")
    if weak := ", ".join(patterns.unexplained):
        sentences.append(f"Poorly explained by any pattern: {weak}.")
    return " ".join(sentences)
