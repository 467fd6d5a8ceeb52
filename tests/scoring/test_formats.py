"""Other tools' forms, against their own examples and slow twins of their decoders."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from foldminer import InputError, score
from foldminer.cli import score as score_command
from foldminer.errors import FoldminerWarning
from foldminer.lattice import LATTICES
from tests.scoring.test_score import run, valid_scores

FOLDS = Path(__file__).parents[1] / "inputs" / "folds"
TETRAHEDRON = np.array([(-1, 1, 1), (1, 1, -1), (-1, -1, -1), (1, -1, 1)])


def records(*arguments, **more):
    return list(map(json.loads, run(*arguments, "--format", "jsonl", **more).stdout.splitlines()))


@pytest.mark.parametrize(
    ("name", "model", "sequence", "lattice", "energy"),
    [
        ("fcc.xyz", "mj1996", "MKWVLC", "fcc", -32.72),
        ("diamond.xyz", "mj1996", "ALKSGWF", "diamond", -7.28),
        ("course.csv", None, "HPPHPPHH", "square", -3),
    ],
)
def test_files_of_other_tools(name, model, sequence, lattice, energy):
    found = score(FOLDS / name, model=model)
    assert (found.sequence, found.lattice, found.energy) == (sequence, lattice, energy)
    assert found.file == str(FOLDS / name)


def test_a_clash_is_named_with_its_file():
    result = run(FOLDS / "diamond.xyz", FOLDS / "diamond-clash.xyz")
    assert result.exit_code == 1
    assert "clash.xyz, diamond-clash: clash: residue 5 is on the same site as residue 3" in (
        result.stderr
    )
    files = [line.split("\t")[-1] for line in result.stdout.splitlines()]
    assert files == ["file", str(FOLDS / "diamond.xyz"), str(FOLDS / "diamond-clash.xyz")]


def test_the_example_of_qiskit():
    found = score(FOLDS / "diamond.xyz", model="mj1996")
    assert found.conformation.contacts.tolist() == [[1, 6]]
    assert (found.qiskit, found.qiskit_bits) == ([1, 0, 3, 2, 0, 3], "101100011")
    for fold in ("1 0 3 2 0 3", "103203", "101100011", "1100011", "10___11000_11____"):
        for how in ({"form": "qiskit"}, {"lattice": "diamond"}):
            assert score("ALKSGWF", fold, **how).moves == found.moves
    with pytest.raises(InputError, match="--from qiskit-bits"):
        score("ALKSGWF", "1100010")
    with pytest.raises(InputError, match="without side chains has 9 bits"):
        score("ALKSGWF", "10101100011", form="qiskit-bits")
    with pytest.raises(InputError, match="not cubic"):
        score("ALKSGWF", "103203", form="qiskit", lattice="cubic")


def qiskit_points(bits, length):
    whole = bits[-(2 * (length - 3) - 1) :] + "0010"
    whole = (whole[:-5] + "1" + whole[-5:])[::-1]
    bonds = [(-1) ** i * TETRAHEDRON[int(whole[2 * i : 2 * i + 2], 2)] for i in range(length - 1)]
    return np.cumsum([(0, 0, 0), *bonds], axis=0).tolist()


@pytest.mark.parametrize("length", [4, 5, 6, 8])
def test_every_bit_string_is_read_as_qiskit_decodes_it(length):
    every = ["".join(bits) for bits in product("01", repeat=2 * (length - 3) - 1)]
    scores = score("H" * length, every if length > 4 else [[0], [1]], form="qiskit-bits")
    expected = [qiskit_points(bits, length) for bits in every]
    assert scores.valid.tolist() == [len(set(map(tuple, one))) == length for one in expected]
    for row in np.flatnonzero(scores.valid):
        found = score("H" * length, every[row], form="qiskit-bits")
        assert found.coordinates == expected[row]
        claims, turns = found.qiskit_bits[: -len(every[0])], found.qiskit_bits[-len(every[0]) :]
        assert (turns, claims.count("1")) == (every[row], -found.energy)


def test_any_diamond_fold_is_written_as_one_of_its_images():
    scores, settings = valid_scores("diamond")
    for each in scores:
        shape = each.conformation
        for one in (each, score(each.pattern, shape.inverted().moves, **settings)):
            for fold in (one.qiskit, one.qiskit_bits):
                again = score(each.pattern, fold, **settings)
                assert again.conformation.canonical() == shape.canonical()


@pytest.mark.parametrize("name", ["square", "cubic", "fcc"])
def test_latpack_moves_are_the_sums_of_their_letters(name):
    right = -1 if name == "fcc" else 1
    axes = {"F": (1, 0, 0), "R": (0, right, 0), "U": (0, 0, 1)}
    axes |= {back: tuple(-x for x in axes[forth]) for forth, back in ("FB", "RL", "UD")}
    scores, settings = valid_scores(name)
    for each in scores:
        bonds = np.reshape([axes[letter] for letter in each.latpack], (11, -1, 3)).sum(axis=1)
        assert (bonds[:, : LATTICES[name].dimensions] == np.diff(each.coordinates, axis=0)).all()
        again = score(each.pattern, each.latpack.lower(), form="latpack", **settings)
        assert again.moves == each.moves


@pytest.mark.parametrize(
    ("sequence", "fold", "lattice", "form", "energy"),
    [
        ("HPPH", "FLB", "square", "latpack", -1),
        ("HPPH", "RUL", "square", "absolute", -1),
        ("HPPPH", "FLRL", "square", "relative", 0),  # LatPack's would step straight back
        ("HPPH", "RFL", "square", "latpack", -1),
        ("HPPH", "UFD", "cubic", "absolute", -1),
        ("PHPPH", "FUU", "cubic", "relative", -1),
        ("HPPH", "012", "square", "absolute", -1),
        ("HPPH", [2, 0, 5], "cubic", "absolute", -1),
        ("HPPH", [1, 3, -1], "cubic", "prospr", -1),
        ("HPPH", [1, 2, 3, 0], "cubic", "prospr", 0),
        ("HPH", "FLRU", "fcc", "latpack", -1),
        ("HPH", [[0, 0, 0], [1, 1, 0], [1, 0, 1]], "fcc", "coordinates", -1),
        ("HPH", [[0, 0], [1, 0], [0.5, 0.866]], "triangular", "coordinates", -1),
        ("HPH", [[0, 0], [1, 0], [0, 1]], "square", "coordinates", None),
    ],
)
@pytest.mark.filterwarnings("ignore::foldminer.errors.FoldminerWarning")
def test_the_lattice_and_form_are_told_from_the_fold(sequence, fold, lattice, form, energy):
    found = score(sequence, fold)
    assert (found.lattice, found.form, found.energy) == (lattice, form, energy)


@pytest.mark.parametrize(
    ("sequence", "fold", "lattice", "energies"),
    [
        ("PHPPH", "FLFR", None, {"latpack": -1, "relative": 0}),
        ("HPPPP", "FLLL", "square", {"latpack": 0, "relative": None}),
        ("PHPPH", "FUFD", "cubic", {"absolute": -1, "relative": 0}),
        ("HPPH", [1, 2, 3], None, {"absolute": -1, "prospr": 0}),
        ("HPPPPH", "00011", "diamond", {"qiskit": None, "qiskit-bits": 0}),
    ],
)
def test_two_valid_readings_are_never_guessed_between(sequence, fold, lattice, energies):
    for folds in (fold, [fold, fold]):
        with pytest.raises(InputError, match="--from"):
            score(sequence, folds, lattice=lattice)
    for form, energy in energies.items():
        assert score(sequence, fold, lattice=lattice, form=form).energy == energy


def test_readings_with_one_energy_get_a_note():
    with pytest.warns(FoldminerWarning, match="same energy as latpack"):
        assert score("PPPPP", "FLFR").form == "relative"


def test_our_own_moves_are_absolute():
    first = run("-s", "PHPPH", "--fold", "FUFD", "--from", "absolute")
    assert records("-", input=first.stdout)[0]["energy"] == -1


@pytest.mark.parametrize("name", LATTICES)
def test_points_may_lie_at_any_angle(name):
    scores, settings = valid_scores(name)
    for seed, each in enumerate(scores):
        turn = Rotation.from_quat(np.random.default_rng(seed).normal(size=4))
        points = (turn.apply(3.8 * each.conformation.positions) + 7).round(3)
        found = score(each.pattern, points, **settings)
        assert found.conformation.canonical() == each.conformation.canonical()
        assert score(each.pattern, points, **settings | {"lattice": None}).energy == each.energy
        points[-1] += 0.3
        assert not score(each.pattern, points, **settings | {"lattice": None}).valid


@pytest.mark.parametrize(
    ("name", "target"),
    [
        *product(LATTICES, ["xyz"]),
        *product(["square", "cubic", "fcc"], ["latpack"]),
        *product(["diamond"], ["qiskit", "qiskit-bits"]),
    ],
)
def test_many_converted_folds_score_the_same(name, target):
    scores, _ = valid_scores(name)
    table = "".join(json.dumps(each.as_dict()) + "\n" for each in scores)
    again = records("-", input=run("-", "--to", target, input=table).stdout)
    for key in ("energy", "lattice", "model", "pattern", "similarity"):
        assert [one[key] for one in again] == [getattr(each, key) for each in scores]


def test_xyz_labels():
    def xyz(*labels):
        points = ["0 0 0", "1.0 0 0", "1 1e0 0", "0 1 -0.0"]
        return "4 \n a fold\n" + "".join(map("{}\t{}\n".format, labels, points))

    assert records("-", input=xyz("MET", "Lys", "GLY", "VAL"))[0]["sequence"] == "MKGV"
    for atom in ("C", "CA"):
        assert "has no sequence" in run("-", input=xyz(*[atom] * 4)).stderr
        assert records("-s", "HPPH", "-", input=xyz(*[atom] * 4))[0]["energy"] == -1
    assert "4 residues are announced, but 3" in run("-", input=xyz(*"HPP")).stderr
    assert "line 7" in run("-", input=xyz(*"HPPH") + "H 0 2 0\n").stderr
    assert "line 6" in run("-", input=xyz(*"HPPH").replace("-0.0", "")).stderr


def test_the_course_csv_is_written_as_it_is_read():
    assert run(FOLDS / "course.csv", "--to", "powder").stdout == (FOLDS / "course.csv").read_text()
    result = run("-", "--format", "jsonl", input="amino,fold\nC, 1\nP,3\nH,-1\nC,0\nscore,-4\n")
    found = json.loads(result.stdout)
    assert (found["model"], found["lattice"], found["energy"]) == ("hpc", "cubic", -5)
    assert "claims energy -4" in result.stderr
    for move in ("", "(1)"):
        assert "line 3" in run("-", input=f"amino,fold\nH,2\nP,{move}\nP,-2\nH,0\n").stderr


def test_bit_strings_on_lines_of_their_own():
    found = records("-s", "ALKSGWF", "--from", "qiskit", "-", input="101100011\n001100011\n")
    assert [one["energy"] for one in found] == [-1, -1]


def test_the_gap_to_the_optimum():
    folds = ["-f", "103203", "-f", "101010", "-f", "100000"]
    found = records("-s", "ALKSGWF", "--model", "mj1996", "--from", "qiskit", *folds, "--gap")
    assert [one["gap_to_optimum"] for one in found] == [0, 7.28, None]
    assert found[1]["best_found"] == found[1]["lower_bound"] == -7.28


def test_there_is_no_gap_without_a_proof():
    zigzag = ["-s", "(MKWVLCAF)6", "-f", "AF" * 23 + "A", "--lattice", "diamond"]
    [found] = records(*zigzag, "--model", "mj1996", "--gap", "--time", 0.05)
    assert found["lower_bound"] < found["best_found"] <= found["energy"]
    assert found["gap_to_optimum"] is None


def test_a_terminal_gets_a_table_and_a_summary(monkeypatch):
    monkeypatch.setattr(score_command, "chosen_format", lambda _: "table")
    result = run("-s", "HPPH", "-f", "RRR", "-f", "RUL", "-f", "RLR", "--gap")
    heading, _, best, clash, _, summary = result.stdout.splitlines()
    assert heading.split()[:6] == ["Id", "Lattice", "Model", "Read", "as", "Energy"]
    assert best.split() == ["fold_2", "square", "hp", "absolute", "-1", "-1", "-1", "0", "0"]
    assert clash.endswith("clash: residue 3 is on the same site as residue 1")
    assert summary == "2 of 3 folds are valid; the lowest energy is -1 (fold_2); 1 proven optimal"
    assert "1 above the optimum, -1" in run("-s", "HPPH", "-f", "RRR", "--gap").stdout
