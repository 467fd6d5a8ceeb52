"""The search by faces: decide what lies beside each H, and count the faces that go to waste."""

from collections.abc import Iterator

import numpy as np

from foldminer._numba.bits import copy_record, unsigned
from foldminer._numba.jit import kernel
from foldminer._numba.lanes import aligned
from foldminer.exact.faces.choices import ESCAPED, split
from foldminer.exact.faces.narrowing import Desk, narrow, new_desk
from foldminer.exact.faces.partial import LONGEST, PARTIAL, Aim, aim_for, lines_of, recentre
from foldminer.exact.faces.starts import starts
from foldminer.exact.faces.window import SITES
from foldminer.lattice import Chain, Conformation
from foldminer.lattice.budget import Budget
from foldminer.runner.race import Task, slice_size

_SHORTEST = 3
_GOING, _FOUND = 0, 1
_IN_HAND = 0
"""The slot of the pile that holds the partial fold being split."""
_DIRECTIONS = {(1, 1): 0, (1, -1): 1, (-1, -1): 2, (-1, 1): 3}
_NODE_WORK, _START_WORK, _RECENTRE_WORK = 12, 2000, 4000
_LARGE_LOG_WORK = 15
"""From here on, the search is cut into shares for the threads."""
_SHARES = 200


class Overflow:
    """What a search gives in place of an answer if a partial fold is too wide for the window."""


class FaceSearch:
    """Looks for folds of a given energy, where a contact within the mask `group` gains `gain`."""

    def __init__(self, chain: Chain, group: int, gain: int, budget: Budget) -> None:
        self.gain = gain
        self._lattice, self._length = chain.lattice, len(chain)
        self._group = group
        self._budget = budget

    def covers(self, _energy: int) -> bool:
        return _SHORTEST <= self._length <= LONGEST

    def expected_log_work(self, energy: int) -> float:
        """Fitted to random and repetitive chains. Waste costs most on the side that has less."""
        less, more = sorted(self._aim(energy).waste)
        size = 0.14 * self._length + 0.18 * self._group.bit_count()
        return 1.4 + size + 1.42 * less + 0.36 * more

    def tasks(self, energy: int) -> Iterator[Task[Conformation | Overflow]]:
        """Between them they find a fold with `energy` or less, if there is one."""
        aim = self._aim(energy)
        partials = starts(aim)
        if self.expected_log_work(energy) < _LARGE_LOG_WORK:
            yield self._task(aim, partials)
        else:
            yield from (self._task(aim, share) for share in _shares(aim, partials))

    def _aim(self, energy: int) -> Aim:
        return aim_for(self._group, self._length, -(energy // self.gain))

    def _task(self, aim: Aim, partials: np.ndarray) -> Task[Conformation | Overflow]:
        desk, pile, top = new_desk(), _new_pile(aim), 1 + len(partials)
        pile[1:top] = partials
        yield _START_WORK
        while top > 1:
            allowance = slice_size(self._budget) // _NODE_WORK + 1
            status, top, nodes = _explore(aim, desk, pile, top, allowance)
            yield _NODE_WORK * nodes + _RECENTRE_WORK * (status == ESCAPED)
            if status == _FOUND:
                return self._conformation(pile[_IN_HAND])
            if status == ESCAPED:
                if not recentre(pile[_IN_HAND], desk.wanted):
                    return Overflow()
                pile[top], top = pile[_IN_HAND], top + 1
        return None

    def _conformation(self, partial: np.void) -> Conformation:
        steps = np.diff(lines_of(partial)).T.tolist()
        directions = [_DIRECTIONS[one, other] for one, other in steps]
        return Conformation.from_directions(self._lattice, np.array(directions))


def _new_pile(aim: Aim) -> np.ndarray:
    """The cases of a split wait under those of a later one only if that placed a residue."""
    return aligned((SITES * aim.residues.bit_count(),), PARTIAL)


def _shares(aim: Aim, partials: np.ndarray) -> np.ndarray:
    """Split all the partial folds until there are enough, in the order that one pile gives."""
    desk, pile = new_desk(), _new_pile(aim)
    for _ in range(aim.residues.bit_count()):
        if not 0 < len(partials) < _SHARES:
            break
        cases = []
        for partial in partials:
            pile[1] = partial
            status, top, _ = _explore(aim, desk, pile, 2, 1)
            cases.append((pile[1:top] if status == _GOING else np.array([partial])).tobytes())
        partials = np.frombuffer(b"".join(cases), PARTIAL)
    return partials[::-1, None]


@kernel
def _explore(
    aim: Aim, desk: Desk, pile: np.ndarray, top: int, allowance: int
) -> tuple[int, int, int]:
    """Search depth first. Returns the status, the pile's height and the partial folds taken off."""
    taken, in_hand = 0, pile[_IN_HAND]
    while top > 1 and taken < allowance:
        top, taken = top - 1, taken + 1
        if narrow(aim, pile[unsigned(top)], desk):
            copy_record(pile[unsigned(top)], in_hand)
            if in_hand.placed == aim.residues:
                return _FOUND, top, taken
            height = split(aim, in_hand, desk, pile, top)
            if height == ESCAPED:
                return ESCAPED, top, taken
            top = height
    return _GOING, top, taken
