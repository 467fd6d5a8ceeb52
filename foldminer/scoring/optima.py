"""How far scored folds are above the lowest energy of their chains."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from foldminer._io.waiting import announce
from foldminer.options import FoldOptions
from foldminer.pipeline import fold_batch
from foldminer.scoring.results import Score
from foldminer.sequences import Record


def with_optima(scores: Sequence[Score], seconds: float, threads: int) -> list[Score]:
    """Search each distinct chain once, until its optimum is proven or `seconds` have passed."""
    chains = defaultdict(list)
    for index, score in enumerate(scores):
        if score.valid:
            chains[score.pattern, score.lattice, score.subjects.options.energy_model].append(index)
    announce("the optima, if none is proven,", len(chains) * seconds)
    scores = list(scores)
    for (pattern, lattice, model), indices in chains.items():
        options = FoldOptions(
            lattice=lattice, model=model, exact=True, time=seconds, weights=(1, 0, 0)
        )
        [fold] = fold_batch([Record("", pattern, is_pattern=True)], options, threads).results
        best = min(fold.energy, *(scores[index].energy for index in indices))
        for index in indices:
            scores[index] = replace(scores[index], best_found=best, lower_bound=fold.lower_bound)
    return scores
