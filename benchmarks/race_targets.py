"""CPU time to the best-known energy: foldminer, the yardstick and prospr, side by side."""

import argparse
import time
from pathlib import Path
from statistics import geometric_mean, median

from yardstick import load

import foldminer
from foldminer.bench.instances import choose

HARD = ("2D60", "2D64", "2D85", "2D100a", "2D100b")


def ours(instance, seconds, seed):
    began = time.process_time()
    fold = foldminer.fold(
        instance.sequence,
        lattice=instance.lattice,
        time=seconds,
        target=instance.best_known,
        seed=seed,
    )
    return fold.energy, time.process_time() - began


def yardstick_at(path):
    search = load(path).search

    def run(instance, seconds, seed):
        found = search(
            instance.sequence,
            lattice=instance.lattice,
            seconds=seconds,
            target=instance.best_known,
            seed=seed,
        )
        return found["energy"], found["seconds"]

    return run


def median_seconds(run, instance, limit, seeds):
    """The median over an odd number of seeds, a miss counting as `limit`.

    Runs stop, or are left out, once they can have no effect on the median.
    """
    times, middle = [], seeds // 2
    for seed in range(seeds):
        cut = sorted(times)[middle] if len(times) > middle else limit
        energy, seconds = run(instance, cut, seed)
        times.append(min(seconds, limit) if energy <= instance.best_known else cut)
        if times.count(limit) > middle:
            return limit
    return median(times)


def prospr_energy(instance, seconds):
    """The best that prospr's beam search finds, with widths that double while time is left."""
    import prospr

    best, width, began = 0, 16, time.process_time()
    while best > instance.best_known and time.process_time() - began < seconds / 2:
        protein = prospr.Protein(instance.sequence, dim=2 if instance.lattice == "square" else 3)
        prospr.beam_search(protein, width)
        best, width = min(best, protein.score), 2 * width
    return best, time.process_time() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yardstick", type=Path)
    parser.add_argument("names", nargs="*", default=HARD, help="as for foldminer bench --on")
    parser.add_argument("--seeds", type=int, default=21)
    parser.add_argument("--limit", type=float, default=60, help="seconds for each run")
    parser.add_argument("--prospr", type=float, default=10, help="about its seconds; 0 to skip it")
    arguments = parser.parse_args()
    yardstick, ratios = yardstick_at(arguments.yardstick), []
    print("| Benchmark | Best known | foldminer, s | Yardstick, s | Ratio | prospr reaches |")
    for instance in (one for one in choose(arguments.names) if one.model == "hp"):
        foldminer.fold(instance.sequence, lattice=instance.lattice, effort=0.3)  # compile
        mine = median(
            seconds if energy <= instance.best_known else arguments.limit
            for energy, seconds in (
                ours(instance, arguments.limit, seed) for seed in range(arguments.seeds)
            )
        )
        theirs = median_seconds(yardstick, instance, arguments.limit, arguments.seeds)
        ratios.append(theirs / mine)
        peer = (
            "{} in {:.1f} s".format(*prospr_energy(instance, arguments.prospr))
            if arguments.prospr
            else ""
        )
        print(
            f"| {instance.name} | {instance.best_known} | {mine:.4f} | {theirs:.2f} "
            f"| {ratios[-1]:.0f} | {peer} |",
            flush=True,
        )
    print(f"geometric mean of the ratios: {geometric_mean(ratios):.0f}")


if __name__ == "__main__":
    main()
