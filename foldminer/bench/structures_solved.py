"""What a solved structure says of its first protein chain: burial, and which residues touch."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from Bio.Data.PDBData import protein_letters_3to1_extended, residue_sasa_scales
from Bio.PDB import MMCIFParser, PDBParser
from Bio.PDB.Atom import Atom
from Bio.PDB.Chain import Chain
from Bio.PDB.PDBExceptions import PDBConstructionException
from Bio.PDB.Residue import Residue
from Bio.PDB.SASA import ShrakeRupley
from Bio.SeqUtils import seq3
from scipy.spatial import KDTree

from foldminer.errors import InputError
from foldminer.lattice.energy import RARE_AS_STANDARD
from foldminer.reading.lines import plain_name, read_lines, source_name
from foldminer.sequences import Record
from foldminer.text import note, printable

CONTACT_ANGSTROMS = 8.0
LONG_RANGE = 7
BURIED_BELOW = 0.25
"""Of the residue's greatest accessible area (Rost and Sander 1994)."""
SHORTEST_CHAIN = 15

_SUFFIXES = (".pdb", ".ent", ".cif", ".mmcif")
_BACKBONE = ("N", "CA", "C")
_PEPTIDE_BOND_ANGSTROMS = 2.0
# DSSP's radii, which go by an atom's place in the residue and not by its element.
_RADII = {"N": 1.65, "CA": 1.87, "C": 1.76, "O": 1.4, "side chain": 1.8}


@dataclass(frozen=True, eq=False)
class Solved:
    record: Record
    buried: np.ndarray
    contacts: np.ndarray
    """Rows (i, j), i < j, of residues that touch and are LONG_RANGE or more apart."""


def read_structures(folder: Path) -> list[Solved]:
    """Every PDB or mmCIF file in or below `folder`, gzipped or not."""
    paths = [
        path
        for path in sorted(folder.rglob("[!.]*") if folder.is_dir() else [folder])
        if plain_name(path).suffix.lower() in _SUFFIXES and path.is_file()
    ]
    structures = [solved for path in paths if (solved := read_structure(path))]
    if not structures:
        raise InputError(
            f"{source_name(folder)} has no protein structures in files named {', '.join(_SUFFIXES)}"
        )
    return structures


def read_structure(path: Path) -> Solved | None:
    """The first protein chain of the first model, alone: without partners, ligands or water."""
    for chain in _chains(path):
        residues = _amino_acids(chain)
        if len(residues) >= SHORTEST_CHAIN:
            sequence = "".join(map(_letter, residues))
            record = Record(printable(path.name.split(".")[0]), sequence)
            return Solved(record, _buried(residues), _contacts(residues))
    note(
        f"skipped {source_name(path)}: it has no protein chain of {SHORTEST_CHAIN} or more "
        "residues with all their backbone atoms"
    )
    return None


def _chains(path: Path) -> list[Any]:
    text = "\n".join(read_lines(path))
    parser = MMCIFParser if "\n_atom_site." in text else PDBParser
    try:
        return list(next(iter(parser(QUIET=True).get_structure("", io.StringIO(text))), ()))
    except (PDBConstructionException, ValueError, KeyError, IndexError) as error:
        raise InputError(
            f"{source_name(path)} cannot be read as PDB or mmCIF: {printable(str(error), 100)}"
        ) from error


def _letter(residue: Any) -> str:
    letter = protein_letters_3to1_extended.get(residue.get_resname(), "X")
    return letter.translate(RARE_AS_STANDARD) if len(letter) == 1 else "X"


def _amino_acids(chain: Any) -> list[Any]:
    """Modified residues count if they are bonded into the chain; free ones are ligands."""
    whole = [residue for residue in chain if all(name in residue for name in _BACKBONE)]

    def is_bonded(first: int) -> bool:
        pair = whole[max(first, 0) : first + 2]
        return len(pair) == 2 and pair[0]["C"] - pair[1]["N"] < _PEPTIDE_BOND_ANGSTROMS

    return [
        residue
        for at, residue in enumerate(whole)
        if residue.id[0] == " " or is_bonded(at - 1) or is_bonded(at)
    ]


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
    greatest = [areas.get(seq3(_letter(one)).upper(), areas["LEU"]) for one in residues]
    return np.array([residue.sasa for residue in alone]) < BURIED_BELOW * np.array(greatest)


def _contacts(residues: list[Any]) -> np.ndarray:
    betas = [residue["CB" if "CB" in residue else "CA"].coord for residue in residues]
    pairs = KDTree(betas).query_pairs(CONTACT_ANGSTROMS, output_type="ndarray")
    return pairs[pairs[:, 1] - pairs[:, 0] >= LONG_RANGE]
