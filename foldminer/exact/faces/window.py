"""A window on the square lattice, as *boards*: vectors with a bit for each site of one parity.

The window stands on a corner. Along either diagonal the sites fall into 32 lines, odd and even in
turn, and a step moves one line along both. Site 16v + u is bit u of lane v. The even site of that
number touches the odd sites numbered 0, 1, 16 and 17 more.

The outermost two lines on each side are the *rim*, which also stands for all that lies beyond.
"""

import numpy as np

from foldminer._numba.bits import touching, unsigned
from foldminer._numba.jit import step
from foldminer._numba.lanes import BIT_LANES, Vector, load, shifted, spread, store

SITES = BIT_LANES**2
CENTRE = 8 * (BIT_LANES + 1)
_LINES = 2 * BIT_LANES
_WIDEST = _LINES - 9
"""Three lines on each side are not habitable, and the window moves by two lines at a time."""


def diagonals(sites: np.ndarray | int, parities: np.ndarray | int) -> np.ndarray:
    """The two lines on which each site lies, along a new first axis."""
    return 2 * np.array(np.divmod(sites, BIT_LANES)) + 1 - parities


def site_at(lines: np.ndarray) -> np.ndarray:
    return BIT_LANES * (lines[0] >> 1) + (lines[1] >> 1)


def _boards(members: np.ndarray) -> np.ndarray:
    return np.packbits(members, axis=-1, bitorder="little").view(np.uint16)


_LINES_OF = diagonals(*np.meshgrid(np.arange(SITES), np.arange(2)))
_DEPTHS = np.minimum(_LINES_OF, _LINES - 1 - _LINES_OF).min(axis=0)
_SPOTS, _RIM, _HABITABLE = map(_boards, (np.eye(SITES, dtype=bool), _DEPTHS < 2, _DEPTHS > 2))
DISTANCES = abs(_LINES_OF - _LINES_OF[:, :1, CENTRE, None]).max(axis=0)
"""Steps from the centre, by parity and site."""


def lines_in(boards: np.ndarray) -> np.ndarray:
    """The lines of the sites in a pair of boards."""
    parities, sites = np.nonzero(np.unpackbits(boards.view(np.uint8), axis=1, bitorder="little"))
    return diagonals(sites, parities)


def centring(lines: np.ndarray) -> tuple[int, int] | None:
    """The lanes and bits by which to move these sites to make all habitable, if that can be."""
    least, most = lines.min(axis=1), lines.max(axis=1)
    lanes, bits = ((_LINES + 1 - least - most) // 4).tolist()
    return (lanes, bits) if (most - least).max() <= _WIDEST else None


def moved(boards: np.ndarray, lanes: int, bits: int) -> np.ndarray:
    """A pair of boards, moved by so many lanes and bits. What lands on the rim is dropped."""
    padded = np.zeros((2, 3 * BIT_LANES), np.uint16)
    padded[:, BIT_LANES + lanes :][:, :BIT_LANES] = boards << bits if bits > 0 else boards >> -bits
    return padded[:, BIT_LANES:-BIT_LANES] & ~_RIM


@step
def get(boards: np.ndarray, index: int) -> Vector:
    return load(boards, BIT_LANES * index)


@step
def put(boards: np.ndarray, index: int, board: Vector) -> None:
    store(boards, BIT_LANES * index, board)


@step
def add(boards: np.ndarray, index: int, board: Vector) -> None:
    put(boards, index, get(boards, index) | board)


@step
def holds(boards: np.ndarray, index: int, site: int) -> int:
    return boards[unsigned(index), unsigned(site >> 4)] >> (site & 15) & 1


@step
def nowhere() -> Vector:
    return spread(np.uint16(0))


@step
def spot(site: int) -> Vector:
    return get(_SPOTS, site)


@step
def rim(parity: int) -> Vector:
    return get(_RIM, parity)


@step
def habitable(parity: int) -> Vector:
    """The sites that can take a residue, since they do not touch the rim."""
    return get(_HABITABLE, parity)


@step
def _along(board: Vector, parity: int) -> Vector:
    one = spread(np.uint16(1))
    return board >> one if parity else board << one


@step
def _across(board: Vector, parity: int) -> Vector:
    return shifted(board, -1) if parity else shifted(board, 1)


@step
def around(board: Vector, parity: int) -> Vector:
    """The sites that touch a board of this parity."""
    pairs = board | _along(board, parity)
    return pairs | _across(pairs, parity)


@step
def crowding(board: Vector, parity: int) -> tuple[Vector, Vector, Vector, Vector]:
    """The sites that touch a board of this parity at least once, twice, three and four times."""
    across = _across(board, parity)
    return touching(board, _along(board, parity), across, _along(across, parity))
