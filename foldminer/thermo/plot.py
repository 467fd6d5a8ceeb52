"""Pictures of landscapes, and of the experiments on them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from foldminer._io.keywords import public
from foldminer._io.text import printable
from foldminer.errors import InputError
from foldminer.results.design import Designability
from foldminer.results.landscape import Landscape
from foldminer.results.trajectory import Trajectory

if TYPE_CHECKING:
    from networkx import Graph

_PANELS = {
    "free_energy": "free energy",
    "heat_capacity": "heat capacity",
    "ground_share": "share in the lowest energy",
}
_BINS = 40
_MOST_NODES = 2000


@public
def plot_landscape(
    landscapes: Landscape | Sequence[Landscape], temperatures: ArrayLike | None = None
) -> Figure:
    """Plot ln g(E), and three quantities against temperature. Bands are one standard error.

    Parameters
    ----------
    landscapes : a `Landscape`, or a few
    temperatures : where to evaluate them, if not on each one's own range

    Returns
    -------
    matplotlib Figure

    Examples
    --------
    >>> len(foldminer.plot_landscape(foldminer.landscape("HPPHPH")).axes)
    4
    """
    shown = [landscapes] if isinstance(landscapes, Landscape) else list(landscapes)
    figure = Figure(figsize=(9, 7), layout="constrained")
    states, *panels = figure.subplots(2, 2).ravel()
    states.set(xlabel="energy", ylabel="ln g(E)")
    for axes, label in zip(panels, _PANELS.values(), strict=True):
        axes.set(xlabel="temperature", ylabel=label)
    if all(landscape.has_native_state for landscape in shown):
        panels[-1].set(ylabel="fraction folded")

    for landscape in shown:
        errors = list(landscape.log_walks_error.values())
        _curve(states, landscape.density.energies, landscape.density.log_walks, errors, ".-")
        table = landscape.thermodynamics(temperatures)
        for axes, name in zip(panels, _PANELS, strict=True):
            _curve(axes, table["temperature"], table[name], table[f"{name}_error"], "-")
    legend = figure.legend(
        states.lines, map(_label, shown), loc="outside upper left", frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure


@public
def plot_trajectory(trajectory: Trajectory) -> Figure:
    """Plot the energy, native contacts and radius of gyration against time, with their histograms.

    Parameters
    ----------
    trajectory : from `simulate`

    Returns
    -------
    matplotlib Figure

    Examples
    --------
    >>> len(foldminer.plot_trajectory(foldminer.simulate("HPPHPH", steps=1000)).axes)
    4
    """
    series = {
        "energy": trajectory.energies,
        "native contacts": trajectory.native_contacts,
        "radius of gyration": trajectory.radius_of_gyration,
    }
    shown = {label: values for label, values in series.items() if values is not None}
    figure = Figure(figsize=(9, 2 * len(shown)), layout="constrained")
    rows = figure.subplots(len(shown), 2, sharex="col", sharey="row", width_ratios=(5, 1))
    for (course, spread), (label, values) in zip(rows, shown.items(), strict=True):
        course.plot(trajectory.steps, values, linewidth=0.6)
        course.set(ylabel=label)
        is_count = values.dtype.kind == "i" and np.ptp(values) < 2 * _BINS
        bins = np.arange(values.min() - 0.5, values.max() + 1) if is_count else _BINS
        spread.hist(values, bins, orientation="horizontal")
    course.set(xlabel="steps")
    spread.set(xlabel="frames")
    return figure


@public
def plot_designability(designability: Designability) -> Figure:
    """Plot how many folds have each designability.

    Parameters
    ----------
    designability : from `designability`

    Returns
    -------
    matplotlib Figure

    Examples
    --------
    >>> foldminer.plot_designability(foldminer.designability(8)).axes[0].get_ylabel()
    'folds'
    """
    found, figure = designability, Figure(figsize=(7, 4), layout="constrained")
    counts, axes = list(found.counts.values()), figure.subplots()
    most = max(counts, default=0)
    width = most // _BINS + 1
    edges = [edge - 0.5 for edge in range(0, most + width + 1, width)]
    axes.hist(counts, edges, log=bool(counts), rwidth=0.9)
    place = f"a {found.box} box" if found.box else f"the {found.lattice} lattice"
    tried = f"all {found.sequences:,}" if found.exact else f"{found.sequences:,} random"
    axes.set(xlabel="sequences with the fold as their only ground state", ylabel="folds")
    axes.set(title=f"{found.length} residues, {place}: {tried} sequences")
    return figure


@public
def plot_network(network: "Graph") -> Figure:
    """Draw a neutral network of up to 2,000 sequences, coloured by their robustness.

    Parameters
    ----------
    network : from `neutral_network`

    Returns
    -------
    matplotlib Figure

    Examples
    --------
    >>> foldminer.plot_network(foldminer.neutral_network("RUL")).axes[0].get_title()
    '4 sequences in 1 component'
    """
    import networkx as nx

    if not 1 <= len(network) <= _MOST_NODES:
        raise InputError(f"a drawing takes 1 to {_MOST_NODES:,} sequences, not {len(network):,}")
    figure = Figure(figsize=(7, 5.5), layout="constrained")
    axes, places = figure.subplots(), nx.spring_layout(network, seed=0)
    nx.draw_networkx_edges(network, places, ax=axes, edge_color="#aab4bf", width=0.7)
    robustness = [value for _, value in network.nodes(data="robustness")]
    size = np.clip(5000 / len(network), 8, 120)
    nodes = nx.draw_networkx_nodes(network, places, ax=axes, node_color=robustness, node_size=size)
    figure.colorbar(nodes, label="share of single mutants that keep the fold", shrink=0.7)
    parts = nx.number_connected_components(network)
    axes.set_title(f"{len(network):,} sequences in {parts:,} component{'s' * (parts != 1)}")
    axes.set_axis_off()
    return figure


def _curve(axes: Axes, x: ArrayLike, y: ArrayLike, errors: list[float | None], style: str) -> None:
    [line] = axes.plot(x, y, style, markersize=4)
    values, spread = np.array(y), np.array(errors, float)
    axes.fill_between(x, values - spread, values + spread, color=line.get_color(), alpha=0.25, lw=0)


def _label(landscape: Landscape) -> str:
    count = landscape.degeneracy
    kind = "exact" if landscape.exact else "estimated"
    kind += f", {count:,} ground state{'s' * (count != 1)}" if count else ""
    kind += f" in {landscape.box}" if landscape.box else ""
    return f" {printable(landscape.id, 40)} ({landscape.lattice}, {landscape.model}): {kind}"
