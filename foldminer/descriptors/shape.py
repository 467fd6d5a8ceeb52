"""Descriptors of the walk itself, on any lattice and under any energy model."""

from math import sqrt

import networkx as nx
import numpy as np

from foldminer.lattice import Conformation
from foldminer.results.fold import Fold

LOCAL_SEPARATION = 5
"""A contact between residues at most this far apart along the chain is local."""

COLUMNS = tuple(
    f"fold_{name}"
    for name in (
        *("energy", "buried", "turns", "cavities", "radius", "asphericity", "end_distance"),
        *("contacts", "contact_order", "local_contacts", "parallel", "antiparallel"),
        *("diameter", "largest_core"),
    )
)


def describe_shape(fold: Fold) -> dict[str, float]:
    walk = fold.conformation
    length = len(walk.points)
    buried = walk.buried
    period = 2 if walk.lattice.alternating else 1  # of the bonds of the straightest walk
    turns = np.count_nonzero(walk.directions[period:] != walk.directions[:-period])
    values = (
        fold.energy / length,
        np.count_nonzero(buried) / length,
        turns / max(length - 1 - period, 1),
        walk.cavities / length,
        *extent(walk.lattice.cartesian(walk.points)),
        *_contact_map(walk),
        _diameter(walk) / _compact_side(walk),
        _largest_core(walk, buried) / length,
    )
    return dict(zip(COLUMNS, map(float, values), strict=True))


def _compact_side(walk: Conformation) -> float:
    """The side of a square or cube of as many sites. Sizes in this unit compare across lengths."""
    return len(walk.points) ** (1 / walk.lattice.dimensions)


def extent(points: np.ndarray) -> tuple[float, float, float]:
    """The radius of gyration, the asphericity (0 a ball, 1 a rod) and the end-to-end distance."""
    length, dimensions = points.shape
    centred = points - points.sum(axis=0) / length
    gyration = np.einsum("ni,nj->ij", centred, centred) / length
    spread = gyration.trace()
    if not spread:
        return 0, 0, 0
    asphericity = (dimensions * (gyration**2).sum() / spread**2 - 1) / (dimensions - 1)
    side = length ** (1 / dimensions)
    return sqrt(spread) / side, max(asphericity, 0), sqrt((points[-1] ** 2).sum()) / side


def _contact_map(walk: Conformation) -> tuple[float, ...]:
    """Contacts a residue, their order, and the shares that are local, parallel and antiparallel."""
    first, second = walk.contacts.T
    count, length = len(first), len(walk.points)
    if not count:
        return (0,) * 5
    separation = second - first
    beside_next = walk.neighbours[first + 1] - second[:, None]
    parallel = np.count_nonzero(beside_next == 1)
    antiparallel = np.count_nonzero(beside_next[separation > 3] == -1)
    return (
        count / length,
        separation.sum() / (count * length),
        np.count_nonzero(separation <= LOCAL_SEPARATION) / count,
        parallel / count,
        antiparallel / count,
    )


def _diameter(walk: Conformation) -> int:
    """The longest shortest path over bonds and contacts that two sweeps find, in linear time."""
    graph = nx.path_graph(len(walk.points))
    graph.add_edges_from(walk.contacts.tolist())
    *_, farthest = nx.bfs_layers(graph, 0)
    return max(nx.single_source_shortest_path_length(graph, min(farthest)).values())


def _largest_core(walk: Conformation, buried: np.ndarray) -> int:
    """The size of the largest set of buried residues that bonds and contacts join."""
    later = walk.neighbours > np.arange(len(buried))[:, None]
    first, side = np.nonzero(later & buried[:, None] & buried[walk.neighbours])
    graph = nx.Graph()
    graph.add_edges_from(zip(first.tolist(), walk.neighbours[first, side].tolist(), strict=True))
    return max(map(len, nx.connected_components(graph)), default=int(buried.any()))
