"""What a tip sees on the square lattice: the sites within seven steps, as bit masks.

Turned by 45 degrees, that diamond is two square grids, each one word with a byte a row:
the 8 x 8 sites at an odd distance from the centre, and the 7 x 7 at an even one. Even site
(a, b) touches the odd sites (a, b), (a + 1, b), (a, b + 1) and (a + 1, b + 1).
"""

from collections.abc import Callable
from operator import gt, lt

from foldminer._numba.bits import (
    eight_bytes,
    popcount,
    reversed_bits,
    reversed_bytes,
    signed,
    unsigned,
)
from foldminer._numba.jit import step
from foldminer.lattice.grid import Grid

PLANES = 6
"""Odd and even masks of: free sites the tip can reach; those by one H or more; by two or more."""

_FLOODS = 5
"""Rounds of two steps each."""


def _mask(odd: bool, radius: int, wanted: Callable[[int, int], bool] = lambda a, b: True) -> int:
    """The `wanted` sites within `radius` steps of the tip, which is at odd site (3, 3)."""
    rows = [row for row in range(7 + odd) if abs(2 * row - 5 - odd) <= radius]
    return unsigned(sum(1 << 8 * a + b for a in rows for b in rows if wanted(a, b)))


_EVEN = _mask(False, 7)
_TIP = _mask(True, 0)
_LEFT_ODD, _LEFT_EVEN = _mask(True, 4, lt), _mask(False, 4, lt)
_RIGHT_ODD, _RIGHT_EVEN = _mask(True, 4, gt), _mask(False, 4, gt)
_LOW_BITS = unsigned(0x0101010101010101)
_1, _7, _8, _9 = (unsigned(places) for places in (1, 7, 8, 9))


@step
def _read(grid: Grid, corner: int, lines: int) -> tuple[int, int]:
    """The occupied and the hydrophobic sites of one parity."""
    across = grid.steps[0] - grid.steps[1]
    occupied = hydrophobic = unsigned(0)
    for line in range(lines):
        codes = unsigned(eight_bytes(grid.cells, (corner + line * across) & grid.mask))
        occupied |= (codes & _LOW_BITS) << unsigned(line)
        hydrophobic |= (codes >> _1 & _LOW_BITS) << unsigned(line)
    return occupied, hydrophobic


@step
def _by_direction(odd: int, even: int) -> tuple[tuple[int, int], ...]:
    """A pair of masks reflected so that a step R, U, L or D leads to odd site (3, 3)."""
    odd_turned, even_turned = reversed_bits(odd), reversed_bits(even) >> _9
    return (
        (odd_turned, even_turned),
        (reversed_bytes(odd), reversed_bytes(even) >> _8),
        (odd, even),
        (reversed_bytes(odd_turned), reversed_bytes(even_turned) >> _8),
    )


@step
def surroundings(grid: Grid, site: int) -> tuple[tuple[tuple[int, int], ...], ...]:
    """The occupied and the hydrophobic masks round `site`, for a step in each direction."""
    diagonal = 1 + grid.steps[0] - grid.steps[1]
    odd, odd_h = _read(grid, site + grid.steps[0] - 4 * diagonal, 8)
    even, even_h = _read(grid, site - 3 * diagonal, 7)
    return _by_direction(odd, even & _EVEN), _by_direction(odd_h, even_h & _EVEN)


@step
def _transposed(mask: int, wanted: int) -> int:
    """Swap rows and columns if `wanted` is all ones, and not if it is 0."""
    for places, pairs in ((7, 0x00AA00AA00AA00AA), (14, 0x0000CCCC0000CCCC), (28, 0xF0F0F0F0)):
        swap = (mask ^ mask >> unsigned(places)) & unsigned(pairs) & wanted
        mask ^= swap ^ swap << unsigned(places)
    return mask


@step
def _faces(reach: int, a: int, b: int, c: int, d: int) -> tuple[int, int]:
    """The sites of `reach` that are in at least one of four masks, and in at least two."""
    return reach & (a | b | c | d), reach & (a & b | c & d | (a | b) & (c | d))


@step
def view(odd: int, even: int, odd_h: int, even_h: int, tip_is_h: bool) -> tuple[int, ...]:
    """The PLANES that a new tip sees, mirrored so that more of the chain lies to its left."""
    lean = popcount(odd & _LEFT_ODD) - popcount(odd & _RIGHT_ODD)
    lean += popcount(even & _LEFT_EVEN) - popcount(even & _RIGHT_EVEN)
    mirror = unsigned(lean >> 63)
    free_odd, free_even = ~_transposed(odd, mirror), ~_transposed(even, mirror) & _EVEN
    odd_h, even_h = (
        _transposed(odd_h, mirror) | _TIP * unsigned(tip_is_h),
        _transposed(even_h, mirror),
    )
    reach_odd, reach_even = _TIP, unsigned(0)
    for _ in range(_FLOODS):
        spread = reach_odd | reach_odd >> _1
        reach_even = (spread | spread >> _8) & free_even
        spread = reach_even | reach_even << _1
        reach_odd = (spread | spread << _8) & free_odd
    reach_odd &= ~_TIP
    odd_1, odd_2 = _faces(reach_odd, even_h, even_h << _1, even_h << _8, even_h << _9)
    even_1, even_2 = _faces(reach_even, odd_h, odd_h >> _1, odd_h >> _8, odd_h >> _9)
    return reach_odd, reach_even, odd_1, even_1, odd_2, even_2


@step
def view_key(planes: tuple[int, ...]) -> int:
    """A hash of a view."""
    key = unsigned(0)
    for plane in planes:
        key = (key ^ plane ^ key >> unsigned(29)) * unsigned(0x9E3779B97F4A7C15)
    return signed(key ^ key >> unsigned(32))
