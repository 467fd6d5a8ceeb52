"""What the pictures of a fold have in common: its caption, and a colour for each residue."""

from typing import NamedTuple

import numpy as np

from foldminer.lattice.models import HYDROPHOBIC
from foldminer.output.structure import Placed
from foldminer.results.trajectory import Trajectory


class Kind(NamedTuple):
    label: str
    colour: str
    ansi: str
    is_hydrophobic: bool = False


# Orange against blue stays apart for colour-blind readers, and differs in lightness for print.
_HYDROPHOBIC = Kind("hydrophobic", "#d9590d", "1;38;5;208", True)
_SMALL = Kind("small hydrophobic", "#f5b26b", "1;38;5;222", True)
_CYSTEINE = Kind("cysteine", "#f2c62c", "1;38;5;220", True)
_POLAR = Kind("polar", "#a9cfee", "38;5;74")
_POSITIVE = Kind("positive", "#2f6fc0", "38;5;33")
_NEGATIVE = Kind("negative", "#a8438f", "38;5;170")
_NEUTRAL = Kind("neutral", "#cbd5df", "38;5;246")
_OTHERS = (_POSITIVE, _CYSTEINE, _NEGATIVE, _POLAR, _SMALL, _NEUTRAL)

_HP = {"H": _HYDROPHOBIC, "C": _CYSTEINE, "P": _POLAR}
_HPNX = {"H": _HYDROPHOBIC, "h": _SMALL, "P": _POSITIVE, "N": _NEGATIVE, "X": _NEUTRAL}
_ACIDS = {
    **dict.fromkeys(HYDROPHOBIC, _HYDROPHOBIC),
    **dict.fromkeys("RHK", _POSITIVE),
    **dict.fromkeys("DE", _NEGATIVE),
    **dict.fromkeys("GNPQSTX", _NEUTRAL),
}
_BY_MODEL = {"hp": _HP, "hpc": _HP, "hpnx": _HPNX, "hhpnx": _HPNX}
_BY_MODEL |= {"mj1985": _ACIDS, "mj1996": _ACIDS}


def kinds(fold: Placed | Trajectory) -> dict[str, Kind]:
    """The kind of each letter in a fold's pattern, in the order of a legend."""
    letters = set(fold.pattern)
    scheme = _BY_MODEL.get(fold.model)
    if scheme is None and letters <= {"H", "P"}:
        scheme = _HP
    elif scheme is None and letters <= set(_ACIDS) and len(letters) > len(_OTHERS):
        scheme = _ACIDS
    elif scheme is None:
        scheme = {
            letter: _OTHERS[index % len(_OTHERS)]._replace(label=letter, is_hydrophobic=False)
            for index, letter in enumerate(sorted(letters))
        }
    return {letter: kind for letter, kind in scheme.items() if letter in letters}


def hydrophobic_contacts(fold: Placed) -> np.ndarray:
    """The contacts that pictures draw. All of them would hide the core."""
    letters = [ord(letter) for letter, kind in kinds(fold).items() if kind.is_hydrophobic]
    is_hydrophobic = np.isin(np.frombuffer(fold.pattern.encode(), np.uint8), letters)
    contacts = fold.conformation.contacts
    return contacts[is_hydrophobic[contacts].all(axis=1)]


def caption(fold: Placed) -> list[str]:
    """The facts that go under a fold's id."""
    length = len(fold.pattern)
    within = f" in {box}" if (box := getattr(fold, "box", None)) else ""
    proven = f" (optimal{within})" if getattr(fold, "optimal", False) else ""
    return [
        f"energy {fold.energy:.12g}{proven}",
        f"{length:,} residue{'s' * (length != 1)}",
        f"{fold.conformation.lattice.name} lattice",
        fold.model,
    ]
