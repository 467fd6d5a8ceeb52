"""Notes on how long proofs stand, few enough for a log file."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock

from foldminer._io.text import note, printable
from foldminer._io.tsv import tsv_cell
from foldminer._numba.jit import clock
from foldminer.exact.watching import Standing
from foldminer.sequences import Record

_QUIET_SECONDS = 2
"""Before a proof's first note, and between two."""
_OUT_OF_REACH_SECONDS = 3600
_MOST_REMEMBERED = 1000


@dataclass
class _Proof:
    began: float
    noted: float = 0
    """The seconds after which the last note came."""
    shown: tuple[float, float, bool] | None = None
    has_warned: bool = False


class ProofNotes:
    """A note comes when the energy or the bound has moved, or the time has doubled."""

    def __init__(self, is_timed: bool, now: Callable[[], float] = clock) -> None:
        self._is_timed, self._now = is_timed, now
        self._proofs: dict[tuple[str, str], _Proof] = {}
        self._lock = Lock()

    def __call__(self, record: Record, standing: Standing) -> None:
        with self._lock:
            key = (record.id, record.sequence)
            proof = self._proofs.pop(key, None) or _Proof(self._now())
            self._proofs[key] = proof  # last, so that finished proofs come first
            if len(self._proofs) > _MOST_REMEMBERED:
                del self._proofs[next(iter(self._proofs))]
            self._tell(printable(record.id, 60), proof, standing)

    def _tell(self, name: str, proof: _Proof, standing: Standing) -> None:
        seconds = self._now() - proof.began
        state = (standing.energy, standing.lower_bound, standing.folds is None)
        is_news = state != proof.shown or seconds >= 2 * proof.noted
        if seconds < proof.noted + _QUIET_SECONDS or not is_news:
            return
        proof.noted, proof.shown = seconds, state
        rest = f"bound {tsv_cell(standing.lower_bound)}"
        if standing.folds is not None:
            rest = f"proven; {standing.folds:,} folds so far"
        note(f"{name}: after {seconds:,.0f} s, energy {tsv_cell(standing.energy)}, {rest}")
        is_far = max(standing.expected_seconds, seconds) > _OUT_OF_REACH_SECONDS
        if is_far and not (self._is_timed or proof.has_warned):
            proof.has_warned = True
            job = "a proof" if standing.folds is None else "finding all the folds"
            note(f"{name}: {job} looks out of reach; --time sets a limit and keeps what is found")
