"""The search by faces must lose no fold, wherever in its region or beyond the fold lies."""

from collections import Counter
from random import Random

import numba
import numpy as np
import pytest

from foldminer import exact
from foldminer.exact.faces import bitboards, search, starts
from foldminer.exact.faces.narrowing import narrow, new_scratch
from foldminer.exact.faces.partial import PARTIAL, lines_of, place, recentre, target_for
from foldminer.lattice.budget import Budget
from foldminer.runner.race import first_result
from tests.exact.brute import avoids_itself, chain_of, optimum, random_chain, straight

STEPS = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
"""In the region's lines."""


@numba.njit
def crowd(pair, parity, counts):
    bitboards.put(counts, 0, bitboards.around(bitboards.get(pair, parity), parity))
    for index, sites in enumerate(bitboards.by_neighbours(bitboards.get(pair, parity), parity)):
        bitboards.put(counts, index + 1, sites)


@numba.njit
def narrowed(target, partials, scratch, residues, sites):
    for residue in residues:
        place(target, partials[0], residue, sites[residue])
    return narrow(target, partials[0], scratch)


def points_in(sites, parity):
    pair = np.zeros((2, 16), np.uint16)
    pair[parity] = sites
    return set(map(tuple, bitboards.lines_in(pair).T.tolist()))


def around(point):
    return [(point[0] + one, point[1] + other) for one, other in STEPS]


def mask(pattern):
    return sum(1 << index for index, letter in enumerate(pattern) if letter == "H")


def find(chain, energy):
    tasks = search.FaceSearch(chain, mask(chain.pattern), 1, Budget()).tasks(energy)
    return first_result(tasks, Budget(), 1)


@pytest.mark.parametrize("parity", [0, 1])
def test_bitboards_count_neighbours(parity):
    pair = np.random.default_rng(0).integers(0, 2**16, (2, 16), np.uint16)
    counts = np.zeros((5, 16), np.uint16)
    crowd(pair, parity, counts)
    near = Counter(site for point in points_in(pair[parity], parity) for site in around(point))
    for sites, least in zip(counts, (1, 1, 2, 3, 4), strict=True):
        wanted = {site for site in near if near[site] >= least and 0 <= min(site) <= max(site) < 32}
        assert points_in(sites, 1 - parity) == wanted


def random_walk(random, length):
    """Some walks are compact, and some run far out of the region."""
    points, weights = [(17, 17)], [random.choice((1, 1, 1, 12)) for _ in STEPS]
    while len(points) < length:
        if all(site in points for site in around(points[-1])):
            break
        if (site := random.choices(around(points[-1]), weights)[0]) not in points:
            points.append(site)
    return points


def folded_in(line):
    """The line of the region that stands for this one."""
    return line % 2 if line < 0 else 30 + line % 2 if line > 31 else line


def test_narrowing_keeps_every_fold_that_wastes_no_more():
    random, scratch, beyond, too_tight = Random(1), new_scratch(), 0, 0
    for _ in range(1500):
        points = random_walk(random, random.randint(3, 63))
        pattern = "".join(random.choices("HP", k=len(points)))
        h = [index for index, letter in enumerate(pattern) if letter == "H"]
        contacts = sum(points[j] in around(points[i]) for i in h for j in h if j > i + 1)
        sites = bitboards.site_at(np.vectorize(folded_in)(np.array(points).T))
        interior = [i for i, point in enumerate(points) if min(point) > 2 and max(point) < 29]
        share = random.choice((0.1, 0.5, 0.9, 1))
        chosen = np.array(random.sample(interior, round(share * len(interior))), np.int64)

        partials = np.zeros(1, PARTIAL)
        assert narrowed(
            target_for(mask(pattern), len(points), contacts), partials, scratch, chosen, sites
        )
        for residue, site in enumerate(sites):
            if partials[0]["placed"] >> residue & 1:
                assert partials[0]["sites"][residue] == site
            else:
                assert scratch.domains[residue, site // 16] >> site % 16 & 1
        beyond += np.ptp(points, axis=0).max() > 31
        if len(chosen) == len(points):
            target = target_for(mask(pattern), len(points), contacts + 1)
            assert not narrowed(target, np.zeros(1, PARTIAL), scratch, chosen, sites)
            too_tight += 1
    assert min(beyond, too_tight) > 100


@pytest.mark.parametrize("centre", [16 * 4 + 4, 16 * 11 + 4, 16 * 11 + 11])
def test_a_start_near_the_border_moves_the_region(centre, monkeypatch):
    moves = []
    monkeypatch.setattr(starts, "CENTRE", centre)
    monkeypatch.setattr(search, "recentre", lambda *given: moves.append(1) or recentre(*given))
    random = Random(centre)
    for _ in range(600):
        chain = random_chain(random, 11, "square", "hp")
        assert find(chain, optimum(chain) - 1) is None
        found = find(chain, optimum(chain))
        assert avoids_itself(found)
        assert found.energy_units(chain) == optimum(chain)
    assert len(moves) > 20


def test_moving_the_region_moves_everything_alike():
    partial = starts.starts(target_for(mask("PHPHHPHP"), 8, 1))[0]
    before, wanted = partial.copy(), np.zeros((2, 16), np.uint16)
    wanted[1, 15] = 1 << 1
    assert recentre(partial, wanted)
    shift = lines_of(partial) - lines_of(before)
    assert shift[0, 0] < 0 < shift[1, 0]
    assert (shift == shift[:, :1]).all()
    for name in ("h", "p", "closed", "needs_p", "needs_two"):
        assert np.array_equal(
            bitboards.lines_in(partial[name]), bitboards.lines_in(before[name]) + shift[:, :1]
        )
    wanted[1, 0] = 1 << 15
    assert not recentre(partial, wanted)


def test_cores_take_over_from_a_fold_too_wide_for_the_region(monkeypatch):
    chain = chain_of("PHPPH" + "P" * 31 + "HPPHPPHPPH")
    assert isinstance(find(chain, -6), search.Overflow)
    monkeypatch.setattr(search.FaceSearch, "expected_log_work", lambda *_: 0)
    monkeypatch.setattr(exact, "SMALL_LOG_WORK", 0)
    fold, bound = exact.prove(chain, straight(chain), Budget())
    assert avoids_itself(fold)
    assert fold.energy_units(chain) == bound == -5


def test_parts_give_the_fold_that_one_stack_gives(monkeypatch):
    chain = chain_of("HHPHPHPPHPPHHPHPPPHPHHPPHPHPPHHPPH")
    energy = exact.prove(chain, straight(chain), Budget()).lower_bound
    folds = []
    for large in (99, -99):
        monkeypatch.setattr(search, "LARGE_LOG_WORK", large)
        folds.append(find(chain, energy))
    assert folds[0] == folds[1]
    assert folds[0].energy_units(chain) == energy
