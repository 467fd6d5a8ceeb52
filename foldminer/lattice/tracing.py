"""Kernels that follow walks made elsewhere, which may clash or break, a row for each walk."""

from functools import cache

import numpy as np

from foldminer._numba.bits import unsigned
from foldminer._numba.jit import kernel, step
from foldminer.lattice.chain import Chain
from foldminer.lattice.geometry import Lattice

BROKEN = 255
"""In place of a direction: this bond is no step of the lattice."""

# A site's key is its three coordinates, packed and multiplied by an odd number. Keys are
# distinct, add up along a walk, and have well-mixed top bits. Their low byte is free for a class.
_AXIS_BITS, _CLASS_BITS = 18, 8
_CLASS_MASK = np.uint64((1 << _CLASS_BITS) - 1)
_SPREAD = 0xD1B56AF268CB93
"""An axis's share of its bits is one of three fractions whose multiples fill space evenly."""
_SLOTS_PER_RESIDUE, _MOST_SLOTS = 64, 1 << 20


def trace(chain: Chain, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each walk's energy in units, and its first misplaced residue from 0, which is 0 for none."""
    matrix = np.zeros((len(chain.model.letters) + 1,) * 2, np.int64)
    matrix[1:, 1:] = chain.model.matrix  # class 0 is an empty site
    classes = chain.classes + np.uint8(1)
    size = min(1 << ((_SLOTS_PER_RESIDUE * len(chain) - 1).bit_length() - 1), _MOST_SLOTS)
    units, faults = _trace(
        np.require(directions, np.uint8, ["C", "W"]),
        _step_keys(chain.lattice),
        classes,
        matrix,
        np.count_nonzero(matrix, axis=1) > 0,
        np.zeros(size, np.uint64),
        np.uint64(65 - size.bit_length()),
    )
    return units - matrix[classes[1:], classes[:-1]].sum(), faults


@cache
def _step_keys(lattice: Lattice) -> tuple[np.uint64, ...]:
    """A tuple, so that the loop over a site's neighbours is unrolled for each lattice."""
    packed = lattice.flat_steps(1 << _AXIS_BITS).tolist()
    return tuple(np.uint64(((value * _SPREAD) << _CLASS_BITS) % 2**64) for value in packed)


@step
def _slot(slots: np.ndarray, key: np.uint64, shift: np.uint64) -> np.uint64:
    """Where the site is stored, or else an empty slot. One test covers both: it rarely fails."""
    slot = key >> shift
    while min(slots[slot], (slots[slot] ^ key) >> np.uint64(_CLASS_BITS)):
        slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
    return slot


@kernel
def _trace(
    walks: np.ndarray,
    steps: tuple[np.uint64, ...],
    classes: np.ndarray,
    matrix: np.ndarray,
    interacts: np.ndarray,
    slots: np.ndarray,
    shift: np.uint64,
) -> tuple[np.ndarray, np.ndarray]:
    """Sum the energy of each residue with the earlier ones around it, the bonded one included."""
    units, faults = np.empty(len(walks), np.int64), np.empty(len(walks), np.int64)
    taken = np.empty(len(classes), np.uint64)
    keys = np.array(steps)
    for walk in range(len(walks)):
        key = taken[0] = np.uint64(0)  # the origin's key, and its slot
        slots[0] = classes[0]
        total, placed = 0, 1
        for direction in walks[walk]:
            if direction >= len(steps):
                break
            key += keys[direction]
            slot, kind = _slot(slots, key, shift), classes[placed]
            if slots[slot]:
                break
            if interacts[kind]:
                for side in range(len(steps)):
                    other = slots[_slot(slots, key + keys[side], shift)]
                    total += matrix[kind, other & _CLASS_MASK]
            slots[slot] = key | kind
            taken[placed] = slot
            placed += 1
        for residue in range(placed):
            slots[taken[residue]] = 0
        units[walk] = total
        faults[walk] = placed % len(classes)
    return units, faults


def bond_directions(lattice: Lattice, points: np.ndarray) -> np.ndarray:
    """The direction of each bond of each walk, given as (walk, residue, axis) integers."""
    return _bond_directions(np.require(points, np.int64, ["C", "W"]), _direction_of_step(lattice))


@cache
def _direction_of_step(lattice: Lattice) -> np.ndarray:
    by_step = np.full((4,) * lattice.dimensions, BROKEN, np.uint8)
    by_step[tuple(lattice.offsets.T + 1)] = range(len(lattice.steps))
    return by_step.ravel()


@kernel
def _bond_directions(points: np.ndarray, by_step: np.ndarray) -> np.ndarray:
    walks, residues, axes = points.shape
    directions = np.empty((walks, residues - 1), np.uint8)
    for walk in range(walks):
        for bond in range(residues - 1):
            code = np.uint64(0)
            for axis in range(axes):
                change = unsigned(points[walk, bond + 1, axis] - points[walk, bond, axis] + 1)
                code = np.uint64(4) * code + min(change, np.uint64(3))
            directions[walk, bond] = by_step[code]
    return directions


@kernel
def follow_turns(turns: np.ndarray, turned: np.ndarray, headings: np.ndarray) -> np.ndarray:
    """Directions from relative moves: `turned[frame, turn]` is the next frame of reference."""
    directions = np.empty_like(turns)
    for walk in range(len(turns)):
        frame = np.uint8(0)
        for bond in range(turns.shape[1]):
            turn = turns[walk, bond]
            is_turn = turn < turned.shape[1]
            frame = turned[frame, turn] if is_turn else frame
            directions[walk, bond] = headings[frame] if is_turn else BROKEN
    return directions
