"""The exact density of states of one chain.

The walker stops a few residues short of the end. Each of those residues has a field over the
sites, which holds what it would gain on each site, so a whole tail is summed up by adding a few
numbers, and with no branch.
"""

from functools import cache
from math import log
from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import unsigned
from foldminer._numba.jit import kernel, step
from foldminer.lattice import Chain, Conformation, Lattice
from foldminer.lattice.budget import Budget
from foldminer.lattice.walker import Walker, advance, start_walker, symmetry_automaton
from foldminer.runner.race import SLICE, Task, first_result
from foldminer.thermo.density import MOST_LEVELS, Counts, Progress, energy_range

_MOST_TAILS, _LONGEST_TAIL = 128, 4
_BLOCKED = 16 * MOST_LEVELS
"""The field on an occupied site, which puts a tail's energy beyond every level."""
_SPILL = 8
"""Tails that clash are counted in this many spare levels, so as not to queue on one."""
_FOLDS_A_PART, _MOST_PARTS = 5_000_000, 4096
_WALKS_AMPLITUDE, _WALKS_EXPONENTS = 1.2, {2: 11 / 32, 3: 0.16}
"""There are about amplitude * n ** exponent * growth ** n walks; the exponent is by dimension."""


class Tails(NamedTuple):
    """The walks that can follow each direction, in the walker's order."""

    offsets: np.ndarray
    """By direction, tail and residue: where in `Tally.fields` it lies, from the tail's start."""
    directions: np.ndarray
    energies: np.ndarray
    """Of the contacts within a tail."""
    width: tuple[int, ...]
    """As long as a tail, so that loops over one unroll when a kernel compiles."""


class Tally(NamedTuple):
    pairs: np.ndarray
    """Contact energies by residue and by what a cell holds, and 0 for bonded residues."""
    added: np.ndarray
    """What each residue adds to the fields beside it."""
    fields: np.ndarray
    levels: np.ndarray
    """The energy after each residue, counted from the lowest possible."""
    folds: np.ndarray
    missing_images: np.ndarray
    """By level, how many fewer images its symmetric folds have than as many others would."""
    missing_by_state: np.ndarray
    ground: np.ndarray
    """The directions of the first folds on the lowest level so far."""
    notable: np.ndarray
    """In its one element, the level below which a fold must be noted."""


def expected_folds(lattice: Lattice, length: int) -> float:
    """About how many folds there are up to symmetry; within a factor of two."""
    steps = min(length, 200) - 1
    factor = _WALKS_AMPLITUDE * max(steps, 1) ** _WALKS_EXPONENTS[lattice.dimensions]
    return factor * lattice.growth**steps / len(lattice.symmetries)


def parts_for(lattice: Lattice, length: int) -> int:
    """One, or enough for several threads."""
    return int(min(expected_folds(lattice, length) // (4 * _FOLDS_A_PART) * 4 + 1, _MOST_PARTS))


def enumerate_states(chain: Chain, keep: int, threads: int, progress: Progress) -> Counts:
    """Count every fold by energy, and list the first `keep` ground states in the walker's order."""
    if len(chain) == 1:
        return Counts(np.zeros(1, np.int64), np.ones(1, np.int64), 1, [""][:keep])
    lattice, parts = chain.lattice, parts_for(chain.lattice, len(chain))
    lowest, levels = energy_range(chain)
    tails, results = _tails(chain), []

    def count(part: int) -> Task[None]:
        walker = start_walker(lattice, len(chain), part, parts)
        tally = _start(chain, walker, lowest, levels, keep)
        while walker.cursor[0]:
            yield _count(walker, tally, tails, SLICE // 4)
        found = np.flatnonzero(tally.folds[:levels])
        walks = tally.folds[found] * len(lattice.symmetries) - tally.missing_images[found]
        if len(found):
            degeneracy = tally.folds[found[0]]
            results.append((found, walks, degeneracy, tally.ground[:degeneracy]))
        progress(1 / parts)
        return None

    first_result(map(count, range(parts)), Budget(), min(threads, parts))
    walks = np.zeros(levels, np.int64)
    for found, some, *_ in results:
        walks[found] += some
    found = np.flatnonzero(walks)
    best = [(folds, ground) for own, _, folds, ground in results if own[0] == found[0]]
    ground = sorted(row.tobytes() for _, rows in best for row in rows)[:keep]
    moves = [Conformation.from_directions(lattice, np.frombuffer(row, np.uint8)) for row in ground]
    degeneracy = int(sum(folds for folds, _ in best))
    return Counts(found + lowest, walks[found], degeneracy, [fold.moves for fold in moves])


def _pair_energies(chain: Chain) -> np.ndarray:
    """By later residue, then earlier."""
    return np.tril(chain.model.matrix[np.ix_(chain.classes, chain.classes)], -2)


def _start(chain: Chain, walker: Walker, lowest: int, levels: int, keep: int) -> Tally:
    pairs, width = _pair_energies(chain), _tail_length(chain.lattice)
    added = np.pad(pairs, ((width, 0), (0, 0)))[-width:].T.astype(np.int32, order="C")
    fields = np.zeros((len(walker.cells), width), np.int32)
    fields[walker.sites[0]] = _BLOCKED
    fields[walker.sites[0] + np.array(walker.steps)] = added[0]
    return Tally(
        pairs=np.pad(pairs, ((0, 0), (1, 0))),
        added=added,
        fields=fields.ravel(),
        levels=np.full(len(chain), -lowest),
        folds=np.zeros(levels + _SPILL, np.int64),
        missing_images=np.zeros(levels, np.int64),
        missing_by_state=len(chain.lattice.symmetries) - symmetry_automaton(chain.lattice)[1],
        ground=np.zeros((keep, len(chain) - 1), np.uint8),
        notable=np.array([levels]),
    )


def _tail_length(lattice: Lattice) -> int:
    return min(int(log(_MOST_TAILS, lattice.coordination - 1)), _LONGEST_TAIL)


def _tails(chain: Chain) -> Tails:
    lattice, width = chain.lattice, _tail_length(chain.lattice)
    directions, touching, possible = _tail_shapes(lattice)
    steps = np.array(start_walker(lattice, len(chain)).steps)
    within = np.pad(_pair_energies(chain), (width, 0))[-width:, -width:]
    offsets = steps[directions].cumsum(axis=2) * width + np.arange(width)
    energies = np.where(possible, (touching * within).sum(axis=(2, 3)), _BLOCKED)
    return Tails(offsets, directions, energies, (0,) * width)


@cache
def _tail_shapes(lattice: Lattice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By the direction before them: tails' directions, which residues touch, and which tails are
    possible. The others fill up the rows of directions that have fewer tails than the rest."""
    width, directions = _tail_length(lattice), len(lattice.steps)
    steps = lattice.flat_steps(2 * width + 4)
    walks = (
        np.indices((directions,) * (width + 1))
        .reshape(width + 1, directions, -1)
        .transpose(1, 2, 0)
    )
    sites = np.pad(steps[walks], ((0, 0), (0, 0), (1, 0))).cumsum(axis=2)
    apart = sites[..., None] - sites[..., None, :]
    possible = ((apart == 0).sum(axis=(2, 3)) == width + 2) & ~lattice.out_of_turn(walks).any(2)
    order = np.argsort(~possible, kind="stable")[:, : possible.sum(axis=1).max()]
    kept = np.arange(directions)[:, None], order
    return walks[kept][..., 1:].copy(), np.isin(apart[kept][..., 2:, 2:], steps), possible[kept]


@kernel
def _count(walker: Walker, tally: Tally, tails: Tails, allowance: int) -> int:
    residue, last = walker.cursor[0], len(walker.sites) - 1
    work = 0
    while residue > 0 and work < allowance:
        work += 1
        if walker.directions[residue] >= 0:
            _spread(walker, tally, tails, residue, -1)
        if not advance(walker, residue):
            residue -= 1
            continue
        _spread(walker, tally, tails, residue, 1)
        level = tally.levels[residue - 1]
        for offset in walker.steps:
            level += tally.pairs[residue, walker.cells[unsigned(walker.sites[residue] + offset)]]
        tally.levels[residue] = level

        missing = tally.missing_by_state[walker.states[residue]]
        if residue == last:
            tally.missing_images[level] += missing
            _note(walker, tally, level, last)
            tally.folds[level] += 1
        elif residue == last - len(tails.width) >= walker.split and not missing:
            _count_tails(walker, tally, tails, residue)
        else:
            residue += 1
    walker.cursor[0] = residue
    return work


@step
def _spread(walker: Walker, tally: Tally, tails: Tails, residue: int, sign: int) -> None:
    """Add a residue to the fields, or take it out."""
    width, site = len(tails.width), walker.sites[residue]
    for later in range(width):
        change = sign * tally.added[residue, later]
        tally.fields[unsigned(site * width + later)] += sign * _BLOCKED
        for offset in walker.steps:
            tally.fields[unsigned((site + offset) * width + later)] += change


@step
def _count_tails(walker: Walker, tally: Tally, tails: Tails, residue: int) -> None:
    width, before = len(tails.width), unsigned(walker.directions[residue])
    start, so_far = walker.sites[residue] * width, tally.levels[residue]
    spill, notable = len(tally.missing_images), tally.notable[0]
    for tail in range(tails.energies.shape[1]):
        level = so_far + tails.energies[before, tail]
        for later in range(width):
            level += tally.fields[unsigned(start + tails.offsets[before, tail, later])]
        if level < notable:
            row = _note(walker, tally, level, residue)
            for later in range(width * (row >= 0)):
                tally.ground[row, residue + later] = tails.directions[before, tail, later]
            notable = tally.notable[0]
        tally.folds[unsigned(min(level, spill + (tail & (_SPILL - 1))))] += 1


@step
def _note(walker: Walker, tally: Tally, level: int, bonds: int) -> int:
    """Give the walk a row of `ground`, if it is among the first on the lowest level; else -1."""
    if level >= tally.notable[0]:
        return -1
    row = tally.folds[level]
    tally.notable[0] = level + (row + 1 < len(tally.ground))
    if row >= len(tally.ground):
        return -1
    for bond in range(bonds):
        tally.ground[row, bond] = walker.directions[bond + 1]
    return row
