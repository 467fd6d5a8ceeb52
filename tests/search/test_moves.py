"""The annealing walks, against naive scoring."""

from random import Random

import numpy as np
import pytest

from foldminer.lattice import LATTICES, Conformation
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
    assert naive.is_bare(problem.grid, problem.chain)
