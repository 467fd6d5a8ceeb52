"""Neutral networks: the sequences that keep a fold, joined by single mutations."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import networkx as nx

from foldminer.errors import InputError

MOST_NODES = 200_000


def mutation_graph(patterns: Sequence[str], letters: str) -> nx.Graph:
    """Nodes get their `component`, counted from 1 for the largest, and their `robustness`."""
    if len(patterns) > MOST_NODES:
        raise InputError(
            f"{len(patterns):,} sequences keep this fold, and a network may have {MOST_NODES:,}"
        )
    graph, length = nx.Graph(), max(map(len, patterns), default=0)
    graph.add_nodes_from(patterns)
    for position in range(length):
        alike = defaultdict(list)
        for pattern in patterns:
            alike[pattern[:position] + pattern[position + 1 :]].append(pattern)
        graph.add_edges_from(pair for group in alike.values() for pair in combinations(group, 2))

    mutants = max(length * (len(letters) - 1), 1)
    components = sorted(nx.connected_components(graph), key=len, reverse=True)
    for number, members in enumerate(components, 1):
        for pattern in members:
            graph.nodes[pattern].update(
                component=number, robustness=graph.degree[pattern] / mutants
            )
    graph.graph["components"] = len(components)
    if patterns:
        graph.graph["robustness"] = 2 * graph.size() / len(graph) / mutants
    return graph
