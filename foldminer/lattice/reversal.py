"""Reversals: break two bonds and form two others, so that a stretch runs backwards over its sites.

That rearranges a dense fold, where nothing can be pulled. At a chain's end one bond will do.
"""

from foldminer._numba.bits import unsigned
from foldminer._numba.jit import step
from foldminer.lattice.grid import OCCUPIED, Grid, adjacent, cell, energy_at


@step
def find_reversal(grid: Grid, one: int, way: int, direction: int, longest: int) -> tuple[int, int]:
    """The first and last residues of the stretch whose reversal bonds `one` along `direction`.

    The stretch starts at `one + way`. If there is none of up to `longest`, the two are equal.
    """
    sites = grid.sites
    far = (sites[unsigned(one)] + grid.steps[direction]) & grid.mask
    if cell(grid, far) <= OCCUPIED:  # empty, or a wall
        return one, one
    room = len(sites) - 1 - one if way > 0 else one
    for span in range(2, min(room, longest) + 1):
        other = one + way * span
        if sites[unsigned(other)] != far:
            continue
        if span < room and not adjacent(grid, sites[one + way], sites[other + way]):
            break
        return min(one + way, other), max(one + way, other)
    return one, one


@step
def reverse(grid: Grid, first: int, last: int) -> int:
    """Reverse a stretch, and give the change of energy. Doing it again undoes it."""
    change = 0
    for turn in range((last - first + 1) // 2):
        one, other = first + turn, last - turn
        grid.sites[one], grid.sites[other] = grid.sites[other], grid.sites[one]
        change += put(grid, one) + put(grid, other)
    return change


@step
def put(grid: Grid, residue: int) -> int:
    """Write a residue over whatever is on its site, and give the change of energy."""
    site, code = grid.sites[residue], grid.codes[residue]
    before = grid.cells[site]
    grid.cells[site] = code
    return 0 if before == code else energy_at(grid, code, site) - energy_at(grid, before, site)
