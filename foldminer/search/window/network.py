"""A small network that foresees the contacts still to come from a view on the square lattice.

One layer reads the view, by a table look-up for each byte of each plane. Its biases and
output weights differ from residue to residue: a second network makes them, once for a chain,
from the residues that come next.
"""

from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from foldminer._numba.bits import single, unsigned
from foldminer._numba.jit import kernel, step
from foldminer._numba.lanes import SHORT_LANES, aligned, load, rectified_dot, saturating_sum
from foldminer.search.window.view import PLANES, View

UNITS = SHORT_LANES
AHEAD = 28
"""How many residues of the sequence the network reads."""
WEIGHTS_FILE = Path(__file__).with_name("network.npz")
_UNIT_SCALE, _OUTPUT_SCALE = 512, 1024
_ENTRIES = 261
"""For each byte. With 256, the commonest entries would all compete for one set of the cache."""


class Forecast(NamedTuple):
    """The network in 16-bit integers, set for one chain and one way along it."""

    lookup: np.ndarray
    """What each value of each byte of the planes adds to the units."""
    rows: np.ndarray
    """For each residue, the units' biases and then their output weights."""


def byte_table(view_weights: np.ndarray) -> np.ndarray:
    """Sum the weights of the bits of every possible byte."""
    by_bit = np.rint(view_weights * _UNIT_SCALE).astype(np.int16).reshape(-1, 8, 1, UNITS)
    table = aligned((len(by_bit), _ENTRIES, UNITS), np.int16)
    for bit in range(8):
        table[:, 1 << bit : 2 << bit] = table[:, : 1 << bit] + by_bit[:, bit]
    return table


@cache
def trained() -> tuple[np.ndarray, list[np.ndarray]]:
    """The byte table and the sequence layers that training/fit_network.py fitted."""
    with np.load(WEIGHTS_FILE) as stored:
        view, *layers = (stored[name].astype(np.float32) for name in stored.files)
    return byte_table(view), layers


def upcoming(hydrophobic: np.ndarray) -> np.ndarray:
    """For each residue, it and those after it: which are H, then which are past the end."""
    marks = np.zeros((2, len(hydrophobic) + AHEAD - 1), np.float32)
    marks[0, : len(hydrophobic)] = hydrophobic
    marks[1, len(hydrophobic) :] = 1
    return np.hstack(list(sliding_window_view(marks, AHEAD, axis=1)))


@kernel
def _layer(inputs: np.ndarray, weights: np.ndarray, outputs: np.ndarray) -> None:
    """Multiply the positive inputs by `weights`, whose last row is the bias.

    BLAS would do this on threads of its own, beyond those that the user allows.
    """
    for row in range(len(inputs)):
        out = outputs[row]
        for source in range(len(weights)):
            value = inputs[row, source] if source < inputs.shape[1] else np.float32(1)
            if value > 0:
                line = weights[source]
                for unit in range(len(out)):
                    out[unit] += value * line[unit]


def forecast(hydrophobic: np.ndarray, table: np.ndarray, layers: list[np.ndarray]) -> Forecast:
    """Set the network for a chain, given in the order in which it will grow."""
    values = upcoming(hydrophobic)
    for weights in layers:
        inputs, values = values, np.zeros((len(values), weights.shape[1]), np.float32)
        _layer(inputs, weights, values)
    values *= np.repeat((_UNIT_SCALE, _OUTPUT_SCALE), UNITS)
    return Forecast(table, np.rint(values).astype(np.int16))


def perturbed(network: Forecast, amount: float, random: Random) -> Forecast:
    """A copy in which each unit counts for up to `amount` more or less.

    Growths by one network all make the same mistakes; growths by such copies make different ones.
    """
    gains = np.ones(2 * UNITS, np.float32)
    gains[UNITS:] += np.frombuffer(random.randbytes(UNITS), np.int8) * (amount / 128)
    return Forecast(network.lookup, (network.rows * gains).astype(np.int16))


@step
def energy_to_come(network: Forecast, row: int, seen: View) -> float:
    """In contacts, up to a constant for each residue."""
    units = load(network.rows, 2 * row * UNITS)
    for plane in range(PLANES):
        for line in range(8 - (plane & 1)):  # the even sites fill only seven bytes
            byte = np.int64((seen[plane] >> unsigned(8 * line)) & unsigned(255))
            entry = (plane * 8 + line) * _ENTRIES + byte
            units = saturating_sum(units, load(network.lookup, entry * UNITS))
    total = rectified_dot(units, load(network.rows, (2 * row + 1) * UNITS))
    return single(total) * single(1 / (_UNIT_SCALE * _OUTPUT_SCALE))
