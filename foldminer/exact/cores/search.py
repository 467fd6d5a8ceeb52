"""The exact search for HP on the square lattice: draw cores, then thread the chain through them.

Asking for a number of contacts fixes the runs of the H, which their clusters must share. For
each way to split the H into a core, which is the largest cluster, and strays, the search first
asks how few runs the strays could have if they were the only H. Few splits survive that.
"""

from collections.abc import Generator, Iterable, Iterator
from itertools import islice
from math import inf

import numpy as np

from foldminer._numba.jit import kernel
from foldminer.exact.cores.drawing import Batch, Drawing, drawn_batches
from foldminer.exact.cores.fitting import (
    STRIDE,
    Fitting,
    Strays,
    fit_core,
    start_fitting,
    take_core,
)
from foldminer.exact.cores.ledger import open_ledgers, wasted_sides
from foldminer.exact.cores.plans import core_plan, whole_plan
from foldminer.exact.cores.rows import MAX_WIDTH
from foldminer.exact.cores.sieve import sift, start_sieve
from foldminer.exact.groups import (
    backwards,
    fewest_runs,
    runs_plus_contacts,
    stray_choices,
)
from foldminer.lattice import Chain, Conformation
from foldminer.lattice.bounds import ceil_sqrt
from foldminer.lattice.budget import Budget
from foldminer.runner.race import Task, slice_size

_DIRECTIONS = {1: 0, STRIDE: 1, -1: 2, -STRIDE: 3}
_SPLITS_A_TASK = 32
_STRIPES = 16
_LARGE_LOG_WORK = 15
"""From here on, threads share the cores."""

# What the steps outside the two searches cost, in units of work.
_SIEVE_WORK, _PAINT_WORK, _SPLIT_WORK, _START_WORK, _PLAN_WORK = 4, 8, 100, 1000, 100


class CoreSearch:
    """Looks for folds of a given energy, where a contact within the mask `group` gains `gain`."""

    def __init__(self, chain: Chain, group: int, gain: int, budget: Budget) -> None:
        self.gain = gain
        self._lattice, self._length = chain.lattice, len(chain)
        self._group = group
        self._budget = budget
        self._drawable: dict[Drawing, bool] = {}
        self._threadable: dict[tuple[int, int], bool] = {}
        self._packable: dict[tuple[int, int], bool] = {}

    def covers(self, energy: int) -> bool:
        """Whether every core with this energy is narrow enough to be drawn."""
        return self._runs(energy) // 2 <= MAX_WIDTH

    def expected_log_work(self, energy: int) -> float:
        """Fitted to random and repetitive chains. PHP allow more shapes; HPH and HPPH fewer."""
        group, runs = self._group, self._runs(energy)
        spare = runs - ceil_sqrt(4 * group.bit_count())
        waste = min(wasted_sides(group, runs, self._length))
        lone_h = (group & ~(group << 1 | group >> 1)).bit_count()
        lone_p = (~group & group << 1 & group >> 1).bit_count()
        paired_p = (group & ~(group >> 1 | group >> 2) & group >> 3).bit_count()
        motifs = 0.34 * lone_h - 0.42 * lone_p - 0.13 * paired_p
        return 0.82 * runs + spare + 0.59 * waste + motifs - 0.6

    def _runs(self, energy: int) -> int:
        return runs_plus_contacts(self._group) + energy // self.gain

    def tasks(self, energy: int) -> Iterator[Task[Conformation]]:
        """Between them they find a fold if one has `energy`, given that none has less."""
        group, runs = self._group, self._runs(energy)
        if self.expected_log_work(energy) < _LARGE_LOG_WORK:
            yield self._fold(group, runs, 0)
        else:
            for stripe in range(_STRIPES):
                yield self._fold(group, runs, 0, stripe, _STRIPES)
        yield from self.stray_tasks(energy)

    def stray_tasks(self, energy: int) -> Iterator[Task[Conformation]]:
        """They find a fold of `energy` or less whose H form several clusters, if there is one."""
        runs = self._runs(energy)
        choices = stray_choices(self._group, runs)
        if backwards(self._group, self._length) == self._group:
            choices = (strays for strays in choices if strays <= backwards(strays, self._length))
        while batch := list(islice(choices, _SPLITS_A_TASK)):
            yield self._fold_with_strays(batch, runs)

    def _fold_with_strays(self, choices: list[int], runs: int) -> Task[Conformation]:
        for strays in choices:
            core = self._group ^ strays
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
            if not (yield from self._any_core(core, range(least, runs - stray_runs + 1))):
                break
            if (yield from self._packs(strays, stray_runs)):
                return range(least, runs - stray_runs + 1)
        return range(0)

    def _any_core(self, core: int, counts: range) -> Generator[int, None, bool]:
        for runs in counts:
            if (yield from self._draws(core, runs)):
                return True
        return False

    def _packs(self, group: int, runs: int) -> Generator[int, None, bool]:
        """False only if `group`, were it the only H, could not lie in `runs` runs or fewer."""
        if (group, runs) not in self._packable:
            self._packable[group, runs] = yield from self._try_packing(group, runs)
        return self._packable[group, runs]

    def _try_packing(self, group: int, runs: int) -> Generator[int, None, bool]:
        for core_runs in range(fewest_runs(group, self._length, group.bit_count()), runs + 1):
            if (yield from self._threads(group, core_runs)):
                return True
        return (yield from self._splits(group, runs))

    def _splits(self, group: int, runs: int) -> Generator[int, None, bool]:
        """The same, as two clusters or more."""
        for strays in stray_choices(group, runs):
            yield _SPLIT_WORK
            for core_runs in (yield from self._core_runs(group ^ strays, strays, runs)):
                if (yield from self._threads(group ^ strays, core_runs)):
                    return True
        return False

    def _draws(self, core: int, runs: int) -> Generator[int, None, bool]:
        """Whether the ledgers can afford any shape. Many groups have the same ledgers."""
        drawing = self._drawing(core, runs)
        if drawing not in self._drawable:
            yield _START_WORK
            for shapes, work in drawn_batches(drawing, self._budget):
                yield work
                if len(shapes):
                    break
            self._drawable[drawing] = len(shapes) > 0
        return self._drawable[drawing]

    def _drawing(self, core: int, runs: int, stripe: int = 0, stripes: int = 1) -> Drawing:
        ledgers = open_ledgers(core, runs, self._length)
        return Drawing(core.bit_count(), runs, ledgers, stripe, stripes)

    def _threads(self, core: int, runs: int) -> Generator[int, None, bool]:
        """Whether `core` can form a cluster of `runs` runs, whatever becomes of the rest."""
        if (core, runs) not in self._threadable:
            found = None
            if (yield from self._draws(core, runs)):
                plan = core_plan(core, self._length)
                batches = self._sifted(self._drawing(core, runs), plan)
                found = yield from self._run(core, plan, Strays(), batches)
            self._threadable[core, runs] = found is not None
        return self._threadable[core, runs]

    def _fold(
        self, core: int, runs: int, stray_runs: int, stripe: int = 0, stripes: int = 1
    ) -> Task[Conformation]:
        if not (yield from self._draws(core, runs)):
            return None
        strays = self._group ^ core
        limits = (yield from self._limits(strays, stray_runs)) if strays else Strays()
        plan = whole_plan(core, strays, self._length)
        batches = self._sifted(self._drawing(core, runs, stripe, stripes), plan)
        return self._conformation((yield from self._run(core, plan, limits, batches)))

    def _sifted(self, drawing: Drawing, plan: np.ndarray) -> Iterator[Batch]:
        batches = drawn_batches(drawing, self._budget)
        if self._budget.work < inf:  # too little to repay compiling the sieve
            return batches
        sieve = start_sieve(plan, self._length)
        return ((sift(sieve, drawn), work + _SIEVE_WORK * len(drawn)) for drawn, work in batches)

    def _limits(self, strays: int, runs: int) -> Generator[int, None, Strays]:
        longest = max(side for side in range(runs) if side * (runs - side) >= strays.bit_count())
        joined = not (yield from self._splits(strays, runs))
        return Strays(runs, *wasted_sides(strays, runs, self._length), longest, joined)

    def _conformation(self, sites: np.ndarray | None) -> Conformation | None:
        if sites is None:
            return None
        directions = [_DIRECTIONS[step] for step in np.diff(sites).tolist()]
        return Conformation.from_directions(self._lattice, np.array(directions))

    def _run(
        self, core: int, plan: np.ndarray, strays: Strays, batches: Iterable[Batch]
    ) -> Task[np.ndarray]:
        """The residues' sites in the first threading of any core that completes `plan`."""
        fitting = start_fitting(plan, self._length, core.bit_count(), strays)
        yield _START_WORK + _PLAN_WORK * len(plan)
        for shapes, work in batches:
            yield work
            while len(shapes) or fitting.cursor["active"][0]:
                found, taken, work = _thread(shapes, fitting, slice_size(self._budget))
                yield work
                if found:
                    return fitting.sites[:-1]
                shapes = shapes[taken:]
        return None


@kernel
def _thread(shapes: np.ndarray, fitting: Fitting, allowance: int) -> tuple[bool, int, int]:
    """Returns whether a fold was found, how many of the shapes were taken up, and the work."""
    taken = spent = 0
    while spent < allowance:
        if fitting.cursor[0].active:
            found, work = fit_core(fitting, allowance - spent)
            spent += work
            if found:
                return True, taken, spent
        elif taken == len(shapes):
            break
        else:
            take_core(fitting, shapes[taken])
            taken, spent = taken + 1, spent + _PAINT_WORK
    return False, taken, spent
