"""The HMM's emission scores: a small convolutional network over each residue's neighbourhood."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from foldminer._numba.jit import kernel
from foldminer._numba.lanes import FLOAT_LANES, aligned, load, spread, store
from foldminer.hmm.features import FEATURES
from foldminer.hmm.states import LABELS

CHANNELS = 3 * FLOAT_LANES
SPACINGS = (1, 1, 2, 3, 5, 8)
"""Each layer reads a position and the two that lie so far to either side."""
TAPS = 3
REACH = sum(SPACINGS)
PADDING = np.zeros((REACH, FEATURES), np.float32)
SHAPES = {
    "embedding": (FEATURES, CHANNELS),
    "filters": (len(SPACINGS), TAPS, CHANNELS, CHANNELS),
    "biases": (len(SPACINGS), CHANNELS),
    "readout": (CHANNELS, LABELS),
    "offsets": (LABELS,),
}


@kernel
def _convolve(rows: np.ndarray, taps: np.ndarray, spacing: int, out: np.ndarray) -> None:
    """out[i] = the sum over t of rows[i + t * spacing] @ taps[t].

    Unlike BLAS, this starts no threads, and adds in the same order however many cores there are.
    """
    inputs = taps.shape[1]
    for row in range(len(out)):
        low = middle = high = spread(np.float32(0))
        for tap in range(len(taps)):
            for channel in range(inputs):
                value = spread(rows[np.uintp(row + tap * spacing), np.uintp(channel)])
                weights = (tap * inputs + channel) * CHANNELS
                low = low + value * load(taps, weights)
                middle = middle + value * load(taps, weights + FLOAT_LANES)
                high = high + value * load(taps, weights + 2 * FLOAT_LANES)
        store(out, row * CHANNELS, low)
        store(out, row * CHANNELS + FLOAT_LANES, middle)
        store(out, row * CHANNELS + 2 * FLOAT_LANES, high)


def convolve(rows: np.ndarray, taps: np.ndarray, spacing: int) -> np.ndarray:
    out = np.empty((len(rows) - (len(taps) - 1) * spacing, CHANNELS), np.float32)
    _convolve(rows, taps, spacing, out)
    return out


def _rectify(_inputs: np.ndarray, sums: np.ndarray) -> None:
    np.maximum(sums, 0, out=sums)


class Network(NamedTuple):
    embedding: np.ndarray
    filters: np.ndarray
    biases: np.ndarray
    readout: np.ndarray
    offsets: np.ndarray

    @classmethod
    def zeros(cls) -> Self:
        return cls(**{name: aligned(shape, np.float32) for name, shape in SHAPES.items()})

    def hidden(
        self, features: np.ndarray, activate: Callable[[np.ndarray, np.ndarray], None] = _rectify
    ) -> np.ndarray:
        """The last layer, for all but the REACH rows at each end of `features`.

        `activate` sees each layer's inputs, and turns its sums into outputs in place.
        """
        rows = convolve(features, self.embedding[None], 0)
        for taps, bias, spacing in zip(self.filters, self.biases, SPACINGS, strict=True):
            sums = convolve(rows, taps, spacing)
            sums += bias
            activate(rows, sums)
            sums += rows[spacing:-spacing]
            rows = sums
        return rows

    def read_out(self, hidden: np.ndarray) -> np.ndarray:
        return np.einsum("rc,lc->rl", hidden, self.readout.T.copy()) + self.offsets

    def log_emissions(self, features: np.ndarray) -> np.ndarray:
        """A score for each label at each residue of one chain."""
        return self.read_out(self.hidden(np.concatenate([PADDING, features, PADDING])))
