"""Classify, annotate, fold, describe, find patterns: the one place that knows this order.

Stages that are slow to load are imported when they run, so folding a pattern never waits for them.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import floor, inf
from threading import Event
from typing import Any

import numpy as np

from foldminer import descriptors
from foldminer.lattice import Chain, get_lattice
from foldminer.lattice.budget import WORK_PER_RESIDUE, Budget
from foldminer.options import FoldOptions
from foldminer.results.fold import Fold, FoldedBatch
from foldminer.results.patterns import DescriptorBlock, Patterns
from foldminer.results.protein import Annotation, Classification
from foldminer.search.choosing.criteria import Criteria
from foldminer.search.choosing.selection import Ranking
from foldminer.search.phases import StopRule, search
from foldminer.sequences import Record


@dataclass(frozen=True, eq=False)
class Prepared:
    """A record after the Bayes and HMM stages, which a pattern skips."""

    record: Record
    chain: Chain
    classification: Classification | None = None
    annotation: Annotation | None = None

    @property
    def criteria(self) -> Criteria:
        if self.classification is None or self.annotation is None:
            return Criteria()
        return Criteria(self.annotation.buried_probability, self.classification.inserted)


def fold_batch(
    records: list[Record],
    options: FoldOptions,
    threads: int = 1,
    stop: Event | None = None,
    *,
    describe: bool = False,
) -> FoldedBatch:
    """Run the stages that take one record at a time. `find_patterns` follows, on all of them."""
    folds = [
        fold
        for prepared in prepare(records, options)
        for fold in fold_prepared(prepared, options, threads=threads, stop=stop)
    ]
    rows = [list(descriptors.describe_fold(fold).values()) for fold in folds if describe]
    return FoldedBatch(len(records), folds, rows)


def descriptor_names() -> Sequence[str]:
    return descriptors.COLUMNS


def find_patterns(blocks: Callable[[], Iterator[DescriptorBlock]], ranked: bool) -> Patterns:
    """Run PPA on the descriptors of a whole run, which `blocks` reads afresh at each call."""
    return descriptors.principal_patterns(blocks, ranked)


def prepare(records: Sequence[Record], options: FoldOptions) -> list[Prepared]:
    """Run the Bayes and HMM stages, which are quicker on many records at once."""
    lattice, model = get_lattice(options.lattice), options.energy_model
    proteins = [record for record in records if not record.is_pattern]
    stages = _classify_and_annotate(proteins, options)
    prepared = []
    for record in records:
        if record.is_pattern:
            prepared.append(Prepared(record, Chain(record.sequence, lattice, model)))
            continue
        classification, annotation = next(stages)
        pattern = model.pattern(record.sequence)
        if options.hydrophobic_from_hmm:
            pattern = "".join(
                letter if letter not in "HP" else "H" if state == "B" else "P"
                for letter, state in zip(pattern, annotation.burial, strict=True)
            )
        prepared.append(
            Prepared(record, Chain(pattern, lattice, model), classification, annotation)
        )
    return prepared


def load_models(options: FoldOptions) -> tuple[Any, Any]:
    """The family library and the HMM."""
    from foldminer.domains import load_families
    from foldminer.hmm import load_residue_model

    return load_families(options.families), load_residue_model(options.residue_model)


def _classify_and_annotate(
    proteins: list[Record], options: FoldOptions
) -> Iterator[tuple[Classification, Annotation]]:
    """Nothing is loaded until the first result is asked for."""
    library, hmm = load_models(options)
    classifications = library.classify(proteins)
    yield from zip(classifications, hmm.annotate(proteins, classifications), strict=True)


def fold_prepared(
    prepared: Prepared, options: FoldOptions, *, threads: int = 1, stop: Event | None = None
) -> list[Fold]:
    """One record's folds, the best first. Raises `Stopped` soon after `stop` is set."""
    record, chain = prepared.record, prepared.chain
    if options.time is None:
        budget = Budget(work=options.effort * WORK_PER_RESIDUE * len(chain), stop=stop)
    else:
        budget = Budget(seconds=options.time, stop=stop)
    target = -inf
    if options.target is not None:
        target = floor(Fraction(str(options.target)) / chain.model.unit)
    ranking = Ranking(options.top or 1, options.weights, options.pareto)
    stop_rule = StopRule(target, options.exact)
    outcome = search(
        chain, prepared.criteria, ranking, stop_rule, budget, seed=options.seed, threads=threads
    )
    protein_fields = _protein_fields(prepared)
    return [
        Fold(
            id=record.id,
            description=record.description,
            rank=rank,
            sequence=record.sequence,
            pattern=chain.pattern,
            lattice=chain.lattice.name,
            model=chain.model.name,
            energy=chain.model.energy(candidate.energy),
            lower_bound=chain.model.energy(outcome.lower_bound),
            optimal=candidate.energy == outcome.lower_bound,
            similarity=candidate.similarity,
            gaps=candidate.gaps,
            moves=candidate.conformation.moves,
            seed=options.seed,
            work=budget.spent,
            **protein_fields,
        )
        for rank, candidate in enumerate(outcome.folds, 1)
    ]


def _protein_fields(prepared: Prepared) -> dict[str, Any]:
    classification, annotation = prepared.classification, prepared.annotation
    if classification is None or annotation is None:
        return {}
    tracks = np.vstack([annotation.buried_probability, annotation.structure_probabilities.T[:2]])
    buried, helix, strand = map(tuple, tracks.astype(float).round(3).tolist())
    return {
        "family": classification.family,
        "family_name": classification.name,
        "family_posterior": classification.posterior,
        "domains": classification.domains,
        "burial": annotation.burial,
        "structure": annotation.structure,
        "buried_probability": buried,
        "helix_probability": helix,
        "strand_probability": strand,
    }
