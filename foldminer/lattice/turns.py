"""Relative moves: each bond as a turn from the one before it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from foldminer.errors import InputError
from foldminer.lattice.geometry import Lattice


class Turtle(NamedTuple):
    """A frame of reference is a rotation of the lattice. Frame 0 heads along +x, with +z up."""

    letters: str
    turned: np.ndarray
    """The frame after each frame and turn."""
    headings: np.ndarray
    """The direction in which each frame heads."""


@cache
def turtle(lattice: Lattice) -> Turtle:
    if not lattice.turn_letters:
        raise InputError(f"the {lattice.name} lattice has no relative moves")
    bonds = lattice.cartesian(lattice.offsets)
    axes = lattice.dimensions
    maps = np.linalg.inv(bonds[:axes]) @ bonds[lattice.symmetries[:, :axes]]
    is_rotation = np.linalg.det(maps) > 0
    # The larger the trace, the smaller the angle; a turn is the least rotation that does it.
    order = np.argsort(-np.trace(maps[is_rotation], axis1=1, axis2=2).round(6), kind="stable")
    frames = lattice.symmetries[is_rotation][order]
    headings = frames[:, 0].tolist()
    turns = [headings.index(lattice.letters.index(move)) for move in lattice.turn_moves]
    number = {frame.tobytes(): index for index, frame in enumerate(frames)}
    turned = [[number[frame[frames[turn]].tobytes()] for turn in turns] for frame in frames]
    return Turtle(lattice.turn_letters, np.array(turned, np.uint8), frames[:, 0].copy())


def relative_moves(lattice: Lattice, directions: np.ndarray) -> str:
    """A letter for each bond but the first, of a walk that never steps straight back."""
    if len(directions) < 2:
        return ""
    letters, turned, headings = turtle(lattice)
    frames_after, directions_after = turned.tolist(), headings[turned].tolist()
    frame, moves = headings.tolist().index(directions[0]), []
    for direction in directions[1:].tolist():
        turn = directions_after[frame].index(direction)
        moves.append(letters[turn])
        frame = frames_after[frame][turn]
    return "".join(moves)
