"""`fit` on the unbroken CAMEO chains, and `compare` against tmtools.

python benchmarks/fits.py DATA
"""

import sys
import time
from pathlib import Path

import numpy as np
import tmtools
from predictions import solved_chains

import foldminer
from foldminer.structure.geometry import LONGEST_BOND


def main(data: Path) -> None:
    chains = [
        (sequence, ca)
        for _, sequence, ca in solved_chains(data, "cameo")
        if np.linalg.norm(np.diff(ca, axis=0), axis=1).max() < LONGEST_BOND
    ]
    foldminer.fit(chains[0][1])
    rmsds, seconds, differences = [], [], []
    for number, (sequence, ca) in enumerate(chains):
        began = time.process_time()
        found = foldminer.fit(ca)
        seconds.append(time.process_time() - began)
        rmsds.append(found.rmsd)
        # Models from good to poor: the fit, bent ever more along the chain.
        drift = np.random.default_rng(number).normal(0, number % 5 * 0.3, ca.shape).cumsum(axis=0)
        model = found.ca + drift
        theirs = tmtools.tm_align(model, ca, sequence, sequence, alignment=[sequence] * 2)
        differences.append(foldminer.compare(model, ca).tm_score - theirs.tm_norm_chain2)
    print(
        f"{len(chains)} chains: {np.mean(rmsds):.3f} A, "
        f"{np.mean(seconds):.2f} s, at most {max(seconds):.2f} s"
    )
    pairs = zip(chains, differences, strict=True)
    unlike = [(len(ca), round(one, 3)) for (_, ca), one in pairs if abs(one) > 0.01]
    print(f"lengths at which the TM-score less that of tmtools is beyond 0.01: {unlike}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
