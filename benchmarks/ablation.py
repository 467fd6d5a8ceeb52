"""What each part of the genetic algorithm adds on real proteins, at equal time.

Under another model than HP, the figures are gains in the model's unit rather than contacts.
"""

import argparse
import time
from dataclasses import replace

from race_proteins import add_sample_options, report, sample

from foldminer.lattice import Chain, get_lattice, get_model
from foldminer.lattice.budget import WORK_PER_RESIDUE, Budget
from foldminer.search.choosing.criteria import Criteria
from foldminer.search.choosing.selection import Ranking
from foldminer.search.phases import StopRule, search
from foldminer.search.problem import Problem


def variants(full):
    yield "the full GA", full
    guide, shares = next(iter(full.operators.items()))
    for name in shares:
        others = {other: share for other, share in shares.items() if other != name}
        yield f"without {name}", replace(full, operators=full.operators | {guide: others})
    yield "without polishing", replace(full, pulls=0)
    pulls = full.pulls if full.reversals else 0  # polishing pays only under a dense model
    yield "restarts of growth", replace(full, patience=0, pulls=pulls)
    wide = {guide: 4 * width for guide, width in full.widths.items()}
    yield "restarts, beams 4 times as wide", replace(full, patience=0, pulls=pulls, widths=wide)


def lowest_energy(chain, recipe, seconds, effort):
    budget = (
        Budget(work=effort * WORK_PER_RESIDUE * len(chain)) if effort else Budget(seconds=seconds)
    )
    ranking = Ranking(weights=(1, 0, 0))
    return search(chain, Criteria(), ranking, StopRule(), budget, recipe=recipe).folds[0].energy


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_sample_options(parser)
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--effort", type=float, help="in place of the seconds, to be repeatable")
    parser.add_argument("--model", type=get_model, default="hp")
    arguments = parser.parse_args()
    lattice, model = get_lattice(arguments.lattice), arguments.model
    chains = [Chain(model.pattern(one.sequence), lattice, model) for one in sample(arguments)]
    full = Problem(chains[0]).recipe
    lowest_energy(chains[0], full, 0, effort=0.3)  # compile
    for label, recipe in variants(full):
        began = time.process_time()
        units = [lowest_energy(one, recipe, arguments.seconds, arguments.effort) for one in chains]
        report(label, units, began)


if __name__ == "__main__":
    main()
