"""Scoring beside prospr, and reading FASTA beside Biopython, in CPU time on one core.

python benchmarks/scoring.py [PROTEINS.fasta.gz]
"""

import gzip
import sys
import time

import numpy as np
import prospr
from Bio import SeqIO

import foldminer
from foldminer.lattice import LATTICES

LENGTH, FOLDS, DISTINCT = 100, 200_000, 500
random = np.random.default_rng(0)


def seconds(job, repeats=3):
    best = float("inf")
    for _ in range(repeats):
        start = time.process_time()
        job()
        best = min(best, time.process_time() - start)
    return best


def compact_walk(lattice):
    """Valid and compact, so that the scorer can neither stop early nor skip contacts."""
    while True:
        site = (0,) * lattice.dimensions
        seen, walk = {site}, []
        while len(walk) < LENGTH - 1:
            around = [tuple(map(sum, zip(site, step, strict=True))) for step in lattice.steps]
            first = lattice.coordination * (len(walk) % 2) * lattice.alternating
            sides = range(first, first + lattice.coordination)
            free = [side for side in sides if around[side] not in seen]
            if not free:
                break
            walk.append(
                min(free, key=lambda side: sum(map(abs, around[side])) + 2 * random.random())
            )
            seen.add(site := around[walk[-1]])
        else:
            return walk


def prospr_energy(pattern, moves, dimensions):
    protein = prospr.Protein(pattern, dim=dimensions)
    for move in moves:
        protein.place_amino(move)
    return protein.score


def race_scoring(lattice):
    pattern = "".join(random.choice(list("HP"), LENGTH))
    distinct = np.array([compact_walk(lattice) for _ in range(DISTINCT)], np.uint8)
    walks = distinct[random.integers(DISTINCT, size=FOLDS)]
    points = np.cumsum(np.pad(lattice.offsets[walks[:20_000]], ((0, 0), (1, 0), (0, 0))), axis=1)
    forms = {"absolute": walks, "coordinates": points}
    if lattice.name in ("square", "cubic"):
        forms["prospr"] = (lattice.offsets @ np.arange(1, lattice.dimensions + 1))[walks]
    for form, folds in forms.items():
        assert foldminer.score(pattern, folds, lattice=lattice.name).valid.all()
        took = seconds(lambda folds=folds: foldminer.score(pattern, folds, lattice=lattice.name))
        print(f"{lattice.name:11}{form:12}{len(folds) / took:12,.0f} folds/s")
    if lattice.name in ("square", "cubic"):
        lists = forms["prospr"][:2000].tolist()

        def theirs():
            return [prospr_energy(pattern, moves, lattice.dimensions) for moves in lists]

        assert theirs() == foldminer.score(pattern, lists, lattice=lattice.name).energy.tolist()
        print(f"{lattice.name:11}{'by prospr':12}{len(lists) / seconds(theirs, 1):12,.0f} folds/s")


def race_reading(path):
    def theirs():
        with gzip.open(path, "rt") as text:
            return list(SeqIO.parse(text, "fasta"))

    assert [r.sequence for r in foldminer.read_fasta(path)] == [r.seq.upper() for r in theirs()]
    ours = seconds(lambda: foldminer.read_fasta(path), 5)
    print(f"read_fasta {ours * 1000:.1f} ms, Bio.SeqIO {seconds(theirs, 5) * 1000:.1f} ms")


if __name__ == "__main__":
    for each in LATTICES.values():
        race_scoring(each)
    for each in sys.argv[1:]:
        race_reading(each)
