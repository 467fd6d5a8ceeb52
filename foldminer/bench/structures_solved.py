"""What a solved structure says of its first protein chain: burial, and which residues touch."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, product, starmap
from pathlib import Path
from typing import Any

import numpy as np
from Bio import SeqIO
from Bio.Data.PDBData import protein_letters_3to1_extended, residue_sasa_scales
from Bio.PDB import MMCIFParser, PDBParser
from Bio.PDB.Atom import Atom
from Bio.PDB.Chain import Chain
from Bio.PDB.PDBExceptions import PDBConstructionException
from Bio.PDB.Residue import Residue
from Bio.PDB.SASA import ShrakeRupley
from Bio.SeqUtils import seq3
from scipy.spatial import KDTree

from foldminer._io.lines import plain_name, read_lines, source_name
from foldminer._io.text import note, printable
from foldminer.errors import InputError
from foldminer.lattice.energy import RARE_AS_STANDARD
from foldminer.sequences import Record

CONTACT_ANGSTROMS = 8.0
LONG_RANGE = 7
BURIED_BELOW = 0.25
"""Of the residue's greatest accessible area (Rost and Sander 1994)."""
SHORTEST_CHAIN = 15

_SUFFIXES = (".pdb", ".ent", ".cif", ".mmcif")
_BACKBONE = ("N", "CA", "C")
_PEPTIDE_BOND_ANGSTROMS = 2.0
# AMBER and CHARMM name a residue after its protons and bridges.
_FORCE_FIELD_NAMES = {
    **dict.fromkeys(["HID", "HIE", "HIP", "HSD", "HSE", "HSP"], "H"),
    "CYX": "C",
    "CYM": "C",
    "ASH": "D",
    "GLH": "E",
    "LYN": "K",
}
# DSSP's radii, which go by an atom's place in the residue and not by its element.
_RADII = {"N": 1.65, "CA": 1.87, "C": 1.76, "O": 1.4, "side chain": 1.8}


@dataclass(frozen=True, eq=False)
class Solved:
    record: Record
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
    text = "\n".join(read_lines(path))
    for chain in _chains(text, source_name(path)):
        residues = _amino_acids(chain)
        if len(residues) >= SHORTEST_CHAIN:
            sequence, places = _with_missing(residues, _stated_sequences(text))
            observed, buried = np.zeros((2, len(sequence)), bool)
            observed[places], buried[places] = True, _buried(residues)
            pairs = places[_touching(residues)]
            record = Record(printable(path.name.split(".")[0]), sequence)
            return Solved(record, buried, pairs[pairs[:, 1] - pairs[:, 0] >= LONG_RANGE], observed)
    note(
        f"skipped {source_name(path)}: it has no protein chain of {SHORTEST_CHAIN} or more "
        "residues with all their backbone atoms"
    )
    return None


def _chains(text: str, name: str) -> list[Any]:
    parser = MMCIFParser if "\n_atom_site." in text else PDBParser
    try:
        return list(next(iter(parser(QUIET=True).get_structure("", io.StringIO(text))), ()))
    except (PDBConstructionException, ValueError, KeyError, IndexError) as error:
        raise InputError(
            f"{name} cannot be read as PDB or mmCIF: {printable(str(error), 100)}"
        ) from error


def _stated_sequences(text: str) -> Iterator[str]:
    """Those of SEQRES, or of its like in mmCIF, which also have the residues that were not seen."""
    format = "cif-seqres" if "\n_atom_site." in text else "pdb-seqres"
    with suppress(ValueError, LookupError):
        for record in SeqIO.parse(io.StringIO(text), format):
            yield str(record.seq).translate(RARE_AS_STANDARD)


def _letter(residue: Any) -> str:
    name = residue.get_resname()
    is_homoserine = name == "HSE" and "OG" in residue
    if name in _FORCE_FIELD_NAMES and not is_homoserine:
        return _FORCE_FIELD_NAMES[name]
    letter = protein_letters_3to1_extended.get(name, "X")
    return letter.translate(RARE_AS_STANDARD) if len(letter) == 1 else "X"


def _are_bonded(first: Any, second: Any) -> bool:
    return first["C"] - second["N"] < _PEPTIDE_BOND_ANGSTROMS


def _amino_acids(chain: Any) -> list[Any]:
    """Modified residues count if they are bonded into the chain; free ones are ligands."""
    whole = [residue for residue in chain if all(name in residue for name in _BACKBONE)]
    bonds = [False, *starmap(_are_bonded, pairwise(whole)), False]
    return [one for at, one in enumerate(whole) if one.id[0] == " " or any(bonds[at : at + 2])]


def _with_missing(residues: list[Any], stated: Iterable[str]) -> tuple[str, np.ndarray]:
    """The sequence from the first residue to the last, and each residue's place in it.

    A break in the backbone is filled from the stated sequence, or else by the numbering with X.
    """
    pieces, gaps = [_letter(residues[0])], []
    for before, residue in pairwise(residues):
        if not _are_bonded(before, residue):
            pieces.append("")
            gaps.append("X" * max(residue.id[1] - before.id[1] - 1, 0))
        pieces[-1] += _letter(residue)
    later = list(zip(gaps, pieces[1:], strict=True))
    as_numbered = pieces[0] + "".join(f"(.{{{len(gap)}}}){piece}" for gap, piece in later)
    as_near_as_fits = pieces[0] + "".join(f"(?>(.*?){piece})" for _, piece in later)
    for pattern, sequence in product([as_numbered, as_near_as_fits], stated if gaps else ()):
        if found := re.search(pattern, sequence):
            gaps = list(found.groups())
            break
    pairs = list(zip(["", *gaps], pieces, strict=True))
    seen = [is_seen for gap, piece in pairs for is_seen in [0] * len(gap) + [1] * len(piece)]
    return "".join(gap + piece for gap, piece in pairs), np.flatnonzero(seen)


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


def _touching(residues: list[Any]) -> np.ndarray:
    betas = [residue["CB" if "CB" in residue else "CA"].coord for residue in residues]
    return KDTree(betas).query_pairs(CONTACT_ANGSTROMS, output_type="ndarray")
