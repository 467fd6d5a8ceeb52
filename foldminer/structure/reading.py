"""The protein chains of a PDB or mmCIF file."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise, product, starmap
from typing import Any, NamedTuple

import numpy as np
from Bio import SeqIO
from Bio.Data.PDBData import protein_letters_3to1_extended
from Bio.PDB import MMCIFParser, PDBParser
from Bio.PDB.PDBExceptions import PDBConstructionException

from foldminer._io.lines import Source, read_lines, source_name
from foldminer._io.text import listed, printable
from foldminer.errors import InputError
from foldminer.lattice.energy import RARE_AS_STANDARD
from foldminer.structure.comparing import Trace
from foldminer.structure.geometry import LONGEST_BOND, beta_carbons

_PEPTIDE_BOND_ANGSTROMS = 2.0
_FEWEST_RESIDUES = 3
# AMBER and CHARMM name a residue after its protons and bridges.
_FORCE_FIELD_NAMES = {
    **dict.fromkeys(["HID", "HIE", "HIP", "HSD", "HSE", "HSP"], "H"),
    "CYX": "C",
    "CYM": "C",
    "ASH": "D",
    "GLH": "E",
    "LYN": "K",
}


class ProteinChain(NamedTuple):
    name: str
    trace: Trace
    """From the first residue with coordinates to the last."""
    residues: list[Any]
    """Biopython's, for those with coordinates."""
    warnings: list[str]
    """What foldminer said of its confidence, if it wrote the file."""


def read_chains(path: Source, name: str | None = None) -> list[ProteinChain]:
    """The file's protein chains, or only the one of this name. There is at least one."""
    chains = protein_chains("\n".join(read_lines(path)), source_name(path))
    if not chains:
        raise InputError(f"{source_name(path)} has no protein chain, as PDB or as mmCIF")
    if not (chosen := [chain for chain in chains if name in (None, chain.name)]):
        names = listed(chain.name for chain in chains)
        raise InputError(f"{source_name(path)} has no protein chain {name!r}, only {names}")
    return chosen


def protein_chains(text: str, name: str, needed: Sequence[str] = ("CA",)) -> list[ProteinChain]:
    """Those of the first model. A residue counts if it has the `needed` atoms."""
    stated, chains = list(_stated_sequences(text)), []
    warnings = re.findall(r"(?m)^(?:REMARK 999 )?((?:LOW|MEDIUM|HIGH) CONFIDENCE \([\d.]+\))", text)
    for chain in _chains(text, name):
        if len(residues := _amino_acids(chain, needed)) < _FEWEST_RESIDUES:
            continue
        sequence, places = _with_missing(residues, stated)
        ca = np.full((len(sequence), 3), np.nan)
        ca[places] = [residue["CA"].coord for residue in residues]
        cb = beta_carbons(ca, sequence)
        if any("N" in residue for residue in residues):
            cb[places] = [residue["CB" if "CB" in residue else "CA"].coord for residue in residues]
        chains.append(ProteinChain(chain.id.strip(), Trace(sequence, ca, cb), residues, warnings))
    return chains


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


def residue_letter(residue: Any) -> str:
    name = residue.get_resname()
    is_homoserine = name == "HSE" and "OG" in residue
    if name in _FORCE_FIELD_NAMES and not is_homoserine:
        return _FORCE_FIELD_NAMES[name]
    letter = protein_letters_3to1_extended.get(name, "X")
    return letter.translate(RARE_AS_STANDARD) if len(letter) == 1 else "X"


def _are_bonded(first: Any, second: Any) -> bool:
    if "C" in first and "N" in second:
        return first["C"] - second["N"] < _PEPTIDE_BOND_ANGSTROMS
    return first["CA"] - second["CA"] < LONGEST_BOND


def _amino_acids(chain: Any, needed: Sequence[str]) -> list[Any]:
    """Modified residues count if they are bonded into the chain; free ones are ligands."""
    whole = [residue for residue in chain if all(name in residue for name in needed)]
    whole = [residue for residue in whole if residue.get_resname().strip() != "CA"]  # calcium
    bonds = [False, *starmap(_are_bonded, pairwise(whole)), False]
    return [one for at, one in enumerate(whole) if one.id[0] == " " or any(bonds[at : at + 2])]


def _with_missing(residues: list[Any], stated: Iterable[str]) -> tuple[str, np.ndarray]:
    """The sequence from the first residue to the last, and each residue's place in it.

    A break in the backbone is filled from the stated sequence, or else by the numbering with X.
    """
    pieces, gaps = [residue_letter(residues[0])], []
    for before, residue in pairwise(residues):
        if not _are_bonded(before, residue):
            pieces.append("")
            gaps.append("X" * max(residue.id[1] - before.id[1] - 1, 0))
        pieces[-1] += residue_letter(residue)
    later = list(zip(gaps, pieces[1:], strict=True))
    as_numbered = pieces[0] + "".join(f"(.{{{len(gap)}}}){piece}" for gap, piece in later)
    as_near_as_fits = pieces[0] + "".join(f"(?>(.*?){piece})" for _, piece in later)
    for pattern, sequence in product([as_numbered, as_near_as_fits], stated if gaps else ()):
        if found := re.search(pattern, sequence):
            # Some programs state only the residues that were seen.
            gaps = [filled or gap for filled, gap in zip(found.groups(), gaps, strict=True)]
            break
    pairs = list(zip(["", *gaps], pieces, strict=True))
    seen = [is_seen for gap, piece in pairs for is_seen in [0] * len(gap) + [1] * len(piece)]
    return "".join(gap + piece for gap, piece in pairs), np.flatnonzero(seen)
