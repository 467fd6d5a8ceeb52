import json
from collections import Counter
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import pytest

import foldminer
from foldminer.api.landscapes import designing_sequences, landscapes
from foldminer.lattice import LATTICES, Conformation
from foldminer.thermo import enumeration
from foldminer.thermo.contact_sets import contact_sets
from foldminer.thermo.lookup import count_states
from tests.exact.brute import AWKWARD, chain_of, energies, random_chain

KNOWN = json.loads(Path(__file__).with_name("exact_counts.json").read_text())
LONGEST = {"square": 10, "triangular": 8, "cubic": 7, "fcc": 6, "diamond": 10}


def ground_states(chain):
    by_moves = energies(chain)
    lowest = min(by_moves.values())
    folds = (Conformation(chain.lattice, m) for m, energy in by_moves.items() if energy == lowest)
    return {fold.canonical().moves for fold in folds}


@pytest.mark.parametrize("lattice", LATTICES)
def test_counts_of_walks(lattice):
    for steps, walks in enumerate(KNOWN["walks_by_steps"][lattice], 1):
        if walks < 5e7:
            assert foldminer.landscape("P" * (steps + 1), lattice=lattice).walks == {0: walks}


@pytest.mark.parametrize("known", KNOWN["density_of_states"], ids=lambda known: known["sequence"])
def test_known_densities_of_states(known):
    found = foldminer.landscape(known["sequence"], lattice=known["lattice"], threads=2)
    assert found.exact
    assert found.walks == {int(energy): count for energy, count in known["walks"].items()}


@pytest.mark.parametrize("length", range(4, 17))
def test_known_counts_by_length(length):
    sets = contact_sets(length, "square")
    assert KNOWN["square_by_length"][str(length)] == {
        "conformations": sets.folds.sum(),
        "contact_sets": len(sets),
        "designing_sequences": len(designing_sequences(length)),
    }


@pytest.mark.parametrize("lattice", LATTICES)
@pytest.mark.parametrize("model", ["hp", "hhpnx", "mj1985", AWKWARD], ids=["hp", "5", "mj", "odd"])
def test_both_ways_of_counting_agree_with_brute_force(lattice, model, monkeypatch):
    random = Random(3)
    for length in range(2, LONGEST[lattice] + 1):
        chain = random_chain(random, length, lattice, model)
        tally = Counter(energies(chain).values())
        expected = {energy: tally[energy] * chain.lattice.coordination for energy in sorted(tally)}
        monkeypatch.setattr(enumeration, "parts_for", lambda *_: random.choice([1, 3]))
        counted = enumeration.enumerate_states(chain, 5, 2, lambda _: None)
        looked_up = count_states(contact_sets(length, lattice), chain)
        for counts in (counted, looked_up):
            assert dict(zip(counts.energies, counts.walks, strict=True)) == expected
        if tally[min(tally)] < 2000:
            ground = ground_states(chain)
            assert counted.degeneracy == looked_up.degeneracy == len(ground)
            first = sorted(ground, key=lambda moves: [*map(chain.lattice.letters.index, moves)])
            assert counted.ground_states == first[:5]
            assert looked_up.ground_states == first[:1]


def test_contact_sets_wider_than_a_word():
    chain = random_chain(Random(4), 13, "triangular", "hpnx")
    sets = contact_sets(13, "triangular")
    counted, looked_up = enumeration.enumerate_states(chain, 1, 1, float), count_states(sets, chain)
    assert len(sets.keys) == 2
    assert all(map(np.array_equal, counted, looked_up))
    assert sets.index(Conformation(chain.lattice, sets.moves(77))) == 77


@pytest.mark.parametrize(
    ("length", "lattice", "model"), [(8, "square", "hp"), (6, "square", AWKWARD)]
)
def test_designs_agree_with_brute_force(length, lattice, model):
    expected = {}
    for letters in product(chain_of("", lattice, model).model.letters, repeat=length):
        ground = ground_states(chain_of("".join(letters), lattice, model))
        if len(ground) == 1:
            expected["".join(letters)] = ground.pop()
    assert expected
    assert designing_sequences(length, lattice=lattice, model=model) == expected
    for moves in set(expected.values()):
        own = {pattern: moves for pattern in expected if expected[pattern] == moves}
        assert designing_sequences(moves, lattice=lattice, model=model) == own


def test_the_designs_of_a_fold_are_those_of_its_mirror_image():
    everything = designing_sequences(14)
    moves, count = Counter(everything.values()).most_common(1)[0]
    mirrored = designing_sequences(moves.translate(str.maketrans("UD", "DU")))
    assert len(mirrored) == count
    assert {everything[pattern] for pattern in mirrored} == {moves}
    assert designing_sequences("R" * 13) == {}


def test_many_sequences_get_what_each_would_alone():
    random = Random(5)
    patterns = [random_chain(random, 12, "square", "hp").pattern for _ in range(40)]
    for keep in (1, 3):
        alone = [foldminer.landscape({"a": one}, ground_states=keep) for one in patterns]
        for one, other in zip(landscapes(patterns, ground_states=keep), alone, strict=True):
            assert one.as_dict() | {"id": "a"} == other.as_dict()
