"""The forms in which people write a fold, and the directions of the bonds that each stands for."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from foldminer._io.text import note, printable
from foldminer.errors import InputError, OptionError
from foldminer.lattice import Lattice
from foldminer.lattice.catalogue import CUBIC, DIAMOND, FCC, LATTICES, SQUARE
from foldminer.lattice.tracing import BROKEN, follow_turns
from foldminer.lattice.turns import turtle
from foldminer.scoring import latpack, points, qiskit

FORMS = (
    "auto",
    "absolute",
    "relative",
    "prospr",
    "latpack",
    "qiskit",
    "qiskit-bits",
    "coordinates",
)
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_PUNCTUATION = re.compile(r"""[\s,;()\[\]{}'"]+""")
_POINT = re.compile(r"[^()\[\]{};\n]*\d[^()\[\]{};\n]*")
_DIGITS = re.compile(r"[0-9_]+")
_SAMPLE = 100
"""The form of many folds is told from so many."""


class Walks(NamedTuple):
    """Folds of one length and form, a row for each."""

    lattice: Lattice
    form: str
    rows: np.ndarray
    """Letters as bytes, integer moves, or a point for each residue. Directions, for the forms of
    LatPack and Qiskit."""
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
            return points.directions(rows, lattice)
        if self.form == "prospr":
            return _prospr_table(lattice).take(rows.astype(np.intp) + 4, mode="clip")
        if rows.dtype.kind == "S":
            letters = lattice.letters if self.form == "absolute" else lattice.turn_letters
            rows = np.frombuffer(bytearray(rows).translate(_letter_table(letters)), np.uint8)
            rows = rows.reshape(self.rows[start:stop].shape)
        elif rows.dtype != np.uint8:
            rows = np.minimum(rows.astype(np.int64, copy=False).view(np.uint64), BROKEN)
        if self.form != "relative":
            return rows.astype(np.uint8, copy=False)
        turns = np.zeros((len(rows), self.bonds), np.uint8)  # an implied first bond goes forward
        turns[:, self.bonds - rows.shape[1] :] = rows
        return follow_turns(turns, *turtle(lattice)[1:])


def readings(fold: Any, length: int, lattice: Lattice | None, form: str = "auto") -> list[Walks]:
    """Each way to read one fold or many of a chain of `length`, the usual one first."""
    if form not in FORMS:
        raise OptionError(f"unknown form {form!r}; choose from {', '.join(FORMS)}")
    array = _as_array(fold, length)
    is_text = array.dtype.kind == "S"
    if form == "coordinates" or (form == "auto" and not is_text and _are_points(array, length)):
        return [_points(array, length, lattice)]
    if array.ndim not in (1, 2):
        raise InputError(f"moves come as a list or a table of lists, not in shape {array.shape}")
    rows = np.atleast_2d(array)
    if is_text and not rows[:1].tobytes().isdigit():
        lattice = lattice or _letter_lattice(rows, length, form)
        forms = _letter_forms(rows, length, lattice) if form == "auto" else [form]
        ways = [(lattice, one) for one in forms]
    else:
        rows = rows.view(np.uint8) - np.uint8(ord("0")) if is_text else _whole(rows)
        may_be_prospr = form == "auto" and lattice in (None, SQUARE, CUBIC) and rows[:1, :-1].all()
        if (may_be_prospr or form == "prospr") and _ends_as_prospr(rows, length):
            rows, form = rows[:, :-1], "prospr"
        ways = _integer_forms(rows, length, lattice, form)
    return [_walks(rows, length, *way, is_single=array.ndim == 1) for way in ways]


def _walks(rows: np.ndarray, length: int, lattice: Lattice, form: str, is_single: bool) -> Walks:
    if rows.dtype.kind == "S" and rows.size:
        _check_letters(rows, lattice, form, is_single)
    if form == "latpack":
        if rows.dtype.kind != "S":
            raise InputError("LatPack's moves are letters, such as FLB")
        rows = latpack.directions(rows, lattice)
    elif form.startswith("qiskit"):
        qiskit.check_lattice(lattice)
        turns = qiskit.turns_of_bits(rows, length) if form == "qiskit-bits" else rows
        rows = qiskit.directions(turns.astype(np.int64))
    bonds = length - 1
    if rows.shape[1] != bonds and (form != "relative" or rows.shape[1] != bonds - 1):
        needed = f"{max(bonds - 1, 0)} or {bonds}" if form == "relative" else bonds
        is_bits = _are_bits(rows) and rows.shape[1] in qiskit.bit_counts(length)
        hint = "; for Qiskit's bit string give --from qiskit-bits" if is_bits else ""
        raise InputError(f"{length} residues need {needed} {form} moves, not {rows.shape[1]}{hint}")
    return Walks(lattice, form, rows, bonds, is_single)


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
    if length > 2 and _DIGITS.fullmatch(text.strip()):  # Qiskit writes _ for an unused bit
        return np.frombuffer(text.strip().replace("_", "").encode(), "S1")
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
    lattice, rows = points.place(array[None] if array.ndim == 2 else array, lattice)
    return Walks(lattice, "coordinates", rows, length - 1, array.ndim == 2)


def _letters_in(rows: np.ndarray) -> set[str]:
    return set(rows[:_SAMPLE].tobytes().decode().upper())


def _letter_lattice(rows: np.ndarray, length: int, form: str) -> Lattice:
    """Square, unless the letters need a third axis, or are LatPack's pairs."""
    if form.startswith("qiskit"):
        return DIAMOND
    letters = _letters_in(rows)
    are_pairs = rows.shape[1] == 2 * (length - 1) > 0
    if are_pairs and form == "latpack":
        return FCC
    could_be_square = letters <= set(SQUARE.letters)  # and of the wrong length
    if are_pairs and form == "auto" and not could_be_square:
        return SQUARE if BROKEN in latpack.directions(rows[:1], FCC) else FCC
    in_plane = {"absolute": SQUARE.letters, "relative": SQUARE.turn_letters}
    in_plane["latpack"] = "".join(latpack.moves(SQUARE))
    fits = any(letters <= set(in_plane[one]) for one in in_plane if form in ("auto", one))
    return CUBIC if letters <= set(CUBIC.letters) and not fits else SQUARE


def _letter_forms(rows: np.ndarray, length: int, lattice: Lattice) -> list[str]:
    """Relative moves are one fewer than the bonds, or else start by going forward."""
    letters, count = _letters_in(rows), rows.shape[1]
    if lattice == FCC and count == 2 * (length - 1) > 0:
        return ["latpack"]
    could_turn = bool(lattice.turn_letters) and letters <= set(lattice.turn_letters)
    if could_turn and count == length - 2:
        if lattice.dimensions == 3 and letters:
            note("the moves are one fewer than the bonds, so they were read as relative")
        return ["relative"]
    is_own = letters <= set(lattice.letters)
    is_latpack = lattice == SQUARE and not is_own and letters <= set(latpack.moves(SQUARE))
    goes_forward = _letters_in(rows[:, :1]) == set(lattice.turn_letters[:1])
    if could_turn and is_latpack and not goes_forward:
        note("moves that do not start with F were read as LatPack's; else give --from relative")
    is_relative = could_turn and (goes_forward or not (is_own or is_latpack))
    fitting = {"absolute": is_own, "relative": is_relative, "latpack": is_latpack}
    return [form for form in fitting if fitting[form]] or ["absolute"]


def _check_letters(rows: np.ndarray, lattice: Lattice, form: str, is_single: bool) -> None:
    """Among many folds, a stray letter breaks only its own; in the first it is a wrong lattice."""
    if form not in ("absolute", "relative", "latpack"):
        raise InputError(f"{form} moves are numbers, not letters")
    moves = rows[:1].tobytes().decode().upper()
    if form == "latpack":
        if len(stray := np.flatnonzero(latpack.directions(rows[:1], lattice) == BROKEN)):
            raise InputError(
                f"move {stray[0] + 1} is none of LatPack's on the {lattice.name} lattice, which "
                f"are {' '.join(latpack.moves(lattice))}"
            )
        return
    known = turtle(lattice).letters if form == "relative" else lattice.letters
    if rest := moves.lstrip(known):
        fitting = [other.name for other in LATTICES.values() if not moves.lstrip(other.letters)]
        hint = f"; is the lattice {' or '.join(fitting)}?" if fitting and form != "relative" else ""
        raise InputError(
            f"move {len(moves) - len(rest) + 1}{'' if is_single else ' of the first fold'} is "
            f"{printable(rest[0])}, but {form} moves on the {lattice.name} lattice are {known}"
            + hint
        )


def _whole(rows: np.ndarray) -> np.ndarray:
    if rows.dtype.kind != "f":
        return rows
    if not (np.abs(rows) < points.FARTHEST).all() or (rows != np.rint(rows)).any():
        raise InputError("moves must be whole numbers")
    return rows.astype(np.int64)


def _ends_as_prospr(rows: np.ndarray, length: int) -> bool:
    """prospr gives the last residue the move 0."""
    return rows.shape[1] == length and not rows[:, -1].any()


def _integer_forms(
    rows: np.ndarray, length: int, lattice: Lattice | None, form: str
) -> list[tuple[Lattice, str]]:
    """Integers are Qiskit's or prospr's, or else positions in the lattice's move letters.

    Moves that are all from 1 to the number of axes fit the last two, and either way make a walk
    that never turns back, with no contacts. Only 3 is in doubt, if the lattice is not given.
    """
    if form == "qiskit" or (form == "auto" and lattice == DIAMOND and rows.max(initial=0) < 4):
        return [(lattice or DIAMOND, one) for one in _qiskit_forms(rows, length, form)]
    if form == "auto":
        has_axes = rows.dtype.kind == "i" and lattice in (None, SQUARE, CUBIC)
        least = rows.min(initial=1) if has_axes else 0
        is_prospr = least < 0 or (least > 0 and rows.max(initial=0) <= 3)
        if is_prospr and least > 0 and lattice != CUBIC and (rows == 3).any():
            return [(CUBIC, "prospr")] * (lattice is None) + [(SQUARE, "absolute")]
        form = "prospr" if is_prospr else "absolute"
    return [(lattice or _integer_lattice(rows, form), form)]


def _qiskit_forms(rows: np.ndarray, length: int, form: str) -> list[str]:
    """Only for six residues can there be as many bits as turns."""
    if not _are_bits(rows):
        return ["qiskit"]
    if rows.shape[1] != length - 1:
        return ["qiskit-bits"]
    is_either = form == "auto" and rows.shape[1] in qiskit.bit_counts(length)
    return ["qiskit", "qiskit-bits"] if is_either else ["qiskit"]


def _are_bits(rows: np.ndarray) -> bool:
    return rows.dtype.kind in "iu" and rows.size > 0 and rows.min() >= 0 and rows.max() <= 1


def _integer_lattice(rows: np.ndarray, form: str) -> Lattice:
    """Square, unless a move needs a third axis."""
    if form == "qiskit-bits":
        return DIAMOND
    if form == "prospr":
        return CUBIC if (abs(rows) == 3).any() else SQUARE
    in_plane, in_space = (
        len(one.turn_letters if form == "relative" else one.letters) for one in (SQUARE, CUBIC)
    )
    return CUBIC if in_plane <= rows.max(initial=0) < in_space else SQUARE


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
