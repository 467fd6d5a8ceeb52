"""What a tip sees on the square lattice: the sites within seven steps, as bitboards.

Turned by 45 degrees, that diamond is two squares, each one word with a byte a row: the 8 x 8
sites at an odd distance from the centre, and the 7 x 7 at an even one. Even site (row, column)
touches the odd sites in that row and the next, and in that column and the next. The centre is
the residue before the tip, and the board is turned so that the tip is at odd site (3, 3).
"""

from collections.abc import Callable
from operator import gt, lt
from typing import NamedTuple

from foldminer._numba.bits import (
    eight_bytes,
    popcount,
    reversed_bits,
    reversed_bytes,
    signed,
    touching,
    unsigned,
)
from foldminer._numba.jit import step
from foldminer.lattice.grid import Grid


class Bitboard(NamedTuple):
    odd: int
    even: int


class View(NamedTuple):
    """The planes that the network reads."""

    reach_odd: int
    reach_even: int
    """The free sites that the tip can reach."""
    by_one_odd: int
    by_one_even: int
    """Those of them beside at least one H."""
    by_two_odd: int
    by_two_even: int


PLANES = len(View._fields)
_FLOOD_ROUNDS = 5  # of two steps each
_SIDE_RADIUS = 4  # the sites this near the tip decide which way the view is mirrored


def _near_tip(odd: bool, radius: int, wanted: Callable[[int, int], bool] = lambda *_: True) -> int:
    """The sites of one parity within `radius` steps of the tip, if `wanted(row, column)`."""
    rows = [row for row in range(7 + odd) if abs(2 * row - 5 - odd) <= radius]
    places = (8 * row + column for row in rows for column in rows if wanted(row, column))
    return unsigned(sum(1 << place for place in places))


_ALL_EVEN = _near_tip(False, 7)
_TIP = _near_tip(True, 0)
_LEFT = Bitboard(_near_tip(True, _SIDE_RADIUS, lt), _near_tip(False, _SIDE_RADIUS, lt))
_RIGHT = Bitboard(_near_tip(True, _SIDE_RADIUS, gt), _near_tip(False, _SIDE_RADIUS, gt))
_FIRST_COLUMN = unsigned(0x0101010101010101)
_COLUMN, _ROW, _DIAGONAL = unsigned(1), unsigned(8), unsigned(9)
"""A shift by these moves every site on by a column, a row, or both."""
_TRANSPOSING_SWAPS = ((7, 0x00AA00AA00AA00AA), (14, 0x0000CCCC0000CCCC), (28, 0xF0F0F0F0))
"""How far apart the bits to swap are, and the lower of each pair, in blocks of 2, 4 and 8."""


@step
def _read(grid: Grid, corner: int, columns: int) -> tuple[int, int]:
    """The occupied and the hydrophobic sites of one parity. A column is eight cells in a row."""
    across = grid.steps[0] - grid.steps[1]
    occupied = hydrophobic = unsigned(0)
    for column in range(columns):
        codes = unsigned(eight_bytes(grid.cells, (corner + column * across) & grid.mask))
        # The lowest bit of a cell's code is OCCUPIED, and the next is HYDROPHOBIC.
        occupied |= (codes & _FIRST_COLUMN) << unsigned(column)
        hydrophobic |= ((codes >> _COLUMN) & _FIRST_COLUMN) << unsigned(column)
    return occupied, hydrophobic


@step
def _upside_down(board: Bitboard) -> Bitboard:
    return Bitboard(reversed_bytes(board.odd), reversed_bytes(board.even) >> _ROW)


@step
def _by_direction(board: Bitboard) -> tuple[Bitboard, ...]:
    """The board reflected so that a step R, U, L or D leads to the tip's place."""
    half_turned = Bitboard(reversed_bits(board.odd), reversed_bits(board.even) >> _DIAGONAL)
    return half_turned, _upside_down(board), board, _upside_down(half_turned)


@step
def surroundings(grid: Grid, centre: int) -> tuple[tuple[Bitboard, ...], tuple[Bitboard, ...]]:
    """The occupied and the hydrophobic sites round `centre`, for a step in each direction."""
    diagonal = 1 + grid.steps[0] - grid.steps[1]
    odd, odd_h = _read(grid, centre + grid.steps[0] - 4 * diagonal, 8)
    even, even_h = _read(grid, centre - 3 * diagonal, 7)
    occupied = Bitboard(odd, even & _ALL_EVEN)
    hydrophobic = Bitboard(odd_h, even_h & _ALL_EVEN)
    return _by_direction(occupied), _by_direction(hydrophobic)


@step
def _transposed(word: int, wanted: int) -> int:
    """Swap rows and columns if `wanted` is all ones, and not if it is 0."""
    for distance, lower in _TRANSPOSING_SWAPS:
        differing = (word ^ (word >> unsigned(distance))) & unsigned(lower) & wanted
        word ^= differing ^ (differing << unsigned(distance))
    return word


@step
def _flood(occupied_odd: int, occupied_even: int) -> Bitboard:
    """The free sites that the tip can walk to."""
    odd, even = _TIP, unsigned(0)
    for _ in range(_FLOOD_ROUNDS):
        spread = odd | (odd >> _COLUMN)
        even = (spread | (spread >> _ROW)) & (~occupied_even & _ALL_EVEN)
        spread = even | (even << _COLUMN)
        odd = (spread | (spread << _ROW)) & ~occupied_odd
    return Bitboard(odd & ~_TIP, even)


@step
def view(occupied: Bitboard, hydrophobic: Bitboard, tip_is_h: bool) -> View:
    """What a new tip sees, mirrored so that more of the chain lies to its left."""
    left = popcount(occupied.odd & _LEFT.odd) + popcount(occupied.even & _LEFT.even)
    right = popcount(occupied.odd & _RIGHT.odd) + popcount(occupied.even & _RIGHT.even)
    mirror = unsigned((left - right) >> 63)  # all ones if there is more on the right
    odd, even = _flood(_transposed(occupied.odd, mirror), _transposed(occupied.even, mirror))

    h = _transposed(hydrophobic.even, mirror)
    one_odd, two_odd, _, _ = touching(h, h << _COLUMN, h << _ROW, h << _DIAGONAL)
    h = _transposed(hydrophobic.odd, mirror) | (_TIP * unsigned(tip_is_h))
    one_even, two_even, _, _ = touching(h, h >> _COLUMN, h >> _ROW, h >> _DIAGONAL)
    return View(odd, even, odd & one_odd, even & one_even, odd & two_odd, even & two_even)


@step
def view_key(seen: View) -> int:
    """A hash of a view, by shifts and the golden ratio."""
    key = unsigned(0)
    for plane in seen:
        key = (key ^ plane ^ (key >> unsigned(29))) * unsigned(0x9E3779B97F4A7C15)
    return signed(key ^ (key >> unsigned(32)))
