"""Time boxes, designability and design by search, on one thread."""

import argparse
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np

import foldminer
from foldminer.lattice import Conformation, get_lattice
from foldminer.lattice.energy import AMINO_ACIDS

KNOWN = Path(__file__).parents[1] / "tests" / "thermo" / "exact_counts.json"
CUBE = {"lattice": "cubic", "box": (3, 3, 3)}
MJ = {"lattice": "cubic", "model": "mj1996"}
LI_1996 = {"HH": -2.3, "HP": -1, "PP": 0}


@contextmanager
def timed(label: str) -> Iterator[None]:
    started = time.process_time()
    yield
    print(f"{label}: {time.process_time() - started:.2f} s of CPU", flush=True)


def boxes() -> None:
    foldminer.landscape("MKVL", box=(2, 2, 2), target="RUL", **MJ)  # compile
    with timed("the folds of 3x3x3"):
        folds = foldminer.landscape("P" * 27, ground_states=1, **CUBE)
    print(f"  {folds.degeneracy:,} folds")
    random = Random(0)
    sequences = ["".join(random.choices(AMINO_ACIDS, k=27)) for _ in range(1000)]
    with timed("the probability of a fold in 1,000 sequences"):
        foldminer.landscapes(sequences, target=folds.ground_states[0], **CUBE | MJ)


def squares() -> None:
    foldminer.designability(box=(2, 2))  # compile
    for box in ("4x4", "5x5"):
        with timed(f"designability in {box}"):
            found = foldminer.designability(box=box)
        counts = [len(found.counts), found.designing, max(found.counts.values())]
        print(f"  {counts}; known: {json.loads(KNOWN.read_text())['boxes'][box]}")


def cube() -> None:
    with timed("designability in 3x3x3"):
        found = foldminer.designability(model=LI_1996, **CUBE)
    counts, best = list(found.counts.values()), next(iter(found.counts))
    print(f"  {found.designing:,} designing sequences, {found.designing / found.sequences:.2%}")
    print(f"  {counts[0]:,} for {best}; none for {counts.count(0):,} folds")
    with timed("the neutral network of that fold"):
        network = foldminer.neutral_network(best, model=LI_1996, **CUBE)
    print(f"  {len(network):,} sequences; {network.graph}")


def compact_fold(random: Random) -> str:
    """A walk that fills 3x3x4, stirred by bonding an end to a neighbour and reversing the loop."""
    cubic, layer = get_lattice("cubic"), "RRULLURR"
    moves = "F".join([layer, "LLDRRDLL"] * 2)
    path = [tuple(point) for point in Conformation(cubic, moves).points.tolist()]
    for _ in range(20_000):
        path = path[:: random.choice((1, -1))]
        site = tuple(np.add(path[0], random.choice(cubic.steps)).tolist())
        if site in path:
            at = path.index(site)
            path = path[:at][::-1] + path[at:]
    directions = [cubic.steps.index(tuple(np.subtract(b, a))) for a, b in pairwise(path)]
    return Conformation.from_directions(cubic, np.array(directions)).canonical().moves


def search() -> None:
    foldminer.fold(AMINO_ACIDS, top=2, **MJ)  # compile
    for seed in range(100, 110):
        target = compact_fold(Random(seed))
        with timed(target):
            try:
                found = foldminer.design_sequence(target, **MJ)
            except foldminer.InputError:
                print("none found")
                continue
        folds = [foldminer.fold(found.pattern, seed=one, **MJ) for one in range(3)]
        print(f"  {found.pattern}, gap {found.gap}; with seeds 0 to 2, fold returns the target:")
        print(" ", [one.moves == target for one in folds], [one.energy for one in folds])
        best, second = foldminer.fold(found.pattern, effort=20, top=2, seed=3, **MJ)
        print("  alone at effort 20:", best.moves == target and second.energy > best.energy)


def main() -> None:
    parts = {part.__name__: part for part in (boxes, squares, cube, search)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    for name in parser.parse_args().parts:
        parts[name]()


if __name__ == "__main__":
    main()
