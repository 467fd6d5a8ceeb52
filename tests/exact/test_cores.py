"""The listing must give every polyomino that it should, and its shortcuts must lose none."""

from collections import Counter, defaultdict
from functools import cache
from random import Random

import numpy as np
import pytest

from foldminer.exact.cores import counters
from foldminer.exact.cores.plans import whole_plan
from foldminer.exact.cores.shapes import Query, shape_batches
from foldminer.exact.cores.sieve import passes, start_sieve
from foldminer.exact.cores.threading import Strays, start_threading, thread
from foldminer.lattice.budget import Budget

AMPLE = counters.GUARDS + counters.GUARDS // 4
NO_NOOKS_YET = AMPLE - counters.GUARD // 4 * counters.NOOKS
SIDES = ((1, 0), (0, 1), (-1, 0), (0, -1))


def canonical(sites):
    images = []
    for _ in range(4):
        sites = [(y, -x) for x, y in sites]
        for image in (sites, [(y, x) for x, y in sites]):
            left, top = map(min, zip(*image, strict=True))
            images.append(tuple(sorted((x - left, y - top) for x, y in image)))
    return min(images)


def around(shape):
    return [(x + dx, y + dy) for x, y in shape for dx, dy in SIDES if (x + dx, y + dy) not in shape]


@cache
def polyominoes(area):
    if area == 1:
        return {((0, 0),)}
    return {canonical([*shape, site]) for shape in polyominoes(area - 1) for site in around(shape)}


def shapes_of(query):
    return np.concatenate([shapes for shapes, _ in shape_batches(query, Budget())])


def sites_of(shape):
    """Shifted so that the even residues stand where x + y is even."""
    rows = enumerate(shape["rows"].tolist(), int(shape["phase"]))
    return [(x, y) for y, row in rows for x in range(16) if row >> x & 1]


@pytest.mark.parametrize("parts", [1, 3])
def test_every_polyomino_is_listed_in_both_phases(parts):
    for area, count in enumerate([1, 1, 2, 5, 12, 35, 108, 369, 1285], 1):
        assert len(polyominoes(area)) == count
        by_runs = defaultdict(set)
        for shape in polyominoes(area):
            by_runs[len(around(shape)) // 2] |= {(shape, 0), (shape, 1)}
        for runs in range(2, area + 3):
            queries = [Query(area, runs, AMPLE, AMPLE, 0, 0, k, parts) for k in range(parts)]
            shapes = np.concatenate([shapes_of(query) for query in queries])
            assert {(canonical(sites_of(one)), one["phase"]) for one in shapes} == by_runs[runs]


@pytest.mark.parametrize(("area", "runs"), [(9, 10), (12, 11), (15, 11), (22, 12)])
def test_foreseeing_nooks_loses_no_shape(area, runs):
    every = shapes_of(Query(area, runs, NO_NOOKS_YET, NO_NOOKS_YET, 0, 0))
    even_nooks, odd_nooks = (every[name] // counters.NOOKS % 256 for name in ("even", "odd"))
    for even, odd in np.ndindex(5, 5):
        found = shapes_of(Query(area, runs, NO_NOOKS_YET, NO_NOOKS_YET, even, odd))
        wanted = every[(even_nooks >= even) & (odd_nooks >= odd)]
        assert np.array_equal(found["rows"], wanted["rows"])
        assert len(wanted) or even + odd > 3


def test_the_sieve_rejects_no_core_that_can_be_threaded():
    random, outcomes = Random(3), Counter()
    while outcomes.total() < 4000:
        length = random.randint(18, 30)
        core = sum(1 << index for index in random.sample(range(length), 12))
        plan, runs = whole_plan(core, 0, length), random.randint(8, 11)
        if min(counters.wasted_sides(core, runs, length)) < 0:
            continue
        sieve = start_sieve(plan, length)
        shapes = shapes_of(Query(12, runs, *counters.initial_counters(core, runs, length)))
        for index in range(0, len(shapes), len(shapes) // 40 + 1):
            shape, state = shapes[index : index + 1], start_threading(plan, length, 12, Strays())
            outcomes[thread(state, shape, 10**9)[0], passes(sieve, shape).sum()] += 1
    assert outcomes[True, 0] == 0
    assert min(outcomes[True, 1], outcomes[False, 0]) > 100
