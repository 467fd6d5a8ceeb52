"""Folds given as points: the lattice that they lie on, and the directions of their bonds."""

from collections.abc import Iterator

import numpy as np

from foldminer.errors import InputError
from foldminer.lattice import Lattice
from foldminer.lattice.catalogue import CUBIC, DIAMOND, FCC, SQUARE, TRIANGULAR
from foldminer.lattice.tracing import BROKEN, bond_directions
from foldminer.structure.geometry import BOND_ANGSTROMS

_TOLERANCE = 0.02
"""How far from a site, in bonds, a Cartesian position may lie."""
FARTHEST = 1e15
_SAMPLE = 100


def place(rows: np.ndarray, lattice: Lattice | None) -> tuple[Lattice, np.ndarray]:
    """The lattice on which the fewest bonds are broken, and the points with as many axes as it.

    `rows` are (fold, residue, axis). One fold may also lie at any angle to the lattice's axes.
    """
    axes, sample = rows.shape[2], rows[:_SAMPLE]
    if lattice and axes < lattice.dimensions:
        raise InputError(f"points on the {lattice.name} lattice have 3 coordinates, not 2")
    lattices = [lattice] if lattice else [SQUARE] if axes == 2 else [CUBIC, FCC, DIAMOND]
    if lattice is None and (sample != np.rint(sample)).any():
        lattices.append(TRIANGULAR)  # whole numbers would be read along its slanted axes
    broken = {}
    for one in lattices:
        if one.dimensions == axes or not np.ptp(rows[:, :, 2], axis=1).any():
            broken[one] = _broken_bonds(sample[:, :, : one.dimensions], one)
            if not broken[one]:
                return one, rows[:, :, : one.dimensions]
    if len(rows) == 1 and (abs(rows) < FARTHEST).all():
        for one in lattices:
            for turned in _turned(rows[0].astype(float), one):
                if not _broken_bonds(turned[None], one):
                    return one, turned[None]
    if not broken:
        raise InputError(f"these points leave the plane of the {lattices[0].name} lattice")
    best = min(broken, key=broken.__getitem__)
    return best, rows[:, :, : best.dimensions]


def directions(points: np.ndarray, lattice: Lattice) -> np.ndarray:
    """Whole steps are along the lattice's own axes. Others are Cartesian, in bonds or angstroms."""
    if points.dtype.kind != "f":
        return bond_directions(lattice, points)
    points = np.nan_to_num(points.astype(float) - points[:, :1], nan=FARTHEST)
    points = points.clip(-FARTHEST, FARTHEST)
    to_sites = np.linalg.inv(np.array(lattice.axes))
    readings = [
        _from_sites(sites, lattice)
        for sites in (points, points @ to_sites, points @ to_sites / BOND_ANGSTROMS)
    ]
    return min(readings, key=lambda directions: np.count_nonzero(directions == BROKEN))


def _from_sites(sites: np.ndarray, lattice: Lattice) -> np.ndarray:
    directions = bond_directions(lattice, np.rint(sites))
    directions[(np.abs(sites - np.rint(sites)) > _TOLERANCE).any(axis=2)[:, 1:]] = BROKEN
    return directions


def _broken_bonds(points: np.ndarray, lattice: Lattice) -> int:
    return int(np.count_nonzero(directions(points, lattice) == BROKEN))


def _turned(points: np.ndarray, lattice: Lattice) -> Iterator[np.ndarray]:
    """The points in the lattice's own axes, after each rotation that may lay them on it.

    The first bond goes along the first step, and the bond most across it along each other step.
    """
    points, steps = _in_space(points - points[0]), _in_space(lattice.cartesian(lattice.offsets))
    bonds = np.diff(points, axis=0)
    lengths = np.linalg.norm(bonds, axis=1)
    for unit in (1, BOND_ANGSTROMS):
        if not np.allclose(lengths, unit, rtol=_TOLERANCE):
            continue
        across = bonds[np.linalg.norm(np.cross(bonds[0], bonds), axis=1).argmax()]
        for step in steps:
            turned = points / unit @ _frame(bonds[0], across).T @ _frame(steps[0], step)
            if (abs(turned[:, lattice.dimensions :]) < _TOLERANCE).all():
                yield turned[:, : lattice.dimensions] @ np.linalg.inv(lattice.axes)


def _in_space(points: np.ndarray) -> np.ndarray:
    return np.pad(points, [(0, 0), (0, 3 - points.shape[1])])


def _frame(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Right-handed axes as rows: along `first`, and then towards `second` if that is apart."""
    axes, sizes = np.linalg.qr(np.column_stack([first, second]))
    along, towards = (axes * np.where(sizes.diagonal() < 0, -1, 1)).T
    return np.array([along, towards, np.cross(along, towards)])
