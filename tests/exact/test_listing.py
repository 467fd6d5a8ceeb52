"""Ground states and the lowest folds, against enumeration and published counts."""

import json
import warnings
from collections import Counter
from functools import cache
from itertools import product
from random import Random

import numpy as np
import pytest
from click.testing import CliRunner

import foldminer
from foldminer import exact, pipeline
from foldminer.bench.instances import published
from foldminer.cli.main import main
from foldminer.cli.proof_notes import ProofNotes
from foldminer.errors import FoldminerWarning, InputError
from foldminer.exact import listing
from foldminer.exact.finds import Collector, LowestCollector
from foldminer.exact.watching import Standing
from foldminer.lattice import Conformation, get_lattice
from foldminer.lattice.budget import Budget
from foldminer.sequences import Record
from tests.exact.brute import AWKWARD, all_walks, chain_of, optimum, random_chain, straight

LENGTHS = {"square": 10, "triangular": 7, "cubic": 7, "fcc": 5, "diamond": 9}
TWENTY_FOUR = published()["2D24"].sequence


@cache
def distinct_walks(name, length):
    lattice = get_lattice(name)
    walks = all_walks(name, length)
    return {Conformation(lattice, moves).canonical().moves: pairs for moves, pairs in walks}


def all_energies(chain):
    matrix, classes = chain.model.matrix.tolist(), chain.classes.tolist()
    return {
        moves: sum(matrix[classes[i]][classes[j]] for i, j in pairs)
        for moves, pairs in distinct_walks(chain.lattice.name, len(chain)).items()
    }


def collected(chain, lowest, collector):
    assert listing.collect(chain, lowest, collector, Budget())
    shapes = (Conformation.from_directions(chain.lattice, row) for row in collector.directions)
    return sorted(shape.canonical().moves for shape in shapes)


def force(monkeypatch, index):
    """Have this one of the HP searches do all that it can, however short the chain."""
    searches = exact.hp_searches
    for module in (exact, listing):
        monkeypatch.setattr(module, "branching_log_work", lambda _: 99)
    monkeypatch.setattr(listing, "hp_searches", lambda *given: searches(*given)[index:][:1])


@pytest.mark.parametrize("lattice", LENGTHS)
def test_ground_states_and_lowest_folds_agree_with_enumeration(lattice):
    random = Random(1)
    for model, short in product(["hp", "hpnx", "mj1996", AWKWARD], [0, 0, 0, 1, 3, 4]):
        chain = random_chain(random, LENGTHS[lattice] - short, lattice, model)
        energies = all_energies(chain)
        lowest = min(energies.values())
        ground = sorted(moves for moves, energy in energies.items() if energy == lowest)
        assert collected(chain, lowest, Collector(len(chain), lowest, 10**6)) == ground
        counter = Collector(len(chain), lowest, 1)
        assert len(collected(chain, lowest, counter)) == 1 and counter.count == len(ground)
        best = collected(chain, lowest, LowestCollector(len(chain), 10**6, 30, 30))
        assert len(set(best)) == len(best)
        assert sorted(map(energies.get, best)) == sorted(energies.values())[:30]


@pytest.mark.parametrize(
    ("lattice", "length", "index"), [("square", 13, 0), ("square", 11, 1), ("cubic", 11, 0)]
)
def test_hp_searches_list_what_branch_and_bound_lists(lattice, length, index, monkeypatch):
    """One energy above the lowest too, where strays are common."""
    random = Random(2)
    chains = [chain_of("".join(random.choices("HHP", k=length)), lattice) for _ in range(25)]
    lowest = [exact.prove(one, straight(one), Budget()).lower_bound for one in chains]

    def folds():
        for chain, energy in zip(chains, lowest, strict=True):
            collector = Collector(length, min(energy + 1, -1), 10**6)
            assert listing.collect(chain, energy, collector, Budget())
            images = chain.lattice.symmetries[:, collector.directions].astype(np.int64)
            yield sorted((images @ 6 ** np.arange(length - 1)).min(axis=0).tolist())

    monkeypatch.setattr(listing, "hp_searches", lambda *_: [])
    expected = list(folds())
    force(monkeypatch, index)
    assert list(folds()) == expected


def test_the_search_by_faces_gives_way_to_many_folds(monkeypatch):
    chain = chain_of("PPPHPPHPPHPP")
    expected = collected(chain, -2, Collector(12, -2, 10**6))
    force(monkeypatch, 1)
    monkeypatch.setattr(listing, "_LEAST_PATIENCE", 3)
    monkeypatch.setattr(listing, "_FOLD_WORK", 1e50)
    assert collected(chain, -2, Collector(12, -2, 10**6)) == expected


@pytest.mark.parametrize(("name", "count"), [("2D20", 2), ("2D24", 19), ("2D36", 192)])
def test_published_ground_states(name, count):
    folds = foldminer.ground_states(published()[name].sequence)
    assert len({one.moves for one in folds}) == count
    assert [one.rank for one in folds] == list(range(1, count + 1))
    assert {(one.optimal, one.degeneracy) for one in folds} == {(True, count)}
    assert {foldminer.score(one).energy for one in folds} == {published()[name].best_known}


@pytest.mark.parametrize("is_exact", [True, False])
@pytest.mark.parametrize("top", [19, 40, 1000])
def test_the_top_folds_begin_with_every_ground_state(top, is_exact):
    folds = foldminer.fold(TWENTY_FOUR, top=top, exact=is_exact)
    assert len({one.moves for one in folds}) == top
    assert [one.energy for one in folds[:20]] == [-9] * 19 + [-8] * (top > 19)


def test_exact_top_folds_of_a_matrix_model():
    chain = chain_of("KLVFFAEDWC", model="mj1996")
    folds = foldminer.fold(chain.pattern, model="mj1996", top=200, exact=True, effort=0.001)
    expected = sorted(all_energies(chain).values())[:200]
    assert [one.energy for one in folds] == list(map(chain.model.energy, expected))


def test_asking_for_more_never_worsens_the_first_folds():
    before = []
    for top in (1, 3, 30, 101):
        folds = foldminer.fold("HPPHHPHPPPHH" * 5, top=top, effort=0.02)
        merits = [(one.energy, one.gaps) for one in folds]
        assert all(now <= then for now, then in zip(merits, before, strict=False))
        before = merits


@pytest.mark.filterwarnings("ignore:.*seldom visited")
def test_a_sampled_landscape_has_its_degeneracy():
    found = foldminer.landscape(published()["2D36"].sequence, effort=0.02, ground_states=5)
    assert (found.exact, found.energy, found.lower_bound, found.degeneracy) == (
        False,
        -14,
        -14,
        192,
    )
    assert len(set(found.ground_states)) == 5


def test_too_many_are_counted_and_not_listed(monkeypatch):
    monkeypatch.setattr(pipeline, "MOST_GROUND_STATES", 10)
    with pytest.warns(FoldminerWarning, match="19 ground states are too many"):
        assert [one.degeneracy for one in foldminer.ground_states(TWENTY_FOUR)] == [19]
    assert [one.degeneracy for one in foldminer.ground_states(TWENTY_FOUR, top=12)] == [19] * 12


def test_a_count_cut_short_is_no_degeneracy():
    with pytest.warns(FoldminerWarning, match="at least"):
        folds = foldminer.ground_states("HPPH" + "P" * 60, time=0.05, top=2)
    assert {(one.optimal, one.degeneracy) for one in folds} == {(True, None)}
    with pytest.warns(FoldminerWarning, match="no ground state"):
        (fold,) = foldminer.ground_states("KLVFFAEDWC" * 5, model="mj1996", time=0.05)
    assert (fold.optimal, fold.degeneracy) == (False, None)
    with pytest.raises(InputError, match="up to 200 residues"):
        foldminer.ground_states("HP" * 101)


def test_the_command(tmp_path):
    def run(*words):
        return CliRunner().invoke(main, ["fold", "-s", TWENTY_FOUR, "--ground-states", *words])

    head, *rows = (line.split("\t") for line in run().stdout.splitlines())
    assert [head[-1], *(row[-1] for row in rows)] == ["degeneracy"] + ["19"] * 19
    assert json.loads(run("--top", "1", "--format", "jsonl").stdout)["degeneracy"] == 19
    assert run("-o", str(tmp_path / "out")).stdout == run().stdout
    assert "take no pareto" in run("--pareto").stderr
    assert "degeneracy" not in foldminer.fold("HPPH").as_dict()


@pytest.mark.parametrize(
    ("lattice", "model"), [("square", "hp"), ("fcc", "hp"), ("cubic", AWKWARD)]
)
def test_short_chains_are_looked_up_whatever_their_company(lattice, model):
    random = Random(3)
    lengths = [random.randint(2, LENGTHS[lattice]) for _ in range(60)]
    chains = [random_chain(random, length, lattice, model) for length in lengths]
    settings = {"lattice": lattice, "model": model, "alphabet": "pattern"}
    folds = foldminer.fold_many([one.pattern for one in chains], **settings)
    for chain, fold in zip(chains, folds, strict=True):
        assert fold.optimal and fold.conformation.energy_units(chain) == optimum(chain)
        assert fold.energy == chain.model.energy(optimum(chain))
        assert fold.moves == fold.conformation.canonical().moves
        assert fold.moves == foldminer.fold(chain.pattern, **settings).moves


def test_a_proof_tells_how_it_stands():
    chain, seen = chain_of("KLVFFAEDWCKLVF", model="mj1996"), []
    with warnings.catch_warnings(action="error"):
        proof = exact.prove(chain, straight(chain), Budget(), watch=seen.append)
    assert proof == exact.prove(chain, straight(chain), Budget())
    lowest = chain.model.energy(proof.lower_bound)
    assert seen and all(one.lower_bound <= lowest <= one.energy for one in seen)


def test_notes_are_few_and_warn_once():
    record, seconds = Record("one", "HPPH", is_pattern=True), 0
    notes = ProofNotes(is_timed=False, now=lambda: seconds)
    with pytest.warns(FoldminerWarning) as caught:
        for seconds in range(100):
            notes(record, Standing(-48, -52 + (seconds >= 50), 1e9))
    texts = [str(one.message) for one in caught]
    assert texts[0] == "one: after 2 s, energy -48, bound -52"
    assert texts[-1] == "one: after 50 s, energy -48, bound -51"
    assert Counter("out of reach" in text for text in texts) == {True: 1, False: 6}
