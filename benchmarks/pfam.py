"""The classifier beside pyhmmer at its gathering thresholds, on real Pfam profiles."""

import argparse
from pathlib import Path

import pyhmmer
from family_data import timed
from pyhmmer.easel import DigitalSequenceBlock, TextSequence

import foldminer
from foldminer.domains import load_families
from foldminer.domains.building import AMINO
from foldminer.domains.sources import read_hmmer


def best_hits(profiles: list, proteins: list[foldminer.Record]) -> dict[int, tuple[float, str]]:
    texts = (TextSequence(name=str(at), sequence=one.sequence) for at, one in enumerate(proteins))
    targets = DigitalSequenceBlock(AMINO, (text.digitize(AMINO) for text in texts))
    best: dict[int, tuple[float, str]] = {}
    for hits in pyhmmer.hmmsearch(profiles, targets, cpus=1, bit_cutoffs="gathering"):
        for hit in hits.included:
            found = (hit.score, hits.query.accession)
            best[int(hit.name)] = max(best.get(int(hit.name), found), found)
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profiles", type=Path, help="a HMMER file with gathering thresholds")
    parser.add_argument("proteome", type=Path)
    arguments = parser.parse_args()
    proteins, library = foldminer.read_fasta(arguments.proteome), load_families(arguments.profiles)
    library.classify(proteins[:20])
    ours, our_time = timed(library.classify, proteins)
    best, their_time = timed(best_hits, list(read_hmmer(arguments.profiles)), proteins)
    kept = listed = 0
    for at, (_, family) in best.items():
        kept += family in {domain.family for domain in ours[at].domains}
        listed += family in {domain.family for domain in ours[at].domains + ours[at].rivals}
    backwards = foldminer.classify(
        [p.sequence[::-1] for p in proteins], families=arguments.profiles
    )
    print(
        f"{len(library.names):,} profiles; of pyhmmer's {len(best):,} best hits, {kept:,} "
        f"({kept / len(best):.1%}) are domains and {listed:,} ({listed / len(best):.1%}) domains "
        f"or rivals\n{our_time:.1f} s against {their_time:.1f} s: {their_time / our_time:.1f} "
        f"times as fast\n{sum(bool(one.family) for one in ours):,} proteins have a family, and "
        f"{sum(bool(one.family) for one in backwards)} read backwards"
    )


if __name__ == "__main__":
    main()
