"""Pairs of residues that should touch, and the files and lists that name them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from math import isfinite
from numbers import Real
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from foldminer._io.lines import read_lines, source_name
from foldminer._io.numbers import fitting_marks, parse_number
from foldminer._io.rows import cells_of, split_rows
from foldminer._io.text import listed, printable
from foldminer.errors import InputError, OptionError
from foldminer.lattice.conformation import Conformation
from foldminer.lattice.geometry import Lattice

LONGEST_RESTRAINED = 5_000
MOST_RESTRAINTS = 50_000
CONTACT_ANGSTROMS = 8
"""Two residues are in contact, by CASP's rule, if their C-beta atoms are closer than this."""

RestraintsLike = str | PathLike[str] | Iterable[Sequence[float]]

_RR_RECORD = re.compile(r"(PFRMAT|TARGET|AUTHOR|METHOD|REMARK|MODEL|RMODE|END)\b", re.IGNORECASE)
_COMMENT = re.compile(r"^\s*(#|```).*|\s#\s.*")
_WEIGHT_COLUMN = {3: 2, 5: 4, 13: 2}
"""By the cells in a row: plain or CASP14's RMODE 1, CASP's older form, and RMODE 2."""
_WEIGHT_HEADING = re.compile(r"(?i)[wp]$|weight|prob|score|conf")


class Restraint(NamedTuple):
    """Positions count from 1, and `first` is the lower."""

    first: int
    second: int
    weight: float = 1.0


class Restraints(tuple[Restraint, ...]):
    sequence = ""
    """The sequence that a CASP RR file is for, if it says."""

    @property
    def residues(self) -> np.ndarray:
        """A row of two indices for each."""
        return np.array([one[:2] for one in self], np.int64).reshape(-1, 2) - 1

    @property
    def weights(self) -> np.ndarray:
        return np.array([one.weight for one in self], float)

    def reach(self, lattice: Lattice) -> np.ndarray:
        """The squared distance in bonds at which each is met: as near as the lattice allows.

        That is 1, except on a bipartite lattice for residues an even number apart, and on an
        alternating one, whose smallest ring has six sites, for those three apart.
        """
        bonds = lattice.cartesian(lattice.offsets)[: lattice.coordination]
        two_steps = np.square(bonds[1:] - bonds[0]).sum(axis=1).min()
        apart = np.diff(self.residues).ravel()
        reach = np.where((apart % 2 == 0) & lattice.bipartite, two_steps, 1)
        if lattice.alternating:
            reach[apart == 3] = np.square(bonds[0] - bonds[1] + bonds[2]).sum()
        return reach

    def met(self, conformation: Conformation) -> np.ndarray:
        ends = conformation.positions[self.residues]
        squares = np.square(ends[:, 0] - ends[:, 1]).sum(axis=1)
        return squares < self.reach(conformation.lattice) + 1e-6


def as_restraints(given: RestraintsLike) -> Restraints:
    """From a file, or from rows of two positions and perhaps a weight."""
    if isinstance(given, Restraints):
        return given
    if isinstance(given, str | PathLike):
        return _read(given)
    try:
        rows = [(f"restraint {number}", list(row)) for number, row in enumerate(given, 1)]
    except TypeError:
        raise OptionError("restraints are a file, or pairs such as [(5, 55), (14, 38)]") from None
    return _checked(rows, OptionError)


def as_disulfides(given: str | Iterable[Sequence[int]]) -> Restraints:
    """From text such as 5-55,14-38, or from pairs."""
    if isinstance(given, str):
        pair = r"(\d+)\s*[-:\u2013]\s*(\d+)"
        if not re.fullmatch(rf"\s*{pair}([\s,;]+{pair})*[\s,;]*", given):
            raise OptionError(f"disulfides look like 5-55,14-38, not {printable(given, 60)!r}")
        given = [(int(first), int(second)) for first, second in re.findall(pair, given)]
    disulfides = as_restraints(given)
    positions, counts = np.unique(disulfides.residues + 1, return_counts=True)
    if (counts > 1).any():
        raise OptionError(f"position {positions[counts > 1][0]} is in more than one disulfide")
    return disulfides


def _read(path: str | PathLike[str]) -> Restraints:
    name = source_name(path)
    lines = [_COMMENT.sub("", line).strip() for line in read_lines(path)]
    is_rr = any(line.upper().startswith("PFRMAT") for line in lines[:100])
    if sum(line.upper().startswith("MODEL") for line in lines) > 1:
        raise InputError(f"{name} has several models; keep the one that is meant")
    lines = ["" if _RR_RECORD.match(line) else line for line in lines]
    sequence = "".join(line.upper() for line in lines if line.isalpha()) if is_rr else ""
    if is_rr:
        lines = ["" if line.isalpha() else " ".join(line.split()) for line in lines]
    restraints = _checked(_numeric_rows(lines, name), InputError)
    if not restraints:
        raise InputError(f"{name} has no rows of two positions and a weight above 0")
    restraints.sequence = sequence
    return restraints


def _numeric_rows(lines: list[str], name: str) -> Iterator[tuple[str, list[Any]]]:
    """Rows that start with a word are titles or headings, until the first that does not."""
    headings: list[str] | None = []
    width = 0
    for number, row in split_rows(lines, name)[1]:
        place, cells = f"{name}, line {number}", cells_of(row.rstrip())
        if headings is not None and not any(map(fitting_marks, cells[:2])):
            headings = cells
            continue
        if headings and len(headings) == len(cells) == 3 and not _WEIGHT_HEADING.match(headings[2]):
            raise InputError(
                f"{name}: the columns are {listed(headings)}, but two positions and a weight are "
                "needed; if the third is a weight, name it so"
            )
        headings = None
        readings = [{parse_number(cell, mark) for mark in fitting_marks(cell)} for cell in cells]
        # A weight of 1.000 is 1, since nobody writes a thousand of them that way.
        values = [parse_number(cell, "." if "." in cell else ",") for cell in cells]
        if unclear := [c for c, r in zip(cells, readings, strict=True) if len(r) > 1 and "," in c]:
            raise InputError(f"{place}: the comma in {unclear[0]} may mark decimals or thousands")
        if None in values or len(values) not in (2, *_WEIGHT_COLUMN):
            raise InputError(
                f"{place}: not two positions and a weight, nor CASP RR: {listed(cells)}"
            )
        if (width := width or len(values)) != len(values):
            raise InputError(f"{place}: {len(values)} numbers, but the rows above have {width}")
        if len(values) == 5 and (values[2] or 0) >= CONTACT_ANGSTROMS:
            raise InputError(f"{place}: a distance of {cells[2]} or more is no contact")
        yield place, values[:2] + ([values[_WEIGHT_COLUMN[len(values)]]] if values[2:] else [])


def _checked(rows: Iterable[tuple[str, list[Any]]], error: type[Exception]) -> Restraints:
    weights: dict[tuple[int, int], float] = {}
    for place, row in rows:
        is_numeric = all(isinstance(value, Real) and isfinite(value) for value in row)
        if not is_numeric or len(row) not in (2, 3):
            raise error(f"{place}: two positions and perhaps a weight are needed, not {row!r}")
        (first, second), weight = sorted(row[:2]), float(row[2]) if row[2:] else 1.0
        if first < 1 or first == second or first % 1 or second % 1:
            raise error(f"{place}: {first:g} and {second:g} are not two positions counted from 1")
        if weight < 0:
            raise error(f"{place}: a weight cannot be negative, as {weight:g} is")
        if weights.setdefault((int(first), int(second)), weight) != weight:
            raise error(f"{place}: {first:g} and {second:g} already have another weight")
        if len(weights) > MOST_RESTRAINTS:
            raise error(f"{place}: there may be {MOST_RESTRAINTS:,} restraints; keep the surest")
    return Restraints(
        Restraint(*pair, weight) for pair, weight in sorted(weights.items()) if weight
    )
