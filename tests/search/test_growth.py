"""The beam, its two guides and the operators, against naive twins."""

from functools import cache
from itertools import product
from operator import eq
from random import Random

import numpy as np
import pytest
from numba import njit

from foldminer.lattice import LATTICES, Conformation
from foldminer.lattice.grid import lay, lift
from foldminer.search.breeding import NOTHING, Breeding
from foldminer.search.core import operators as core_operators
from foldminer.search.core.boxes import new_frame
from foldminer.search.core.cost_to_go import NONE, Box, cost_to_go, find_segments
from foldminer.search.problem import Problem
from foldminer.search.window import network
from foldminer.search.window import operators as window_operators
from foldminer.search.window.view import surroundings, view
from tests.exact import brute
from tests.search import naive

SQUARE = LATTICES["square"]


def breed(operator, problem, random, mother=NOTHING, father=NOTHING, width=40):
    energy = naive.energy_of_directions(problem.chain, mother) if len(mother) else 0
    recipe = problem.recipe
    return operator(Breeding(problem, recipe, random, width, mother, father, energy))


def test_a_beam_that_drops_nothing_by_rank_finds_the_optimum():
    random = Random(0)
    for _ in range(20):
        problem = Problem(brute.random_chain(random, 10, "square", "hp"))
        tries = [breed(window_operators.seed, problem, random, width=4000) for _ in range(5)]
        least = min(naive.energy_of_directions(problem.chain, one) for one in tries)
        assert least == brute.optimum(problem.chain)


def test_splices_and_crossovers_keep_most_of_a_parent_and_lose_no_energy():
    random = Random(0)
    problem = Problem(brute.chain_of("".join(random.choices("HP", k=400))))
    mother, father = (breed(window_operators.seed, problem, random, width=w) for w in (8, 100))

    def stretches(directions):
        pieces = (Conformation.from_directions(SQUARE, one) for one in directions.reshape(-1, 21))
        return [piece.canonical() for piece in pieces]

    def inherited(child, parent):
        return sum(map(eq, stretches(child), stretches(parent)))

    for operator in (window_operators.splice, window_operators.cross):
        children = [breed(operator, problem, random, mother, father, 100) for _ in range(40)]
        children = [child for child in children if child is not None]
        energies = [naive.energy_of_directions(problem.chain, one) for one in (mother, *children)]
        assert max(energies[1:]) <= energies[0] > min(energies)
        if operator is window_operators.splice:
            assert all(inherited(child, mother) >= 12 for child in children)
        else:
            assert any(min(inherited(one, mother), inherited(one, father)) > 2 for one in children)
    assert not problem.grid.cells.any()


@pytest.mark.parametrize("operator", core_operators.GUIDE.operators)
@pytest.mark.parametrize("model", ["hp", "mj1996"])
@pytest.mark.parametrize("lattice", LATTICES)
def test_regrowing_gives_valid_and_better_folds(lattice, model, operator):
    random = Random(1)
    problem = Problem(brute.random_chain(random, 45, lattice, model))
    mother = naive.random_walk(LATTICES[lattice], 45, random).directions
    children = [breed(operator, problem, random, mother) for _ in range(25)]
    energies = [
        naive.energy_of_directions(problem.chain, one) for one in children if one is not None
    ]
    assert len(energies) > 12
    assert min(energies) < naive.energy_of_directions(problem.chain, mother)


def test_the_cost_to_go_is_that_of_the_best_walk_that_never_steps_back():
    problem = Problem(brute.chain_of("HPHHPPHH"))
    frame = new_frame(SQUARE, np.zeros(2, int), np.full(2, 6))
    sites = np.full(8, NONE)
    sites[[0, 7]] = frame.locate(np.array([[2, 2], [4, 3]]))[1]
    grid = problem.grid._replace(cells=frame.walls, steps=frame.steps, mask=-1, sites=sites)
    grid.cells[sites[[0, 7]]] = grid.codes[[0, 7]]
    tolls = np.random.default_rng(0).random((3, len(grid.cells)), np.float32)
    box = Box(grid, np.arange(7), sites[:1], problem.hydrophobicity, *tolls)
    table = njit(lambda box: cost_to_go(box, find_segments(box.order, 8), 0.5))(box)

    @cache
    def least(residue, site, before):
        if grid.cells[site]:
            return np.inf
        around, is_h = [site + step for step in frame.steps], problem.chain.pattern[residue] == "H"
        cost = tolls[int(is_h), site] - 0.5 * is_h * np.isin(sites[[0, 7]], around).sum()
        if residue == 6:
            return cost if sites[7] in around else np.inf
        return cost + min(least(residue + 1, onward, site) for onward in around if onward != before)

    expected = [
        [least(level, site, None) for site in range(table.shape[1])] for level in range(1, 7)
    ]
    np.testing.assert_allclose(np.where(table[1:] < 1e6, table[1:], np.inf), expected, atol=1e-5)


@njit
def view_from_end(grid, directions):
    """What the last residue sees on being placed."""
    lay(grid, directions[:-1])
    occupied, hydrophobic = surroundings(grid, grid.sites[len(directions) - 1])
    lift(grid, len(directions))
    return view(occupied[directions[-1]], hydrophobic[directions[-1]], (grid.codes[-1] & 2) != 0)


def naive_views(points, is_h):
    """Both mirror images of the planes, from sets of points."""
    tip, centre = points[-1], points[-2]
    within = {
        (centre[0] + x, centre[1] + y)
        for x, y in product(range(-7, 8), repeat=2)
        if abs(x) + abs(y) <= 7
    }
    reach = {tip}
    for _ in range(10):
        reach |= {
            near
            for point in reach
            for near in naive.beside(SQUARE, point)
            if near in within and near not in points
        }
    hydrophobic = {point for point, h in zip(points, is_h, strict=True) if h} & within
    ahead = np.subtract(tip, centre)
    for left in (np.array([-ahead[1], ahead[0]]), np.array([ahead[1], -ahead[0]])):
        planes = [0] * 6
        for point in reach - {tip}:
            x, y = np.subtract(point, centre) @ np.array([ahead, left]).T
            a, b, even = (7 - x - y) // 2, (7 - x + y) // 2, (x + y + 1) % 2
            faces = len(hydrophobic.intersection(naive.beside(SQUARE, point)))
            for least in range(min(faces, 2) + 1):
                planes[2 * least + even] |= 1 << int(8 * a + b)
        yield tuple(planes)


def test_views_and_their_worth_match_sets_and_floats():
    random = Random(0)
    table, layers = network.trained()
    with np.load(network.WEIGHTS_FILE) as stored:
        view_weights = stored["arr_0"].astype(float)
    worth = njit(lambda forecast, planes: network.energy_to_come(forecast, 0, planes))
    for length in range(3, 60):
        walk = naive.random_walk(SQUARE, length, random)
        problem = Problem(brute.chain_of("".join(random.choices("HP", k=length))))
        planes = view_from_end(problem.grid, walk.directions)
        assert planes in list(
            naive_views(list(map(tuple, walk.points.tolist())), problem.hydrophobic)
        )

        values = network.upcoming(problem.hydrophobic)[0]
        for weights in layers:
            values = np.append(np.maximum(values, 0), 1) @ weights
        bias, output = np.split(values, 2)
        words = np.array(planes, np.uint64)
        units = np.unpackbits(words.view(np.uint8), bitorder="little") @ view_weights + bias
        forecast = network.forecast(problem.hydrophobic, table, layers)
        assert worth(forecast, tuple(words)) == pytest.approx(
            np.maximum(units, 0) @ output, abs=0.05
        )
