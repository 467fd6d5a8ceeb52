"""Estimate the density of states by a flat-histogram walk over energies.

As in Wang-Landau sampling, the samplers first learn weights under which every energy is visited.
The weights are then frozen, so that the counts come from a chain in detailed balance. The
samplers are independent from there on, and their spread gives the errors.
"""

from functools import partial

import numpy as np

from foldminer.errors import OptionError
from foldminer.lattice import Chain, Conformation
from foldminer.lattice.budget import Budget
from foldminer.lattice.grid import Grid, bond_energy, new_grid
from foldminer.runner.threads import Tasks
from foldminer.thermo.density import Estimate, Progress, energy_range
from foldminer.thermo.growth import weigh_walks
from foldminer.thermo.moves import Sampler, Weights, wander

_SAMPLERS, _FEWER_SAMPLERS, _FEWER_FROM_LENGTH = 48, 16, 40
"""More samplers give surer errors, but each needs time to cross the energies of a long chain."""
_LEARNING_SHARE = 0.25
_GROWING_SHARE = 0.05
"""Of the moves, for the total number of walks, which sets the scale."""
_FIRST_MOVES, _MOST_MOVES = 1024, 400_000
"""For each sampler in a round."""
_ROUND_GROWTH, _MEMORY = 1.05, 0.95
_MOST_BINS, _BINS_A_CONTACT = 150, 8
_STEEPEST = 3.0
"""The most by which the log of the weight rises from bin to bin: more would trap samplers."""
_BOTTLENECK, _BOTTLENECK_WIDTH, _BACKGROUND = 0.2, 0.17, 0.1
"""Samplers get most time this far up the range of energies, where a fold's core takes shape."""
_FAINT = 1e-4
_SLOPE_BINS = 4


def sample_states(
    chain: Chain, budget: Budget, seed: int, threads: int, progress: Progress
) -> Estimate:
    """With a budget of work the result depends on the seed, and not on `threads`."""
    with Tasks[None](threads) as tasks:
        ensemble = _Ensemble(chain, seed, tasks)
        moves, used = float(_FIRST_MOVES), 0.0
        for is_learning, until in ((True, _LEARNING_SHARE), (False, 1)):
            ensemble.forget(0)
            while True:
                budget.spent += ensemble.round(int(moves))
                if is_learning:
                    ensemble.learn()
                    ensemble.forget(_MEMORY)
                    moves = min(moves * _ROUND_GROWTH, _MOST_MOVES)
                before, used = used, min(budget.used, 1)
                progress(used - before)
                if used >= until:
                    break
    return ensemble.estimate()


class _Ensemble:
    def __init__(self, chain: Chain, seed: int, tasks: Tasks[None]) -> None:
        self._chain, self._tasks = chain, tasks
        self._lowest, levels = energy_range(chain)
        strongest = int(abs(chain.model.matrix).max())
        width = max(-(levels // -_MOST_BINS), strongest // _BINS_A_CONTACT, 1)
        self._bins = (np.arange(levels) // width).astype(np.uint8)
        self._log_weights = np.zeros(int(self._bins[-1]) + 1)
        samplers = _SAMPLERS if len(chain) < _FEWER_FROM_LENGTH else _FEWER_SAMPLERS
        self._visits = np.zeros((samplers, levels))
        self._flows = np.zeros((samplers, *self._log_weights.shape * 2))
        self._grown = np.zeros((samplers, 2))
        self._grids = [new_grid(chain) for _ in range(samplers)]
        states = np.random.SeedSequence(seed % 2**64).generate_state(samplers, np.uint64)
        folds = np.tile(chain.lattice.straight(len(chain) - 1), (samplers, 2, 1))
        self._samplers = [
            Sampler(now, np.array([state]), visits, flows, best, np.array([levels]))
            for state, visits, flows, (now, best) in zip(
                states, self._visits, self._flows, folds, strict=True
            )
        ]

    def round(self, moves: int) -> int:
        floor = self._lowest + bond_energy(self._chain)
        weights = Weights(self._log_weights[self._bins], floor, self._bins)
        for parts in zip(self._grids, self._samplers, self._grown, strict=True):
            self._tasks.put(partial(self._move, weights, moves, *parts))
        while self._tasks:
            self._tasks.take()
        return moves * len(self._samplers)

    def _move(
        self, weights: Weights, moves: int, grid: Grid, sampler: Sampler, grown: np.ndarray
    ) -> None:
        lattice = self._chain.lattice
        wander(grid, lattice.symmetries, weights, sampler, moves)
        steps = int(_GROWING_SHARE * moves)
        grown += weigh_walks(grid, lattice.growth, sampler.random, steps)

    def forget(self, kept: float) -> None:
        self._visits *= kept
        self._flows *= kept

    def learn(self) -> None:
        visits = np.bincount(self._bins, self._visits.sum(axis=0))
        density = self._log_density(visits, self._flows.sum(axis=0))
        self._log_weights = _log_weights(density, visits)

    def _log_density(self, visits: np.ndarray, flows: np.ndarray) -> np.ndarray:
        """Fit the bins' log densities, up to a constant, to the flows by least squares.

        Detailed balance makes the ratio of two bins' densities that of the rates at which moves
        lead between them. A faint pull towards visits over weight places any bin cut off.
        """
        both_ways = (flows > 0) & (flows.T > 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            log_rates = np.log(flows / visits[:, None])
            rises = np.where(both_ways, log_rates.T - log_rates, 0)
            trust = np.where(both_ways, flows * flows.T / (flows + flows.T), 0)
            by_visits = np.where(visits > 0, np.log(visits) - self._log_weights, 0)
        np.fill_diagonal(trust, 0)
        normal = np.diag(trust.sum(axis=1) + _FAINT) - trust
        return np.linalg.solve(normal, (trust * rises).sum(axis=1) + _FAINT * by_visits)

    def estimate(self) -> Estimate:
        if np.count_nonzero(self._grown[:, 0]) < 2:
            raise OptionError("that was too short a run to estimate anything; give it more time")
        tallies = (self._visits, self._flows, self._grown)
        totals = [tally.sum(axis=0) for tally in tallies]
        seen = np.flatnonzero(totals[0])
        replicates = [
            self._log_walks(*(np.maximum(t - own, 0) for t, own in zip(totals, parts, strict=True)))
            for parts in zip(*tallies, strict=True)
        ]
        lowest = min(sampler.lowest[0] for sampler in self._samplers)
        folds = {
            Conformation.from_directions(self._chain.lattice, sampler.best).canonical().moves
            for sampler in self._samplers
            if sampler.lowest[0] == lowest
        }
        return Estimate(
            seen + self._lowest,
            self._log_walks(*totals)[seen],
            np.array(replicates)[:, seen],
            int(lowest) + self._lowest,
            sorted(folds),
        )

    def _log_walks(self, visits: np.ndarray, flows: np.ndarray, grown: np.ndarray) -> np.ndarray:
        """By level, scaled so that they add up to the estimated number of all walks."""
        by_bin = np.bincount(self._bins, visits)
        with np.errstate(divide="ignore"):
            logs = np.log(visits / np.maximum(by_bin, 1)[self._bins])
        logs += self._log_density(by_bin, flows)[self._bins]
        bonds, growth = len(self._chain) - 1, self._chain.lattice.growth
        total = bonds * np.log(growth) + np.log(grown[0] / grown[1])
        return logs - np.logaddexp.reduce(logs) + total


def _log_weights(log_density: np.ndarray, visits: np.ndarray) -> np.ndarray:
    """Weigh each bin by the share of the time that it should get, over its density.

    A bin that has had more than its share loses weight, since its samplers may be trapped. Below
    the bins visited, the weights go on rising, to draw the samplers down.
    """
    seen, bins = np.flatnonzero(visits), np.arange(len(visits))
    height = (seen - seen[0]) / max(seen[-1] - seen[0], 1)
    shares = np.exp(-(((height - _BOTTLENECK) / _BOTTLENECK_WIDTH) ** 2)) + _BACKGROUND
    excess = visits[seen] / visits.sum() / (shares / shares.sum())
    logs = np.log(shares / np.maximum(excess, 1)) - log_density[seen]
    reach = min(_SLOPE_BINS, len(seen) - 1)
    slope = max(logs[0] - logs[reach], 0) / max(seen[reach] - seen[0], 1)
    logs = np.interp(bins, seen, logs) + slope * np.maximum(seen[0] - bins, 0)
    return np.minimum.accumulate((logs + _STEEPEST * bins)[::-1])[::-1] - _STEEPEST * bins
