"""What the GA asks of a guide and its operators, and how a long chain grows in pieces."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from random import Random

import numpy as np

from foldminer._numba.bits import random_state
from foldminer.lattice.geometry import follow
from foldminer.lattice.grid import CLASH
from foldminer.lattice.pull import Relaxation, relax
from foldminer.lattice.recipes import Recipe
from foldminer.search.problem import Problem

PIECE = 500
"""The most residues that one beam grows, which bounds its memory and its wait for Ctrl-C."""
MOST_STEPS = 4_000_000
"""Children in one beam, or pull moves in one call, so that Ctrl-C does not wait long."""
NOTHING = np.zeros(0, np.uint8)

_STEP_BACK = 16
_SHORTEST_PIECE = 40
_USUAL_SLACK = 0.5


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
"""Gives the directions of a fold, or None if no chain got through. It draws only on
`breeding.random`, leaves the parents as they are, and adds what it did to `breeding.work`."""


def polish(breeding: Breeding, directions: np.ndarray, pulls: int = 0) -> int | None:
    """Improve a fold in place by that many moves, and give its energy; None if it clashes."""
    problem, recipe = breeding.problem, breeding.recipe
    hot, cold = (temperature * problem.contact for temperature in recipe.temperatures)
    schedule = Relaxation(pulls, hot, cold, float(recipe.reversals))
    energy = relax(problem.grid, directions, schedule, random_state(breeding.random))
    breeding.work += (pulls + len(directions)) // 2
    return None if energy == CLASH else energy - problem.bond_energy


@dataclass(frozen=True)
class Guide:
    """One way of growing folds, as the GA sees it."""

    seed: Operator
    operators: tuple[Operator, ...]
    """Those that need parents. Recipes call them by their functions' names."""
    evaluate: Callable[[Breeding, np.ndarray], int | None] = polish
    """The energy of what an operator gave, which it may improve in place first."""
    odds: Callable[[Problem], float] = lambda _: 1
    """Up to 1: how well it suits a chain, before any fold is known."""
    slack: Callable[[int], float] = lambda _: _USUAL_SLACK
    """By length: the contacts by which its best fold may lag before it gets fewer seeds."""


def in_pieces(
    problem: Problem, piece: int, overlap: int, grow: Callable[[np.ndarray, int], np.ndarray | None]
) -> np.ndarray:
    """Grow a chain in even pieces of at most `piece` residues.

    `grow(directions, length)` lengthens a walk. The last `overlap` residues of a piece are
    dropped, as they were placed with no regard to those that follow. When a piece finds no way
    through, the next is shorter and starts a little further back; if that fails too, it starts
    from open ground. The walk up to there is never given up, so growth always comes to an end.
    """
    length = len(problem.chain)
    directions = NOTHING
    size, failed = piece, False
    safe = 0  # bonds up to open ground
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
    lattice = problem.chain.lattice
    reach = follow(lattice.primitive_offsets, directions)[:, 0]
    furthest = np.flatnonzero(reach == reach.max())[-1]
    return np.concatenate([directions[:furthest], lattice.straight(furthest + 2)[-2:]])
