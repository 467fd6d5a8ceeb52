"""The search under models in which nearly every contact attracts."""

from itertools import combinations, product
from random import Random

import numpy as np
import pytest
from numba import njit

import foldminer
from foldminer.lattice import LATTICES, Chain, get_model
from foldminer.lattice.geometry import follow
from foldminer.lattice.grid import lay, lift, new_grid, read_directions
from foldminer.lattice.models import MODEL_NAMES
from foldminer.lattice.reversal import find_reversal, reverse
from foldminer.search.breeding import NOTHING, Breeding
from foldminer.search.core import operators
from foldminer.search.core.boxes import new_frame
from foldminer.search.core.tolls import _sum_around, set_tolls
from foldminer.search.problem import Problem
from tests.exact import brute
from tests.search import naive


def seeding(problem):
    return Breeding(problem, problem.recipe, Random(0), 20, NOTHING, NOTHING, 0)


def test_only_the_mj_tables_are_dense():
    chains = {name: brute.random_chain(Random(0), 9, "square", name) for name in MODEL_NAMES}
    assert [name for name in chains if Problem(chains[name]).is_dense] == ["mj1985", "mj1996"]


def test_shares_add_up_to_the_gains_of_an_additive_model():
    own = {"A": 1, "B": 2, "C": 7}
    model = get_model({a + b: -own[a] - own[b] for a in own for b in own})
    problem = Problem(Chain("ABCCBCC", LATTICES["square"], model))
    np.testing.assert_allclose(problem.shares, [1, 2, 7])


def test_sums_around_sites_are_those_of_a_loop():
    steps, values = (1, 5, -1, -5), np.random.default_rng(0).random(30)
    expected = [sum(values[site + step] for step in steps) for site in range(5, 25)]
    np.testing.assert_allclose(_sum_around(steps, values)[5:25], expected)


def test_the_middle_is_cheapest_for_the_largest_share_and_not_for_the_smallest():
    problem = Problem(Chain("KELFASGVR" * 3, LATTICES["cubic"], get_model("mj1996")))
    frame = new_frame(LATTICES["cubic"], np.full(3, -3), np.full(3, 3))
    depth = abs(np.indices((7, 7, 7)) - 3).max(axis=0).ravel() - 1.5
    depth += np.linspace(0, 0.01, len(depth))
    tolls = set_tolls(seeding(problem), frame, depth, np.arange(27))
    _, sites = frame.locate(np.array([[0, 0, 0], [1, 1, 1], [2, 2, 2]]))
    smallest, largest = (
        (tolls.polar + grade * (tolls.hydrophobic - tolls.polar))[sites]
        for grade in (tolls.grades.min(), tolls.grades.max())
    )
    assert largest[0] < largest[1] < largest[2]
    assert smallest[1] < min(smallest[0], smallest[2])


@njit
def reverse_once(grid, directions, residue, way, direction):
    lay(grid, directions)
    first, last = find_reversal(grid, residue, way, direction, len(directions))
    change = reverse(grid, first, last)
    read_directions(grid, directions)
    lift(grid, len(grid.sites))
    return first, last, change


@pytest.mark.parametrize("lattice", ["square", "fcc", "diamond"])
def test_reversals_are_all_those_that_keep_the_chain_whole(lattice):
    length = 30
    chain = brute.random_chain(Random(1), length, lattice, "mj1996")
    start, grid = operators.seed(seeding(Problem(chain))), new_grid(chain)
    points = follow(chain.lattice.offsets, start)
    expected = {}
    for first, last in combinations(range(length), 2):
        moved = points.copy()
        moved[first : last + 1] = points[first : last + 1][::-1]
        is_whole = set(map(tuple, np.diff(moved, axis=0))) <= set(chain.lattice.steps)
        if is_whole and last - first < length - 1:
            expected[first, last] = naive.energy(chain, moved) - naive.energy(chain, points)
    found = {}
    for move in product(range(length), (-1, 1), range(len(grid.steps))):
        first, last, change = reverse_once(grid, start.copy(), *move)
        if first < last:
            found[first, last] = change
    assert found == expected != {}


@pytest.mark.parametrize(
    ("sequence", "lattice", "energy"),
    [("FPIVNKKRKQAKGEMLNSVLHLTVTEY", "cubic", -107.16), ("IFGAIAGFIKNIW", "fcc", -119.09)],
)
@pytest.mark.parametrize("seed", range(3))
def test_short_chains_reach_the_lowest_energy_known(sequence, lattice, energy, seed):
    assert foldminer.fold(sequence, lattice=lattice, model="mj1996", seed=seed).energy <= energy


@pytest.mark.parametrize("lattice", LATTICES)
def test_a_long_chain_folds_densely(lattice):
    chain = brute.random_chain(Random(0), 700, lattice, "mj1996")
    fold = foldminer.fold(
        chain.pattern, lattice=lattice, model="mj1996", alphabet="pattern", effort=0.03
    )
    assert len(set(map(tuple, fold.coordinates))) == 700
    assert fold.energy < 0.5 * fold.lower_bound
