"""Tables of chains whose burial and secondary structure are known."""

from typing import NamedTuple

import numpy as np

from foldminer._io.lines import Source, read_lines, source_name
from foldminer._io.table import read_table
from foldminer.errors import InputError
from foldminer.hmm.states import BURIALS, STRUCTURES
from foldminer.sequences import Record

_HEADINGS = (("sequence", "seq"), ("ss3", "structure", "ss", "ss8", "dssp"), ("burial",))
_DSSP_AS_THREE = str.maketrans("GIBTSPL-~. ", "HHECCCCCCCC")
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


class LabelledChain(NamedTuple):
    record: Record
    structure: str
    burial: str

    @property
    def labels(self) -> np.ndarray:
        pairs = zip(self.structure, self.burial, strict=True)
        return np.array([2 * STRUCTURES.index(s) + BURIALS.index(b) for s, b in pairs])


def read_chains(path: Source) -> list[LabelledChain]:
    """Read a table with the columns sequence, ss3 (or DSSP's eight states) and burial."""
    table = read_table(read_lines(path), source_name(path))
    columns = [table.require(*headings) for headings in _HEADINGS]
    chains = [
        _chain(f"{table.name}, line {line}", *(cells[column].upper() for column in columns))
        for line, cells in table.records()
    ]
    if not chains:
        raise InputError(f"{table.name}: there are no chains below the header")
    return chains


def _chain(place: str, sequence: str, structure: str, burial: str) -> LabelledChain:
    structure = structure.translate(_DSSP_AS_THREE)
    if not sequence:
        raise InputError(f"{place}: there is no sequence")
    columns = {
        "sequence": (sequence, _LETTERS, "an amino acid"),
        "ss3": (structure, STRUCTURES, "H, E, C or a state of DSSP"),
        "burial": (burial, BURIALS, "B (buried) or E (exposed)"),
    }
    for column, (text, letters, meaning) in columns.items():
        if rest := text.lstrip(letters):
            position = len(text) - len(rest) + 1
            raise InputError(f"{place}: {column} has {rest[0]!r} at {position}, not {meaning}")
        if len(text) != len(sequence):
            raise InputError(
                f"{place}: {column} has {len(text)} letters, but the sequence has {len(sequence)}"
            )
    return LabelledChain(Record(place, sequence), structure, burial)
