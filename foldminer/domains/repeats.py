"""Tandem repeats: the copies that stand beside a domain, and that seeds alone would miss.

In a long protein a short copy is too weak to be found anywhere, and seeds of neighbouring copies
run together. Next to a known copy, both its family and its place are expected.
"""

from bisect import insort
from functools import lru_cache
from itertools import islice, product

import numpy as np

from foldminer.domains.matching import BY_START, Match, Matcher, end_weights
from foldminer.domains.packing import end_prior

NEIGHBOUR_BITS = 6.0
"""The prior log-odds that a family gains beside one of its own domains. At 9, unrelated flanks
begin to pass."""
FURTHEST_COPIES = 3
"""How far to look once a domain is known to repeat, so that one worn copy ends nothing."""


def add_copies(matcher: Matcher, family: int, even_bits: float) -> None:
    """Look on both sides of each of a family's domains, and then of each new one.

    If its matches are all too weak to be domains, they only show where to look first.
    """
    found = matcher.found[family]
    copies = [match for match in found if match.bits > even_bits]
    if not copies:
        sides = product(found, (True, False))
        beside = (_neighbour(matcher, found, weak, side, even_bits) for weak, side in sides)
        copies = list(islice(filter(None, beside), 1))
    waiting = list(copies)
    while waiting:
        known = waiting.pop()
        for is_after in (True, False):
            if match := _neighbour(matcher, copies, known, is_after, even_bits):
                insort(copies, match, key=BY_START)
                waiting.append(match)
    matcher.found[family] = copies or found


def _neighbour(
    matcher: Matcher, copies: list[Match], known: Match, is_after: bool, even_bits: float
) -> Match | None:
    start, stop = matcher.free_stretch(copies, known.start if is_after else known.start - 1)
    room, reach = stop - start, sum(matcher.reach(known.family))
    length = min(room, reach * min(len(copies), FURTHEST_COPIES))
    if 2 * length < len(known.path):
        return None
    is_between = room <= reach and start > 0 and stop <= copies[-1].start
    start = start if is_after else stop - length
    ends = end_weights(length) if is_between else _weights_beside(length, is_after)
    match = matcher.best_match(known.family, start, ends, even_bits - NEIGHBOUR_BITS)
    return None if match is None else match._replace(bits=match.bits + NEIGHBOUR_BITS)


@lru_cache(maxsize=1024)
def _weights_beside(length: int, is_after: bool) -> np.ndarray:
    """For `forward`: a copy is expected to touch the one that it stands after, or before."""
    near, free = end_prior(np.arange(length), length), np.ones(length)
    return np.stack([near, free] if is_after else [free, near[::-1]])
