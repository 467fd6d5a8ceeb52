"""A fold drawn in characters: flat, in layers for 3D, or as a thumbnail when it is too big."""

import shutil
import sys
from collections.abc import Iterator
from textwrap import wrap

import numpy as np

from foldminer._io.text import printable
from foldminer.lattice.geometry import both_ways, follow
from foldminer.output.palette import caption, hydrophobic_contacts, kinds
from foldminer.output.structure import Placed

_MOST_ROWS = 90
_THUMBNAIL_ROWS = 30
_GUTTER = 4
_RISING, _FALLING = "\N{BOX DRAWINGS LIGHT DIAGONAL UPPER RIGHT TO LOWER LEFT}", "╲"
_SYMBOLS = f"─│{_RISING}╲·↑↓↕»█░"
_TO_ASCII = str.maketrans(_SYMBOLS, "-|/\\.^v*>#:")
_FAINT = "2"
_SHEET_STEPS = np.array(both_ways((0, 1, 0), (1, -1, 0), (-1, -1, 0), (0, 0, 1)))
"""The diamond lattice, seen along its fourth step, is a stack of honeycombs."""

_Cell = tuple[str, str]
"""A character and its ANSI style."""
_Rows = list[list[_Cell]]
_BLANK = (" ", "")


def terminal(
    fold: Placed, *, width: int | None = None, encoding: str | None = None, colour: bool = False
) -> str:
    """A caption and a drawing that fit `width` and `encoding`, by default standard output's."""
    width = max(width or shutil.get_terminal_size().columns, 20)
    encoding = encoding or getattr(sys.stdout, "encoding", None) or "utf-8"
    rows, legend = _diagram(fold, width) or _thumbnail(fold, width)
    title = printable(f"{printable(fold.id, 60)}: {', '.join(caption(fold))}")
    picture = "\n".join([*(_line(row, colour) for row in rows), "", *wrap(legend, width)])
    if _SYMBOLS.encode(encoding, "replace").decode(encoding) != _SYMBOLS:
        picture = picture.translate(_TO_ASCII)
    title = title.encode(encoding, "backslashreplace").decode(encoding)
    return "\n".join([*wrap(title, width), "", picture])


def _line(row: list[_Cell], colour: bool) -> str:
    cells = (f"\x1b[{style}m{text}\x1b[0m" if colour and style else text for text, style in row)
    return "".join(cells).rstrip()


def _diagram(fold: Placed, width: int) -> tuple[_Rows, str] | None:
    """Every residue and bond, at the widest spacing that fits; None if none does."""
    shape = fold.conformation
    in_sheets = shape.lattice.alternating and shape.lattice.dimensions == 3
    points = follow(_SHEET_STEPS, shape.directions) if in_sheets else shape.points
    levels = points[:, 2] - points[:, 2].min() if points.shape[1] == 3 else 0 * points[:, 0]
    lean = shape.lattice.axes[1][0] / shape.lattice.axes[0][0]  # of the second axis, to the right
    for spacing in (2,) if in_sheets else (4,) if lean else (4, 2):
        slant = round(spacing * lean)
        cells = np.column_stack([-2 * points[:, 1], spacing * points[:, 0] + slant * points[:, 1]])
        cells += np.array([0, 1]) - cells.min(axis=0)  # a margin for the first residue's mark
        height, breadth = (cells.max(axis=0) + np.array([1, 2])).tolist()
        count = int(levels.max()) + 1
        abreast = (width + _GUTTER) // (max(breadth, len(_heading(count))) + _GUTTER)
        if not abreast or -(-count // abreast) * (height + 2) > _MOST_ROWS:
            continue
        layers = [[[_BLANK] * breadth for _ in range(height)] for _ in range(count)]
        _draw(fold, cells.tolist(), levels.tolist(), layers)
        legend = "» first residue   · hydrophobic contact"
        if count == 1:
            return layers[0], legend
        return list(_side_by_side(layers, abreast))[:-1], f"{legend}   ↑ ↓ ↕ bonds to other layers"
    return None


def _draw(fold: Placed, cells: list[list[int]], levels: list[int], layers: list[_Rows]) -> None:
    for first, second in hydrophobic_contacts(fold).tolist():
        if levels[first] == levels[second]:
            (top, left), (bottom, right) = cells[first], cells[second]
            layers[levels[first]][(top + bottom) // 2][(left + right) // 2] = ("·", _FAINT)
    for first in range(len(cells) - 1):
        if levels[first] == levels[first + 1]:
            _draw_bond(layers[levels[first]], cells[first], cells[first + 1])
    styles = {letter: kind.ansi for letter, kind in kinds(fold).items()}
    for index, (letter, (row, column)) in enumerate(zip(fold.pattern, cells, strict=True)):
        line = layers[levels[index]][row]
        line[column] = (letter, styles[letter])
        rises = {level - levels[index] for level in levels[max(index - 1, 0) : index + 2]} - {0}
        if rises:
            line[column + 1] = ("↕" if len(rises) > 1 else "↑" if 1 in rises else "↓", "")
    layers[levels[0]][cells[0][0]][cells[0][1] - 1] = ("»", "1")


def _draw_bond(layer: _Rows, start: list[int], end: list[int]) -> None:
    (top, left), (bottom, right) = sorted([start, end])
    if top == bottom:
        layer[top][left + 1 : right] = [("─", "")] * (right - left - 1)
    else:
        symbol = "│" if left == right else _FALLING if left < right else _RISING
        layer[top + 1][(left + right) // 2] = (symbol, "")


def _heading(number: int) -> str:
    return f"layer {number}"


def _side_by_side(layers: list[_Rows], abreast: int) -> Iterator[list[_Cell]]:
    breadth = max(len(layers[0][0]), len(_heading(len(layers)))) + _GUTTER
    panels = [
        [[(letter, _FAINT) for letter in _heading(number)], *layer, []]
        for number, layer in enumerate(layers, 1)
    ]
    for start in range(0, len(panels), abreast):
        for rows in zip(*panels[start : start + abreast], strict=True):
            yield [cell for row in rows for cell in [*row, *[_BLANK] * (breadth - len(row))]]


def _thumbnail(fold: Placed, width: int) -> tuple[_Rows, str]:
    """Several residues to a character, shaded by whether the first kind leads among them."""
    shape = fold.conformation
    places = shape.lattice.cartesian(shape.points)[:, :2] * [2, -1]
    places -= places.min(axis=0)
    scale = min(1, *(np.array([width - 1, _THUMBNAIL_ROWS - 1]) / (places.max(axis=0) + 1)))
    columns, rows = np.rint(places * scale).astype(int).T
    palette = kinds(fold)
    lead = next(iter(palette.values()))
    votes = [1.5 if palette[letter] == lead else -1.0 for letter in fold.pattern]
    tally = np.full((rows.max() + 1, columns.max() + 2), np.nan)
    for shift in (0, 1) if scale > 0.5 else (0,):
        tally[rows, columns + shift] = np.nan_to_num(tally[rows, columns + shift])
        np.add.at(tally, (rows, columns + shift), votes)
    picture = [
        [("█", lead.ansi) if vote > 0 else ("░", _FAINT) if vote <= 0 else _BLANK for vote in row]
        for row in tally.tolist()
    ]
    view = "seen from above" if shape.lattice.dimensions == 3 else "reduced"
    return picture, f"{view} to fit   █ {lead.label}   ░ other"
