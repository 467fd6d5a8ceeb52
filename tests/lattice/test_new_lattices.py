"""The diamond lattice, and some defined outside the package, against brute force."""

from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import combinations, product
from operator import add, sub
from random import Random

import numpy as np
import pytest

import foldminer
from foldminer.lattice import LATTICES, Conformation, Lattice, add_lattice, both_ways
from foldminer.lattice.bounds import lower_bound
from tests.exact.brute import AWKWARD, random_chain

BCC = Lattice(
    "bcc",
    letters="ABCDEFGH",
    steps=both_ways((1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)),
    axes=((3**-0.5, 0, 0), (0, 3**-0.5, 0), (0, 0, 3**-0.5)),
)
DIAMOND = LATTICES["diamond"]
HONEYCOMB = Lattice(
    "honeycomb",
    letters="ABCDEF",
    steps=both_ways((1, 0), (-1, 1), (0, -1)),
    axes=((1, 0), (0.5, 0.75**0.5)),
    alternating=True,
)
STACKED = Lattice(  # triangular layers, so that not all directions are alike
    "stacked",
    letters="ABCDEFGH",
    steps=both_ways((1, 0, 0), (0, 1, 0), (0, 0, 1), (-1, 1, 0)),
    axes=((1, 0, 0), (0.5, 0.75**0.5, 0), (0, 0, 1)),
)
LONGEST = {BCC: 7, DIAMOND: 10, HONEYCOMB: 13, STACKED: 6}
WALKS = {
    BCC: [8, 56, 392, 2648, 17960, 120056, 804824],
    DIAMOND: [4, 12, 36, 108, 324, 948, 2796, 8196, 24060, 70188, 205284, 597996, 1744548],
}
MODELS = ["hp", "hpnx", "mj1996", AWKWARD]

each_lattice = pytest.mark.parametrize("lattice", LONGEST, ids=lambda lattice: lattice.name)


@pytest.fixture(autouse=True)
def added():
    for lattice in LONGEST:
        add_lattice(lattice)
    yield
    for lattice in LONGEST.keys() - {DIAMOND}:
        del LATTICES[lattice.name]


def steps_from(lattice, residue):
    half = len(lattice.steps) // 2
    return lattice.steps[half * (residue % 2) :][:half] if lattice.alternating else lattice.steps


def beside(lattice, point, residue):
    return [tuple(map(add, point, step)) for step in steps_from(lattice, residue)]


def contacts(lattice, points):
    """After checking that the points are a self-avoiding walk."""
    points = list(map(tuple, points))
    assert len(set(points)) == len(points)
    touching = [
        (i, j)
        for i, j in combinations(range(len(points)), 2)
        if tuple(map(sub, points[j], points[i])) in steps_from(lattice, i)
    ]
    assert sum(j == i + 1 for i, j in touching) == len(points) - 1
    return tuple((i, j) for i, j in touching if j > i + 1)


@cache
def walks_by_contacts(lattice, length):
    walks = [((0,) * lattice.dimensions,)]
    for residue in range(length - 1):
        walks = [(*w, p) for w in walks for p in beside(lattice, w[-1], residue) if p not in w]
    return Counter(contacts(lattice, walk) for walk in walks)


def energy(chain, pairs):
    return chain.model.energy(sum(chain.model.matrix[*chain.classes[[i, j]]] for i, j in pairs))


def density(chain):
    walks = Counter()
    for pairs, count in walks_by_contacts(chain.lattice, len(chain)).items():
        walks[energy(chain, pairs)] += count
    return walks


def cases(lattice, lengths):
    random = Random(lattice.name)
    for model, length in product(MODELS, lengths):
        chain = random_chain(random, length, lattice.name, model)
        alphabet = "protein" if model == "mj1996" else "pattern"
        yield chain, {"lattice": lattice.name, "model": model, "alphabet": alphabet}


@pytest.mark.parametrize("lattice", WALKS, ids=lambda lattice: lattice.name)
def test_counts_of_walks(lattice):
    for steps, walks in enumerate(WALKS[lattice], 1):
        assert foldminer.landscape("P" * (steps + 1), lattice=lattice.name).walks == {0: walks}


@each_lattice
def test_landscapes_and_bounds_are_true(lattice):
    for chain, how in cases(lattice, range(2, LONGEST[lattice] + 1)):
        assert foldminer.landscape(chain.pattern, **how).walks == density(chain)
        assert chain.model.energy(lower_bound(chain)) <= min(density(chain))
    looked_up = foldminer.landscapes([chain.pattern] * 50, **how)
    assert looked_up[-1].walks == density(chain)


@each_lattice
@pytest.mark.parametrize("exact", [False, True])
def test_folds_are_optimal(lattice, exact):
    for chain, how in cases(lattice, [2, LONGEST[lattice] - 1, *[LONGEST[lattice]] * 3]):
        fold = foldminer.fold(chain.pattern, exact=exact, effort=0.001 if exact else 0.1, **how)
        assert fold.energy == energy(chain, contacts(lattice, fold.coordinates))
        assert fold.lower_bound <= fold.energy == min(density(chain))
        assert fold.optimal or not exact


@each_lattice
def test_long_folds_are_valid_compact_and_scored_alike(lattice):
    for chain, how in cases(lattice, [70]):
        for fold in foldminer.fold(chain.pattern, top=2, effort=0.05, **how):
            assert fold.energy == energy(chain, contacts(lattice, fold.coordinates))
            assert fold.lower_bound <= fold.energy < 0
            for form in (fold.moves, fold.coordinates, -np.array(fold.coordinates)):
                assert foldminer.score(chain.pattern, form, **how).energy == fold.energy


@each_lattice
def test_a_chain_too_long_for_one_beam_grows_in_pieces(lattice):
    fold = foldminer.fold("HHP" * 200, lattice=lattice.name, effort=0.01)
    assert fold.energy == -sum(
        i % 3 < 2 and j % 3 < 2 for i, j in contacts(lattice, fold.coordinates)
    )
    assert fold.energy < -60


@each_lattice
def test_a_straight_walk_leads_away(lattice):
    directions = lattice.straight(9)
    assert (
        contacts(lattice, Conformation.from_directions(lattice, directions).points.tolist()) == ()
    )
    assert (lattice.primitive_offsets[directions, 0] == 1).all()


def test_bcc_gets_no_bound_from_another_lattice():
    """A compact fold has more contacts than FCC's formula would allow it."""
    fold = foldminer.fold("H" * 64, lattice="bcc", effort=0.05)
    by_fcc_formula = 4 * 64 - 6 * 64 ** (2 / 3) - 63
    assert fold.lower_bound <= fold.energy < -by_fcc_formula


@each_lattice
def test_sampling_agrees_with_counting(lattice):
    pattern = "HPHHPHHHPHHHH"[: LONGEST[lattice]]
    exact = foldminer.landscape(pattern, lattice=lattice.name)
    sampled = foldminer.landscape(pattern, lattice=lattice.name, method="sample", effort=0.01)
    for level, truth in exact.log_walks.items():
        assert abs(sampled.log_walks[level] - truth) < 4.5 * sampled.log_walks_error[level] < 1


def flooded_cavities(lattice, points):
    """Empty sites beside the walk, and those that they lead to, that cannot get far away."""
    taken = {(tuple(point), residue % 2) for residue, point in enumerate(points)}
    filled, reach, enclosed = {point for point, _ in taken}, np.abs(points).max() + 1, set()
    for point, parity in taken:
        for start in set(beside(lattice, point, parity)) - filled:
            seen, waiting = {start}, [(start, parity + 1)]
            while waiting and max(map(abs, waiting[-1][0])) <= reach:
                site, side = waiting.pop()
                new = set(beside(lattice, site, side)) - filled - seen
                seen |= new
                waiting += [(one, side + 1) for one in new]
            enclosed |= set() if waiting else seen
    return len(enclosed)


@each_lattice
def test_cavities_are_those_that_a_flood_leaves_dry(lattice):
    random, found = Random(0), []
    while len(found) < 8 or not any(found):
        points, moves = [(0,) * lattice.dimensions], ""
        while len(moves) < 250 and (
            free := sorted(set(beside(lattice, points[-1], len(moves))) - set(points))
        ):
            points.append(min(free, key=lambda one: max(map(abs, one)) + 3 * random.random()))
            moves += lattice.letters[lattice.steps.index(tuple(map(sub, points[-1], points[-2])))]
        found.append(Conformation(lattice, moves).cavities)
        assert found[-1] == flooded_cavities(lattice, points)


def test_a_step_out_of_turn_is_a_broken_bond():
    assert foldminer.score("HPPH", "AFA", lattice="diamond").valid
    assert "residues 3 and 4" in foldminer.score("HPPH", "AFG", lattice="diamond").problem
    walks = np.uint8([[0, 5, 0], [0, 1, 4]])
    assert foldminer.score("HPPH", walks, lattice="diamond").first_fault.tolist() == [0, 3]
    assert walks.tolist() == [[0, 5, 0], [0, 1, 4]]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"letters": "ABCD"}, "letter for each step"),
        ({"steps": BCC.steps[::-1][1:] + BCC.steps[-1:] + BCC.steps[:1]}, "undoes the first"),
        ({"axes": ((1, 0, 0), (0, 1, 0), (0, 0, 1))}, "length 1"),
        ({"axes": ((1, 0), (0, 1))}, "as many numbers"),
        (
            {
                "steps": both_ways((1, 1, 1), (1, 1, -1), (1, -1, 1), (1, -1, -1)),
                "alternating": True,
            },
            "add up",
        ),
    ],
)
def test_a_definition_that_the_kernels_cannot_follow_is_refused(change, problem):
    with pytest.raises(foldminer.OptionError, match=problem):
        replace(BCC, **change)


def test_a_name_is_not_taken_over():
    with pytest.raises(foldminer.OptionError, match="already named"):
        add_lattice(replace(BCC, name="Square"))


def test_a_lattice_may_be_given_whole(monkeypatch):
    monkeypatch.setitem(LATTICES, "whole", None)
    del LATTICES["whole"]
    whole = replace(LATTICES["triangular"], name="whole")
    found = foldminer.fold("HPHHH", lattice=whole, exact=True)
    assert (found.lattice, found.energy) == (
        "whole",
        foldminer.fold("HPHHH", lattice="triangular").energy,
    )
    assert foldminer.score("HPHHH", found.moves, lattice=whole).energy == found.energy
    assert foldminer.landscape("HPHHH", lattice=whole).lattice == "whole"
