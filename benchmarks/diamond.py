"""The diamond lattice: its counts of walks, and CPU seconds to prove random mj1996 chains.

python benchmarks/diamond.py [LENGTH [CHAINS]]
"""

import sys
import time
from random import Random
from statistics import median

import foldminer
from foldminer.lattice.energy import AMINO_ACIDS

# OEIS A001394
WALKS = [4, 12, 36, 108, 324, 948, 2796, 8196, 24060, 70188, 205284, 597996, 1744548, 5073900]
WALKS += [14774652, 42922452]


def seconds_to_prove(protein):
    start = time.process_time()
    assert foldminer.fold(protein, lattice="diamond", model="mj1996", exact=True).optimal
    return time.process_time() - start


def main(length=20, chains=20):
    for steps, walks in enumerate(WALKS, 1):
        assert foldminer.landscape("P" * (steps + 1), lattice="diamond").walks == {0: walks}
    print(f"the counts of walks of 1 to {len(WALKS)} steps are right")
    random = Random(1)
    proteins = ["".join(random.choices(AMINO_ACIDS, k=length)) for _ in range(chains + 1)]
    seconds = list(map(seconds_to_prove, proteins))[1:]  # the first one compiles
    print(f"{chains} {length}-mers: median {median(seconds):.2f} s, at most {max(seconds):.2f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
