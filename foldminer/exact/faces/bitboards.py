"""A *region* of the square lattice, as bitboards: vectors with a bit for each site of one parity.

The region stands on a corner. Along either diagonal the sites fall into 32 lines, odd and even in
turn, and a step moves one line along both. Site 16v + u is bit u of lane v. The even site of that
number touches the odd sites numbered 0, 1, 16 and 17 more.

The outermost two lines on each side are the *border*, which also stands for all that lies beyond.
The *interior* is the sites that do not touch it. Only they can take a residue.
"""

import numpy as np

from foldminer._numba.bits import touching, unsigned
from foldminer._numba.jit import step
from foldminer._numba.lanes import BIT_LANES, Vector, load, shifted, spread, store

SITES = BIT_LANES**2
CENTRE = 8 * (BIT_LANES + 1)
_LINES = 2 * BIT_LANES
_WIDEST = _LINES - 9
"""Three lines on each side are not interior, and the region moves by two lines at a time."""


def diagonals(sites: np.ndarray | int, parities: np.ndarray | int) -> np.ndarray:
    """The two lines on which each site lies, along a new first axis."""
    return 2 * np.array(np.divmod(sites, BIT_LANES)) + 1 - parities


def site_at(lines: np.ndarray) -> np.ndarray:
    return BIT_LANES * (lines[0] >> 1) + (lines[1] >> 1)


def _packed(members: np.ndarray) -> np.ndarray:
    return np.packbits(members, axis=-1, bitorder="little").view(np.uint16)


_LINES_OF = diagonals(*np.meshgrid(np.arange(SITES), np.arange(2)))
_DEPTHS = np.minimum(_LINES_OF, _LINES - 1 - _LINES_OF).min(axis=0)
_ONE_SITE = _packed(np.eye(SITES, dtype=bool))
_BORDER, _INTERIOR = _packed(_DEPTHS < 2), _packed(_DEPTHS > 2)
DISTANCES = abs(_LINES_OF - _LINES_OF[:, :1, CENTRE, None]).max(axis=0)
"""Steps from the centre, by parity and site."""


def lines_in(bitboards: np.ndarray) -> np.ndarray:
    """The lines of the sites in a pair of bitboards."""
    parities, sites = np.nonzero(np.unpackbits(bitboards.view(np.uint8), axis=1, bitorder="little"))
    return diagonals(sites, parities)


def centring(lines: np.ndarray) -> tuple[int, int] | None:
    """The lanes and bits by which to move all these sites into the interior, if that can be."""
    least, most = lines.min(axis=1), lines.max(axis=1)
    lanes, bits = ((_LINES + 1 - least - most) // 4).tolist()
    return (lanes, bits) if (most - least).max() <= _WIDEST else None


def moved(bitboards: np.ndarray, lanes: int, bits: int) -> np.ndarray:
    """A pair of bitboards, moved by so many lanes and bits. What lands on the border is dropped."""
    padded = np.zeros((2, 3 * BIT_LANES), np.uint16)
    start = BIT_LANES + lanes
    padded[:, start : start + BIT_LANES] = bitboards << bits if bits > 0 else bitboards >> -bits
    return padded[:, BIT_LANES:-BIT_LANES] & ~_BORDER


@step
def get(bitboards: np.ndarray, index: int) -> Vector:
    return load(bitboards, BIT_LANES * index)


@step
def put(bitboards: np.ndarray, index: int, bitboard: Vector) -> None:
    store(bitboards, BIT_LANES * index, bitboard)


@step
def add(bitboards: np.ndarray, index: int, bitboard: Vector) -> None:
    put(bitboards, index, get(bitboards, index) | bitboard)


@step
def holds(bitboards: np.ndarray, index: int, site: int) -> int:
    return (bitboards[unsigned(index), unsigned(site >> 4)] >> (site & 15)) & 1


@step
def empty() -> Vector:
    return spread(np.uint16(0))


@step
def only(site: int) -> Vector:
    return get(_ONE_SITE, site)


@step
def border(parity: int) -> Vector:
    return get(_BORDER, parity)


@step
def interior(parity: int) -> Vector:
    return get(_INTERIOR, parity)


@step
def _along(bitboard: Vector, parity: int) -> Vector:
    return bitboard >> spread(np.uint16(1)) if parity else bitboard << spread(np.uint16(1))


@step
def _across(bitboard: Vector, parity: int) -> Vector:
    return shifted(bitboard, -1) if parity else shifted(bitboard, 1)


@step
def around(bitboard: Vector, parity: int) -> Vector:
    """The sites that touch a bitboard of this parity."""
    pairs = bitboard | _along(bitboard, parity)
    return pairs | _across(pairs, parity)


@step
def by_neighbours(bitboard: Vector, parity: int) -> tuple[Vector, Vector, Vector, Vector]:
    """The sites that touch a bitboard of this parity at least once, twice, three and four times."""
    across = _across(bitboard, parity)
    return touching(bitboard, _along(bitboard, parity), across, _along(across, parity))
