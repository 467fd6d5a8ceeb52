"""How soon the search reaches the best-known energy, over several seeds."""

from dataclasses import dataclass
from fractions import Fraction
from math import floor, inf
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

from deap.tools import Logbook

from foldminer._io.text import printable
from foldminer.bench.instances import Instance
from foldminer.lattice import Chain, get_lattice, get_model
from foldminer.lattice.budget import Budget
from foldminer.lattice.recipes import Recipe
from foldminer.search.choosing.criteria import Criteria
from foldminer.search.choosing.selection import Ranking
from foldminer.search.phases import StopRule, search

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PLOTS_ACROSS = 4


class Row(NamedTuple):
    name: str
    lattice: str
    length: int
    best_known: float | None
    best_found: float
    success_rate: float
    median_seconds: float | None
    median_work: int | None
    """Both to the target, and None if half the runs or more missed it."""
    moves: str
    """Of the best fold found."""
    model: str
    standing: str


class Run(NamedTuple):
    energy: float
    moves: str
    history: Logbook

    def arrival(self, energy: float) -> tuple[float, float]:
        """The seconds and the work until the search was down to `energy`."""
        gains = (gain for gain in self.history if gain["energy"] <= energy)
        return next(((gain["seconds"], gain["work"]) for gain in gains), (inf, inf))


@dataclass(frozen=True)
class Timing:
    instance: Instance
    runs: list[Run]

    @property
    def target(self) -> float:
        """The best-known energy; for a protein, which has none, the best of these runs."""
        known = self.instance.best_known
        return min(run.energy for run in self.runs) if known is None else known

    def row(self) -> Row:
        instance, best = self.instance, min(self.runs, key=lambda run: (run.energy, run.moves))
        arrivals = [run.arrival(self.target) for run in self.runs]
        seconds, work = (median(values) for values in zip(*arrivals, strict=True))
        return Row(
            instance.name,
            instance.lattice,
            len(instance.sequence),
            instance.best_known,
            best.energy,
            round(sum(run.energy <= self.target for run in self.runs) / len(self.runs), 3),
            round(seconds, 4) if seconds < inf else None,
            round(work) if work < inf else None,
            best.moves,
            instance.model,
            instance.standing,
        )


def run_once(
    instance: Instance, seconds: float, seed: int, threads: int = 1, recipe: Recipe | None = None
) -> Run:
    """Search on energy alone, until the best-known energy or `seconds`."""
    model, known = get_model(instance.model), instance.best_known
    is_pattern = set(instance.sequence) <= set(model.letters)
    pattern = instance.sequence if is_pattern else model.pattern(instance.sequence)
    outcome = search(
        Chain(pattern, get_lattice(instance.lattice), model),
        Criteria(),
        Ranking(weights=(1, 0, 0)),
        StopRule(target=-inf if known is None else floor(Fraction(str(known)) / model.unit)),
        Budget(seconds=seconds),
        seed=seed,
        threads=threads,
        recipe=recipe,
    )
    for gain in outcome.history:
        gain["energy"] = model.energy(gain["energy"])
    best = outcome.folds[0]
    return Run(model.energy(best.energy), best.conformation.moves, outcome.history)


def plot(timings: list[Timing]) -> "Figure":
    """Energy against time: a panel for each instance, and a line for each run."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator, NullFormatter

    across = min(len(timings), _PLOTS_ACROSS)
    down = -(-len(timings) // across)
    figure = Figure(figsize=(1 + 3 * across, 0.6 + 2.2 * down), layout="constrained")
    for place, timing in enumerate(timings, 1):
        axes = figure.add_subplot(down, across, place, xscale="log")
        axes.set_title(printable(timing.instance.name, 30), parse_math=False)
        for run in filter(lambda run: run.history, timing.runs):
            seconds, energies = run.history.select("seconds", "energy")
            axes.step(seconds, energies, ".-", where="post", color="C0", alpha=0.6)
        if timing.instance.best_known is not None:
            axes.axhline(timing.instance.best_known, color="C3", linestyle="--", linewidth=1)
        axes.set_xlim(min(axes.get_xlim()[0], 1e-3), max(axes.get_xlim()[1], 0.1))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
    figure.supxlabel("Seconds of search (dashed: the best-known energy)")
    figure.supylabel("Lowest energy so far")
    return figure
