"""The turns and bit strings of Qiskit's protein folding (Robert et al. 2021), without side chains.

A turn is a direction of the diamond lattice, less 4 on every second bond. A bit string is read
from the right: two bits for each turn, then one for each pair of residues that could touch. It
leaves out what symmetry settles: the first two turns, 1 and 0, and that the third is odd.
"""

import numpy as np

from foldminer.errors import InputError
from foldminer.lattice import Conformation, Lattice
from foldminer.lattice.catalogue import DIAMOND
from foldminer.lattice.tracing import BROKEN

_FIRST_TURNS = (1, 0)
_NEAREST_CONTACT = 5


def check_lattice(lattice: Lattice | None) -> None:
    if lattice is not None and lattice != DIAMOND:
        raise InputError(f"Qiskit's turns are for the diamond lattice, not {lattice.name}")


def directions(turns: np.ndarray) -> np.ndarray:
    """The directions, or `BROKEN`, of rows of turns."""
    halves = np.arange(turns.shape[1]) % 2
    return np.where((turns >= 0) & (turns < 4), turns + 4 * halves, BROKEN).astype(np.uint8)


def bit_counts(length: int) -> range:
    """From the bits of the turns alone to those of a whole result."""
    turn_bits = 2 * (length - 3) - 1
    pairs = sum(range(length - _NEAREST_CONTACT, 0, -2))
    return range(turn_bits, turn_bits + pairs + 1) if turn_bits > 0 else range(0)


def turns_of_bits(bits: np.ndarray, length: int) -> np.ndarray:
    """Rows of turns from rows of 0 and 1. The bits of the contacts are only claims, and unread."""
    counts = _checked_counts(length)
    if bits.shape[1] not in counts:
        raise InputError(
            f"Qiskit's bit string for {length} residues without side chains has {counts[-1]} bits "
            f"({counts[0]} of them for the turns), not {bits.shape[1]}"
        )
    if ((bits != 0) & (bits != 1)).any():
        raise InputError("a bit string has only 0 and 1")
    whole = np.insert(bits[:, ::-1][:, : counts[0]], 1, 1, axis=1)
    first = np.tile(_FIRST_TURNS, (len(bits), 1))
    return np.hstack([first, 2 * whole[:, ::2] + whole[:, 1::2]])


def turns(shape: Conformation) -> list[int]:
    """Of the image of the fold, perhaps a mirror image, that starts as Qiskit's folds do."""
    check_lattice(shape.lattice)
    images = (DIAMOND.symmetries[:, DIAMOND.from_origin(shape.directions)] % 4).tolist()
    start = list(_FIRST_TURNS[: len(shape.moves)])
    usual = [one for one in images if one[:2] == start and one[2:3] != [2]]
    as_given = (shape.directions % 4).tolist()
    return as_given if as_given in usual else usual[0]


def bit_string(shape: Conformation) -> str:
    length = len(shape.points)
    bits = "".join(f"{turn:02b}" for turn in turns(shape)[2:])
    _checked_counts(length)
    touching = set(map(tuple, shape.contacts.tolist()))
    pairs = ((i, j) for i in range(length) for j in range(i + _NEAREST_CONTACT, length, 2))
    return (bits[0] + bits[2:] + "".join("01"[pair in touching] for pair in pairs))[::-1]


def _checked_counts(length: int) -> range:
    if not (counts := bit_counts(length)):
        raise InputError(f"Qiskit's bit strings are for 4 residues or more, not {length}")
    return counts
