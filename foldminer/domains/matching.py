"""Every stretch of one protein that some family explains better than the background does."""

import math
import threading
from bisect import bisect_right, insort
from collections import Counter, defaultdict
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from foldminer._numba.jit import kernel, step
from foldminer._numba.lanes import FLOAT_LANES, aligned
from foldminer.domains.forward import CELLS, INSERTED, forward, trace
from foldminer.domains.packing import PackedProfiles, end_prior
from foldminer.domains.seeds import SEED_RESIDUES
from foldminer.domains.shortlist import BITS_PER_DOUBLING, shortlist
from foldminer.sequences.aminos import BACKGROUND, UNKNOWN

LEAST_EVIDENCE = 9.0
"""In bits, for a candidate to be tried against a library that is not crowded."""
FURTHER_EVIDENCE = 3.0
"""How much more it needs where another match already has STRONG_BITS."""
STRONG_BITS = 30.0
SURE_EVIDENCE = 20.0
FAILURES, SURE_FAILURES = 20, 60
"""For each 300 residues, how many candidates may fail before those short of SURE_EVIDENCE are
dropped, and before all are. Only sequences of low complexity get that far. No one family may
fail more than FAILURES times."""
BY_START = attrgetter("start")
_SLACK = SEED_RESIDUES // 2
_KEPT_BLOCKS = 2**16
_scratch = threading.local()
_USUAL_COMPOSITION = 1000.0
"""The weight, in residues, of the belief that a stretch has the background composition."""
_BIAS_PRIOR_BITS = 8.0
"""How much less likely a stretch is to share only a family's composition, as in HMMER."""


class Match(NamedTuple):
    family: int
    bits: float
    start: int
    stop: int
    path: np.ndarray
    """The column of each residue from `start` up to `stop`, or INSERTED."""


@lru_cache(maxsize=1024)
def end_weights(length: int) -> np.ndarray:
    """For each residue, the prior that a domain starts there, and the Bayes factor of stopping."""
    prior = end_prior(np.arange(length), length)
    return np.stack([prior, prior[::-1] * length])


@step
def _log_rise(prior: float, count: int) -> float:
    """The log of how much likelier `count` draws are when each adds to a Dirichlet `prior`."""
    return math.lgamma(prior + count) - math.lgamma(prior) - count * math.log(prior)


@kernel
def _composition_bits(
    odds: np.ndarray, first_block: int, blocks: int, codes: np.ndarray, path: np.ndarray
) -> float:
    """What the match would score if the order of its residues meant nothing.

    That is the better of two accounts: the residues are drawn from the mean of their columns, as
    in HMMER, or they have some skewed composition of their own, as in a low-complexity region.
    """
    insertions = 0
    for column in path:
        insertions += column == INSERTED
    # A skewed loop does not count against a domain, unless the domain is little else.
    loops_count = 2 * insertions > len(path)
    as_columns = 0.0
    as_skewed = -_log_rise(_USUAL_COMPOSITION, len(path) - (0 if loops_count else insertions))
    for code in range(UNKNOWN):
        count, aligned, summed = 0, 0, float(insertions)
        for residue in range(len(path)):
            count += codes[residue] == code
            if path[residue] != INSERTED:
                aligned += codes[residue] == code
                lane, block = divmod(np.uint32(path[residue]), np.uint32(blocks))
                summed += odds[code, (first_block + block) * FLOAT_LANES + lane]
        as_columns += count * math.log(summed / len(path))
        as_skewed += _log_rise(
            _USUAL_COMPOSITION * BACKGROUND[code], count if loops_count else aligned
        )
    return max(as_columns, as_skewed) / math.log(2)


def _room(blocks: int) -> np.ndarray:
    """This thread's scratch for so many blocks, kept because fresh pages are slow to touch."""
    if blocks > _KEPT_BLOCKS:
        return aligned((blocks * CELLS,), np.float32)
    if not hasattr(_scratch, "cells"):
        _scratch.cells = aligned((_KEPT_BLOCKS * CELLS,), np.float32)
    return _scratch.cells


class Matcher:
    """The search of one protein. It owns its scratch arrays, so threads share nothing."""

    def __init__(self, packed: PackedProfiles, codes: np.ndarray, least_bits: float) -> None:
        self._packed, self._codes, self._least_bits = packed, codes, least_bits
        self._ends = end_weights(len(codes))
        self._explained = bytearray(len(codes))
        self.found: dict[int, list[Match]] = defaultdict(list)
        """Each family's matches, which never overlap, in order."""

    def search(self, crowding_bits: float) -> None:
        """Find the matches of at least `least_bits` round the seeds."""
        least = LEAST_EVIDENCE + BITS_PER_DOUBLING * crowding_bits
        failures, stretches = 0, 1 + len(self._codes) // 300
        by_family: Counter[int] = Counter()
        for evidence, (family, residue, diagonal) in shortlist(self._packed, self._codes, least):
            if failures >= stretches * (FAILURES if evidence < SURE_EVIDENCE else SURE_FAILURES):
                break
            if evidence < least + FURTHER_EVIDENCE and self._explained[residue]:
                continue
            if by_family[family] >= FAILURES or not self._follow(family, residue, diagonal):
                failures += 1
                by_family[family] += 1

    def matches(self) -> list[Match]:
        return [match for matches in self.found.values() for match in matches]

    def reach(self, family: int) -> tuple[int, int]:
        """The columns of a family's profile, and by how much more a match may stray."""
        columns = self._packed.blocks[family][1] * FLOAT_LANES
        return columns, 20 + columns // 3

    def free_stretch(self, matches: list[Match], residue: int) -> tuple[int, int]:
        """From the end of the last match that starts by `residue` to the start of the next."""
        place = bisect_right(matches, residue, key=BY_START)
        start = matches[place - 1].stop if place else 0
        return start, matches[place].start if place < len(matches) else len(self._codes)

    def _follow(self, family: int, residue: int, diagonal: int) -> bool:
        """Add matches round a seed until one covers it; the best may be a neighbouring repeat."""
        found, (columns, margin) = self.found[family], self.reach(family)
        while True:
            start, stop = self.free_stretch(found, residue)
            is_after, is_before = start > 0, stop < len(self._codes)
            if (is_after and residue < start + _SLACK) or (is_before and residue >= stop - _SLACK):
                return True
            start, stop = max(start, -diagonal - margin), min(stop, -diagonal + columns + margin)
            ends = self._ends[:, start:stop].copy()
            match = self.best_match(family, start, ends, self._least_bits)
            if match is None:
                return False
            insort(found, match, key=BY_START)
            if match.bits >= STRONG_BITS:
                self._explained[match.start : match.stop] = b"\1" * len(match.path)

    def best_match(self, family: int, start: int, ends: np.ndarray, least: float) -> Match | None:
        """In the stretch from `start` that `ends` covers, if it has `least` bits. See `forward`."""
        odds, moves = self._packed.odds, self._packed.moves
        first_block, blocks = self._packed.blocks[family]
        length = ends.shape[1]
        codes, cells = self._codes[start : start + length], _room(blocks * (length + 1))
        begins, path = np.empty((2, length)), np.empty(length, np.int32)
        bits, last = forward(odds, moves, first_block, blocks, codes, ends, cells, begins)
        if not bits >= least:
            return None
        first = trace(moves, first_block, blocks, last, cells, begins, path)
        path = path[first : last + 1]
        bias = _composition_bits(odds, first_block, blocks, codes[first:], path)
        bits -= begins[1, first] + np.logaddexp2(0, bias - _BIAS_PRIOR_BITS)
        match = Match(family, float(bits), start + first, start + last + 1, path)
        return match if bits >= least else None
