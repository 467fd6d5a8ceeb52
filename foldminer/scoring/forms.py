"""The forms in which people write a fold, and the directions of the bonds that each stands for."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from foldminer._io.text import note, printable
from foldminer.errors import InputError, OptionError
from foldminer.lattice import Lattice
from foldminer.lattice.catalogue import CUBIC, LATTICES, SQUARE
from foldminer.lattice.tracing import BROKEN, bond_directions, follow_turns
from foldminer.lattice.turns import turtle
from foldminer.structure.geometry import BOND_ANGSTROMS

FORMS = ("auto", "absolute", "relative", "prospr", "coordinates")
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_PUNCTUATION = re.compile(r"""[\s,;()\[\]{}'"]+""")
_POINT = re.compile(r"[^()\[\]{};\n]*\d[^()\[\]{};\n]*")
_TOLERANCE = 0.02
"""How far from a site, in bonds, a Cartesian position may lie."""
_FARTHEST = 1e15


class Walks(NamedTuple):
    """Folds of one length and form, a row for each."""

    lattice: Lattice
    form: str
    rows: np.ndarray
    """Letters as bytes, integer moves, or a point for each residue."""
    bonds: int
    is_single: bool

    def directions(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        """The direction of each bond, or `BROKEN`, in these rows."""
        directions = self._steps(start, stop)
        if self.lattice.alternating:
            directions = directions.copy()  # they may be the caller's
            directions[:, 1:][self.lattice.out_of_turn(directions)] = BROKEN
        return directions

    def _steps(self, start: int, stop: int | None) -> np.ndarray:
        rows, lattice = self.rows[start:stop], self.lattice
        if self.form == "coordinates":
            return _from_points(rows, lattice)
        if self.form == "prospr":
            return _prospr_table(lattice).take(rows.astype(np.intp) + 4, mode="clip")
        if rows.dtype.kind == "S":
            letters = lattice.letters if self.form == "absolute" else lattice.turn_letters
            rows = np.frombuffer(bytearray(rows).translate(_letter_table(letters)), np.uint8)
            rows = rows.reshape(self.rows[start:stop].shape)
        elif rows.dtype != np.uint8:
            rows = np.minimum(rows.astype(np.int64, copy=False).view(np.uint64), BROKEN)
        if self.form == "absolute":
            return rows.astype(np.uint8, copy=False)
        turns = np.zeros((len(rows), self.bonds), np.uint8)  # an implied first bond goes forward
        turns[:, self.bonds - rows.shape[1] :] = rows
        return follow_turns(turns, *turtle(lattice)[1:])


def read_walks(fold: Any, length: int, lattice: Lattice | None, form: str = "auto") -> Walks:
    """One fold or many of a chain of `length`. With no `lattice`: square, or cubic for 3 axes."""
    if form not in FORMS:
        raise OptionError(f"unknown form {form!r}; choose from {', '.join(FORMS)}")
    array = _as_array(fold, length)
    is_letters = array.dtype.kind == "S"
    if form == "coordinates" or (form == "auto" and not is_letters and _are_points(array, length)):
        return _points(array, length, lattice)
    if array.ndim not in (1, 2):
        raise InputError(f"moves come as a list or a table of lists, not in shape {array.shape}")
    rows = np.atleast_2d(array)
    if is_letters:
        lattice = lattice or SQUARE
        form = _letter_form(rows, length, lattice) if form == "auto" else form
        _check_letters(rows, lattice, form, is_single=array.ndim == 1)
    else:
        rows, lattice, form = _integer_moves(rows, length, lattice, form)
    bonds = length - 1
    if rows.shape[1] != bonds and (form != "relative" or rows.shape[1] != bonds - 1):
        needed = f"{max(bonds - 1, 0)} or {bonds}" if form == "relative" else bonds
        raise InputError(f"{length} residues need {needed} {form} moves, not {rows.shape[1]}")
    return Walks(lattice, form, rows, bonds, array.ndim == 1)


def prospr_moves(lattice: Lattice) -> np.ndarray:
    """By direction. A step along axis k, counted from 1, is k; one against it is -k."""
    if lattice not in (SQUARE, CUBIC):
        raise InputError(
            f"prospr's moves are for the square and cubic lattices, not {lattice.name}"
        )
    return lattice.offsets @ np.arange(1, lattice.dimensions + 1)


def _as_array(fold: Any, length: int) -> np.ndarray:
    if isinstance(fold, str):
        return _from_text(fold, length)
    try:
        is_strings = isinstance(fold, Sequence) and fold and isinstance(fold[0], str)
        array = np.array(fold, "S") if is_strings else np.asarray(fold)
        if array.dtype.kind == "O" and array.size:
            array = np.array(array.tolist())
        if array.dtype.kind in "US":
            return _from_strings(array.astype("S", copy=False), length)
        if array.dtype.kind in "iuf" and array.ndim:
            return array
    except (ValueError, TypeError):
        pass
    raise InputError(
        "a fold is a string of moves, a list of moves or a list of points; "
        "many folds must all have the same length"
    )


def _from_strings(strings: np.ndarray, length: int) -> np.ndarray:
    """A string for each fold, or a letter for each move."""
    if strings.itemsize == 1 and (strings.ndim > 1 or length > 2):
        return strings
    if strings.ndim > 1 or np.ptp(np.strings.str_len(strings)):
        raise ValueError
    letters = np.ascontiguousarray(strings).view("S1").reshape(len(strings), -1)
    return letters[:, : len(strings[0])]


def _from_text(text: str, length: int) -> np.ndarray:
    text = text.replace("\u2212", "-")
    if text.isalpha() or not (numbers := _NUMBER.findall(text)):
        letters = _PUNCTUATION.sub("", text)
        return np.frombuffer(letters.encode("ascii", "replace"), "S1")
    if rest := _PUNCTUATION.sub("", _NUMBER.sub(" ", text)):
        raise InputError(f"{printable(rest, 20)!r} stands among the numbers of this fold")
    values = np.array(numbers, float)
    widths = {len(_NUMBER.findall(point)) for point in _POINT.findall(text)}
    if len(widths) == 1 and (width := widths.pop()) in (2, 3) and len(values) > width:
        return values.reshape(-1, width)
    return values.reshape(length, -1) if len(values) in (2 * length, 3 * length) else values


def _are_points(array: np.ndarray, length: int) -> bool:
    """Three rows of two numbers could also be three folds of a 3-mer; `form` says if they are."""
    if array.ndim == 2 and array.shape[1] in (2, 3):
        return len(array) == length or array.shape[1] != length - 1
    return array.ndim == 3


def _points(array: np.ndarray, length: int, lattice: Lattice | None) -> Walks:
    if array.dtype.kind == "S" or array.ndim not in (2, 3) or array.shape[-1] not in (2, 3):
        raise InputError("coordinates are 2 or 3 numbers for each residue")
    if array.shape[-2] != length:
        raise InputError(f"{length} residues need {length} points, not {array.shape[-2]}")
    rows = array[None] if array.ndim == 2 else array
    lattice = lattice or (SQUARE if rows.shape[2] == 2 else CUBIC)
    if rows.shape[2] < lattice.dimensions:
        raise InputError(f"points on the {lattice.name} lattice have 3 coordinates, not 2")
    if rows.shape[2] > lattice.dimensions and np.ptp(rows[:, :, 2], axis=1).any():
        raise InputError(f"these points leave the plane of the {lattice.name} lattice")
    rows = rows[:, :, : lattice.dimensions]
    return Walks(lattice, "coordinates", rows, length - 1, array.ndim == 2)


def _from_points(points: np.ndarray, lattice: Lattice) -> np.ndarray:
    """Whole steps are along the lattice's own axes. Others are Cartesian, in bonds or angstroms."""
    if points.dtype.kind != "f":
        return bond_directions(lattice, points)
    points = np.nan_to_num(points.astype(float) - points[:, :1], nan=_FARTHEST)
    points = points.clip(-_FARTHEST, _FARTHEST)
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


def _letter_form(rows: np.ndarray, length: int, lattice: Lattice) -> str:
    """Relative moves are one fewer than the bonds, or use a letter that absolute ones lack."""
    letters = set(rows[:100].tobytes().decode().upper())
    could_turn = lattice.turn_letters and letters <= set(lattice.turn_letters)
    if could_turn and (rows.shape[1] == length - 2 or not letters <= set(lattice.letters)):
        if lattice.dimensions == 3 and letters:
            note("the moves are one fewer than the bonds, so they were read as relative")
        return "relative"
    return "absolute"


def _check_letters(rows: np.ndarray, lattice: Lattice, form: str, is_single: bool) -> None:
    """Among many folds, a stray letter breaks only its own; in the first it is a wrong lattice."""
    if form == "prospr":
        raise InputError("prospr's moves are numbers, such as 1, 2, -1")
    known = turtle(lattice).letters if form == "relative" else lattice.letters
    moves = rows[:1].tobytes().decode().upper()
    if rest := moves.lstrip(known):
        fitting = [other.name for other in LATTICES.values() if not moves.lstrip(other.letters)]
        hint = f"; is the lattice {' or '.join(fitting)}?" if fitting and form != "relative" else ""
        raise InputError(
            f"move {len(moves) - len(rest) + 1}{'' if is_single else ' of the first fold'} is "
            f"{printable(rest[0])}, but {form} moves on the {lattice.name} lattice are {known}"
            + hint
        )


def _integer_moves(
    rows: np.ndarray, length: int, lattice: Lattice | None, form: str
) -> tuple[np.ndarray, Lattice, str]:
    """Integers are prospr's moves, or else positions in the lattice's move letters.

    Moves that are all from 1 to the number of axes fit both, and either way make a walk that
    never turns back, with no contacts.
    """
    if rows.dtype.kind == "f":
        if not (np.abs(rows) < _FARTHEST).all() or (rows != np.rint(rows)).any():
            raise InputError("moves must be whole numbers")
        rows = rows.astype(np.int64)
    if form in ("auto", "prospr") and rows.shape[1] == length and not rows[:, -1].any():
        rows = rows[:, :-1]  # prospr gives the last residue the move 0
    if form == "auto":
        has_axes = rows.dtype.kind == "i" and lattice in (None, SQUARE, CUBIC)
        least = rows.min(initial=1) if has_axes else 0
        is_prospr = least < 0 or (least > 0 and rows.max(initial=0) <= 3)
        is_down = least > 0 and lattice == SQUARE and (rows == 3).any()
        form = "prospr" if is_prospr and not is_down else "absolute"
    if lattice is None:
        lattice = CUBIC if form == "prospr" and (abs(rows) == 3).any() else SQUARE
    return rows, lattice, form


@cache
def _letter_table(letters: str) -> bytes:
    return bytes(
        letters.find(chr(code).upper()) % 256 if code < 128 else BROKEN for code in range(256)
    )


@cache
def _prospr_table(lattice: Lattice) -> np.ndarray:
    """The direction of each move from -4 to 4."""
    table = np.full(9, BROKEN, np.uint8)
    table[prospr_moves(lattice) + 4] = range(lattice.coordination)
    return table
