"""What a fold with a given number of contacts can still afford, on the square lattice in HP.

The even H have seven counters, and so have the odd. Each seven are packed into one word, with a
guard bit above each counter, so that one subtraction pays for a move and one mask shows whether
any counter went below zero.

A side of an H is *exposed* if no H lies there. An exposed side carries a bond to a P or is
*wasted*. The *core* is one cluster of H, and an H outside it is *stray*. A *lone* P is bonded to
two H of the core, and a *nook* is a site outside the core that touches it on two or more sides.
"""

import numpy as np

from foldminer._numba.bits import popcount, signed, touching
from foldminer._numba.jit import step
from foldminer.exact.groups import PARITIES, face_counts, runs_plus_contacts

PLACES = 1 << 0
"""H of the core, which each need a site."""
BURIED = 1 << 9
"""H with no bond to a P, which alone can take a site with no exposed side."""
FLAT = 1 << 18
"""H with at most one bond to a P, which alone can take a site with at most one exposed side."""
CORNERS = 1 << 27
"""Exposed sides of a site beyond its first: each is wasted, or is the second bond of a PHP."""
CROWDING = 1 << 36
"""Sides that share an outside site with another: each is wasted, or bonds to a lone P."""
LOOSE = 1 << 45
"""Exposed sides that no lone P is bonded to. A site gives a lone P two sides or none."""
NOOKS = 1 << 54
"""Nooks, less one for each lone P once the core is complete."""

STRAY_WASTE = PLACES
"""Wasted sides of strays. It takes over the counter that listing the core has emptied."""

GUARD = 256
GUARDS = GUARD * (PLACES + BURIED + FLAT + CORNERS + CROWDING + LOOSE + NOOKS)

# In a threading, a site holds its count of neighbours in the core, and these flags.
IN_CORE, TAKEN, STRAY = 8, 16, 32
SITE_KIND = 2 * TAKEN - 1  # masks all but STRAY

# The role of an H of the core adds its count of bonds to P, and that of a P its bonds to the core.
H_ROLE, P_ROLE, STRAY_ROLE = 0, 3, 6


def initial_counters(core: int, runs: int, length: int) -> tuple[int, ...]:
    """The even and the odd counters for a core with this many runs, then the lone P of each."""
    others = ((1 << length) - 1) & ~core
    p_before, p_after = others << 1, others >> 1
    lone = others & (core << 1) & (core >> 1)
    counters, lone_counts = [], []
    for parity, waste in zip(PARITIES, wasted_sides(core, runs, length), strict=True):
        own = core & parity
        one_bond = (own & (p_before ^ p_after)).bit_count()
        two_bonds = (own & p_before & p_after).bit_count()
        lone_counts.append((lone & ~parity).bit_count())
        counters.append(
            GUARDS
            + PLACES * own.bit_count()
            + BURIED * (own & ~(p_before | p_after)).bit_count()
            + FLAT * (own.bit_count() - two_bonds)
            + CORNERS * (waste + two_bonds)
            + CROWDING * (waste + lone_counts[-1])
            + LOOSE * (waste + one_bond + 2 * two_bonds - 2 * lone_counts[-1])
        )
    return (*counters, *lone_counts)


def wasted_sides(group: int, runs: int, length: int) -> tuple[int, int]:
    """How many sides a group with this many runs wastes on its even H, and on its odd."""
    contacts = runs_plus_contacts(group) - runs
    even, odd = face_counts(group, length)
    return even - contacts, odd - contacts


@step
def none_negative(counters: int) -> bool:
    """To test two words of counters at once, join them with `&`."""
    return (counters & GUARDS) == GUARDS


@step
def row_cost(above: int, row: int, below: int, colour: int) -> int:
    """What a row of a core costs the counters of the H that stand on the `colour` bits."""
    one, two, three, four = touching(above, below, row << 1, row >> 1)
    inside, outside = row & colour, ~(row | colour)
    beyond_first = popcount(inside & ~three) + popcount(inside & ~two) + popcount(inside & ~one)
    return (
        PLACES * popcount(inside)
        + BURIED * popcount(inside & four)
        + FLAT * popcount(inside & three)
        + CORNERS * beyond_first
        + (CROWDING - NOOKS) * popcount(outside & two)
        + (CROWDING + LOOSE) * (popcount(outside & three) + popcount(outside & four))
        + LOOSE * popcount(outside & one & ~two)
    )


@step
def least_row_cost(above: int, row: int, colour: int) -> int:
    """The part of `row_cost` that is certain before the row below is known."""
    one, two, three, _ = touching(above, signed(0), row << 1, row >> 1)
    inside, outside = row & colour, ~(row | colour)
    return (
        PLACES * popcount(inside)
        + FLAT * popcount(inside & three)
        + CORNERS * (popcount(inside & ~two) + popcount(inside & ~one))
        + CROWDING * popcount(outside & two)
        + (CROWDING + LOOSE) * popcount(outside & three)
    )


def _placement_costs() -> np.ndarray:
    costs = np.full((STRAY_ROLE + 1, SITE_KIND + 1), GUARD)
    for bonds, sides in np.ndindex(3, 5):
        if bonds <= sides:  # exposed sides for an H; sides that touch the core for a P
            spares_one, spares_two = bonds < 1 <= sides, bonds < 2 <= sides
            costs[H_ROLE + bonds, IN_CORE + 4 - sides] = BURIED * spares_one + FLAT * spares_two
            costs[P_ROLE + bonds, sides] = CROWDING * spares_one + NOOKS * spares_two
    costs[STRAY_ROLE, 0] = 0
    return costs


PLACEMENT_COSTS = _placement_costs()
"""What it costs to place a residue, by its role and the kind of the site."""
