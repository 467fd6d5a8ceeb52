"""A library's profiles, laid out for the two kernels that read them."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from foldminer._numba.lanes import BYTE_LANES, FLOAT_LANES, aligned
from foldminer.domains.forward import ENTER, LEAVE, MOVES
from foldminer.domains.profiles import TRANSITIONS, Profiles
from foldminer.domains.seeds import FLOOR, TILE_COLUMNS, UNITS_PER_BIT, WALL
from foldminer.sequences.aminos import BACKGROUND, UNKNOWN

WHOLE_SHARE = 0.85
"""The prior probability that an alignment reaches to an end of its profile, or of its sequence."""
END_SLACK = 4.0
"""By how many positions, on average, it then still falls short."""
UNKNOWN_ODDS = 0.7
_LEAST_ODDS = 2.0**-12
_COLUMNS_AT_ONCE = 10_000


def end_prior(distance: np.ndarray, length: np.ndarray | int) -> np.ndarray:
    """The probability that an alignment stops `distance` positions short of an end."""
    near = np.exp(-np.minimum(distance / END_SLACK, 50)) * -np.expm1(-1 / END_SLACK)
    return WHOLE_SHARE * near + (1 - WHOLE_SHARE) / length


class PackedProfiles(NamedTuple):
    lengths: np.ndarray
    scores: np.ndarray
    """For `seeds`: log-odds by tile, amino acid, column and lane."""
    places: np.ndarray
    """The family and the middle column of each tile and lane."""
    odds: np.ndarray
    """For `forward`: a row of striped odds for each amino acid."""
    moves: np.ndarray
    blocks: list[tuple[int, int]]
    """Each family's first block in `odds` and `moves`, and how many it has."""


def _share_out(tiles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A first tile and a lane for each family, such that the lanes come out about equally long."""
    ends = [(0, lane) for lane in range(BYTE_LANES)]
    slots = np.empty((len(tiles), 2), np.intp)
    for family in np.argsort(-tiles, kind="stable"):
        slots[family] = end, lane = ends[0]
        heapq.heapreplace(ends, (end + int(tiles[family]), lane))
    return slots[:, 0], slots[:, 1]


def _columns(profiles: Profiles) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, slice]]:
    """The family, position, odds and rows of a bounded number of columns at a time."""
    first_rows = np.cumsum(profiles.lengths) - profiles.lengths
    for top in range(0, len(profiles.emissions), _COLUMNS_AT_ONCE):
        rows = slice(top, top + _COLUMNS_AT_ONCE)
        odds = np.maximum(profiles.emissions[rows] / BACKGROUND, _LEAST_ODDS)
        odds = np.column_stack([odds, np.full(len(odds), UNKNOWN_ODDS, np.float32)])
        row = top + np.arange(len(odds))
        family = np.searchsorted(first_rows, row, "right") - 1
        yield family, row - first_rows[family], odds, rows


def pack(profiles: Profiles) -> PackedProfiles:
    tiles = -(-(profiles.lengths + WALL) // TILE_COLUMNS)
    first_tiles, lanes = _share_out(tiles)
    scores = aligned(((first_tiles + tiles).max(), UNKNOWN + 1, TILE_COLUMNS, BYTE_LANES), np.int8)
    scores.fill(FLOOR)
    places = np.full((len(scores), BYTE_LANES, 2), -1, np.int32)
    blocks = -(-profiles.lengths // FLOAT_LANES)
    first_blocks = np.cumsum(blocks) - blocks
    odds = aligned((UNKNOWN + 1, blocks.sum() * FLOAT_LANES), np.float32)
    moves = aligned((blocks.sum(), MOVES // FLOAT_LANES, FLOAT_LANES), np.float32)

    for family, column, column_odds, rows in _columns(profiles):
        tile, offset = np.divmod(first_tiles[family] * TILE_COLUMNS + column, TILE_COLUMNS)
        scores[tile, :, offset, lanes[family]] = np.rint(np.log2(column_odds) * UNITS_PER_BIT)
        places[tile, lanes[family]] = np.column_stack([family, column - offset + TILE_COLUMNS // 2])

        lane, block = np.divmod(column, blocks[family])
        block += first_blocks[family]
        length = profiles.lengths[family]
        odds[:, block * FLOAT_LANES + lane] = column_odds.T
        has_next = (column < length - 1)[:, None]
        moves[block, : len(TRANSITIONS), lane] = profiles.transitions[rows] * has_next
        moves[block, ENTER // FLOAT_LANES, lane] = end_prior(column, length)
        moves[block, LEAVE // FLOAT_LANES, lane] = end_prior(length - 1 - column, length)
    spans = list(zip(first_blocks.tolist(), blocks.tolist(), strict=True))
    return PackedProfiles(
        profiles.lengths, scores, places.reshape(-1, 2), odds, moves.ravel(), spans
    )
