"""Fit the network that guides growth on the square lattice, from the search's own games.

    python training/fit_network.py foldminer/search/window/network.npz

Each round folds random patterns with the network as it stands. Every chain in the beam then
gets, as its target, the best that its descendants reached, and the network is moved towards
those targets by Adam. Only differences between chains of one level count. No protein and no
benchmark sequence is used.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from foldminer._numba.bits import random_below
from foldminer._numba.jit import helper, kernel
from foldminer.lattice import Chain, get_lattice, get_model
from foldminer.lattice.grid import lift
from foldminer.search.beam import HOPELESS, add_root, new_beam, open_level, select, visit
from foldminer.search.problem import Problem
from foldminer.search.window import network
from foldminer.search.window.guide import (
    WindowGuide,
    WindowWeights,
    appraise,
    branch,
    new_views,
    view_of,
)
from foldminer.search.window.network import UNITS
from foldminer.search.window.view import PLANES

LENGTH, WIDTH, GROUP, BATCH, HIDDEN = 160, 64, 16, 192, 128
TRACE = 0.97
"""How far a target follows the descendants' outcome rather than their forecast."""
OPTIMISM = 12
"""How much more it counts to underrate a chain than to overrate it. A wide beam makes more of
a promising chain than the narrow one here does, and drops a poor one at little cost."""
WORST = 3.0
"""Targets are capped at this many contacts behind the mean of their level."""


@kernel
def play(grid, guide, state, samples, targets):
    """Grow one chain, and fill GROUP views and targets a level. Returns the levels reached."""
    beam = new_beam(np.arange(LENGTH), WIDTH, 4)
    views = new_views(beam)
    shape = (LENGTH, len(beam.children))
    seen = np.zeros((*shape, PLANES), np.uint64)
    energy, value = np.zeros(shape), np.zeros(shape)
    parent, kept = np.zeros(shape, np.int64), np.zeros(shape, np.int64)
    counts, alive = np.zeros(LENGTH, np.int64), np.ones(LENGTH, np.int64)
    add_root(beam, 0, grid.mask // 2, 0.0, 0)
    for level in range(1, LENGTH):
        open_level(beam, grid, level - 1)
        count, shared = 0, level
        for leaf in range(alive[level - 1]):
            visit(beam, grid, level - 1, leaf, beam.leaves[leaf].shared)
            count, shared = branch(beam, grid, guide, views, level, leaf, count, shared)
        appraise(beam, grid, guide, views, level, count, state)
        for index in range(count):
            child, planes = beam.children[index], view_of(views, index)
            for plane in range(PLANES):
                seen[level, index, plane] = planes[plane]
            parent[level, index], energy[level, index] = child.parent, child.energy
            value[level, index] = child.energy
            if level < LENGTH - 1:
                value[level, index] += network.energy_to_come(guide.network, level, planes)
            if not planes.reach_even and level < LENGTH - 1:  # the tip is trapped
                value[level, index] = HOPELESS
        counts[level], alive[level] = count, select(beam, level, alive[level - 1], count)
        if not alive[level]:
            lift(grid, level)
            return 0
        leaf = 0
        for index in range(count):
            link = beam.tree[level, leaf]
            if link.site == beam.children[index].site and link.parent == parent[level, index]:
                kept[level, leaf] = index
                leaf = min(leaf + 1, alive[level] - 1)
    lift(grid, LENGTH - 1)
    back_up(seen, energy, value, parent, kept, counts, alive, state, samples, targets)
    return LENGTH - 1


@helper
def back_up(seen, energy, value, parent, kept, counts, alive, state, samples, targets):
    """From the last level to the first, give each kept chain the value of its best child."""
    for level in range(LENGTH - 2, 0, -1):
        outcome = np.full(alive[level], np.float64(HOPELESS))
        for index in range(counts[level + 1]):
            leaf = parent[level + 1, index]
            outcome[leaf] = min(outcome[leaf], value[level + 1, index])
        cap = outcome.min() + 2 * WORST
        cap = np.minimum(outcome, cap).mean() + WORST
        shift = 0.0
        for leaf in range(alive[level]):
            outcome[leaf] = min(outcome[leaf], cap)
            shift += (outcome[leaf] - value[level, kept[level, leaf]]) / alive[level]
        for leaf in range(alive[level]):
            index = kept[level, leaf]
            value[level, index] += TRACE * (outcome[leaf] - shift - value[level, index])
        start = random_below(state, 1 << 20)
        for sample in range(GROUP):
            leaf = (start + sample * alive[level]) // GROUP % alive[level]
            index = kept[level, leaf]
            targets[level, sample] = outcome[leaf] - energy[level, index]
            for plane in range(PLANES):
                samples[level, sample, plane] = seen[level, index, plane]


def random_pattern(random):
    """Half are like proteins; the rest vary in their share of H and in the length of its runs."""
    like_protein = random.random() < 0.6
    share = random.uniform(0.32, 0.52) if like_protein else random.uniform(0.25, 0.7)
    stickiness = random.uniform(-0.2, 0.1) if like_protein else random.uniform(-0.2, 0.7)
    marks = [random.random() < share]
    for chance in random.random(LENGTH - 1):
        marks.append(chance < share + stickiness * (marks[-1] - share))
    return np.array(marks)


def games(parameters, count, random):
    """(upcoming residues, views, targets), a row for each level of `count` chains."""
    table, rows = network.byte_table(parameters[0]), []
    state = random.integers(1 << 63, size=1, dtype=np.uint64)
    for _ in range(count):
        marks = random_pattern(random)
        chain = Chain("".join(np.where(marks, "H", "P")), get_lattice("square"), get_model("hp"))
        samples = np.zeros((LENGTH, GROUP, PLANES), np.uint64)
        targets = np.zeros((LENGTH, GROUP), np.float32)
        forecast = network.forecast(marks, table, parameters[1:])
        weights = WindowWeights(1.0, 1.0, 0.0, 0.0, noise=random.uniform(0.1, 1.2))
        problem = Problem(chain)
        guide = WindowGuide(forecast, problem.spoils, weights)
        levels = slice(3, play(problem.grid, guide, state, samples, targets))
        rows.append((network.upcoming(marks)[levels], samples[levels], targets[levels]))
    return [np.concatenate(part) for part in zip(*rows, strict=True)]


def gradients(parameters, upcoming, samples, targets):
    """The mean squared error within levels, and its gradient for each parameter."""
    inputs, values = [], upcoming
    for weights in parameters[1:]:
        inputs.append(np.hstack([np.maximum(values, 0), np.ones((len(values), 1), np.float32)]))
        values = inputs[-1] @ weights
    bias, output = values[:, None, :UNITS], values[:, UNITS:, None]
    bits = np.unpackbits(samples.view(np.uint8), bitorder="little").reshape(-1, 64 * PLANES)
    bits = bits.astype(np.float32)
    units = (bits @ parameters[0]).reshape(len(upcoming), GROUP, UNITS)
    units += bias
    np.maximum(units, 0, out=units)
    error = (units @ output)[..., 0] - targets
    error -= error.mean(axis=1, keepdims=True)

    lean = error * np.where(error > 0, np.float32(OPTIMISM), np.float32(1))
    slope = (lean - lean.mean(axis=1, keepdims=True))[..., None] / error.size
    to_units = slope * output.mT
    to_units *= units > 0
    to_values = np.hstack([to_units.sum(axis=1), (slope.mT @ units)[:, 0]])
    layers = []
    for weights, layer_input in zip(parameters[:0:-1], inputs[::-1], strict=True):
        layers.insert(0, layer_input.T @ to_values)
        to_values = (to_values @ weights[:-1].T) * (layer_input[:, :-1] > 0)
    return (error**2).mean(), [bits.T @ to_units.reshape(-1, UNITS), *layers]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("output", type=Path)
    parser.add_argument("--rounds", type=int, default=220)
    parser.add_argument("--rate", type=float, default=0.0025)
    arguments = parser.parse_args()
    random = np.random.default_rng(arguments.rounds)
    shapes = [
        (64 * PLANES, UNITS),
        (2 * network.AHEAD + 1, HIDDEN),
        (HIDDEN + 1, HIDDEN),
        (HIDDEN + 1, 2 * UNITS),
    ]
    parameters = [
        random.normal(0, spread, shape).astype(np.float32)
        for shape, spread in zip(shapes, (0.05, 0.2, 0.12, 0.01), strict=True)
    ]
    means, squares = ([np.zeros_like(weights) for weights in parameters] for _ in range(2))
    for done in range(arguments.rounds):
        rate = arguments.rate * min(1, (done + 1) / 4, 1.5 * (1 - done / arguments.rounds))
        data, errors = games(parameters, 150, random), []
        for batch in np.array_split(random.permutation(len(data[0])), len(data[0]) // BATCH):
            error, slopes = gradients(parameters, *(part[batch] for part in data))
            errors.append(error)
            for weights, slope, mean, square in zip(
                parameters, slopes, means, squares, strict=True
            ):
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope**2 - square)
                weights -= rate * (mean / (np.sqrt(square) + 1e-6) + 0.01 * weights)
        print(
            f"round {done + 1}: error {np.mean(errors):.4f}, {time.process_time():.0f} s",
            flush=True,
        )
        np.savez_compressed(
            arguments.output, *(weights.astype(np.float16) for weights in parameters)
        )


if __name__ == "__main__":
    main()
