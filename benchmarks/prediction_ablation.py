"""What each stage adds to `predict`, on the solved structures and the shorter CAMEO chains.

python benchmarks/prediction_ablation.py DATA [LANGUAGE_MODEL]
"""

import sys
import time
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
from predictions import SHORT, solved_chains

import foldminer
from foldminer import pipeline
from foldminer.hmm import load_residue_model
from foldminer.language import load_language_model
from foldminer.lattice import Chain, Conformation, get_lattice, get_model
from foldminer.options import PredictOptions
from foldminer.results.prediction import DISTANCE_BINS
from foldminer.search.distance.goals import PredictedDistances
from foldminer.search.distance.guide import Plan
from foldminer.search.distance.operators import grow_through
from foldminer.search.problem import Problem
from foldminer.structure.geometry import BOND_ANGSTROMS
from foldminer.structure.potential import lattice_energies, potential
from foldminer.structure.refining import classical_scaling, refine

IDEAL_ANGSTROMS = {0: {2: 5.5, 3: 5.2, 4: 6.2}, 1: {2: 6.7, 3: 10.0, 4: 13.0}}
"""In a helix and in a strand, by the separation in the chain."""
ONE_GROWTH_WIDTH = 60


def informed_by(annotation, pairs):
    """The estimates, with short distances drawn towards the helices and strands of an HMM."""
    first, second = np.triu_indices(len(pairs.contacts), 2)
    chances = pairs.distances.copy()
    for state, ideals in IDEAL_ANGSTROMS.items():
        sure = annotation.structure_probabilities[:, state]
        for apart, ideal in ideals.items():
            (rows,) = (second - first == apart).nonzero()
            share = np.minimum(sure[first[rows] + 1], sure[second[rows] - 1])[:, None]
            chances[rows] *= (
                1 - share + share * np.exp(-0.5 * (np.log(DISTANCE_BINS / ideal) / 0.1) ** 2)
            )
    return pairs._replace(distances=chances / chances.sum(axis=1, keepdims=True))


def one_growth(chain, pairs):
    directions, random = np.zeros(len(chain) - 1, np.uint8), Random(0)
    terms = PredictedDistances(chain, lattice_energies(pairs)).terms(random)
    plan = Plan(np.arange(len(chain)), 1, 4, ONE_GROWTH_WIDTH)
    grow_through(Problem(chain), terms, plan, directions, random)
    return BOND_ANGSTROMS * Conformation.from_directions(chain.lattice, directions).positions


def ablate(language, sequence, truth):
    def score(ca):
        return foldminer.compare(ca, truth).tm_score

    def either_hand(ca):
        return max(score(ca), score(-ca))

    began = time.process_time()
    log_emissions, pairs, _ = language.estimate(sequence)
    estimated = time.process_time()
    chain = Chain("P" * len(sequence), get_lattice("fcc"), get_model("hp"))
    outcome = pipeline.search_by_distances(
        chain, pairs, pipeline.prediction_budget(len(chain), PredictOptions()), 0
    )
    fold, ca = pipeline.leave_lattice(outcome, pairs, 0)
    ended = time.process_time()
    starts = {
        "GA": BOND_ANGSTROMS * fold.positions,
        "one growth": one_growth(chain, pairs),
        "classical scaling": classical_scaling(pairs),
    }
    row = {"predict": score(ca)}
    for name, start in starts.items():
        row[f"{name}, in its better hand"] = either_hand(start)
        row[f"{name}, refined"] = score(refine([start], potential(pairs), 0).ca)
    (by_profiles,) = foldminer.annotate(sequence, alphabet="protein")
    by_language = load_residue_model().decode(foldminer.Record("", sequence), log_emissions)
    for name, annotation in ("HMM", by_language), ("families' profiles", by_profiles):
        informed = potential(informed_by(annotation, pairs))
        row[f"GA, refined with the {name}"] = score(refine([starts["GA"]], informed, 0).ca)
    return row | {"seconds to estimate": estimated - began, "seconds after": ended - estimated}


def main(data: str, language_model: str = "650M") -> None:
    language, means = load_language_model(language_model), {}
    for name in "structures", "cameo":
        chains = [one for one in solved_chains(Path(data), name) if len(one[1]) <= SHORT]
        means[name] = pd.DataFrame(ablate(language, *one[1:]) for one in chains).mean()
    print(pd.DataFrame(means).round(3).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
