"""What filling works out once for a chain and a choice of strays.

An *anchor* is an H of the core, or a lone P between two of them. The H are placed first, so
that every lone P has a site. Then the *loops* outside the core are laid, lone P and tails included.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from foldminer.exact.cores.plans import spans_of
from foldminer.exact.groups import integer_record
from foldminer.lattice import Lattice

LONGEST_GAP = 5
"""Loops of up to so many residues limit where the anchors at their ends may lie."""
LONE_KIND = 3
"""The kind of an H is its count of bonds that leave the core. A lone P has this one."""
TEAMS = 2 * (LONE_KIND + 1)
"""Team 2k + p has the anchors of parity p that are of kind k, or for an H of kind k or more."""
_LONGEST_SHORT_LOOP = 3
_FARTHEST = 40

_ANCHOR = integer_record(
    "residue team",
    "teams",  # a bit for each team that it is in
    "gap",  # the residues between it and the next anchor
)
_MOVE = integer_record(
    "residue beside",  # place the one next to the other
    "goal nearness",  # the next placed residue beyond it, and how near to that it must be
    "is_stray is_last_stray",
)


class Plan(NamedTuple):
    anchors: np.ndarray
    team_sizes: np.ndarray
    moves: np.ndarray
    """They lay the loops."""
    farthest: int
    """Steps beyond this many all have a nearness of 0."""
    stray_pairs: int
    """The neighbouring pairs among the strays, bonded ones included."""
    energy: int
    """Of every fold that the plan makes."""


def make_plan(
    lattice: Lattice, length: int, core: int, strays: int, stray_pairs: int, energy: int
) -> Plan:
    outside = ((1 << length) - 1) & ~core
    lone = outside & (core << 1) & (core >> 1)
    residues = [residue for residue in range(length) if ((core | lone) >> residue) & 1]
    anchors = []
    for residue, following in zip(residues, [*residues[1:], 2 * length], strict=True):
        parity = residue & lattice.bipartite
        kind = (outside & (0b101 << residue >> 1)).bit_count()
        kinds = [LONE_KIND] if (lone >> residue) & 1 else range(kind + 1)
        teams = [2 * each + parity for each in kinds]
        gap = following - residue - 1
        anchors.append((residue, teams[-1], sum(1 << team for team in teams), gap))
    table = np.array(anchors, _ANCHOR)
    sizes = ((table["teams"][:, None] >> np.arange(TEAMS)) & 1).sum(axis=0)
    longest = max((last - first + 1 for first, last in spans_of(outside)), default=1)
    farthest = min(longest, _FARTHEST)
    return Plan(table, sizes, _moves(length, core, strays, farthest), farthest, stray_pairs, energy)


def _moves(length: int, placed: int, strays: int, farthest: int) -> np.ndarray:
    """What is most likely to fail comes first: short loops, the ends of the others, strays."""
    loops = sorted(spans_of(((1 << length) - 1) & ~placed), key=lambda loop: loop[1] - loop[0])
    short, ends, with_strays, plain = [], [], [], []
    for first, last in loops:
        way = -1 if first == 0 else 1
        walk = [(residue, way) for residue in range(first, last + 1)][::way]
        is_tail = first == 0 or last == length - 1
        if len(walk) <= _LONGEST_SHORT_LOOP and not is_tail:
            short += walk
            continue
        ends.append(walk.pop(0))
        if not is_tail:
            ends.append((walk.pop()[0], -way))
        if any((strays >> residue) & 1 for residue, _ in walk):
            with_strays += walk
        else:
            plain += walk
    moves = []
    for residue, way in short + ends + with_strays + plain:
        beyond = range(residue + way, length if way > 0 else -1, way)
        goal = next((other for other in beyond if (placed >> other) & 1), None)
        nearness = 0 if goal is None else farthest + 1 - abs(goal - residue)
        placed |= 1 << residue
        is_stray = (strays >> residue) & 1
        is_last = is_stray and not strays & ~placed
        moves.append((residue, residue - way, goal or 0, nearness, is_stray, is_last))
    return np.array(moves, _MOVE)


@lru_cache(maxsize=8)
def nearness_table(lattice: Lattice, side: int, farthest: int) -> np.ndarray:
    """By the difference of two sites, counted from the middle: 1 less for each step, down to 0."""
    steps = lattice.flat_steps(side)
    middle = 2 * side * int(abs(steps).max())
    table = np.zeros(2 * middle + 1, np.int8)
    shell = np.array([middle])
    for nearness in range(farthest + 1, 0, -1):
        table[shell] = nearness
        around = (shell[:, None] + steps).ravel()
        shell = np.unique(around[table[around] == 0])
    return table
