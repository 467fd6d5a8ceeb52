"""Archives of solved chains, and the split that all the fitting scripts share.

An archive has the arrays `ids`, `sequences`, `offsets` and `ca`, and perhaps `labels`, `n` and `c`.
Chain k is the rows `offsets[k]:offsets[k + 1]`, in angstroms, NaN where an atom is missing.
"""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

SHORTEST, LONGEST = 50, 256
VALIDATION_CHAINS = 120


class SolvedChain(NamedTuple):
    id: str
    sequence: str
    label: str
    ca: np.ndarray
    n: np.ndarray | None
    c: np.ndarray | None


def read_archive(path: Path) -> list[SolvedChain]:
    arrays = dict(np.load(path, allow_pickle=False))
    labels = arrays.get("labels", [""] * len(arrays["ids"]))
    ends = arrays["offsets"]
    return [
        SolvedChain(
            *map(str, (arrays["ids"][k], arrays["sequences"][k], labels[k])),
            *(
                arrays[atom][ends[k] : ends[k + 1]] if atom in arrays else None
                for atom in ("ca", "n", "c")
            ),
        )
        for k in range(len(labels))
    ]


def split(chains: list[SolvedChain]) -> tuple[list[SolvedChain], list[SolvedChain]]:
    """The training chains in a fixed random order, and the validation chains.

    Each of those is the only one of its SCOP superfamily, so no relative of it is learnt from.
    """
    members = Counter(chain.label.rpartition(".")[0] for chain in chains)
    shuffled = (chains[k] for k in np.random.default_rng(0).permutation(len(chains)))
    usable = [chain for chain in shuffled if SHORTEST <= len(chain.sequence) <= LONGEST]
    alone = [chain for chain in usable if members[chain.label.rpartition(".")[0]] == 1]
    held = {chain.id for chain in alone[:VALIDATION_CHAINS]}
    return [chain for chain in usable if chain.id not in held], alone[:VALIDATION_CHAINS]
