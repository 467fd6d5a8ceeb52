"""Beam search: place one residue a level, and keep the partial chains that rank best.

The chains form a tree whose leaves stay in depth-first order. They all share one grid:
going from a leaf to the next moves only the few residues in which the two differ. A guide
drives these steps, and supplies each child's rank and key.
"""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import choose, scramble, single, unsigned
from foldminer._numba.jit import helper, step
from foldminer.lattice.grid import HYDROPHOBIC, Grid

HOPELESS = single(1e6)
"""A rank of this or more is never kept."""

_BINS = 256
_BINS_PER_CONTACT = 32

_LINK = np.dtype([("site", np.int32), ("parent", np.int32)])
_NODE = np.dtype(
    [
        ("energy", np.int64),
        ("core", np.int64),  # a hash of the sites of hydrophobic residues
        ("site", np.int32),
        ("parent", np.int32),
        ("shared", np.int32),  # levels in common with the node before it
        ("bias", np.float32),  # what the guide has added to the energy so far, in contacts
    ]
)


class Beam(NamedTuple):
    order: np.ndarray
    """The residue placed at each level."""
    tree: np.ndarray
    leaves: np.ndarray
    children: np.ndarray
    ranks: np.ndarray
    """Each child's promise, in contacts; lower is better."""
    keys: np.ndarray
    """Children with equal keys have the same prospects, so only the best of them is kept."""
    slots: np.ndarray
    bins: np.ndarray
    """Each child's bin of rank. Counting them finds the best without a sort."""
    histogram: np.ndarray


@helper
def new_beam(order: np.ndarray, width: int, sides: int) -> Beam:
    room, slots = (width + 1) * sides, 64
    while slots < 2 * room:
        slots *= 2
    return Beam(
        order,
        np.empty((len(order), width + 1), _LINK),
        np.empty(width + 1, _NODE),
        np.empty(room, _NODE),
        np.empty(room, np.float32),
        np.empty(room, np.int64),
        np.zeros(slots, np.int32),
        np.empty(room, np.uint32),
        np.zeros(_BINS + 1, np.int32),
    )


@step
def add_root(beam: Beam, index: int, site: int, bias: float, core: int) -> None:
    """Make leaf `index` of level 0."""
    leaf = beam.leaves[index]
    leaf.energy, leaf.core, leaf.site, leaf.shared, leaf.bias = 0, core, site, 0, bias
    beam.tree[0, index].site, beam.tree[0, index].parent = site, 0


@step
def open_level(beam: Beam, grid: Grid, level: int) -> None:
    """Put the residue of `level` on the grid, anywhere, for `visit` to move."""
    residue = beam.order[level]
    grid.sites[residue] = 0
    grid.cells[0] ^= grid.codes[residue]


@step
def visit(beam: Beam, grid: Grid, level: int, leaf: int, shared: int) -> None:
    """Lay a leaf of `level` on the grid in place of one that has `shared` levels in common."""
    node = leaf
    for depth in range(level, shared - 1, -1):
        residue, link = (
            unsigned(beam.order[unsigned(depth)]),
            beam.tree[unsigned(depth), unsigned(node)],
        )
        # Toggling needs no care for sites that both chains use at different levels.
        code, site, node = grid.codes[residue], link.site, link.parent
        grid.cells[unsigned(grid.sites[residue])] ^= code
        grid.cells[unsigned(site)] ^= code
        grid.sites[residue] = site


@step
def add_child(
    beam: Beam, index: int, leaf: int, shared: int, code: int, site: int, gain: int, bias: float
) -> None:
    """Make child `index`: a leaf with one more residue, which adds to its energy and its bias."""
    parent, child = beam.leaves[unsigned(leaf)], beam.children[unsigned(index)]
    child.energy, child.bias = parent.energy + gain, parent.bias + bias
    child.site, child.parent, child.shared = site, leaf, shared
    child.core = parent.core ^ choose(code & HYDROPHOBIC != 0, scramble(site), 0)


@step
def core_key(core: int, tips: int) -> int:
    """A key for chains with the same hydrophobic sites and the same tips."""
    return core + tips * 0x2545F4914F6CDD1D


@step
def merge(beam: Beam, count: int) -> float:
    """Give up the worse of children with equal keys, and return the best rank.

    A slot remembers the last child that came to it. Entries left from earlier levels fail
    the test of keys or of order, so the table is never cleared.
    """
    best, spare = HOPELESS, len(beam.ranks) - 1
    for index in range(count):
        key, rank = beam.keys[index], beam.ranks[index]
        slot = unsigned((key >> 24) & (len(beam.slots) - 1))
        rival = beam.slots[slot]
        same = (rival < index) & (beam.keys[unsigned(rival)] == key)
        beaten = same & (beam.ranks[unsigned(rival)] <= rank)
        loser = choose(beaten, index, choose(same, rival, spare))
        beam.ranks[unsigned(loser)] = HOPELESS
        beam.slots[slot] = choose(beaten, rival, index)
        best = rank if rank < best else best
    return best


@step
def _bin(rank: float, best: float) -> int:
    above = np.int32((min(rank, HOPELESS) - best) * single(_BINS_PER_CONTACT))
    return _BINS if rank >= HOPELESS else min(int(above), _BINS - 1)


@step
def select(beam: Beam, level: int, leaves: int, count: int) -> int:
    """Make the best of `count` children the leaves of `level`; returns how many there are."""
    best, histogram = merge(beam, count), beam.histogram
    for bin_ in range(_BINS):
        histogram[bin_] = 0
    for index in range(count):
        beam.bins[index] = _bin(beam.ranks[index], best)
    for index in range(count):
        histogram[beam.bins[index]] += 1
    room, last = len(beam.leaves) - 1, 0
    while last < _BINS - 1 and histogram[last] < room:
        room -= histogram[last]
        last += 1

    trunk = level  # what the first new leaf surely shares with the last old one, on the grid
    for old in range(1, leaves):
        trunk = min(trunk, beam.leaves[old].shared)
    kept, shared = 0, trunk
    for index in range(count):
        child, bin_ = beam.children[index], beam.bins[index]
        shared = choose((kept > 0) & (child.shared < shared), child.shared, shared)
        leaf, link = beam.leaves[unsigned(kept)], beam.tree[unsigned(level), unsigned(kept)]
        leaf.energy, leaf.core, leaf.site, leaf.bias = (
            child.energy,
            child.core,
            child.site,
            child.bias,
        )
        leaf.shared, link.site, link.parent = shared, child.site, child.parent
        keep = (bin_ < last) | ((bin_ == last) & (room > 0))
        room -= bin_ == last
        kept += keep
        shared = choose(keep, level, shared)
    return kept
