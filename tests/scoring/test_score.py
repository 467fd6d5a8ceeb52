import io
import json
import math
from dataclasses import replace
from itertools import combinations, product
from xml.etree import ElementTree

import numpy as np
import pytest
from Bio.PDB import PDBParser
from click.testing import CliRunner

from foldminer import InputError, score
from foldminer.cli.main import main
from foldminer.lattice import LATTICES, Chain, get_model
from foldminer.lattice.models import MODEL_NAMES
from foldminer.output.drawing import svg, terminal
from foldminer.output.structure import mmcif, structure_file

PROTEIN = "MCKDAVLRECFW"


def naive(lattice, model, pattern, walk):
    """The energy, or None for a clash, from distances in space."""
    places = [np.zeros(lattice.dimensions)]
    for direction in walk:
        places.append(places[-1] + lattice.cartesian(lattice.steps[direction]))
    energy = 0
    for i, j in combinations(range(len(places)), 2):
        distance = math.dist(places[i], places[j])
        if distance < 0.1:
            return None
        if j > i + 1 and distance < 1.1:
            energy += model.energies[model.letters.index(pattern[i])][
                model.letters.index(pattern[j])
            ]
    return energy


def random_walks(lattice, seed, count, bonds):
    walks = np.random.default_rng(seed).integers(lattice.coordination, size=(count, bonds))
    walks[:, 1::2] += lattice.coordination * lattice.alternating
    return walks


def valid_scores(name, model="hpnx"):
    walks = random_walks(LATTICES[name], 0, 1000, 11)
    settings = {"lattice": name, "model": model, "alphabet": "pattern"}
    pattern = get_model(model).pattern(PROTEIN)
    valid = walks[score(pattern, walks, **settings).valid][:6]
    assert len(valid) > 2
    return [score(pattern, walk, **settings) for walk in valid], settings


def run(*arguments, input=None):
    return CliRunner().invoke(main, ["score", *map(str, arguments)], input=input)


@pytest.mark.parametrize(("name", "model_name"), list(product(LATTICES, MODEL_NAMES)))
def test_energies_agree_with_the_naive_twin(name, model_name):
    lattice, model = LATTICES[name], get_model(model_name)
    pattern = model.pattern(PROTEIN[:7])
    walks = random_walks(lattice, 1, 150, 6)
    scores = score(PROTEIN[:7], walks, lattice=name, model=model_name)
    expected = [naive(lattice, model, pattern, walk) for walk in walks]
    assert scores.valid.tolist() == [energy is not None for energy in expected]
    np.testing.assert_allclose(scores.energy, np.array(expected, float))
    for each in valid_scores(name, model_name)[0]:
        shape = each.conformation
        assert each.energy == model.energy(shape.energy_units(Chain(each.pattern, lattice, model)))


@pytest.mark.parametrize(
    ("name", "steps", "walks", "symmetries"),
    [
        ("square", 7, 2172, 8),
        ("triangular", 5, 2730, 12),
        ("cubic", 5, 3534, 48),
        ("fcc", 3, 1404, 48),
    ],
)
def test_counts_of_walks_and_symmetries(name, steps, walks, symmetries):
    every = np.array(list(product(range(LATTICES[name].coordination), repeat=steps)))
    assert score("H" * (steps + 1), every, lattice=name).valid.sum() == walks
    assert len(LATTICES[name].symmetries) == symmetries


@pytest.mark.parametrize("name", LATTICES)
def test_every_form_reads_back(name, tmp_path):
    scores, settings = valid_scores(name)
    for each in scores:
        shape = each.conformation
        folds = [each.moves.lower(), each.coordinates, str(each.coordinates)]
        folds += [shape.lattice.cartesian(shape.points) * 3.8]
        folds += [each.prospr, str(each.prospr)] if name in ("square", "cubic") else []
        assert {score(each.pattern, fold, **settings).moves for fold in folds} == {each.moves}
        if shape.lattice.turn_letters:
            turned = score(each.pattern, each.relative, form="relative", **settings)
            assert turned.conformation.canonical() == shape.canonical()
        for text in (structure_file(each)[1], mmcif(each)):
            (path := tmp_path / "fold.txt").write_text(text)
            assert (score(path).moves, score(path).energy) == (each.moves, each.energy)


def test_faults():
    assert "residue 5 is on the same site as residue 1" in score("HPPHH", "RULD").problem
    assert "residues 2 and 3 are not neighbours" in score("HPP", [[0, 0], [1, 0], [2, 1]]).problem
    assert score("HPPHH", ["RULL", "RLRR", "RU?L"]).first_fault.tolist() == [0, 3, 4]
    with pytest.raises(InputError, match="need 3"):
        score("HPPH", "RULUU")


@pytest.mark.parametrize("dimensions", [2, 3])
def test_folds_from_prospr(dimensions):
    prospr = pytest.importorskip("prospr")
    random = np.random.default_rng(dimensions)
    for _ in range(25):
        pattern = "".join(random.choice(list("HP"), 10))
        protein = prospr.Protein(pattern, dim=dimensions)
        prospr.depth_first_bnb(protein)
        assert score(pattern, protein.hash_fold()).energy == protein.score


def test_command(tmp_path):
    record = json.loads(run("-s", "HP2H", "--fold", "LL", "--format", "jsonl").stdout)
    assert (record["energy"], record["moves"], record["gaps"]) == (-1, "RUL", 0)
    assert run("-s", "HPPH", "--to", "prospr", input="0 0\n1 0\n1 1\n0 1\n").stdout == "[1,2,-1]\n"
    table = "ID;Sequence;Moves;Energy\n=1+1;HPPH;RUL;-2\nb;HPPHH;RULD;0\nc;HPH;RURU;0\n"
    result = run("-", input=table)
    rows = [line.split("\t")[:3] for line in result.stdout.splitlines()[1:]]
    assert rows == [["'=1+1", "true", "-1"], ["b", "false", ""], ["c", "false", ""]]
    assert result.exit_code == 1
    assert "claims energy -2" in result.stderr
    again = run("-", "--format", "jsonl", input=result.stdout).stdout
    assert json.loads(again.splitlines()[0])["id"] == "=1+1"


@pytest.mark.parametrize("name", LATTICES)
def test_pictures_keep_ids_as_text(name):
    fold = replace(valid_scores(name)[0][0], id="<script>é\x1b[2J")
    picture = ElementTree.fromstring(svg(fold))
    titles = [node.text for node in picture.iterfind(".//{*}title")]
    assert titles[0] == "<script>é\\x1b[2J"
    assert len(titles) == len(PROTEIN) + 1
    text = terminal(fold, width=60, encoding="ascii")
    assert text.isascii()
    assert "\x1b" not in text
    assert max(map(len, text.splitlines())) <= 60
    atoms = PDBParser(PERMISSIVE=False).get_structure("a", io.StringIO(structure_file(fold)[1]))
    bonds = np.diff([atom.coord for atom in atoms.get_atoms()], axis=0)
    np.testing.assert_allclose(np.linalg.norm(bonds, axis=1), [3.8] * 11, atol=0.01)


@pytest.mark.parametrize(("length", "suffix"), [(1, ".pdb"), (2600, ".pdb"), (2700, ".cif")])
def test_straight_chains(length, suffix, tmp_path):
    fold = score("H" * length, "R" * (length - 1))
    assert max(map(len, terminal(fold, width=80).splitlines())) <= 80
    assert ElementTree.fromstring(svg(fold)).tag.endswith("svg")
    (path := tmp_path / "fold.txt").write_text(structure_file(fold)[1])
    assert (structure_file(fold)[0], score(path).moves) == (suffix, fold.moves)


@pytest.mark.parametrize("output_format", ["tsv", "jsonl"])
def test_our_own_results_score_the_same(output_format):
    settings = ["--hydrophobic", "AVL", "--effort", "0.01", "--format", output_format]
    folded = CliRunner().invoke(main, ["fold", "-s", "HPPHHPHPPH", *settings])
    result = run("-", "--format", "jsonl", input=folded.stdout)
    assert (result.exit_code, result.stderr) == (0, "")
    assert json.loads(result.stdout)["energy"] < 0
