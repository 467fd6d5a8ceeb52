"""A fold as a trace of alpha carbons, in PDB or mmCIF, for molecular viewers."""

from collections.abc import Iterator
from itertools import pairwise
from textwrap import wrap
from typing import Protocol

import numpy as np

from foldminer._io.text import printable
from foldminer.lattice import Conformation

BOND_ANGSTROMS = 3.8
TAG = "FOLDMINER"
"""Starts each remark from which `foldminer score` reads a setting back."""

_FORMAT_VERSION = 1
_PDB_RESIDUES = 9_999
_PDB_ANGSTROMS = 9_999.999
_REMARK_WIDTH = 50
_CIF_COLUMNS = (
    *("group_PDB", "id", "type_symbol", "label_atom_id", "label_alt_id", "label_comp_id"),
    *("label_asym_id", "label_entity_id", "label_seq_id", "pdbx_PDB_ins_code"),
    *("Cartn_x", "Cartn_y", "Cartn_z", "occupancy", "B_iso_or_equiv"),
    *("auth_seq_id", "auth_asym_id", "pdbx_PDB_model_num"),
)
_CIF_PARTNER = ("label_asym_id", "label_comp_id", "label_seq_id", "label_atom_id", "symmetry")
_CIF_BOND_COLUMNS = (
    *("id", "conn_type_id"),
    *(f"ptnr{partner}_{column}" for partner in (1, 2) for column in _CIF_PARTNER),
)

_Atom = tuple[int, str, list[float], int]
"""A residue's number, name and position, and its count of contacts."""


class Placed(Protocol):
    """A sequence in a shape: a `Fold`, or a valid `Score`."""

    @property
    def id(self) -> str: ...
    @property
    def sequence(self) -> str: ...
    @property
    def pattern(self) -> str: ...
    @property
    def model(self) -> str: ...
    @property
    def energy(self) -> float | None: ...
    @property
    def similarity(self) -> float | None: ...
    @property
    def conformation(self) -> Conformation: ...


def is_protein(fold: Placed) -> bool:
    """A pattern has no similarity. Its letters are classes, unless the model has one per acid."""
    return fold.sequence != fold.pattern or fold.similarity is not None


def structure_file(fold: Placed) -> tuple[str, str]:
    """A file's suffix and text."""
    if structure_suffix(fold) == ".cif":
        return ".cif", mmcif(fold)
    return ".pdb", "".join(f"{line:<80}\n" for line in _pdb_lines(fold, _atoms(fold)))


def structure_suffix(fold: Placed) -> str:
    """mmCIF if the fold is too long or too wide for PDB."""
    positions = _positions(fold.conformation)
    return ".cif" if len(positions) > _PDB_RESIDUES or positions.max() > _PDB_ANGSTROMS else ".pdb"


def mmcif(fold: Placed) -> str:
    return "\n".join(_cif_lines(fold, _atoms(fold))) + "\n"


def _positions(shape: Conformation) -> np.ndarray:
    """They start from 0 on each axis, since PDB has less room for negative ones."""
    positions = np.zeros((len(shape.points), 3))
    positions[:, : shape.lattice.dimensions] = shape.lattice.cartesian(shape.points)
    return (positions - positions.min(axis=0)) * BOND_ANGSTROMS


def _atoms(fold: Placed) -> list[_Atom]:
    shape = fold.conformation
    positions = _positions(shape)
    contacts = np.bincount(shape.contacts.ravel(), minlength=len(positions))
    numbers = range(1, len(positions) + 1)
    return list(zip(numbers, _names(fold), positions.tolist(), contacts.tolist(), strict=True))


def _names(fold: Placed) -> list[str]:
    if not is_protein(fold):
        return ["UNK"] * len(fold.pattern)
    from Bio.Data.IUPACData import protein_letters_1to3_extended

    names = {letter: name.upper() for letter, name in protein_letters_1to3_extended.items()}
    return [names[letter] if letter != "X" else "UNK" for letter in fold.sequence]


def _remarks(fold: Placed) -> Iterator[str]:
    yield "A LATTICE MODEL, NOT AN ATOMIC STRUCTURE"
    yield "THE B-FACTOR IS THE RESIDUE'S NUMBER OF CONTACTS"
    settings = {
        "VERSION": _FORMAT_VERSION,
        "ID": printable(fold.id, 500),
        "LATTICE": fold.conformation.lattice.name,
        "MODEL": printable(fold.model),
        "ENERGY": fold.energy,
        "ALPHABET": "protein" if is_protein(fold) else "pattern",
        "PATTERN": fold.pattern,
    }
    for key, value in settings.items():
        text = str(value).encode("ascii", "backslashreplace").decode()
        for start in range(0, len(text), _REMARK_WIDTH):
            yield f"{TAG} {key:<8} {text[start : start + _REMARK_WIDTH]}"


def _pdb_lines(fold: Placed, atoms: list[_Atom]) -> Iterator[str]:
    yield "HEADER    LATTICE MODEL"
    yield "EXPDTA    THEORETICAL MODEL"
    yield from (f"REMARK 999 {remark}" for remark in _remarks(fold))
    for row, names in enumerate(wrap(" ".join(atom[1] for atom in atoms), 13 * 4), 1):
        yield f"SEQRES {row:>3} A {len(atoms):>4}  {names}"
    for number, name, (x, y, z), contacts in atoms:
        yield (
            f"ATOM  {number:>5}  CA  {name} A{number:>4}    "
            f"{x:8.3f}{y:8.3f}{z:8.3f}  1.00{contacts:6.2f}           C"
        )
    yield f"TER   {len(atoms) + 1:>5}      {atoms[-1][1]} A{len(atoms):>4}"
    yield from (f"CONECT{number:>5}{number + 1:>5}" for number in range(1, len(atoms)))
    yield "END"


def _cif_lines(fold: Placed, atoms: list[_Atom]) -> Iterator[str]:
    yield from ("data_fold", "_entry.id fold", "_exptl.method 'THEORETICAL MODEL'")
    yield from ("_pdbx_database_remark.id 999", "_pdbx_database_remark.text", ";")
    yield from _remarks(fold)
    yield from (";", "loop_", *(f"_atom_site.{column}" for column in _CIF_COLUMNS))
    for number, name, (x, y, z), contacts in atoms:
        yield (
            f"ATOM {number} C CA . {name} A 1 {number} ? "
            f"{x:.3f} {y:.3f} {z:.3f} 1.00 {contacts} {number} A 1"
        )
    if len(atoms) > 1:  # viewers find no bonds by distance in a trace of alpha carbons
        yield from ("loop_", *(f"_struct_conn.{column}" for column in _CIF_BOND_COLUMNS))
    for (number, name, _, _), (following, its_name, _, _) in pairwise(atoms):
        ends = f"A {name} {number} CA 1_555 A {its_name} {following} CA 1_555"
        yield f"covale{number} covale {ends}"
