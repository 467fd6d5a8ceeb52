from collections import Counter

import numpy as np
import pytest

import foldminer
from foldminer.lattice import Conformation
from foldminer.lattice.grid import bond_energy, new_grid
from foldminer.thermo.moves import Sampler, Weights, wander
from tests.exact.brute import all_walks, avoids_itself, chain_of


@pytest.mark.parametrize(
    ("pattern", "lattice", "model"),
    [
        ("HPHPPHHPHPPHH", "square", "hp"),
        ("HPNHXPNHHNP", "square", "hpnx"),
        ("HHPPHPHPH", "triangular", "hp"),
        ("HPHPHHPHH", "cubic", "hp"),
        ("HPHHPHH", "fcc", "hp"),
    ],
)
def test_the_sampler_agrees_with_enumeration(pattern, lattice, model):
    how = {"lattice": lattice, "model": model, "alphabet": "pattern"}
    exact = foldminer.landscape(pattern, **how)
    sampled = foldminer.landscape(pattern, method="sample", effort=0.03, threads=2, **how)
    assert (sampled.exact, sampled.energy) == (False, exact.energy)
    assert sampled.degeneracy in (None, exact.degeneracy)
    assert set(sampled.ground_states) <= set(exact.ground_states)
    assert list(sampled.log_walks) == list(exact.log_walks)
    for energy, truth in exact.log_walks.items():
        error = sampled.log_walks_error[energy]
        assert abs(sampled.log_walks[energy] - truth) < 4.5 * error < 1
    table = sampled.thermodynamics([1])
    assert abs(table["free_energy"][0] - exact.free_energy(1)) < 4.5 * table["free_energy_error"][0]


@pytest.mark.parametrize(("lattice", "length"), [("square", 6), ("triangular", 5), ("fcc", 4)])
def test_equal_weights_visit_every_walk_equally(lattice, length):
    """A move without its reverse, or with the wrong odds, would favour some walks."""
    chain = chain_of("P" * length, lattice)
    grid, weights = new_grid(chain), Weights(np.zeros(1), bond_energy(chain), np.zeros(1, "u1"))
    now, best = np.zeros((2, length - 1), np.uint8)
    sampler = Sampler(
        now, np.ones(1, np.uint64), np.zeros(1), np.zeros((1, 1)), best, np.ones(1, int)
    )
    walks, seen = len(all_walks(lattice, length)) * chain.lattice.coordination, Counter()
    for _ in range(30_000):
        wander(grid, chain.lattice.symmetries, weights, sampler, 1)
        seen[now.tobytes()] += 1
    folds = (Conformation.from_directions(chain.lattice, np.frombuffer(w, "u1")) for w in seen)
    assert all(map(avoids_itself, folds))
    chi_squared = sum(count**2 for count in seen.values()) * walks / 30_000 - 30_000
    assert abs(chi_squared - walks) < 4 * (2 * walks) ** 0.5


def test_the_seed_decides_and_the_threads_do_not():
    def sample(seed, threads):
        how = {"method": "sample", "effort": 0.002, "seed": seed, "threads": threads}
        return foldminer.landscape("HPHPPHHPHP", **how).as_dict()

    assert sample(1, 1) == sample(1, 2) != sample(2, 1)
