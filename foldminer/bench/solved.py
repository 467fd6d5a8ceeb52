"""What a solved structure says of its first protein chain: burial, and which residues touch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from Bio.Data.PDBData import residue_sasa_scales
from Bio.PDB.Atom import Atom
from Bio.PDB.Chain import Chain
from Bio.PDB.Residue import Residue
from Bio.PDB.SASA import ShrakeRupley
from Bio.SeqUtils import seq3

from foldminer._io.lines import plain_name, read_lines, source_name
from foldminer._io.text import note, printable
from foldminer.errors import InputError
from foldminer.sequences import Record
from foldminer.structure import STRUCTURE_SUFFIXES
from foldminer.structure.comparing import Trace, long_range_contacts
from foldminer.structure.reading import protein_chains, residue_letter

BURIED_BELOW = 0.25
"""Of the residue's greatest accessible area (Rost and Sander 1994)."""
SHORTEST_CHAIN = 15

# DSSP's radii, which go by an atom's place in the residue and not by its element.
_RADII = {"N": 1.65, "CA": 1.87, "C": 1.76, "O": 1.4, "side chain": 1.8}


@dataclass(frozen=True, eq=False)
class Solved:
    record: Record
    trace: Trace
    buried: np.ndarray
    contacts: np.ndarray
    """Rows (i, j), i < j, of residues that touch and are LONG_RANGE or more apart."""
    observed: np.ndarray
    """Whether each residue has coordinates. The others are folded, but not judged."""


def read_structures(folder: Path) -> list[Solved]:
    """Every PDB or mmCIF file in or below `folder`, compressed or not."""
    paths = [
        path
        for path in sorted(folder.rglob("[!.]*") if folder.is_dir() else [folder])
        if plain_name(path).suffix.lower() in STRUCTURE_SUFFIXES and path.is_file()
    ]
    structures = [solved for path in paths if (solved := read_structure(path))]
    if not structures:
        raise InputError(
            f"{source_name(folder)} has no protein structures in files named "
            f"{', '.join(STRUCTURE_SUFFIXES)}"
        )
    return structures


def read_structure(path: Path) -> Solved | None:
    """The first protein chain of the first model, alone: without partners, ligands or water."""
    text = "\n".join(read_lines(path))
    for chain in protein_chains(text, source_name(path), needed=("N", "CA", "C")):
        if len(chain.residues) >= SHORTEST_CHAIN:
            trace = chain.trace
            buried = np.zeros(len(trace.ca), bool)
            buried[trace.observed] = _buried(chain.residues)
            record = Record(printable(path.name.split(".")[0]), trace.sequence)
            return Solved(record, trace, buried, long_range_contacts(trace.cb), trace.observed)
    note(
        f"skipped {source_name(path)}: it has no protein chain of {SHORTEST_CHAIN} or more "
        "residues with all their backbone atoms"
    )
    return None


def _buried(residues: list[Any]) -> np.ndarray:
    alone = Chain("A")
    for number, residue in enumerate(residues):
        copy = Residue((" ", number, " "), residue.get_resname(), "")
        for atom in residue:
            if atom.element not in ("H", "D"):
                sphere = Atom(atom.name, atom.coord, 0, 1, " ", atom.fullname, 0, "C")
                sphere.element = atom.name if atom.name in _RADII else "side chain"
                copy.add(sphere)
        alone.add(copy)
    ShrakeRupley(radii_dict=_RADII).compute(alone, level="R")
    areas = residue_sasa_scales["Sander"]
    greatest = [areas.get(seq3(residue_letter(one)).upper(), areas["LEU"]) for one in residues]
    return np.array([residue.sasa for residue in alone]) < BURIED_BELOW * np.array(greatest)
