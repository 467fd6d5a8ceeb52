"""Fit the HMM: its transitions by counting, and its emissions through the chain itself.

The network is trained to make the true labels probable given the sequence, with the transitions in
place. The gradient at its output is the posterior minus the truth, so it learns just what the
transitions lack, and the posteriors come out calibrated.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from foldminer._io.text import note
from foldminer.hmm.chains import LabelledChain
from foldminer.hmm.features import residue_features
from foldminer.hmm.model import ResidueModel
from foldminer.hmm.network import CHANNELS, PADDING, REACH, SPACINGS, TAPS, Network
from foldminer.hmm.states import StateChain, count_transitions
from foldminer.results.protein import Classification

EPOCHS = 16
PROGRESS_STEPS = 100
_ENOUGH_RESIDUES = 50_000
_LEAST_STEPS = 60
_CHAINS_PER_STEP = 6
_DROPOUT = 0.25
_LEARNING_RATE, _WEIGHT_DECAY, _WARM_UP_SHARE = 3e-3, 0.1, 0.02
_MEAN_RATE, _SQUARE_RATE = 0.1, 0.01
"""How fast Adam's two running averages forget."""


class Example(NamedTuple):
    features: np.ndarray
    labels: np.ndarray


def initial_network(random: np.random.Generator) -> Network:
    network = Network.zeros()
    spreads = (network.embedding, 0.15), (network.filters, (2 * TAPS * CHANNELS) ** -0.5)
    for weights, spread in (*spreads, (network.readout, 0.02)):
        weights[:] = random.normal(0, spread, weights.shape)
    return network


def gradient(
    network: Network,
    chain: StateChain,
    batch: Sequence[Example],
    random: np.random.Generator,
    dropout: float = _DROPOUT,
) -> Network:
    """The gradient of minus the log-probability of the batch's labels."""
    layers: list[tuple[np.ndarray, np.ndarray]] = []

    def activate(inputs: np.ndarray, sums: np.ndarray) -> None:
        kept = random.integers(256, size=sums.shape, dtype=np.uint8) >= round(256 * dropout)
        gates = ((sums > 0) & kept) * np.float32(1 / (1 - dropout))
        sums *= gates
        layers.append((inputs, gates))

    features = np.concatenate([PADDING, *(x for one in batch for x in (one.features, PADDING))])
    hidden = network.hidden(features, activate)
    errors = _output_errors(chain, network.read_out(hidden), batch)

    result = Network.zeros()
    result.readout[:], result.offsets[:] = hidden.T @ errors, errors.sum(axis=0)
    errors = errors @ network.readout.T
    for layer, spacing in reversed(list(enumerate(SPACINGS))):
        inputs, gates = layers[layer]
        gated, earlier = errors * gates, np.zeros_like(inputs)
        earlier[spacing:-spacing] = errors
        result.biases[layer] = gated.sum(axis=0)
        for tap in range(TAPS):
            rows = slice(tap * spacing, tap * spacing + len(gated))
            result.filters[layer, tap] = inputs[rows].T @ gated
            earlier[rows] += gated @ network.filters[layer, tap].T
        errors = earlier
    result.embedding[:] = features.T @ errors
    return result


def _output_errors(chain: StateChain, scores: np.ndarray, batch: Sequence[Example]) -> np.ndarray:
    errors, start = np.zeros_like(scores), 0
    for _, labels in batch:
        rows = np.arange(start, start + len(labels))
        errors[rows] = chain.posteriors(scores[rows])
        errors[rows, labels] -= 1
        start += len(labels) + REACH
    return errors


def fit(
    chains: Sequence[LabelledChain],
    classifications: Sequence[Classification],
    *,
    seed: int = 0,
    advance: Callable[[int], None] = lambda steps: None,
) -> ResidueModel:
    """A chain that has a family is learnt both with its profile and without."""
    labels = [chain.labels for chain in chains]
    if (residues := sum(map(len, labels))) < _ENOUGH_RESIDUES:
        note(
            f"{residues:,} labelled residues are few; under {_ENOUGH_RESIDUES:,}, expect a model "
            "that is less accurate than the built-in one, and too sure of itself"
        )
    examples = [
        Example(residue_features(chain.record.sequence, view), truth)
        for chain, truth, found in zip(chains, labels, classifications, strict=True)
        for view in ([None, found] if found.family else [None])
    ]
    random = np.random.default_rng(abs(seed))
    state_chain, network = count_transitions(labels), initial_network(random)
    rounds = max(EPOCHS, -(-_LEAST_STEPS * _CHAINS_PER_STEP // len(examples)))
    order = np.concatenate([random.permutation(len(examples)) for _ in range(rounds)])
    batches = np.array_split(order, len(order) // _CHAINS_PER_STEP)
    means, squares = Network.zeros(), Network.zeros()
    for done, batch in enumerate(batches, 1):
        slopes = gradient(network, state_chain, [examples[index] for index in batch], random)
        share = done / len(batches)
        rate = _LEARNING_RATE * min(share / _WARM_UP_SHARE, 1 - share)
        for weights, slope, mean, square in zip(network, slopes, means, squares, strict=True):
            mean += _MEAN_RATE * (slope - mean)
            square += _SQUARE_RATE * (slope**2 - square)
            size = np.sqrt(square / (1 - (1 - _SQUARE_RATE) ** done)) + 1e-6
            weights -= rate * (mean / size + _WEIGHT_DECAY * weights)
        advance(PROGRESS_STEPS * done // len(batches) - PROGRESS_STEPS * (done - 1) // len(batches))
    return ResidueModel(network, state_chain)
