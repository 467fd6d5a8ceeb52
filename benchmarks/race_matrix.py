"""Default folds of random proteins under mj1996, against the best 3x3x3 fold and a yardstick."""

import argparse
import time
from pathlib import Path
from random import Random

from yardstick import load

import foldminer
from foldminer.lattice.energy import AMINO_ACIDS

MODEL = "mj1996"
TABLE = Path(foldminer.__file__).parent / "lattice" / "energies" / f"{MODEL}.tsv"
LATTICES = ("square", "cubic", "fcc")
LENGTHS = (20, 35, 50, 80, 110)


def protein(length, random):
    return "".join(random.choices(AMINO_ACIDS, k=length))


def fold(sequence, lattice, **settings):
    """The energy, and the seconds of CPU."""
    began = time.process_time()
    result = foldminer.fold(sequence, lattice=lattice, model=MODEL, threads=1, **settings)
    return result.energy, time.process_time() - began


def race_cubes(count, random):
    gaps = []
    for _ in range(count):
        sequence = protein(27, random)
        gaps.append(fold(sequence, "cubic")[0] - fold(sequence, "cubic", box=(3, 3, 3))[0])
    reached, beaten = sum(gap <= 0 for gap in gaps), sum(gap < 0 for gap in gaps)
    print(f"{reached} of {count} 27-mers reach the best 3x3x3 fold, and {beaten} of them beat it")


def race_yardstick(yardstick, times, random):
    matrix, outcomes = yardstick.read_matrix(TABLE), []
    print("lattice length seconds foldminer at_a_tenth yardstick")
    for lattice in LATTICES:
        fold(protein(LENGTHS[1], random), lattice)  # compile
        for length in LENGTHS:
            sequence = protein(length, random)
            ours, seconds = fold(sequence, lattice)
            hasty, _ = fold(sequence, lattice, effort=0.1)
            theirs = yardstick.search(sequence, matrix, lattice=lattice, seconds=times * seconds)
            outcomes.append((ours <= theirs["energy"], hasty <= theirs["energy"]))
            print(lattice, length, f"{seconds:.2f}", ours, hasty, theirs["energy"], flush=True)
    usual, hasty = map(sum, zip(*outcomes, strict=True))
    print(f"{usual} of {len(outcomes)} match the yardstick; at a tenth of the effort, {hasty}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--yardstick", type=load, help="a folder for matrices, by its path")
    parser.add_argument("--times", type=float, default=10, help="as long, for the yardstick")
    parser.add_argument("--cubes", type=int, default=20, help="how many 27-mers")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    race_cubes(arguments.cubes, Random(f"cubes {arguments.seed}"))
    if arguments.yardstick:
        race_yardstick(arguments.yardstick, arguments.times, Random(arguments.seed))


if __name__ == "__main__":
    main()
