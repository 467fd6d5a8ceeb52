"""The exact search for HP on the square lattice: list cores, then thread the chain through them.

Asking for a number of contacts fixes the runs of the H, which their clusters must share. For
each way to split the H into a core, which is the largest cluster, and strays, the search first
asks how few runs the strays could have if they were the only H. Few splits survive that.
"""

from collections.abc import Callable, Generator, Iterator
from itertools import islice
from math import inf
from typing import NamedTuple

import numpy as np

from foldminer.exact import groups
from foldminer.exact.cores.counters import initial_counters, wasted_sides
from foldminer.exact.cores.plans import core_plan, whole_plan
from foldminer.exact.cores.rows import MAX_WIDTH
from foldminer.exact.cores.shapes import Query, shape_batches
from foldminer.exact.cores.sieve import passes, start_sieve
from foldminer.exact.cores.threading import (
    SIDES,
    Strays,
    back_to_last_stray,
    start_threading,
    thread,
)
from foldminer.exact.groups import LARGE_LOG_WORK, HpSearch, backwards, fewest_runs, stray_choices
from foldminer.lattice import Chain, Conformation
from foldminer.lattice.bounds import ceil_sqrt
from foldminer.lattice.budget import Budget
from foldminer.runner.race import Task, slice_size

_SPLITS_A_TASK = 32
_PARTS = 16
# What the steps outside the two kernels cost, in units of work.
_SIEVE_WORK, _SPLIT_WORK, _START_WORK, _PLAN_WORK = 4, 100, 1000, 100


class LogWork(NamedTuple):
    """What each adds to the logarithm of the work, as training/fit_proofs.py fits it."""

    constant: float = -0.6
    run: float = 0.82
    spare_run: float = 1
    wasted_side: float = 0.59
    php: float = 0.34
    hph: float = -0.42
    hpph: float = -0.13


class CoreSearch(HpSearch):
    weights = LogWork()

    def __init__(self, chain: Chain, group: int, gain: int, budget: Budget) -> None:
        super().__init__(chain, group, gain, budget)
        self._affordable: dict[Query, bool] = {}
        self._threadable: dict[tuple[int, int], bool] = {}
        self._packable: dict[tuple[int, int], bool] = {}

    def covers(self, energy: int) -> bool:
        """Whether every core with this energy is narrow enough to be listed."""
        return self._runs(energy) // 2 <= MAX_WIDTH

    def expected_log_work(self, energy: int) -> float:
        """PHP allow more shapes; HPH and HPPH fewer."""
        h, each = self.group, self.weights
        runs = self._runs(energy)
        spare = runs - ceil_sqrt(4 * h.bit_count())
        waste = min(wasted_sides(h, runs, self._length))
        php = (h & ~(h << 1) & ~(h >> 1)).bit_count()
        hph = (~h & (h << 1) & (h >> 1)).bit_count()
        hpph = (h & ~(h >> 1) & ~(h >> 2) & (h >> 3)).bit_count()
        shape = each.run * runs + each.spare_run * spare + each.wasted_side * waste
        return shape + (each.php * php + each.hph * hph + each.hpph * hpph) + each.constant

    def _runs(self, energy: int) -> int:
        return groups.runs_plus_contacts(self.group) + energy // self.gain

    def tasks(self, energy: int) -> Iterator[Task[Conformation]]:
        """Between them they find a fold if one has `energy`, given that none has less."""
        parts = 1 if self.expected_log_work(energy) < LARGE_LOG_WORK else _PARTS
        for part in range(parts):
            yield self._fold(self.group, self._runs(energy), 0, part, parts)
        yield from self.stray_tasks(energy)

    def stray_tasks(self, energy: int) -> Iterator[Task[Conformation]]:
        """They find a fold of `energy` or less whose H form several clusters, if there is one."""
        runs = self._runs(energy)
        choices = stray_choices(self.group, runs)
        if backwards(self.group, self._length) == self.group:
            choices = (strays for strays in choices if strays <= backwards(strays, self._length))
        while batch := list(islice(choices, _SPLITS_A_TASK)):
            yield self._fold_with_strays(batch, runs)

    def _fold_with_strays(self, choices: list[int], runs: int) -> Task[Conformation]:
        for strays in choices:
            core = self.group ^ strays
            for core_runs in (yield from self._core_runs(core, strays, runs)):
                if fold := (yield from self._fold(core, core_runs, runs - core_runs)):
                    return fold
        yield _SPLIT_WORK * len(choices)
        return None

    def _core_runs(self, core: int, strays: int, runs: int) -> Generator[int, None, range]:
        """The counts of runs that the core could have, given what the strays need of `runs`."""
        area = core.bit_count()
        least = fewest_runs(core, self._length, area)
        for stray_runs in range(fewest_runs(strays, self._length, area), runs - least + 1):
            counts = range(least, runs - stray_runs + 1)
            if not (yield from self._any_core(core, counts)):
                break
            if (yield from self._can_pack(strays, stray_runs)):
                return counts
        return range(0)

    def _any_core(self, core: int, counts: range) -> Generator[int, None, bool]:
        for runs in counts:
            if (yield from self._has_shape(core, runs)):
                return True
        return False

    def _can_pack(self, group: int, runs: int) -> Generator[int, None, bool]:
        """False only if `group`, were it the only H, could not lie in `runs` runs or fewer."""
        if (group, runs) not in self._packable:
            self._packable[group, runs] = yield from self._try_packing(group, runs)
        return self._packable[group, runs]

    def _try_packing(self, group: int, runs: int) -> Generator[int, None, bool]:
        for core_runs in range(fewest_runs(group, self._length, group.bit_count()), runs + 1):
            if (yield from self._can_thread(group, core_runs)):
                return True
        return (yield from self._can_split(group, runs))

    def _can_split(self, group: int, runs: int) -> Generator[int, None, bool]:
        """The same, as two clusters or more."""
        for strays in stray_choices(group, runs):
            yield _SPLIT_WORK
            for core_runs in (yield from self._core_runs(group ^ strays, strays, runs)):
                if (yield from self._can_thread(group ^ strays, core_runs)):
                    return True
        return False

    def _has_shape(self, core: int, runs: int) -> Generator[int, None, bool]:
        """Whether the counters can afford any shape. Many groups have the same counters."""
        query = self._query(core, runs)
        if query not in self._affordable:
            yield _START_WORK
            for shapes, work in shape_batches(query, self._budget):
                yield work
                if len(shapes):
                    break
            self._affordable[query] = len(shapes) > 0
        return self._affordable[query]

    def _query(self, core: int, runs: int) -> Query:
        return Query(core.bit_count(), runs, *initial_counters(core, runs, self._length))

    def _can_thread(self, core: int, runs: int) -> Generator[int, None, bool]:
        """Whether `core` can form a cluster of `runs` runs, whatever becomes of the rest."""
        if (core, runs) not in self._threadable:
            sites = None
            if (yield from self._has_shape(core, runs)):
                plan = core_plan(core, self._length)
                sites = yield from self._first_threading(self._query(core, runs), plan, Strays())
            self._threadable[core, runs] = sites is not None
        return self._threadable[core, runs]

    def _fold(
        self, core: int, runs: int, stray_runs: int, part: int = 0, parts: int = 1
    ) -> Task[Conformation]:
        if not (yield from self._has_shape(core, runs)):
            return None
        strays = self.group ^ core
        limits = (yield from self._limits(strays, stray_runs)) if strays else Strays()
        plan = whole_plan(core, strays, self._length)
        query = self._query(core, runs)._replace(part=part, parts=parts)
        sites = yield from self._first_threading(query, plan, limits, self.on_fold)
        return None if sites is None else self._conformation(sites)

    def _conformation(self, sites: np.ndarray) -> Conformation:
        directions = [SIDES.index(step) for step in np.diff(sites).tolist()]
        return Conformation.from_directions(self._lattice, np.array(directions))

    def _limits(self, strays: int, runs: int) -> Generator[int, None, Strays]:
        longest = max(side for side in range(runs) if side * (runs - side) >= strays.bit_count())
        joined = not (yield from self._can_split(strays, runs))
        return Strays(runs, *wasted_sides(strays, runs, self._length), longest, joined)

    def _first_threading(
        self,
        query: Query,
        plan: np.ndarray,
        strays: Strays,
        on_fold: Callable[[Conformation], bool] | None = None,
    ) -> Task[np.ndarray]:
        """The residues' sites in the first threading of any core that completes `plan`."""
        # A limited budget is too little to repay compiling the sieve.
        sieve = start_sieve(plan, self._length) if self._budget.work == inf else None
        state = start_threading(plan, self._length, query.area, strays)
        yield _START_WORK + _PLAN_WORK * len(plan)
        for shapes, work in shape_batches(query, self._budget):
            if sieve:
                work += _SIEVE_WORK * len(shapes)
                shapes = shapes[np.flatnonzero(passes(sieve, shapes))]
            yield work
            while len(shapes) or state.cursor["active"][0]:
                found, taken, work = thread(state, shapes, slice_size(self._budget))
                yield work
                if found:
                    if not (on_fold and on_fold(self._conformation(state.sites[:-1]))):
                        return state.sites[:-1]
                    back_to_last_stray(state)
                shapes = shapes[taken:]
        return None
