"""A family's profile HMM, from an alignment or from unaligned members."""

from typing import Any

import numpy as np
from pyhmmer.easel import Alphabet, DigitalMSA, TextMSA, TextSequence
from pyhmmer.plan7 import HMM, Background, Builder

from foldminer._io.text import note
from foldminer.domains.profiles import MAX_COLUMNS
from foldminer.errors import InputError
from foldminer.lattice.energy import RARE_AS_STANDARD

AMINO: Any = Alphabet.amino()
BITS_PER_COLUMN = 0.45
"""How sharp profiles are made. This is blunter than HMMER's 0.59, and finds more remote members."""
_MOST_MEMBERS = 2000
"""Unaligned members beyond this add time and next to nothing else, so an even sample is taken."""
_LEAST_IDENTITY = 0.1
"""Unrelated proteins align with less than this; the most diverse families have more."""


def as_alignment(name: str, rows: list[str]) -> DigitalMSA:
    members = [TextSequence(name=str(number), sequence=row) for number, row in enumerate(rows)]
    return TextMSA(name=name, sequences=members).digitize(AMINO)


def align_members(name: str, sequences: list[str]) -> DigitalMSA:
    """Align with Kalign. The order of the members, and repeats among them, make no difference."""
    members = sorted({sequence.translate(RARE_AS_STANDARD) for sequence in sequences})
    members = members[:: -(-len(members) // _MOST_MEMBERS)]
    if (longest := max(map(len, members))) > MAX_COLUMNS:
        raise InputError(
            f"a member of {name} has {longest:,} residues, and the limit is {MAX_COLUMNS:,}; "
            "cut the members down to the domain that they share"
        )
    if len(members) == 1:
        return as_alignment(name, members)
    try:
        import kalign
    except ImportError:
        raise InputError(
            f"the members of {name} are not aligned, and Kalign is not installed (it has no "
            "package for Windows or ARM Linux); give an alignment from MAFFT, MUSCLE or Clustal"
        ) from None
    rows = kalign.align(members, seq_type="protein", n_threads=1)
    if _identity(rows) < _LEAST_IDENTITY:
        note(f"the members of {name} are hardly alike; each file should hold one family")
    return as_alignment(name, rows)


def build_profile(alignment: DigitalMSA, *, keeps_columns: bool = False) -> HMM:
    """The columns are those that the alignment marks, or else those that most members fill."""
    # HMMER's E-values are not used, so their simulation is cut short.
    brief = {"EmN": 20, "EvN": 20, "EfN": 30, "EmL": 25, "EvL": 25, "EfL": 25}
    settings: Any = {"architecture": "hand" if keeps_columns else "fast", **brief}
    builder = Builder(AMINO, ere=BITS_PER_COLUMN, **settings)
    return builder.build_msa(alignment, Background(AMINO))[0]


def _identity(rows: list[str]) -> float:
    """The median identity of pairs of rows that lie half the list apart."""
    letters = np.array([list(row.encode()) for row in rows], np.uint8)
    others, filled = np.roll(letters, len(rows) // 2, axis=0), letters != ord("-")
    return float(np.median(((letters == others) & filled).sum(axis=1) / filled.sum(axis=1)))
