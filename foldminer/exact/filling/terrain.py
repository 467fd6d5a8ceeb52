"""A core laid on a flat array of cells, and where it lets the anchors go.

The *nodes* are the sites that anchors can take: those of the core, then its nooks. A set of
nodes is a row of words, with a bit for each.
"""

from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import popcount, signed, unsigned
from foldminer._numba.jit import step
from foldminer.exact.filling.plan import LONE_KIND, LONGEST_GAP, TEAMS, Plan
from foldminer.lattice import Lattice

TOUCHING = 15
"""The low bits of a cell count its neighbours in the core. Above them are these flags."""
IN_CORE, TAKEN, STRAY, _SEEN = 16, 32, 64, 128


class Terrain(NamedTuple):
    """Its side is so long that a fold and its core never meet themselves round an edge."""

    steps: np.ndarray
    bipartite: bool
    cells: np.ndarray
    node_at: np.ndarray
    """By site, counted from 1, or 0."""
    sites: np.ndarray
    """By node."""
    size: np.ndarray
    """The count of nodes, and that of the words in a set of them."""
    suits: np.ndarray
    """By team, the nodes that its members could take."""
    links: np.ndarray
    """By gap and node, the nodes that a loop of that many residues, or fewer, could lead to."""
    queue: np.ndarray


def new_terrain(lattice: Lattice, side: int, core_size: int) -> Terrain:
    steps = lattice.flat_steps(side)
    cells = 2 * (side + LONGEST_GAP + 1) * int(abs(steps).max())
    most_nodes = core_size + core_size * len(steps) // 2
    words = most_nodes // 64 + 1
    return Terrain(
        steps,
        lattice.bipartite,
        np.zeros(cells, np.uint8),
        np.zeros(cells, np.int16),
        np.zeros(most_nodes, np.int64),
        np.zeros(2, np.int64),
        np.zeros((TEAMS, words), np.int64),
        np.zeros((LONGEST_GAP + 1, most_nodes, words), np.int64),
        np.zeros((2 * LONGEST_GAP + 3) ** 3, np.int64),
    )


@step
def add_node(nodes: np.ndarray, node: int) -> None:
    nodes[unsigned(node >> 6)] |= signed(1 << (node & 63))


@step
def count_nodes(nodes: np.ndarray, words: int) -> int:
    count = 0
    for word in range(words):
        count += popcount(nodes[word])
    return count


@step
def lay_core(terrain: Terrain, plan: Plan, core: np.ndarray) -> None:
    """Take the last core off the cells and put this one on, with its first site in the middle."""
    for node in range(terrain.size[0]):
        site = terrain.sites[node]
        terrain.node_at[unsigned(site)] = terrain.cells[unsigned(site)] = 0
        for offset in terrain.steps:
            terrain.cells[unsigned(site + offset)] = 0
    has_lone = plan.team_sizes[2 * LONE_KIND] + plan.team_sizes[2 * LONE_KIND + 1] > 0
    count = len(core)
    for node in range(len(core)):
        terrain.sites[node] = len(terrain.cells) // 2 + core[node] - core[0]
        terrain.cells[unsigned(terrain.sites[node])] = IN_CORE
    for node in range(len(core)):
        for offset in terrain.steps:
            site = terrain.sites[node] + offset
            terrain.cells[unsigned(site)] += 1
            if has_lone and terrain.cells[unsigned(site)] == 2:
                terrain.sites[count] = site
                count += 1
    for node in range(count):
        terrain.node_at[unsigned(terrain.sites[node])] = node + 1
    terrain.size[0] = count
    terrain.size[1] = (count + 63) // 64


@step
def suits_teams(terrain: Terrain, plan: Plan, phase: int) -> bool:
    """Fill in `suits`, with even residues on sites of parity `phase`. Has each team enough?"""
    for team in range(TEAMS):
        for word in range(terrain.size[1]):
            terrain.suits[team, word] = 0
    for node in range(terrain.size[0]):
        site = terrain.sites[node]
        cell = terrain.cells[unsigned(site)]
        parity = (site ^ phase) & terrain.bipartite
        if cell & IN_CORE:
            exposed = len(terrain.steps) - (cell & TOUCHING)
            for kind in range(min(exposed + 1, LONE_KIND)):
                add_node(terrain.suits[2 * kind + parity], node)
        else:
            add_node(terrain.suits[2 * LONE_KIND + parity], node)
    for team in range(TEAMS):
        if count_nodes(terrain.suits[team], terrain.size[1]) < plan.team_sizes[team]:
            return False
    return True


@step
def link_nodes(terrain: Terrain) -> int:
    """Fill in `links`, and return the count of sites visited."""
    visited = 0
    for node in range(terrain.size[0]):
        for gap in range(LONGEST_GAP + 1):
            for word in range(terrain.size[1]):
                terrain.links[gap, node, word] = 0
        for offset in terrain.steps:
            other = terrain.node_at[unsigned(terrain.sites[node] + offset)]
            if other:
                add_node(terrain.links[0, node], other - 1)
        if terrain.cells[unsigned(terrain.sites[node])] & IN_CORE:
            visited += _link_by_loops(terrain, node)
    return visited


@step
def _link_by_loops(terrain: Terrain, node: int) -> int:
    """Search outwards from a site of the core, breadth first, through sites outside it."""
    terrain.queue[0] = terrain.sites[node]
    start, end = 0, 1
    for gap in range(LONGEST_GAP + 1):
        stop = end
        for index in range(start, stop):
            for offset in terrain.steps:
                site = terrain.queue[unsigned(index)] + offset
                cell = terrain.cells[unsigned(site)]
                if gap > 0 and cell & IN_CORE:
                    add_node(terrain.links[gap, node], terrain.node_at[unsigned(site)] - 1)
                elif gap < LONGEST_GAP and not cell & (IN_CORE | _SEEN):
                    terrain.cells[unsigned(site)] = cell | _SEEN
                    terrain.queue[unsigned(end)] = site
                    end += 1
        for word in range(terrain.size[1] * (gap > 1)):
            terrain.links[gap, node, word] |= terrain.links[gap - 1, node, word]
        start = stop
    for index in range(1, end):
        terrain.cells[unsigned(terrain.queue[index])] &= _SEEN - 1
    return end
