"""The first step: naive Bayes scores of every ungapped stretch against every family.

A cell pairs a residue with a profile column. Its score is the log-odds of the best stretch that
ends there, with residues taken as independent. Every cell is scored, so a seed needs no exact word.
Each lane of a vector works through its own share of the families, a tile of columns at a time.
"""

import numpy as np

from foldminer._numba.jit import kernel
from foldminer._numba.lanes import (
    BYTE_LANES,
    CACHE_LINE,
    aligned,
    larger,
    largest,
    load,
    prefetch,
    saturating_sum,
    spread,
    store,
)
from foldminer.sequences.aminos import UNKNOWN

UNITS_PER_BIT = 4
FLOOR = -128
"""A running score of zero, and the score of the columns between families."""
WALL = 2
"""Columns of FLOOR that bring any running score back to zero."""
TILE_COLUMNS = 8
"""As many as `_sweep` names, each in a register."""
SEED_RESIDUES = 16
"""A seed is the best cell in so many residues of one tile."""
_HIGHEST_THRESHOLD = 30 * UNITS_PER_BIT
_ROW_BYTES = TILE_COLUMNS * BYTE_LANES
_TILE_BYTES = (UNKNOWN + 1) * _ROW_BYTES


@kernel
def _sweep(
    scores: np.ndarray, codes: np.ndarray, threshold: int, edge: np.ndarray, seeds: np.ndarray
) -> int:
    """Fill `seeds` and return their count, or -1 if there is no room for them all.

    `edge` carries each residue's scores from one tile to the next, and has one spare row.
    """
    count, spare, floor = 0, len(codes), spread(np.int8(FLOOR))
    lines_per_stretch = _TILE_BYTES // CACHE_LINE * SEED_RESIDUES // len(codes) + 1
    for residue in range(len(codes)):
        store(edge, residue * BYTE_LANES, floor)
    for tile in range(len(scores)):
        a = b = c = d = e = f = g = h = floor
        ahead = (tile + 1) * _TILE_BYTES
        for top in range(0, len(codes), SEED_RESIDUES):
            bottom = min(top + SEED_RESIDUES, len(codes))
            for _ in range(lines_per_stretch):  # a large library does not fit in any cache
                prefetch(scores, ahead)
                ahead += CACHE_LINE
            peaks = floor
            for residue in range(top, bottom):
                row = tile * _TILE_BYTES + codes[np.uintp(residue)] * _ROW_BYTES
                incoming = load(edge, residue * BYTE_LANES)
                store(edge, residue * BYTE_LANES, h)
                h = saturating_sum(g, load(scores, row + 7 * BYTE_LANES))
                g = saturating_sum(f, load(scores, row + 6 * BYTE_LANES))
                f = saturating_sum(e, load(scores, row + 5 * BYTE_LANES))
                e = saturating_sum(d, load(scores, row + 4 * BYTE_LANES))
                d = saturating_sum(c, load(scores, row + 3 * BYTE_LANES))
                c = saturating_sum(b, load(scores, row + 2 * BYTE_LANES))
                b = saturating_sum(a, load(scores, row + BYTE_LANES))
                a = saturating_sum(incoming, load(scores, row))
                # Every other column will do: a stretch is seen at most one residue from its peak.
                peaks = larger(peaks, larger(larger(b, d), larger(f, h)))
            if largest(peaks) < FLOOR + threshold:
                continue
            if count + BYTE_LANES > len(seeds):
                return -1
            store(edge, spare * BYTE_LANES, peaks)
            for lane in range(BYTE_LANES):
                if edge[spare, lane] >= FLOOR + threshold:
                    seeds[count, 0] = edge[spare, lane] - FLOOR
                    seeds[count, 1] = (top + bottom) // 2
                    seeds[count, 2] = tile * BYTE_LANES + lane
                    count += 1
    return count


def find_seeds(scores: np.ndarray, codes: np.ndarray, bits: float) -> np.ndarray:
    """Rows of score, residue and place (tile and lane) for the stretches that reach `bits`.

    `scores` is indexed by tile, amino acid, column and lane. A sequence of low complexity can
    match nearly everywhere. The threshold then rises, but never so far as to lose a clear match.
    """
    edge = aligned((len(codes) + 1, BYTE_LANES), np.int8)
    seeds = np.empty((len(scores) * 2 + 50 * len(codes) + 1000, 3), np.int32)
    threshold = round(bits * UNITS_PER_BIT)
    while (count := _sweep(scores, codes, threshold, edge, seeds)) < 0:
        threshold = max(threshold, min(threshold + threshold // 3, _HIGHEST_THRESHOLD))
        seeds = np.empty((2 * len(seeds), 3), np.int32)
    return seeds[:count]
