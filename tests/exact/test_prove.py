from dataclasses import replace
from itertools import product
from random import Random
from threading import Event

import networkx as nx
import numpy as np
import pytest

from foldminer import exact
from foldminer._numba.jit import clock
from foldminer.bench.instances import published
from foldminer.errors import FoldminerWarning
from foldminer.exact import branching, prove
from foldminer.exact.cores import search as cores
from foldminer.exact.faces import search as faces
from foldminer.lattice import LATTICES, Chain, Conformation, Lattice
from foldminer.lattice.bounds import lower_bound, refined_bound
from foldminer.lattice.budget import Budget, Stopped
from foldminer.runner.race import first_result
from tests.exact.brute import (
    AWKWARD,
    all_walks,
    avoids_itself,
    chain_of,
    optimum,
    random_chain,
    straight,
)

LONGEST = {"square": 11, "triangular": 8, "cubic": 8, "fcc": 6, "diamond": 10}
MODELS = ["hp", "hpc", "hpnx", "hhpnx", "mj1996", AWKWARD]
HARD = "PHHHPPPHHHHPPHPHHPPPHPHHPPPPHHPPPPPHPHPHPHHHHPHH"


@pytest.fixture(params=["cores", "faces"])
def only_one_search(request, monkeypatch):
    both, index = exact.hp_searches, ["cores", "faces"].index(request.param)
    monkeypatch.setattr(exact, "hp_searches", lambda *arguments: both(*arguments)[index:][:1])


def proven_energy(chain, threads=1):
    fold, bound = prove(chain, straight(chain), Budget(), threads)
    assert avoids_itself(fold)
    assert len(fold.points) == len(chain)
    assert fold.energy_units(chain) == bound
    return bound


@pytest.mark.parametrize("lattice", LATTICES)
@pytest.mark.parametrize("model", MODELS, ids=lambda model: getattr(model, "name", model))
def test_bound_and_proof_agree_with_enumeration(lattice, model):
    random = Random(1)
    for length in [*range(1, LONGEST[lattice]), *[LONGEST[lattice]] * 25]:
        chain = random_chain(random, length, lattice, model)
        assert lower_bound(chain) <= refined_bound(chain) <= optimum(chain), chain.pattern
        assert optimum(chain) == proven_energy(chain), chain.pattern


def test_prices_by_residue_tighten_the_bound_of_a_matrix():
    chain = chain_of("FATMRYPSDSDE", "fcc", "mj1996")
    assert lower_bound(chain) < refined_bound(chain) <= -6997  # the optimum


def test_every_pattern_of_eleven(only_one_search):
    for letters in product("HP", repeat=11):
        chain = chain_of("".join(letters))
        assert proven_energy(chain) == optimum(chain), chain.pattern


def test_hp_searches_agree_with_branch_and_bound(only_one_search, monkeypatch):
    random = Random(2)
    chains = [random_chain(random, random.randint(14, 22), "square", "hp") for _ in range(150)]
    by_hp_search = [proven_energy(chain) for chain in chains]
    monkeypatch.setattr(exact, "hp_searches", lambda *_: [])
    assert by_hp_search == [proven_energy(chain) for chain in chains]


def test_sharing_out_the_work_loses_nothing(only_one_search, monkeypatch):
    monkeypatch.setattr(faces, "LARGE_LOG_WORK", -99)
    monkeypatch.setattr(faces, "_PARTS", 10)
    monkeypatch.setattr(cores, "LARGE_LOG_WORK", -99)
    monkeypatch.setattr(branching, "_SHARED_FROM", 0)
    random = Random(6)
    for lattice, model in [("square", "hp")] * 100 + [("square", "hpnx"), ("cubic", "hp")] * 10:
        chain = random_chain(random, LONGEST[lattice], lattice, model)
        assert proven_energy(chain, threads=2) == optimum(chain), chain.pattern


def test_the_best_fold_with_separate_clusters():
    random, sets = Random(7), {contacts for _, contacts in all_walks("square", 11)}
    for trial in range(180):
        chain = random_chain(random, 11, "square", "hp")
        if trial % 3 == 0:
            chain = chain_of(chain.pattern[:5] + chain.pattern[5::-1])
        members = {index for index, letter in enumerate(chain.pattern) if letter == "H"}
        bonds = [(i, i + 1) for i in members if i + 1 in members]
        if len(members) - len(bonds) < 2:
            continue
        inner = {tuple(pair for pair in contacts if members >= set(pair)) for contacts in sets}
        energy = -max(len(pairs) for pairs in inner if not joined(members, [*pairs, *bonds]))
        search = cores.CoreSearch(chain, sum(1 << index for index in members), 1, Budget())
        assert first_result(search.stray_tasks(energy - 1), Budget(), 1) is None
        found = first_result(search.stray_tasks(energy), Budget(), 1)
        assert avoids_itself(found)
        assert found.energy_units(chain) == energy


def joined(members, pairs):
    graph = nx.Graph(pairs)
    graph.add_nodes_from(members)
    return nx.is_connected(graph)


@pytest.mark.parametrize("name", ["2D20", "2D24", "2D25", "2D36", "2D48", "2D50", "2D60", "2D64"])
def test_published_optima(name):
    assert proven_energy(chain_of(published()[name].sequence)) == published()[name].best_known


@pytest.mark.parametrize("instance", published().values(), ids=published())
def test_no_bound_is_above_a_published_fold(instance):
    assert lower_bound(chain_of(instance.sequence, instance.lattice)) <= instance.best_known


@pytest.mark.parametrize(
    ("lattice", "pairs"),
    [
        ("square", [0, 1, 2, 4, 5, 7, 8]),
        ("triangular", [0, 1, 3, 5, 7, 9]),
        ("cubic", [0, 1, 2, 4, 5, 7]),
    ],
)
def test_most_pairs_is_met_by_the_densest_cluster(lattice, pairs):
    geometry = LATTICES[lattice]
    clusters = {frozenset([(0,) * geometry.dimensions])}
    for size, most in enumerate(pairs, 1):
        beside = {
            cluster: [tuple(np.add(site, step)) for site in cluster for step in geometry.steps]
            for cluster in clusters
        }
        found = max(sum(site in cluster for site in beside[cluster]) for cluster in clusters) // 2
        assert found == most == geometry.most_pairs(size)
        grown = (cluster | {site} for cluster in clusters for site in beside[cluster])
        clusters = {one for one in grown if len(one) > size and not any(min(one))}


@pytest.mark.parametrize(
    ("pattern", "lattice", "model"),
    [
        ("HHPHPHPPHPPHHPHPPPHPHHPPHPHPPHHPPH", "square", "hp"),
        ("HPHPPHHPHPPHPHHP", "cubic", "hp"),
        ("HPNXHHPNXHXHPNHHXNPH", "square", "hpnx"),
    ],
)
def test_threads_do_not_change_the_fold(pattern, lattice, model):
    chain = chain_of(pattern, lattice, model)
    assert prove(chain, straight(chain), Budget(), 1) == prove(chain, straight(chain), Budget(), 3)


def test_a_budget_of_work_is_kept_and_repeatable():
    chain = chain_of("HPHPPHHPHPPHPHHPPHPH")
    good = prove(chain, straight(chain), Budget()).conformation
    one, other = Budget(work=1500), Budget(work=1500)
    assert prove(chain, good, one, 1) == prove(chain, good, other, 2)
    assert 1500 <= one.spent == other.spent < 5000


def test_time_running_out_leaves_the_fold_and_a_true_bound():
    chain = chain_of(HARD)
    fold, bound = prove(chain, straight(chain), Budget(seconds=5, started=clock() - 5), 2)
    assert (fold, bound) == (straight(chain), lower_bound(chain))


def test_a_search_cut_short_keeps_a_true_bound():
    chain = chain_of("HPHPPHHPHPPHPHHPPHPH")
    good = prove(chain, straight(chain), Budget()).conformation
    bounds = [prove(chain, good, Budget(work=work)).lower_bound for work in range(1, 30_000, 500)]
    assert bounds == sorted(bounds)
    assert set(bounds) == {-11, -10, -9}


def test_a_chain_that_only_repels_itself():
    chain = chain_of("PPPP", model="hpnx")
    fold, bound = prove(chain, Conformation(chain.lattice, "RUL"), Budget())
    assert fold.energy_units(chain) == bound == 0


def test_stopping():
    chain, stop = chain_of(HARD), Event()
    stop.set()
    with pytest.raises(Stopped):
        prove(chain, straight(chain), Budget(stop=stop), 2)


def test_a_chain_out_of_reach_costs_nothing():
    chain, budget = chain_of("HPHHP" * 30), Budget(work=300_000)
    assert prove(chain, straight(chain), budget) == (straight(chain), lower_bound(chain))
    assert budget.spent == 0
    chain = chain_of("HPHHP" * 50)
    with pytest.warns(FoldminerWarning, match="200 residues"):
        assert prove(chain, straight(chain), Budget()).lower_bound == lower_bound(chain)


def test_the_square_searches_go_by_geometry_and_not_by_name():
    plain = chain_of(HARD[:24])
    turned = Lattice("turned", "NWSE", ((0, 1), (-1, 0), (0, -1), (1, 0)), ((1, 0), (0, 1)))
    chain = Chain(plain.pattern, turned, plain.model)
    assert len(exact.hp_searches(chain, Budget())) == 2
    assert proven_energy(chain) == proven_energy(plain)
    named_square = replace(LATTICES["triangular"], name="square")
    assert exact.hp_searches(Chain(plain.pattern, named_square, plain.model), Budget()) == []
