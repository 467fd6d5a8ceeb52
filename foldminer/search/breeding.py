"""What the GA's operators are given and return, and how a long chain grows in pieces."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from random import Random

import numpy as np

from foldminer.lattice.recipes import Recipe
from foldminer.search.core.boxes import trace
from foldminer.search.problem import Problem

PIECE = 500
"""The most residues that one beam grows, which bounds its memory and its wait for Ctrl-C."""
NOTHING = np.zeros(0, np.uint8)

_STEP_BACK = 16
_SHORTEST_PIECE = 40


@dataclass
class Breeding:
    """The making of one offspring. It shares nothing that changes, so any thread may do it."""

    problem: Problem
    recipe: Recipe
    random: Random
    width: int
    mother: np.ndarray
    father: np.ndarray
    """Both are NOTHING for a seed."""
    energy: int
    """The mother's."""
    work: int = 0


Operator = Callable[[Breeding], np.ndarray | None]
"""Gives the directions of a fold, or None if no chain got through."""


def in_pieces(
    problem: Problem, piece: int, overlap: int, grow: Callable[[np.ndarray, int], np.ndarray | None]
) -> np.ndarray:
    """Grow a chain in even pieces of at most `piece` residues.

    `grow(directions, length)` lengthens a walk. The last `overlap` residues of a piece are
    dropped, as they were placed with no regard to those that follow. When a piece finds no way
    through, the next is shorter and starts a little further back; if that fails too, it starts
    from open ground. The walk up to there is never given up, so growth always comes to an end.
    """
    length, directions = len(problem.chain), NOTHING
    size, failed, safe = piece, False, 0
    while len(directions) < length - 1:
        problem.checkpoint()
        left = length - len(directions)
        end = min(len(directions) + ceil(left / ceil(left / size)) + overlap, length)
        if (grown := grow(directions, end)) is not None:
            directions = grown if end == length else grown[: len(grown) - overlap]
            size, failed = min(2 * size, piece), False
            continue
        if failed:
            directions = _to_open_ground(problem, directions)[: length - 1]
            safe = len(directions)
        else:
            directions = directions[: max(len(directions) - _STEP_BACK, safe)]
        size, failed = max(size // 2, _SHORTEST_PIECE), True
    return directions


def _to_open_ground(problem: Problem, directions: np.ndarray) -> np.ndarray:
    """Cut a walk where it reaches furthest in its first direction, and step on that way."""
    reach = trace(problem.chain.lattice, directions)[:, 0]
    furthest = np.flatnonzero(reach == reach.max())[-1]
    return np.concatenate([directions[:furthest], np.zeros(2, np.uint8)])
