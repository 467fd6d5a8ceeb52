"""The grid, pull moves and cavities, against naive scoring."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from numba import njit

from foldminer._numba.bits import random_state
from foldminer.lattice import LATTICES
from foldminer.lattice.grid import CLASH, bond_energy, lay, new_grid, read_directions
from foldminer.lattice.pull import Relaxation, accepts, random_pull, relax, undo
from tests.exact.brute import random_chain
from tests.search import naive

each_lattice = pytest.mark.parametrize("lattice", LATTICES)


def start(lattice, model="mj1996", length=30):
    random = Random(lattice)
    chain = random_chain(random, length, lattice, model)
    directions = naive.random_walk(chain.lattice, length, random).directions.copy()
    return chain, new_grid(chain), directions, random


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
    chain, grid, directions, random = start(lattice, length=16)
    kinds = Counter()
    energy = naive.energy_of_directions(chain, directions)
    for _ in range(600):
        residue, moved, change, undone = pull_once(grid, directions, random.getrandbits(62))
        assert undone
        assert grid.cells[grid.sites].tolist() == grid.codes.tolist()
        grid.cells[grid.sites] = 0
        energy += change
        assert energy == naive.energy_of_directions(chain, directions)
        kinds[residue in (0, 15), min(moved, 3)] += 1
    assert naive.is_bare(grid, chain)
    if not chain.lattice.alternating:  # which has no ring of four, so that only the ends pull
        assert all(kinds[False, moved] for moved in range(4))
    assert kinds[True, 1]
    assert kinds[True, 3]


@each_lattice
def test_relaxing_returns_the_energy_of_a_lower_fold(lattice):
    chain, grid, directions, random = start(lattice)
    if chain.lattice.alternating:  # the ends of a compact fold are stuck
        directions = chain.lattice.straight(len(directions))
    before = naive.energy_of_directions(chain, directions)
    after = relax(grid, directions, Relaxation(5000, 80.0, 30.0, 0.25), random_state(random))
    assert after - bond_energy(chain) == naive.energy_of_directions(chain, directions) < before
    assert naive.is_bare(grid, chain)


def test_a_walk_that_crosses_itself_is_refused():
    _, grid, _, random = start("square", length=6)
    assert (
        relax(grid, np.uint8([0, 1, 2, 3, 3]), Relaxation(10, 1.0, 1.0, 0.0), random_state(random))
        == CLASH
    )
    assert not grid.cells.any()


def test_rises_are_accepted_at_the_metropolis_rate():
    share = njit(lambda rise: sum([accepts(rise, 0.5, draw << 51) for draw in range(4096)]) / 4096)
    for rise in (-1.0, 0.0, 0.2, 1.0, 2.5):
        assert share(rise) == pytest.approx(min(1, np.exp(-rise / 0.5)), abs=1e-3)


@each_lattice
def test_cavities_are_those_that_a_flood_leaves_dry(lattice):
    random, length = Random(0), 60 if LATTICES[lattice].dimensions == 2 else 400
    walks = [naive.random_walk(LATTICES[lattice], length, random) for _ in range(8)]
    assert [walk.cavities for walk in walks] == [naive.cavities(walk) for walk in walks]
    assert any(walk.cavities for walk in walks)
