"""The grid, pull moves and the walks built on them, against naive scoring."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from numba import njit

from foldminer._numba.bits import random_state
from foldminer.lattice import LATTICES, Conformation
from foldminer.lattice.grid import CLASH, lay, read_directions
from foldminer.lattice.pull import accepts, random_pull, relax, undo
from foldminer.search.choosing.criteria import Criteria
from foldminer.search.choosing.walks import Walk
from foldminer.search.problem import Problem
from tests.exact.brute import random_chain
from tests.search import naive

each_lattice = pytest.mark.parametrize("lattice", LATTICES)


def start(lattice, model="mj1996", length=30):
    random = Random(lattice)
    problem = Problem(random_chain(random, length, lattice, model))
    return problem, naive.random_walk(LATTICES[lattice], length, random).directions.copy(), random


@njit
def pull_once(grid, directions, bits):
    """Leaves the moved fold in `directions`, and the grid as if the move had been undone."""
    vacated = np.empty(len(grid.sites), np.int64)
    lay(grid, directions)
    before = grid.sites.copy()
    residue, way, moved, change = random_pull(grid, vacated, bits)
    read_directions(grid, directions)
    undo(grid, vacated, residue, way, moved)
    return residue, moved, change, (grid.sites == before).all()


@each_lattice
def test_pull_moves_keep_the_chain_whole_and_count_its_energy(lattice):
    problem, directions, random = start(lattice, length=16)
    grid, kinds = problem.grid, Counter()
    energy = naive.energy_of_directions(problem.chain, directions)
    for _ in range(600):
        residue, moved, change, undone = pull_once(grid, directions, random.getrandbits(62))
        assert undone
        assert grid.cells[grid.sites].tolist() == grid.codes.tolist()
        grid.cells[grid.sites] = 0
        energy += change
        assert energy == naive.energy_of_directions(problem.chain, directions)
        kinds[residue in (0, 15), min(moved, 3)] += 1
    assert not grid.cells.any()
    assert all(kinds[False, moved] for moved in range(4))
    assert kinds[True, 1]
    assert kinds[True, 3]


@each_lattice
def test_relaxing_returns_the_energy_of_a_lower_fold(lattice):
    problem, directions, random = start(lattice)
    before = naive.energy_of_directions(problem.chain, directions)
    after = relax(problem.grid, directions, 5000, 0.1 * problem.contact, random_state(random))
    assert (
        after - problem.bond_energy
        == naive.energy_of_directions(problem.chain, directions)
        < before
    )
    assert not problem.grid.cells.any()


def test_a_walk_that_crosses_itself_is_refused():
    problem, _, random = start("square", length=6)
    assert relax(problem.grid, np.uint8([0, 1, 2, 3, 3]), 10, 1.0, random_state(random)) == CLASH
    assert not problem.grid.cells.any()


def test_rises_are_accepted_at_the_metropolis_rate():
    share = njit(lambda rise: sum([accepts(rise, 0.5, draw << 51) for draw in range(4096)]) / 4096)
    for rise in (-1.0, 0.0, 0.2, 1.0, 2.5):
        assert share(rise) == pytest.approx(min(1, np.exp(-rise / 0.5)), abs=1e-3)


@each_lattice
def test_a_walk_keeps_distinct_folds_none_worse_than_its_start(lattice):
    problem, directions, random = start(lattice, "hp", 40)
    chance = np.array([random.random() for _ in range(40)])

    def cost(walk):
        points = Conformation.from_directions(problem.chain.lattice, walk).points
        burial = naive.buried(problem.chain.lattice, points) @ (1 - 2 * chance)
        return naive.energy(problem.chain, points) + 3 * burial

    walk = Walk(problem, Criteria(chance), (1, 3, 0), attempts=20_000, keeps=5, roams=False)
    found, _ = walk.run(directions, random)
    shapes = {Conformation.from_directions(problem.chain.lattice, one).canonical() for one in found}
    assert len(shapes) == 5
    assert max(map(cost, found)) < cost(directions)
    assert not problem.grid.cells.any()


@each_lattice
def test_cavities_are_those_that_a_flood_leaves_dry(lattice):
    random, length = Random(0), 60 if LATTICES[lattice].dimensions == 2 else 400
    walks = [naive.random_walk(LATTICES[lattice], length, random) for _ in range(8)]
    assert [walk.cavities for walk in walks] == [naive.cavities(walk) for walk in walks]
    assert any(walk.cavities for walk in walks)
