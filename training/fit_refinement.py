"""Try other values of each weight in `structure.potential.Tuning`, on the validation chains.

    python training/fit_refinement.py DATA/chains/train.npz [LANGUAGE_MODEL]

The optimum is flat: differences under 0.003 are noise, so the weights are round numbers.
"""

import sys
from pathlib import Path

import numpy as np
from chains import read_archive, split

from foldminer.language import load_language_model
from foldminer.structure.potential import TUNING, potential
from foldminer.structure.refining import classical_scaling, refine
from foldminer.structure.superposing import tm_score

FACTORS = (0.5, 2)
LONGEST = 170


def main(archive: str, language_model: str = "650M") -> None:
    language = load_language_model(language_model)
    chains = [one for one in split(read_archive(Path(archive)))[1] if len(one.sequence) < LONGEST]
    estimates = [language.estimate(one.sequence).pairs for one in chains]
    trials = [
        {name: factor * value}
        for name, value in TUNING._asdict().items()
        if name != "lattice_blur"
        for factor in FACTORS
    ]
    for change in ({}, *trials):
        scores = []
        for chain, pairs in zip(chains, estimates, strict=True):
            ca = refine(
                [classical_scaling(pairs)], potential(pairs, TUNING._replace(**change)), 0
            ).ca
            scores.append(tm_score(ca, chain.ca.astype(float), len(ca))[0])
        print(change or "as shipped", f"{np.mean(scores):.4f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
