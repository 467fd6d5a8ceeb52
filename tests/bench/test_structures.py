"""The benchmark on solved structures, on a made-up one whose answers are known."""

import gzip
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from Bio.PDB import MMCIFIO, PDBParser
from click.testing import CliRunner

from foldminer import InputError, Record
from foldminer.bench.solved import Solved, read_structures
from foldminer.bench.structures import tally
from foldminer.cli.bench_structures import command
from foldminer.errors import FoldminerWarning
from foldminer.lattice import Conformation, get_lattice
from tests.domains.support import table

SITES = 4.5 * np.array(list(product(range(3), repeat=3)))
ATOMS = {"N": (-1, 0, 0), "CA": (0, 0, 0), "C": (1, 0, 0), "O": (0, 1, 0), "CB": (0, 0, 1)}


def atom_line(kind, name, residue, number, point):
    x, y, z = point
    return (
        f"{kind:<6}{number:>5}  {name:<3} {residue} A{number:>4}    {x:8.3f}{y:8.3f}{z:8.3f}"
        f"  1.00  0.00           {name[0]}\n"
    )


def residue_lines(kind, residue, number, site):
    return "".join(atom_line(kind, n, residue, number, site + at) for n, at in ATOMS.items())


CUBE = "".join(
    residue_lines("ATOM", "LYS" if number % 3 == 0 else "LEU", number, site)
    for number, site in enumerate(SITES, 1)
)
LIGANDS = residue_lines("HETATM", "ALA", 90, SITES[-1] + 30) + atom_line(
    "HETATM", "O", "HOH", 91, (-3, 0, 0)
)


def test_pdb_and_mmcif_give_the_chain_its_burial_and_contacts(tmp_path):
    (tmp_path / "a.pdb").write_text(CUBE + LIGANDS)
    (tmp_path / "deeper").mkdir()
    (tmp_path / "deeper" / "b.ENT.gz").write_bytes(gzip.compress(CUBE.encode()))
    writer = MMCIFIO()
    writer.set_structure(PDBParser(QUIET=True).get_structure("c", tmp_path / "a.pdb"))
    writer.save(str(tmp_path / "c.cif"))
    near = np.linalg.norm(SITES[:, None] - SITES, axis=2) < 8
    structures = read_structures(tmp_path)
    assert [solved.record.id for solved in structures] == ["a", "c", "b"]
    for solved in structures:
        assert solved.record.sequence == "LLK" * 9
        assert solved.buried[13] and not solved.buried[0]
        assert sorted(solved.contacts.tolist()) == np.argwhere(np.triu(near, 7)).tolist()


def strand(names, lost=()):
    return "".join(
        residue_lines("ATOM", name, number, np.array([3.4 * number, 0, 0]))
        for number, name in enumerate(names, 1)
        if number not in lost
    )


@pytest.mark.parametrize(("is_stated", "middle"), [(True, "WYF"), (False, "XXX")])
def test_a_missing_stretch_keeps_its_place_and_is_not_judged(tmp_path, is_stated, middle):
    names = ["LEU", "LYS"] * 4 + ["TRP", "TYR", "PHE"] + ["ALA", "SER"] * 5
    rows = enumerate((names[:13], names[13:]), 1)
    stated = "".join(f"SEQRES {row:>3} A   21  {' '.join(some)}\n" for row, some in rows)
    (tmp_path / "a.pdb").write_text(stated * is_stated + strand(names, lost=(9, 10, 11)))
    (solved,) = read_structures(tmp_path)
    assert solved.record.sequence == "LK" * 4 + middle + "AS" * 5
    assert np.flatnonzero(~solved.observed).tolist() == [8, 9, 10]
    rod = SimpleNamespace(conformation=Conformation(get_lattice("square"), "R" * 20), energy=0)
    assert tally(solved, rod)[:2] == (18, (~solved.buried[solved.observed]).sum())


def test_the_names_of_force_fields_are_read(tmp_path):
    (tmp_path / "a.pdb").write_text(strand(["HIE", "HID", "CYX", "HSE", "GLH"] * 3))
    assert read_structures(tmp_path)[0].record.sequence == "HHCHE" * 3


def test_files_without_a_protein_are_skipped_and_broken_ones_refused(tmp_path):
    (tmp_path / "ligand.pdb").write_text(LIGANDS)
    with pytest.warns(FoldminerWarning, match="skipped"), pytest.raises(InputError, match="no pro"):
        read_structures(tmp_path)
    (tmp_path / "broken.pdb").write_text(CUBE.replace("4.500", "4.5x0"))
    with pytest.raises(InputError, match=r"broken\.pdb cannot be read"):
        read_structures(tmp_path)


def test_a_tally_judges_long_range_contacts_between_hydrophobic_residues():
    # A hairpin of 12: residue i faces 11 - i, which is 7 or more away for i = 0, 1 and 2.
    hairpin = SimpleNamespace(
        conformation=Conformation(get_lattice("square"), "RRRRRULLLLL"), energy=-3
    )
    truth = np.array([[0, 11], [0, 9], [2, 9], [2, 11]])
    solved = Solved(Record("x", "LLKLLLLLLLLL"), None, np.arange(12) < 2, truth, np.ones(12, bool))
    counts = tally(solved, hairpin)
    assert (counts.right_burial, counts.contacts, counts.right_contacts) == (10, 2, 1)
    # The only H-H pair 11 apart touches; of the two that are 9 apart, one does.
    assert counts.by_chance == 1 + 1 / 2


def test_the_command_gives_baselines_and_stages(tmp_path):
    (tmp_path / "cube.pdb").write_text(CUBE)
    arguments = [str(tmp_path), "--ablation", "stages", "--effort", "0.02", "--format", "tsv"]
    rows = {row["setting"]: row for row in table(CliRunner().invoke(command, arguments))}
    (solved,) = read_structures(tmp_path)
    exposed = float(rows["no fold: everything exposed"]["burial"])
    assert exposed == pytest.approx(1 - solved.buried.mean(), abs=1e-4)
    assert float(rows["default: HMM and families"]["energy"]) < 0
