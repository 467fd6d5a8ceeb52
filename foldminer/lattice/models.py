"""Energy models by name, from a matrix file, or from a dict or an array."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from foldminer._io.lines import Source, source_name
from foldminer.errors import InputError, OptionError
from foldminer.lattice.energy import AMINO_ACIDS, EnergyModel
from foldminer.lattice.matrices import Energies, given_matrix, read_matrix

ModelLike = Source | EnergyModel | Mapping[Any, Any] | ArrayLike

HYDROPHOBIC = "ACFILMVWY"
MODEL_NAMES = ("hp", "hpc", "hpnx", "hhpnx", "mj1985", "mj1996")
MAX_UNITS = 2**24
"""Energies are added as whole multiples of their common unit, which must stay below this."""
_CHARGED = {"P": "RHK", "N": "DE", "X": ""}
_CHARGES = {"PP": 1, "NN": 1, "PN": -1}
_MATRICES = Path(__file__).parent / "energies"


def get_model(name: ModelLike, hydrophobic: str | None = None) -> EnergyModel:
    """A built-in model by name, in any letter case, or that of a file, a dict or an array.

    `hydrophobic` lists the amino acids that count as H, in a model that has an H/P split.
    For "hmm" the model keeps the default split, and the pipeline makes the patterns.
    """
    if isinstance(name, EnergyModel):
        return name
    letters = _hydrophobic_letters(hydrophobic)
    if isinstance(name, str) and name.lower() in MODEL_NAMES:
        model = _built_in(name.lower(), letters)
    elif isinstance(name, Mapping | list | tuple) or hasattr(name, "shape"):
        model = _from_user("custom", given_matrix(name), letters, "the model")
    elif (path := Path(str(name)).expanduser()).exists() and not path.is_dir():
        status = path.stat()
        version = (status.st_ino, status.st_mtime_ns, status.st_size)
        model = _from_file(path, letters, version if path.is_file() else None)
    else:
        raise OptionError(
            f"unknown model {str(name)!r}; choose from {', '.join(MODEL_NAMES)}, "
            "or give the path of a matrix file"
        )
    if hydrophobic is not None and not (model.name == "hpc" or is_hp(model)):
        raise OptionError(
            f"--hydrophobic means nothing to the model {model.name}; "
            "it sets the split of hp, hpc and matrices over H and P"
        )
    return model


def is_hp(model: EnergyModel) -> bool:
    """Whether a model's letters are H and P alone, whatever its energies."""
    return model.letters in ("HP", "PH")


def _hydrophobic_letters(text: str | None) -> str:
    if text is None or str(text).lower() == "hmm":
        return HYDROPHOBIC
    letters = set(re.sub(r"[\s,]", "", "".join(text).upper()))
    if not letters or not letters <= set(AMINO_ACIDS):
        raise OptionError(f"--hydrophobic takes hmm or letters among {AMINO_ACIDS}, not {text!r}")
    return "".join(sorted(letters))


@lru_cache
def _built_in(name: str, hydrophobic: str) -> EnergyModel:
    match name:
        case "hp":
            return _by_classes(name, {"H": hydrophobic, "P": ""}, {"HH": -1})
        case "hpc":
            pairs = {"HH": -1, "HC": -1, "CC": -5}
            return _by_classes(name, {"H": hydrophobic, "C": "C", "P": ""}, pairs)
        case "hpnx":
            return _by_classes(name, {"H": "AVGILMFPW", **_CHARGED}, {"HH": -4, **_CHARGES})
        case "hhpnx":
            pairs = {"hh": 2, "hH": -4, "HH": -3, **_CHARGES}
            return _by_classes(name, {"h": "AV", "H": "GILMFPW", **_CHARGED}, pairs)
    return _by_matrix(name, read_matrix(_MATRICES / f"{name}.tsv"), hydrophobic)


@lru_cache
def _from_file(path: Path, hydrophobic: str, _version: object) -> EnergyModel:
    """`_version` makes the cache notice an edited file. A pipe has none: it is read once."""
    name = f"./{path.name}" if path.name.lower() in MODEL_NAMES else path.name
    return _from_user(name, read_matrix(path), hydrophobic, source_name(path))


def _from_user(name: str, pairs: Energies, hydrophobic: str, source: str) -> EnergyModel:
    model = _by_matrix(name, pairs, hydrophobic)
    if max(abs(energy) for row in model.energies for energy in row) >= MAX_UNITS * model.unit:
        raise InputError(
            f"{source}: the energies have too many digits to be added exactly; round "
            "them so that the largest has at most 7 digits, and the others no more decimals than it"
        )
    return model


def _by_matrix(name: str, pairs: Energies, hydrophobic: str) -> EnergyModel:
    """The letters say what a matrix is over: amino acids, H and P, or classes of its own."""
    letters = "".join(sorted({pair[0] for pair in pairs}))
    if letters == "HP":
        return _by_classes(name, {"H": hydrophobic, "P": ""}, pairs)
    if set(AMINO_ACIDS) <= set(letters):
        return _by_classes(name, {acid: acid for acid in AMINO_ACIDS + "X"}, pairs)
    return EnergyModel(name, letters, _square(letters, pairs), classes="")


def _by_classes(name: str, members: dict[str, str], pairs: Energies) -> EnergyModel:
    """Later classes take precedence, and the last is everything else."""
    letters = "".join(members)
    class_of = {acid: letter for letter, acids in members.items() for acid in acids}
    classes = "".join(class_of.get(acid, letters[-1]) for acid in AMINO_ACIDS + "X")
    return EnergyModel(name, letters, _square(letters, pairs), classes)


def _square(letters: str, pairs: Energies) -> tuple[tuple[float, ...], ...]:
    """Unlisted pairs score 0."""
    return tuple(tuple(pairs.get(a + b, pairs.get(b + a, 0)) for b in letters) for a in letters)
