"""Fit the turn of a peptide group to the trace round it, for `foldminer.structure.backbone`.

python training/fit_peptides.py DATA/chains/train.npz foldminer/structure/peptides.npz
"""

import sys
from pathlib import Path

import numpy as np
from chains import read_archive

from foldminer.structure import backbone
from foldminer.structure.geometry import LONGEST_BOND, unit

HELD_OUT = 100


def main(archive: Path, output: Path) -> None:
    whole = [
        chain
        for chain in read_archive(archive)
        if np.isfinite([chain.n, chain.c]).all()
        and (np.linalg.norm(np.diff(chain.ca, axis=0), axis=1) < LONGEST_BOND).all()
    ]
    terms, turns = [], []
    for chain in whole[HELD_OUT:]:
        axes, its_terms = backbone.peptide_frames(chain.ca.astype(float))
        towards_oxygen = chain.c[:-1] - chain.n[1:]
        terms.append(its_terms[1:-1])
        turns.append(unit(np.einsum("rak,rk->ra", axes[:, 1:], towards_oxygen))[1:-1])
    weights = np.linalg.lstsq(np.vstack(terms), np.vstack(turns))[0]
    backbone.FORMAT.write(output, {"weights": weights})

    errors = []
    for chain in whole[:HELD_OUT]:
        built = backbone.backbone(chain.ca.astype(float), chain.sequence)
        errors.append(np.linalg.norm(built[:, [0, 2]] - np.stack([chain.n, chain.c], 1), axis=2))
    n, c = np.vstack(errors).mean(axis=0)
    print(f"{len(terms)} chains; on {HELD_OUT} others, N is {n:.2f} and C {c:.2f} angstroms off")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
