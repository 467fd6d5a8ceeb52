"""The order in which residues are threaded through a core: those most likely to fail first.

Threading starts at one stretch of H and spreads from it, a loop and a stretch at a time. A long
loop has many paths and seldom fails, so it is leapt over, and laid after the last H. Strays can
go almost anywhere, so they wait for the core unless a very short loop ties them down.
"""

from itertools import pairwise

import numpy as np

from foldminer.exact.cores.counters import H_ROLE, P_ROLE, STRAY_ROLE
from foldminer.exact.groups import integer_record, stretches

_MOVE = integer_record("residue role anchor goal strays_left")
"""Place `residue` within chain reach of `anchor`, and of `goal` unless that is -1. `strays_left`
counts the strays still to place after this move, and is -1 before the first."""

_LONGEST_WALKED_LOOP, _LONGEST_TYING_LOOP = 4, 2
_LOOP_TIGHTNESS = (0, 6, 3, 2, 1)
"""How well a loop of each length prunes."""
_FADING = 0.8
"""How much less a loop counts for each bond between it and a stretch."""


def core_plan(core: int, length: int) -> np.ndarray:
    """Moves that place the core and its short loops, which every fold with that core has."""
    return np.array(_Planner(core, 0, length).moves, _MOVE)


def whole_plan(core: int, strays: int, length: int) -> np.ndarray:
    """Moves that place every residue."""
    planner = _Planner(core, strays, length)
    planner.place_loops()
    return np.array(planner.moves, _MOVE)


class _Planner:
    def __init__(self, core: int, strays: int, length: int) -> None:
        self._core, self._strays, self._length = core, strays, length
        self._placed = 0
        self.moves: list[tuple[int, ...]] = []
        spans = spans_of(core)
        first, last = spans.pop(_tightest(spans))
        self._add(first, -1, -1)
        self._walk(first, last, -1)
        self._spread(spans + spans_of(strays))

    def place_loops(self) -> None:
        gaps = spans_of(((1 << self._length) - 1) & ~self._placed)
        for first, last in sorted(gaps, key=lambda gap: (self._is_tail(gap), gap[1] - gap[0])):
            if first == 0:
                self._walk(last + 1, 0, -1)
            else:
                self._walk(first - 1, last, self._nearest(last, 1))

    def _is_tail(self, gap: tuple[int, int]) -> bool:
        return gap[0] == 0 or gap[1] == self._length - 1

    def _spread(self, spans: list[tuple[int, int]]) -> None:
        """Take the stretches one by one, each time the one nearest to a placed residue."""
        while spans:
            *_, tip, near, far = min(
                (self._must_wait(tip, near), abs(near - tip), tip, near, far)
                for first, last in spans
                for near, far, way in ((first, last, -1), (last, first, 1))
                if (tip := self._nearest(near, way)) >= 0
            )
            spans.remove((min(near, far), max(near, far)))
            way = 1 if near > tip else -1
            goal = self._nearest(far, way)
            if self._is_short_loop(tip, near):
                self._walk(tip, far, goal)
            else:
                self._add(near, tip, tip if (self._core >> near) & 1 else goal)
                self._walk(near, far, goal)
            if goal >= 0 and self._is_short_loop(far, goal):
                self._walk(far, goal - way, goal)

    def _must_wait(self, tip: int, near: int) -> bool:
        return bool((self._strays >> near) & 1) and abs(near - tip) - 1 > _LONGEST_TYING_LOOP

    def _is_short_loop(self, one: int, other: int) -> bool:
        between = (1 << max(one, other)) - (2 << min(one, other))
        return between.bit_count() <= _LONGEST_WALKED_LOOP and not between & self._strays

    def _nearest(self, residue: int, way: int) -> int:
        """The first placed residue beyond this one along the chain, or -1."""
        if way < 0:
            return (self._placed & ((1 << residue) - 1)).bit_length() - 1
        later = (self._placed >> residue) << residue
        return (later & -later).bit_length() - 1

    def _walk(self, tip: int, end: int, goal: int) -> None:
        """Bond by bond from `tip`, which is placed already, to `end`."""
        way = 1 if end > tip else -1
        for residue in range(tip + way, end + way, way):
            self._add(residue, residue - way, goal)

    def _add(self, residue: int, anchor: int, goal: int) -> None:
        bit = 1 << residue
        bonded = ((bit << 1) | (bit >> 1)) & ((1 << self._length) - 1)
        if bit & self._core:
            role = H_ROLE + (bonded & ~self._core).bit_count()
        else:
            role = STRAY_ROLE if bit & self._strays else P_ROLE + (bonded & self._core).bit_count()
        self._placed |= bit
        left = (self._strays & ~self._placed).bit_count() if self._strays & self._placed else -1
        self.moves.append((residue, role, anchor, goal, left))


def spans_of(group: int) -> list[tuple[int, int]]:
    """The first and last residue of each stretch."""
    return [
        (part.bit_length() - part.bit_count(), part.bit_length() - 1) for part in stretches(group)
    ]


def _tightest(spans: list[tuple[int, int]]) -> int:
    """The stretch that has the most short loops near it."""
    loops = [
        (before[1], after[0], _LOOP_TIGHTNESS[after[0] - before[1] - 1])
        for before, after in pairwise(spans)
        if after[0] - before[1] <= len(_LOOP_TIGHTNESS)
    ]
    scores = [
        sum(tight * _FADING ** max(last - start, stop - first) for start, stop, tight in loops)
        for first, last in spans
    ]
    return scores.index(max(scores))
