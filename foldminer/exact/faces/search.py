"""The search by faces: decide what lies beside each H, and count the faces that go to waste."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from foldminer._numba.bits import copy_record, unsigned
from foldminer._numba.jit import kernel
from foldminer._numba.lanes import aligned
from foldminer.exact.faces.bitboards import SITES
from foldminer.exact.faces.choices import NEAR_BORDER, split
from foldminer.exact.faces.narrowing import Scratch, narrow, new_scratch
from foldminer.exact.faces.partial import LONGEST, PARTIAL, Target, lines_of, recentre, target_for
from foldminer.exact.faces.starts import starts
from foldminer.exact.groups import LARGE_LOG_WORK, HpSearch
from foldminer.lattice import Conformation
from foldminer.runner.race import Task, slice_size

_SHORTEST = 3
_GOING, _FOUND = 0, 1
_CURRENT = 0
"""The slot of the stack that holds the partial fold being split."""
_STEPS = [[1, 1], [1, -1], [-1, -1], [-1, 1]]  # in lines, by direction
_NODE_WORK, _START_WORK, _RECENTRE_WORK = 12, 2000, 4000
_PARTS = 200


class LogWork(NamedTuple):
    """What each adds to the logarithm of the work, as training/fit_proofs.py fits it."""

    constant: float = 1.4
    residue: float = 0.14
    h: float = 0.18
    lesser_waste: float = 1.42
    greater_waste: float = 0.36


class Overflow:
    """What a search gives in place of an answer if a partial fold is too wide for the region."""


class FaceSearch(HpSearch):
    weights = LogWork()

    def covers(self, _energy: int) -> bool:
        return _SHORTEST <= self._length <= LONGEST

    def expected_log_work(self, energy: int) -> float:
        each = self.weights
        less, more = sorted(self._target(energy).waste)
        size = each.residue * self._length + each.h * self.group.bit_count()
        return each.constant + size + each.lesser_waste * less + each.greater_waste * more

    def tasks(self, energy: int) -> Iterator[Task[Conformation | Overflow]]:
        """Between them they find a fold with `energy` or less, if there is one."""
        target = self._target(energy)
        is_large = self.expected_log_work(energy) >= LARGE_LOG_WORK
        for partials in _parts(target, starts(target)) if is_large else [starts(target)]:
            yield self._task(target, partials)

    def _target(self, energy: int) -> Target:
        return target_for(self.group, self._length, -(energy // self.gain))

    def _task(self, target: Target, partials: np.ndarray) -> Task[Conformation | Overflow]:
        scratch, stack = new_scratch(), _new_stack(target)
        top = 1 + len(partials)
        stack[1:top] = partials
        yield _START_WORK
        while top > 1:
            allowance = slice_size(self._budget) // _NODE_WORK + 1
            status, top, nodes = _explore(target, scratch, stack, top, allowance)
            yield _NODE_WORK * nodes + _RECENTRE_WORK * (status == NEAR_BORDER)
            if status == _FOUND:
                steps = np.diff(lines_of(stack[_CURRENT])).T.tolist()
                directions = np.array([_STEPS.index(step) for step in steps])
                fold = Conformation.from_directions(self._lattice, directions)
                if not (self.on_fold and self.on_fold(fold)):
                    return fold
            if status == NEAR_BORDER:
                if not recentre(stack[_CURRENT], scratch.wanted):
                    return Overflow()
                stack[top] = stack[_CURRENT]
                top += 1
        return None


def _new_stack(target: Target) -> np.ndarray:
    """The cases of a split wait under those of a later one only if that placed a residue."""
    return aligned((SITES * target.residues.bit_count(),), PARTIAL)


def _parts(target: Target, partials: np.ndarray) -> np.ndarray:
    """Split all the partial folds until there are enough, in the order that one stack gives."""
    scratch, stack = new_scratch(), _new_stack(target)
    for _ in range(target.residues.bit_count()):
        if not 0 < len(partials) < _PARTS:
            break
        cases = []
        for partial in partials:
            stack[1] = partial
            status, top, _ = _explore(target, scratch, stack, 2, 1)
            cases.append((stack[1:top] if status == _GOING else np.array([partial])).tobytes())
        partials = np.frombuffer(b"".join(cases), PARTIAL)
    return partials[::-1, None]


@kernel
def _explore(
    target: Target, scratch: Scratch, stack: np.ndarray, top: int, allowance: int
) -> tuple[int, int, int]:
    """Search depth first. Returns the status, the new top and the partial folds taken off."""
    current = stack[_CURRENT]
    taken = 0
    while top > 1 and taken < allowance:
        top -= 1
        taken += 1
        if narrow(target, stack[unsigned(top)], scratch):
            copy_record(stack[unsigned(top)], current)
            if current.placed == target.residues:
                return _FOUND, top, taken
            height = split(target, current, scratch, stack, top)
            if height == NEAR_BORDER:
                return NEAR_BORDER, top, taken
            top = height
    return _GOING, top, taken
