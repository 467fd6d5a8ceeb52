"""The absolute moves of LatPack and CPSP-tools, as their BIU library defines them."""

import numpy as np

from foldminer.errors import InputError
from foldminer.lattice import Lattice
from foldminer.lattice.catalogue import CUBIC, FCC, SQUARE
from foldminer.lattice.tracing import BROKEN

# By direction. R is +y on the square and cubic lattices, but -y on FCC.
_MOVES = {
    SQUARE: ("F", "R", "B", "L"),
    CUBIC: ("F", "R", "U", "B", "L", "D"),
    FCC: ("FL", "FU", "LU", "FR", "FD", "LD", "BR", "BD", "RD", "BL", "BU", "RU"),
}


def moves(lattice: Lattice) -> tuple[str, ...]:
    """The move of each direction."""
    if lattice not in _MOVES:
        raise InputError(
            f"LatPack's moves are for the square, cubic and fcc lattices, not {lattice.name}"
        )
    return _MOVES[lattice]


def directions(letters: np.ndarray, lattice: Lattice) -> np.ndarray:
    """The directions, or `BROKEN`, of rows of letters as bytes."""
    names = moves(lattice)
    size = len(names[0])
    if letters.shape[1] % size:
        raise InputError(
            f"LatPack's moves on the {lattice.name} lattice have {size} letters each, "
            f"but there are {letters.shape[1]} letters"
        )
    written = np.frombuffer(letters.tobytes().upper(), f"S{size}")
    found = np.full(len(written), BROKEN, np.uint8)
    for direction, name in enumerate(names):
        found[written == name.encode()] = direction
    return found.reshape(len(letters), -1)
