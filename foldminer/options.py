"""The settings that decide a fold."""

from dataclasses import dataclass, fields
from functools import cached_property
from math import isfinite
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from foldminer.errors import OptionError
from foldminer.lattice import EnergyModel, ModelLike, get_lattice, get_model

MAX_TOP = 1000


@dataclass(frozen=True, kw_only=True)
class FoldOptions:
    """Checked when made. docs/fold.md explains each."""

    lattice: str = "square"
    model: ModelLike = "hp"
    hydrophobic: str | None = None
    effort: float = 1.0
    time: float | None = None
    target: float | None = None
    exact: bool = False
    top: int | None = None
    weights: tuple[float, float, float] | None = None
    pareto: bool = False
    seed: int = 0
    families: str | Path | None = None
    residue_model: str | Path | None = None

    def __post_init__(self) -> None:
        checked: dict[str, Any] = {
            "lattice": get_lattice(self.lattice).name,
            "effort": _positive("effort", self.effort),
            "seed": _whole("seed", self.seed),
        }
        if self.time is not None:
            checked["time"] = _positive("time", self.time)
        if self.target is not None:
            checked["target"] = _number("target", self.target)
            if checked["target"] > 0:
                raise OptionError(
                    f"target is an energy, so 0 or less; did you mean {-self.target}?"
                )
        if self.top is not None:
            checked["top"] = _whole("top", self.top)
            if not 1 <= self.top <= MAX_TOP:
                raise OptionError(f"top must be from 1 to {MAX_TOP}, not {self.top}")
        if self.weights is not None:
            checked["weights"] = _weights(self.weights)
        if self.pareto and (self.weights is not None or self.top is not None):
            raise OptionError("pareto returns the whole front, so it takes neither weights nor top")
        if not isinstance(self.model, str | Path):  # a dict may change, or fail to reach a worker
            checked["model"] = self.energy_model
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        _ = self.energy_model

    @cached_property
    def energy_model(self) -> EnergyModel:
        return get_model(self.model, self.hydrophobic)

    @property
    def hydrophobic_from_hmm(self) -> bool:
        return str(self.hydrophobic).lower() == "hmm"

    @property
    def is_ranked(self) -> bool:
        """Whether a record may have several folds."""
        return bool(self.top or self.pareto)

    def as_dict(self) -> dict[str, Any]:
        """The settings as JSON holds them."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        paths = {name: str(value) for name, value in values.items() if isinstance(value, Path)}
        weights = self.weights and list(self.weights)
        return values | paths | {"model": self.energy_model.name, "weights": weights}


def check_threads(threads: Any) -> int:
    if _whole("threads", threads) < 1:
        raise OptionError(f"threads must be 1 or more, not {threads!r}")
    return int(threads)


def _number(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not isfinite(value):
        raise OptionError(f"{name} must be a finite number, not {value!r}")
    return float(value)


def _positive(name: str, value: Any) -> float:
    if _number(name, value) <= 0:
        raise OptionError(f"{name} must be above 0, not {value!r}")
    return float(value)


def _whole(name: str, value: Any) -> int:
    if not isinstance(value, Integral):
        raise OptionError(f"{name} must be a whole number, not {value!r}")
    return int(value)


def _weights(values: Any) -> tuple[float, ...]:
    if isinstance(values, Real | str) or len(values) != 3:
        raise OptionError(f"weights are three numbers (energy, similarity, gaps), not {values!r}")
    weights = tuple(_number("each weight", value) for value in values)
    if min(weights) < 0 or max(weights) == 0:
        raise OptionError(f"weights must be 0 or more, and not all 0, not {values!r}")
    return weights
