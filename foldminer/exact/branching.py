"""Branch and bound along the chain, for every lattice and model.

A residue is *sticky* if it attracts any other. A partial fold is dropped when the contacts that
sticky residues can still make, each at the best gain left, would not reach the target.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import unsigned
from foldminer._numba.jit import kernel, step
from foldminer.exact.finds import Collector, Finds, add_find, is_full
from foldminer.exact.groups import integer_record
from foldminer.lattice import Chain, Conformation
from foldminer.lattice.bounds import faces, most_contacts
from foldminer.lattice.budget import Budget
from foldminer.lattice.walker import Walker, advance, start_walker
from foldminer.runner.race import Task, slice_size

_PARTS = 16
_SHARED_FROM = 1e9
"""Walks, roughly, from which a search is worth sharing among threads."""
_START_WORK = 2000
_LINE_SLOTS = 1 << 12
_LINE_HASH = np.array([1, 67, 1531])

_NO_CONTACT, _BOTH_STICKY, _THIS_STICKY, _OTHER_STICKY = range(4)
_TALLY = integer_record("energy made even odd runs")
"""After a residue: the energy, the contacts made between sticky residues, their faces that are
not yet wasted, by parity, and the lines that hold one of them."""


class Rules(NamedTuple):
    energies: np.ndarray
    """By residue, and by what a cell holds. Bonded residues score 0."""
    kinds: np.ndarray
    """Likewise, which of the two is sticky. An empty site or a bond is _NO_CONTACT."""
    sticky: np.ndarray
    gains_ahead: np.ndarray
    """The most that the residues after this one can gain in so many contacts."""
    most_contacts: int
    runs_plus_contacts: int
    bipartite: bool
    line_steps: np.ndarray
    """How a step in each direction changes the label of the line along each axis."""


class Search(NamedTuple):
    walker: Walker
    tallies: np.ndarray
    lines: np.ndarray
    line_counts: np.ndarray
    target: np.ndarray
    best: np.ndarray


class ChainSearch:
    """Looks for folds at or below a target energy."""

    def __init__(self, chain: Chain, budget: Budget) -> None:
        self._budget = budget
        pull = np.minimum(chain.model.matrix, 0)[np.ix_(chain.classes, chain.classes)].sum(axis=1)
        self._backwards = pull @ np.linspace(-1, 1, len(chain)) < 0  # the stickier end prunes more
        pattern = chain.pattern[::-1] if self._backwards else chain.pattern
        self._chain = Chain(pattern, chain.lattice, chain.model)
        self._rules = _rules(self._chain)
        is_large = (chain.lattice.coordination - 1.0) ** len(chain) >= _SHARED_FROM
        self._parts = _PARTS if is_large and budget.work == np.inf else 1
        self._refuted: dict[int, int] = {}

    def tasks(self, target: int) -> Iterator[Task[Conformation]]:
        """Between them they find a fold with an energy of `target` or less, if there is one."""
        for part in range(self._parts):
            if self._refuted.get(part, target - 1) < target:
                yield self._task(target, part)

    def _task(self, target: int, part: int) -> Task[Conformation]:
        search = _start(self._chain, self._rules, target, part, self._parts)
        yield _START_WORK
        while search.walker.cursor[0]:
            yield _descend(search, self._rules, slice_size(self._budget))
        self._refuted[part] = int(search.target[0])
        if search.target[0] == target:
            return None
        directions = search.best[::-1] if self._backwards else search.best
        lattice = self._chain.lattice
        return Conformation.from_directions(lattice, lattice.from_origin(directions))

    def collect(self, least: int, collector: Collector) -> Task[Conformation]:
        """Hand over every fold with an energy from `least` to the collector's target."""
        search = _start(self._chain, self._rules, collector.target, 0, 1)
        yield _START_WORK
        while search.walker.cursor[0] and least <= collector.target:
            finds = collector.empty_finds()
            search.target[0] = collector.target
            work = _collect(search, self._rules, least, finds, slice_size(self._budget))
            if self._backwards:
                finds = finds._replace(directions=finds.directions[:, ::-1])
            collector.add(finds)
            yield work
        return None


def _rules(chain: Chain) -> Rules:
    lattice, index = chain.lattice, np.arange(len(chain))
    apart = index[:, None] - index
    can_touch = (apart > 1) & ((apart % 2 == 1) | (not lattice.bipartite))
    energies = chain.model.matrix[np.ix_(chain.classes, chain.classes)] * can_touch
    sticky = (energies < 0).any(axis=0) | (energies < 0).any(axis=1)
    by_stickiness = np.array([[_NO_CONTACT, _OTHER_STICKY], [_THIS_STICKY, _BOTH_STICKY]])
    kinds = by_stickiness[np.ix_(sticky * 1, sticky * 1)] * can_touch
    bonds = int((sticky[1:] & sticky[:-1]).sum())
    points = np.pad(lattice.offsets, ((0, 0), (0, 3 - lattice.dimensions)))
    axes = points[: len(lattice.steps) // 2]
    return Rules(
        np.pad(energies, ((0, 0), (1, 0))),
        np.pad(kinds, ((0, 0), (1, 0))).astype(np.uint8),
        sticky,
        _gains_ahead(np.maximum(-energies, 0), faces(chain)),
        most_contacts(chain, sticky),
        int(sticky.sum()) * len(axes) - bonds,
        lattice.bipartite,
        np.cross(points[:, None], axes) @ _LINE_HASH,
    )


def _gains_ahead(gains: np.ndarray, face_counts: np.ndarray) -> np.ndarray:
    """Credit each contact to its later residue, which has a face for only its best few."""
    length, width = len(gains), int(face_counts.max())
    best = -np.sort(-np.pad(gains, ((0, 0), (0, width))), axis=1)[:, :width]
    best *= np.arange(width) < face_counts[:, None]
    ahead = best.ravel() * (np.arange(length).repeat(width) > np.arange(length)[:, None])
    return np.pad(-np.sort(-ahead, axis=1), ((0, 0), (1, 0))).cumsum(axis=1)


def _start(chain: Chain, rules: Rules, target: int, part: int, parts: int) -> Search:
    length, axes = len(chain), len(chain.lattice.steps) // 2
    open_faces = faces(chain) * rules.sticky
    tallies = np.zeros(length, _TALLY)
    tallies[0] = (0, 0, open_faces[::2].sum(), open_faces[1::2].sum(), axes * rules.sticky[0])
    line_counts = np.zeros((axes, _LINE_SLOTS), np.uint8)
    line_counts[:, 0] = rules.sticky[0]
    return Search(
        start_walker(chain.lattice, length, part, parts),
        tallies,
        np.zeros((length, axes), np.int64),
        line_counts,
        np.array([target]),
        np.zeros(length - 1, np.int64),
    )


@kernel
def _descend(search: Search, rules: Rules, allowance: int) -> int:
    """Search on. Each fold that meets the target is noted in `best`, and lowers the target."""
    work = 0
    while search.walker.cursor[0] and work < allowance:
        is_fold, spent = _next_fold(search, rules, allowance - work)
        work += spent
        if is_fold:
            search.target[0] = search.tallies[-1].energy - 1
            for bond in range(len(search.best)):
                search.best[bond] = search.walker.directions[bond + 1]
    return work


@kernel
def _collect(search: Search, rules: Rules, least: int, finds: Finds, allowance: int) -> int:
    work = 0
    while search.walker.cursor[0] and work < allowance and not is_full(finds):
        is_fold, spent = _next_fold(search, rules, allowance - work)
        work += spent
        if is_fold and search.tallies[-1].energy >= least:
            add_find(finds, search.walker.directions, search.tallies[-1].energy)
    return work


@step
def _next_fold(search: Search, rules: Rules, allowance: int) -> tuple[bool, int]:
    """Walk on to a whole fold that meets the target. Returns whether it did, and the work."""
    walker = search.walker
    work = 0
    residue, last = walker.cursor[0], len(walker.sites) - 1
    while residue > 0 and work < allowance:
        work += 1
        if not advance(walker, residue):
            residue -= 1
            _mark_lines(search, rules, residue, -1)
        elif _least_energy(search, rules, residue) > search.target[0]:
            continue
        elif residue < last:
            _mark_lines(search, rules, residue, 1)
            residue += 1
        else:
            walker.cursor[0] = residue
            return True, work
    walker.cursor[0] = residue
    return False, work


@step
def _least_energy(search: Search, rules: Rules, residue: int) -> int:
    """Tally the residue just placed, and bound the energy of every fold that begins so."""
    walker, at = search.walker, unsigned(residue)
    before, tally = search.tallies[unsigned(residue - 1)], search.tallies[at]
    energy, made = before.energy, before.made
    own_waste = other_waste = 0
    for offset in walker.steps:
        other = walker.cells[unsigned(walker.sites[at] + offset)]
        kind = rules.kinds[at, other]
        energy += rules.energies[at, other]
        made += kind == _BOTH_STICKY
        own_waste += kind == _THIS_STICKY
        other_waste += kind == _OTHER_STICKY
    tally.energy, tally.made, tally.runs = energy, made, before.runs
    tally.even = before.even - (other_waste if residue & 1 else own_waste)
    tally.odd = before.odd - (own_waste if residue & 1 else other_waste)
    for axis in range(len(walker.steps) // 2):
        line = search.lines[unsigned(residue - 1), axis]
        line = (line + rules.line_steps[unsigned(walker.directions[at]), axis]) & (_LINE_SLOTS - 1)
        search.lines[at, axis] = line
        tally.runs += rules.sticky[at] & (search.line_counts[axis, unsigned(line)] == 0)

    by_faces = min(tally.even, tally.odd) if rules.bipartite else (tally.even + tally.odd) // 2
    left = min(by_faces, rules.most_contacts, rules.runs_plus_contacts - tally.runs) - made
    return energy - rules.gains_ahead[at, unsigned(max(left, 0))]


@step
def _mark_lines(search: Search, rules: Rules, residue: int, change: int) -> None:
    if rules.sticky[unsigned(residue)]:
        for axis in range(len(search.walker.steps) // 2):
            search.line_counts[axis, unsigned(search.lines[unsigned(residue), axis])] += change
