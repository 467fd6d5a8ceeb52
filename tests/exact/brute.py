"""Unpruned enumeration, written without any of the code that it checks."""

from functools import cache
from random import Random

import numpy as np

from foldminer.lattice import Chain, Conformation, EnergyModel, get_lattice, get_model

AWKWARD = EnergyModel(
    "awkward", "ABC", ((0.5, -1.25, 0.0), (-1.25, 2.0, -0.25), (0.0, -0.25, -0.75)), ""
)
"""Fractional and repulsive, with a class that attracts only others."""


def moves_from(lattice, residue):
    """The steps that may leave this residue, counted from 0, by their letters."""
    moves = list(zip(lattice.letters, lattice.steps, strict=True))
    first = lattice.coordination * (residue % 2) if lattice.alternating else 0
    return dict(moves[first : first + lattice.coordination])


@cache
def all_walks(lattice_name, length):
    """Every self-avoiding walk from the origin that starts in direction 0, with its contacts."""
    lattice, walks = get_lattice(lattice_name), []

    def grow(moves, sites, contacts):
        if len(sites) == length:
            walks.append((moves, contacts))
            return
        for letter, step in list(moves_from(lattice, len(moves)).items())[: None if moves else 1]:
            site = tuple(map(sum, zip(sites[-1], step, strict=True)))
            if site not in sites:
                around = {tuple(map(sum, zip(site, s, strict=True))) for s in lattice.steps}
                new = [(i, len(sites)) for i, other in enumerate(sites[:-1]) if other in around]
                grow(moves + letter, [*sites, site], contacts + tuple(new))

    grow("", [(0,) * lattice.dimensions], ())
    return walks


@cache
def contact_table(lattice_name, length):
    """A row of 0 and 1 over all pairs for each distinct set of contacts."""
    sets = sorted({contacts for _, contacts in all_walks(lattice_name, length)})
    table = np.zeros((len(sets), length, length))
    for row, contacts in enumerate(sets):
        for pair in contacts:
            table[(row, *pair)] = 1
    return table.reshape(len(sets), -1)


def optimum(chain):
    pairs = chain.model.matrix[np.ix_(chain.classes, chain.classes)]
    return int((contact_table(chain.lattice.name, len(chain)) @ pairs.ravel()).min())


def energies(chain):
    """The energy of each of `all_walks`, by its moves."""
    matrix, classes = chain.model.matrix.tolist(), chain.classes.tolist()
    return {
        moves: sum(matrix[classes[i]][classes[j]] for i, j in contacts)
        for moves, contacts in all_walks(chain.lattice.name, len(chain))
    }


def chain_of(pattern, lattice="square", model="hp"):
    return Chain(pattern, get_lattice(lattice), get_model(model))


def random_chain(random: Random, length, lattice, model):
    """Letters in uneven shares, so that chains of nearly one letter come up too."""
    letters = get_model(model).letters
    weights = [random.random() ** 2 + 0.02 for _ in letters]
    return chain_of("".join(random.choices(letters, weights, k=length)), lattice, model)


def straight(chain):
    return Conformation.from_directions(chain.lattice, chain.lattice.straight(len(chain) - 1))


def avoids_itself(conformation):
    return len({tuple(point) for point in conformation.points}) == len(conformation.points)
