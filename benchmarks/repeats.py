"""How many copies of a tandem repeat the classifier finds, and its time on poly-Q."""

import argparse
import random
from collections import defaultdict
from pathlib import Path

from family_data import family_of, timed

import foldminer

COPIES = (3, 5, 10, 24, 50, 100)
LONGEST_UNIT = 120


def found_copies(family: str, units: list[str]) -> tuple[int, int]:
    """How many units hold the middle of a domain of the family, and how many domains are spare."""
    owners = [number for number, unit in enumerate(units) for _ in unit]
    (result,) = foldminer.classify("".join(units))
    middles = [(one.start + one.end) // 2 - 1 for one in result.domains if one.family == family]
    found = len({owners[middle] for middle in middles})
    return found, len(result.domains) - found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("members", type=Path, help="cut-out domains, with ids ACCESSION|name")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng, members = random.Random(arguments.seed), defaultdict(list)
    for record in foldminer.read_fasta(arguments.members):
        if len(record.sequence) <= LONGEST_UNIT:
            members[family_of(record)].append(record.sequence)
    print(f"{len(members)} families")
    for kind in ("the same member", "members drawn afresh"):
        for copies in COPIES:
            found = spare = 0
            for family, sequences in members.items():
                units = rng.choices(sequences, k=copies)
                units = units[:1] * copies if kind == "the same member" else units
                counts = found_copies(family, units)
                found, spare = found + counts[0], spare + counts[1]
            share = found / copies / len(members)
            print(f"{copies:4} copies of {kind}: {share:.1%} found, {spare} other domains")
    for length in (5_000, 50_000):
        print(f"{length:,} Q: {timed(foldminer.classify, 'Q' * length)[1]:.2f} s")


if __name__ == "__main__":
    main()
