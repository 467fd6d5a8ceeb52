"""What each part of the genetic algorithm adds on real proteins, at equal time."""

import argparse
import time
from dataclasses import replace

from race_proteins import add_sample_options, report, sample

from foldminer.bench.instances import Instance
from foldminer.bench.timing import run_once
from foldminer.lattice import get_lattice


def variants(full):
    yield "the full GA", full
    guide, shares = next(iter(full.operators.items()))
    for name in shares:
        others = {other: share for other, share in shares.items() if other != name}
        yield f"without {name}", replace(full, operators=full.operators | {guide: others})
    yield "without pull moves", replace(full, pulls=0)
    yield "plain restarts of growth", replace(full, patience=0, pulls=0)
    wide = {guide: 4 * width for guide, width in full.widths.items()}
    yield "plain restarts, beams 4 times as wide", replace(full, patience=0, pulls=0, widths=wide)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_sample_options(parser)
    parser.add_argument("--seconds", type=float, default=1)
    arguments = parser.parse_args()
    proteins = [
        Instance(one.id, arguments.lattice, one.sequence, None) for one in sample(arguments)
    ]
    run_once(proteins[0], 0.5, seed=0)  # compile
    for label, recipe in variants(get_lattice(arguments.lattice).recipe):
        began = time.process_time()
        report(
            label,
            [run_once(one, arguments.seconds, 0, recipe=recipe).energy for one in proteins],
            began,
        )


if __name__ == "__main__":
    main()
