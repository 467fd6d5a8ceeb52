"""Slow and obvious versions of what the search's kernels work out."""

from itertools import combinations, product
from operator import add

import numpy as np

from foldminer.lattice import Conformation
from foldminer.lattice.grid import new_grid
from tests.exact.brute import moves_from


def beside(lattice, point):
    return [tuple(map(add, point, step)) for step in lattice.steps]


def random_walk(lattice, length, random):
    """A self-avoiding walk that keeps near the origin, so that it has contacts and cavities."""
    while True:
        points, moves = [(0,) * lattice.dimensions], ""
        while len(points) < length:
            steps = moves_from(lattice, len(moves))
            around = [(tuple(map(add, points[-1], steps[letter])), letter) for letter in steps]
            free = [(point, letter) for point, letter in around if point not in points]
            if not free:
                break
            point, letter = min(free, key=lambda one: max(map(abs, one[0])) + 3 * random.random())
            points, moves = [*points, point], moves + letter
        else:
            return Conformation(lattice, moves)


def energy(chain, coordinates):
    """In the model's units, after checking that the coordinates are a self-avoiding walk."""
    points = [tuple(point) for point in np.asarray(coordinates).tolist()]
    assert len(set(points)) == len(points) == len(chain)
    total = 0
    for i, j in combinations(range(len(points)), 2):
        apart = tuple(a - b for a, b in zip(points[i], points[j], strict=True))
        if j == i + 1:
            assert tuple(-x for x in apart) in moves_from(chain.lattice, i).values()
        elif apart in chain.lattice.steps:
            total += int(chain.model.matrix[chain.classes[i], chain.classes[j]])
    return total


def energy_of_directions(chain, directions):
    return energy(chain, Conformation.from_directions(chain.lattice, directions).points)


def buried(lattice, coordinates):
    points = [tuple(point) for point in np.asarray(coordinates).tolist()]
    crowds = (len(set(points).intersection(beside(lattice, point))) for point in points)
    return np.array([crowd >= lattice.buried_at for crowd in crowds])


def is_bare(grid, chain):
    """Whether no residue was left on the grid."""
    return (grid.cells == new_grid(chain).cells).all()


def is_site(lattice, point):
    if lattice.name == "diamond":
        return len({x % 2 for x in point}) == 1 and sum(point) % 4 < 2
    return lattice.name != "fcc" or sum(point) % 2 == 0


def cavities(conformation):
    """Flood the bounding box from outside, and count the empty sites that stay dry."""
    lattice = conformation.lattice
    points = {tuple(point) for point in conformation.points.tolist()}
    low, high = conformation.points.min(axis=0) - 2, conformation.points.max(axis=0) + 2
    box = product(*(range(a, b + 1) for a, b in zip(low, high, strict=True)))
    dry = {point for point in box if is_site(lattice, point)} - points
    wet = [point for point in dry if (point == low).any() or (point == high).any()]
    dry.difference_update(wet)
    while wet:
        for point in dry.intersection(beside(lattice, wet.pop())):
            dry.remove(point)
            wet.append(point)
    return len(dry)
