from itertools import product
from random import Random

import numpy as np
import pytest

import foldminer
from foldminer.lattice import Chain, Conformation, get_lattice, get_model
from foldminer.lattice.restraints import as_restraints
from foldminer.search.distance.goals import PredictedDistances
from foldminer.search.distance.guide import Plan
from foldminer.search.distance.operators import grow_through
from foldminer.search.problem import Problem
from tests.exact.brute import moves_from
from tests.runner.support import fold
from tests.search.naive import is_bare

BPTI = "RPDFCLEPPYTGPCKARIIRYFYNAKAGLCQTFVYGGCRAKRNNFKSAEDCMRTCGGA"
SIZES = {"square": 9, "triangular": 7, "cubic": 7, "fcc": 5, "diamond": 8}


def every_walk(lattice, length):
    for moves in product(*(moves_from(lattice, residue) for residue in range(1, length - 1))):
        walk = Conformation(lattice, lattice.letters[0] + "".join(moves))
        if len(np.unique(walk.points, axis=0)) == length:
            yield walk


@pytest.mark.parametrize("name", SIZES)
def test_a_beam_that_drops_nothing_finds_the_least_cost_from_any_start(name):
    lattice, length = get_lattice(name), SIZES[name] - 1
    chain = Chain("H" * length, lattice, get_model("hp"))
    pairs = list(zip(*np.triu_indices(length, 2), strict=True))
    tables = np.random.default_rng(0).uniform(-9, 0, (len(pairs), 12))

    def cost(walk):
        squares = (round(((walk.positions[i] - walk.positions[j]) ** 2).sum()) for i, j in pairs)
        return sum(row[min(square, 11)] for row, square in zip(tables, squares, strict=True))

    goal, problem = PredictedDistances(chain, tables), Problem(chain)
    terms = goal.terms(Random(0))._replace(noise=0.0)
    least = min(map(cost, every_walk(lattice, length)))
    for order in range(length), range(length)[::-1], [2, 1, 3, 0, *range(4, length)]:
        directions = np.zeros(length - 1, np.uint8)
        assert grow_through(
            problem, terms, Plan(np.array(order), 1, 0, 20_000), directions, Random(0)
        )[0]
        assert cost(Conformation.from_directions(lattice, directions)) == pytest.approx(
            least, abs=1e-3
        )
        assert is_bare(problem.grid, chain)


@pytest.mark.parametrize(("name", "seed"), list(product(SIZES, range(2))))
def test_restraints_rank_first_and_then_the_energy(name, seed):
    random, lattice, length = Random(seed), get_lattice(name), SIZES[name]
    pattern = "".join(random.choices("HHP", k=length))
    chain = Chain(pattern, lattice, get_model("hp"))
    pairs = random.sample([(i, j) for i in range(1, length) for j in range(i + 2, length + 1)], 4)
    rows = [(i, j, random.choice((0.5, 1, 3))) for i, j in pairs]

    def is_met(walk, i, j):
        nearest = 2 if lattice.bipartite and (j - i) % 2 == 0 else 1
        if name == "diamond":
            nearest = {2: 3, 3: 4, 4: 3, 6: 3}.get(j - i, 1)
        return round(((walk.positions[i - 1] - walk.positions[j - 1]) ** 2).sum()) == nearest

    def merit(walk):
        return -sum(w for i, j, w in rows if is_met(walk, i, j)), walk.energy_units(chain)

    found = foldminer.fold(pattern, lattice=name, restraints=rows, effort=0.3)
    assert merit(found.conformation) == min(map(merit, every_walk(lattice, length)))
    assert set(found.restraints_missed) == {
        one for one in pairs if not is_met(found.conformation, *one)
    }
    assert found.restraints_met + len(found.restraints_missed) == 4
    assert (
        found.lower_bound
        <= foldminer.fold(pattern, lattice=name, exact=True).energy
        <= found.energy
    )
    assert found.optimal == (found.energy == found.lower_bound)


@pytest.mark.parametrize("lattice", SIZES)
def test_bpti_has_its_three_disulfides_on_any_number_of_threads(lattice):
    settings = {"lattice": lattice, "disulfides": "5-55, 14-38, 30-51", "effort": 0.3}
    found = foldminer.fold(BPTI, **settings)
    assert found.restraints_met == 3 and foldminer.score(found).energy == found.energy
    assert foldminer.fold(BPTI, threads=2, **settings) == found


@pytest.mark.parametrize(
    "text",
    [
        "5 55 0.5\n14 38 1\n",
        "Contacts of BPTI\r\n\r\nfirst;second;weight\r\n55;5;0,5\r\n14;38;1\r\n",
        "# from a paper\ni,j,p\n5,55,.5\n14,38,1.000\n38,14,1\n2,9,0\n",
        "```\n5\t55\t0.5 # sure\n14\t38\t1\t\n```",
        f"PFRMAT RR\nTARGET T1\nMODEL 1\n{BPTI[:50]}\n{BPTI[50:]}\n"
        " 5  55 0 8 0.500\n14  38 0 8 1.000\nEND\n",
        "PFRMAT RR\nRMODE 2\n5 55 0.5" + " 0.1" * 10 + "\n14 38 1" + " 0.1" * 10,
    ],
)
def test_restraints_are_read_as_people_save_them(tmp_path, text):
    (path := tmp_path / "pairs.txt").write_text(text)
    assert as_restraints(path) == ((5, 55, 0.5), (14, 38, 1))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("0 5", [], "line 1: 0 and 5 are not two positions counted from 1"),
        ("5 59", [], "position 59, but there are 58"),
        ("5 55 1\n55 5 2", [], "line 2: 5 and 55 already have another weight"),
        ("5 55 -1", [], "negative"),
        ("5 55 8 12 0.9", [], "no contact"),
        ("i j distance\n5 55 12", [], "if the third is a weight"),
        ("5,55,0.5\n14,38,", [], "2 numbers, but the rows above have 3"),
        ("5,55,#N/A", [], "line 1"),
        ("5 55\n6 x", [], "line 2"),
        ("PFRMAT RR\nACDEFG\n1 6 0 8 1", [], "another sequence"),
        ("", [], "no rows"),
        ("5 55", ["--exact"], "neither exact"),
        ("5 55", ["--disulfides", "5-54"], "C at position 54"),
        ("5 55", ["--disulfides", "5-55,5-14"], "more than one"),
        ("5 55", ["--disulfides", "5,55"], "look like"),
    ],
)
def test_bad_restraints_are_refused_with_the_cause(tmp_path, text, options, message):
    (path := tmp_path / "pairs.txt").write_text(text)
    result = fold("-s", BPTI, "--restraints", path, *options)
    assert result.exit_code and message in " ".join(result.stderr.split()) and not result.stdout


def test_a_folder_keeps_restraints_apart_from_a_run_without(tmp_path):
    common = ("-s", BPTI, "--effort", 0.05, "-o", tmp_path / "out")
    header, row = fold(*common, "--disulfides", "5-55").stdout.splitlines()
    assert (header.split("\t")[-1], row.split("\t")[-1]) == ("restraints_met", "1")
    assert "disulfides 5-55 (now None)" in fold(*common).stderr
    assert "restraints" not in fold("-s", "HPPH", "--format", "jsonl").stdout
