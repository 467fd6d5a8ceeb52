"""The second step: a profile HMM's likelihood, summed over alignments, and the alignment itself.

A profile's columns are striped over the lanes of a vector (Farrar 2007): with B blocks, column k
is lane k // B of block k % B. Values are odds against the background.
"""

import math

import numpy as np

from foldminer._numba.jit import kernel, step
from foldminer._numba.lanes import FLOAT_LANES, Vector, load, shifted, spread, store, total

# A block of `moves` has a vector for each of HMMER's seven transitions out of a column, then the
# prior that an alignment enters there and that it leaves there.
MM, MI, MD, IM, II, DM, DD, ENTER, LEAVE, MOVES = range(0, 10 * FLOAT_LANES, FLOAT_LANES)
# A block of `cells` has the three states, then what they pass to the next column's match.
MATCH, INSERT, DELETE, ONWARD, CELLS = range(0, 5 * FLOAT_LANES, FLOAT_LANES)

INSERTED = -1
_RESCALE_BITS = 32
_CEILING = 2.0**_RESCALE_BITS
_LEAST_BEGIN = 2.0**-64
"""Keeps cells clear of subnormal numbers, which some processors are very slow at."""


@step
def _emit(
    odds: np.ndarray, moves: np.ndarray, blocks: int, begin: Vector, cells: np.ndarray, here: int
) -> tuple[float, Vector]:
    """Fill a row, with deletions only within each lane. Returns what leaves, and their overflow."""
    before = here - blocks * CELLS
    diagonal = shifted(load(cells, before + (blocks - 1) * CELLS + ONWARD), 1)
    leaving = delete = spread(np.float32(0))
    for block in range(blocks):
        move, old, new = block * MOVES, before + block * CELLS, here + block * CELLS
        match = (diagonal + begin * load(moves, move + ENTER)) * load(odds, block * FLOAT_LANES)
        diagonal = load(cells, old + ONWARD)
        opened = load(cells, old + MATCH) * load(moves, move + MI)
        store(cells, new + INSERT, opened + load(cells, old + INSERT) * load(moves, move + II))
        store(cells, new + MATCH, match)
        store(cells, new + DELETE, delete)
        delete = match * load(moves, move + MD) + delete * load(moves, move + DD)
        leaving = leaving + match * load(moves, move + LEAVE)
    return total(leaving), delete


@step
def _cross_lanes(overflow: Vector, through: Vector) -> Vector:
    """The deletions that reach each lane from all earlier ones; `through` crosses one lane."""
    overflow = overflow + shifted(overflow, 1) * through
    through = through * shifted(through, 1)
    overflow = overflow + shifted(overflow, 2) * through
    through = through * shifted(through, 2)
    overflow = overflow + shifted(overflow, 4) * through
    through = through * shifted(through, 4)
    return shifted(overflow + shifted(overflow, 8) * through, 1)


@step
def _pass_on(
    moves: np.ndarray, blocks: int, arriving: Vector, cells: np.ndarray, here: int
) -> None:
    """Complete a row's deletions, and sum what each column passes to the next."""
    for block in range(blocks):
        move, cell = block * MOVES, here + block * CELLS
        delete = load(cells, cell + DELETE) + arriving
        arriving = arriving * load(moves, move + DD)
        onward = load(cells, cell + MATCH) * load(moves, move + MM)
        onward = onward + load(cells, cell + INSERT) * load(moves, move + IM)
        store(cells, cell + DELETE, delete)
        store(cells, cell + ONWARD, onward + delete * load(moves, move + DM))


@kernel
def forward(
    odds: np.ndarray,
    moves: np.ndarray,
    first_block: int,
    blocks: int,
    codes: np.ndarray,
    ends: np.ndarray,
    cells: np.ndarray,
    begins: np.ndarray,
) -> tuple[float, int]:
    """The log-odds in bits that `codes` holds a domain, and its likeliest last residue.

    `ends` has the prior weights of starting and of stopping at each residue. `cells` gets an empty
    row and then one for each residue. `begins` gets each residue's starting weight on the scale of
    its row, and the bits by which that weight was raised to _LEAST_BEGIN.
    """
    moves = moves[first_block * MOVES :]
    width = blocks * CELLS
    through = spread(np.float32(1))
    for block in range(blocks):
        through = through * load(moves, block * MOVES + DD)
    for offset in range(0, width, FLOAT_LANES):
        store(cells, offset, spread(np.float32(0)))
    likelihood = peak = 0.0
    last = shift = 0
    scale = 1.0  # 2 ** -shift
    for residue in range(len(codes)):
        here = (residue + 1) * width
        begin = ends[0, residue] * scale
        raised = 0.0
        if begin < _LEAST_BEGIN:
            begin, raised = _LEAST_BEGIN, math.log2(_LEAST_BEGIN / ends[0, residue]) + shift
        begins[0, residue], begins[1, residue] = begin, raised
        row = odds[codes[residue], first_block * FLOAT_LANES :]
        entering = spread(np.float32(begin))
        leaving, overflow = _emit(row, moves, blocks, entering, cells, here)
        _pass_on(moves, blocks, _cross_lanes(overflow, through), cells, here)
        ending = leaving * ends[1, residue]
        likelihood += ending
        if ending > peak:
            peak, last = ending, residue
        if leaving > _CEILING:
            for offset in range(here, here + width, FLOAT_LANES):
                store(cells, offset, load(cells, offset) * spread(np.float32(1 / _CEILING)))
            likelihood, peak, scale = likelihood / _CEILING, peak / _CEILING, scale / _CEILING
            shift += _RESCALE_BITS
    return math.log2(likelihood) + shift, last


@step
def _place(column: int, blocks: int, size: int) -> int:
    return column % blocks * size + column // blocks


@step
def _likeliest(match: float, insert: float, delete: float) -> int:
    if match >= insert and match >= delete:
        return MATCH
    return INSERT if insert >= delete else DELETE


@kernel
def trace(
    moves: np.ndarray,
    first_block: int,
    blocks: int,
    last: int,
    cells: np.ndarray,
    begins: np.ndarray,
    path: np.ndarray,
) -> int:
    """Walk back from `last` through the rows of `forward`, always to the likeliest state.

    `path` gets each residue's column, or INSERTED. Returns the domain's first residue.
    """
    moves = moves[first_block * MOVES :]
    width = blocks * CELLS
    residue, state, column, best = last, MATCH, 0, 0.0
    for candidate in range(blocks * FLOAT_LANES):
        match = cells[(last + 1) * width + _place(candidate, blocks, CELLS)]
        leaving = match * moves[_place(candidate, blocks, MOVES) + LEAVE]
        if leaving > best:
            column, best = candidate, leaving
    while True:
        if state != DELETE:
            path[residue] = column if state == MATCH else INSERTED
            residue -= 1
        entry = moves[_place(column, blocks, MOVES) + ENTER]
        if state != INSERT:
            column -= 1
        if column < 0 or residue < 0:
            return residue + 1
        cell = (residue + 1) * width + _place(column, blocks, CELLS)
        move = _place(column, blocks, MOVES)
        match, insert, delete = cells[cell + MATCH], cells[cell + INSERT], cells[cell + DELETE]
        if state == INSERT:
            state = _likeliest(match * moves[move + MI], insert * moves[move + II], 0.0)
        elif state == DELETE:
            state = _likeliest(match * moves[move + MD], 0.0, delete * moves[move + DD])
        elif begins[0, residue + 1] * entry >= cells[cell + ONWARD]:
            return residue + 1
        else:
            state = _likeliest(
                match * moves[move + MM], insert * moves[move + IM], delete * moves[move + DM]
            )
