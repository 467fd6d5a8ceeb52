"""Local moves on lists of points, written without any of the code that they check."""

from collections import Counter
from itertools import pairwise
from operator import add, sub


def _plus(point, step):
    return tuple(map(add, point, step))


def _minus(point, other):
    return tuple(map(sub, point, other))


def proposals(lattice, moves):
    """The probability that one step, with every energy ignored, leads to each other walk."""
    letter_of = dict(zip(lattice.steps, lattice.letters, strict=True))
    points = [(0,) * lattice.dimensions]
    for letter in moves:
        points.append(_plus(points[-1], lattice.steps[lattice.letters.index(letter)]))
    choices = [*_single_moves(lattice.steps, points), *_crankshafts(lattice.steps, points)]
    chances = Counter()
    for first, placements in choices:
        for sites in placements:
            if not set(sites) & set(points):
                new = [*points[:first], *sites, *points[first + len(sites) :]]
                walk = "".join(letter_of[_minus(b, a)] for a, b in pairwise(new))
                chances[walk] += 1 / len(choices) / len(placements)
    return chances


def _single_moves(steps, points):
    for residue, here in enumerate(points):
        bonded = [points[at] for at in (residue - 1, residue + 1) if 0 <= at < len(points)]
        sites = set.intersection(*({_plus(one, step) for step in steps} for one in bonded))
        yield residue, [[site] for site in sites - {here}]


def _crankshafts(steps, points):
    for residue in range(1, len(points) - 2):
        a, b, c, d = points[residue - 1 : residue + 3]
        swung = [[_plus(a, arm), _plus(d, arm)] for arm in steps]
        others = [sites for sites in swung if sites != [b, c] and not {a, d} & set(sites)]
        yield residue, others if _minus(b, a) == _minus(c, d) else []
