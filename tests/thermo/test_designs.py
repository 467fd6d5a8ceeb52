import json
from collections import Counter
from itertools import combinations, product
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from click.testing import CliRunner

import foldminer
from foldminer.cli.main import main
from foldminer.errors import InputError, OptionError
from foldminer.lattice import Conformation, get_model
from tests.exact.brute import AWKWARD, chain_of
from tests.thermo.test_boxes import inside

KNOWN = json.loads((Path(__file__).parent / "exact_counts.json").read_text())["boxes"]
LI = get_model({"HH": -2.3, "HP": -1})
REPELLING = get_model({"AA": 1, "AB": -2, "BB": -0.5})


def run(*arguments):
    return CliRunner().invoke(main, ["landscape", *map(str, arguments)])


def naive_designs(length, lattice, model, box):
    """Score every fold for every sequence."""
    blank = chain_of(model.letters[0] * length, lattice, model)
    folds = list({Conformation(blank.lattice, moves).canonical() for moves in inside(blank, box)})
    classes = np.array(list(product(range(len(model.letters)), repeat=length)))
    pairs = (classes[:, fold.contacts.T] for fold in folds)
    energies = np.array([model.matrix[one[:, 0], one[:, 1]].sum(axis=1) for one in pairs]).T
    return {
        "".join(model.letters[kind] for kind in row): folds[own.argmin()].moves
        for row, own in zip(classes, energies, strict=True)
        if (own == own.min()).sum() == 1
    }


@pytest.mark.parametrize(
    ("length", "box", "model"),
    [
        *((9, (3, 3), LI), (10, (3, 4), REPELLING), (9, (4, 4), get_model("hp"))),
        *((7, (2, 2, 3), LI), (7, (3, 3), AWKWARD), (2, (2, 2), LI)),
    ],
)
def test_designs_in_a_box_agree_with_brute_force(length, box, model):
    how = {"lattice": "square" if len(box) == 2 else "cubic", "model": model, "box": box}
    designs = naive_designs(length, **how)
    assert list(foldminer.designing_sequences(length, threads=2, **how).items()) == [
        *designs.items()
    ]
    found = foldminer.designability(length, **how)
    assert +Counter(found.counts) == Counter(designs.values())
    assert (found.exact, found.sequences) == (True, len(model.letters) ** length)
    for moves in (next(iter(found.counts)), next(reversed(found.counts))):
        own = [pattern for pattern in designs if designs[pattern] == moves]
        assert list(foldminer.designing_sequences(moves, **how)) == own


@pytest.mark.parametrize("box", KNOWN)
def test_the_known_designabilities(box):
    found = foldminer.designability(box=box)
    counts = list(found.counts.values())
    assert [len(counts), found.designing, counts[0]] == list(KNOWN[box].values())


def test_designability_without_a_box():
    assert foldminer.designability(12).counts == Counter(foldminer.designing_sequences(12).values())


def test_a_sample_estimates_the_whole_and_the_seed_decides_it():
    how = {"box": "3x4", "model": LI}
    whole, part = foldminer.designability(**how), foldminer.designability(samples=20_000, **how)
    assert (part.exact, part.sequences) == (False, 20_000)
    for moves, count in whole.counts.items():
        expected = count * part.sequences / whole.sequences
        assert abs(part.counts[moves] - expected) <= 4 * expected**0.5
    assert part == foldminer.designability(samples=20_000, threads=2, **how)
    assert part != foldminer.designability(samples=20_000, seed=-1, **how)
    assert not foldminer.designability(box="3x3", model="mj1996").exact


@pytest.mark.parametrize(("moves", "model"), [("RRULLURR", LI), ("RULLD", AWKWARD)])
def test_a_network_joins_single_mutants(moves, model):
    how = {"model": model, "box": "3x3"}
    graph = foldminer.neutral_network(moves, **how)
    assert list(graph) == list(foldminer.designing_sequences(moves, **how))
    pairs = [(a, b) for a, b in combinations(graph, 2) if sum(map(str.__ne__, a, b)) == 1]
    assert pairs and {*map(frozenset, graph.edges)} == {*map(frozenset, pairs)}
    for pattern, own in list(graph.nodes.items())[:5]:
        mutants = foldminer.landscape(pattern, mutants=True, **how).mutants
        assert own["robustness"] == pytest.approx(np.mean([one.keeps_fold for one in mutants]))
        alike = {other for other, number in graph.nodes("component") if number == own["component"]}
        assert alike == nx.node_connected_component(graph, pattern)


def test_a_fold_that_nothing_designs():
    assert not foldminer.neutral_network("RRR")
    with pytest.raises(InputError, match="same contacts"):
        foldminer.design_sequence("RULL", model="mj1996", box="3x3")
    with pytest.raises(InputError, match="no design"):
        foldminer.design_sequence("RRULLURR", model={"HH": -1, "HP": -1, "PP": -1}, box="3x3")


@pytest.mark.parametrize(("model", "box"), [("mj1996", None), ("hpnx", "4x4")])
def test_a_short_design_is_proven(model, box):
    how = {"model": model, "box": box}
    found = foldminer.design_sequence("RRRULLLURRRULLL", **how)
    landscape = foldminer.landscape(found.pattern, alphabet="pattern", **how)
    assert found.proven
    assert (landscape.ground_states, landscape.gap) == ((found.moves,), found.gap)


def test_a_long_design_is_searched_for_and_is_no_proof():
    target = "RRULLURRFLLDRRDLLFRRULLURR"
    result = run("--design", target, "--lattice", "cubic", "--model", "mj1996", "--format", "jsonl")
    found = json.loads(result.stdout)
    assert found["proven"] is False
    assert foldminer.fold(found["pattern"], lattice="cubic", model="mj1996").moves == target


def test_the_commands(tmp_path):
    graphml, png = tmp_path / "network.graphml", tmp_path / "plot.png"
    lines = run("--designability", "--box", "4x4", "--plot", png).stdout.splitlines()
    assert (len(lines), lines[1].split("\t")[1:]) == (70, ["521", "65536", "true"])
    arguments = ("--design", "RRULLURR", "--box", "3x3", "--network", graphml, "--plot", png)
    assert run(*arguments).exit_code == 1
    rows = run(*arguments, "--overwrite").stdout.splitlines()[1:]
    assert list(nx.read_graphml(graphml)) == [row.split("\t")[0] for row in rows]
    assert run(*arguments, "--overwrite").exit_code == 0
    for bad in (["--designability"], ["--samples", 5], ["--design", 8, "--network", graphml]):
        assert run(*bad).exit_code == 2
    assert run("--design", "R" * 30, "--method", "exact").exit_code == 1
    with pytest.raises(OptionError, match="samples"):
        foldminer.designability(8, samples=0)
