"""A fold as beads on a string, in SVG. 3D folds are seen at an angle, and fade with distance."""

from collections.abc import Iterator
from html import escape
from typing import NamedTuple

import numpy as np

from foldminer._io.text import printable
from foldminer.output.palette import Kind, caption, hydrophobic_contacts, kinds
from foldminer.output.structure import Placed

_BOND = 44
"""The length of a bond, in the units of the drawing."""
_MARGIN, _TITLE_HEIGHT, _LEGEND_HEIGHT = 24, 62, 40
_LEAST_WIDTH, _LARGEST_SIDE = 440, 1100
_MOST_LABELLED = 1500
"""Above this many residues, beads lose their letters and are drawn in bulk."""
_DEPTH_SLABS = 24
_YAW, _PITCH = np.radians(24), np.radians(17)
_FOG = 0.55
_INK, _GREY, _CONTACT = "#27313c", "#66727f", "#e08a4e"
_FONT = "Inter, 'Helvetica Neue', Arial, sans-serif"


class _Scene(NamedTuple):
    places: np.ndarray
    """x, y and nearness of each residue, in the units of the drawing."""
    radius: float
    kinds: list[Kind]
    bonds: np.ndarray
    contacts: np.ndarray

    def fog(self, nearness: np.ndarray) -> np.ndarray:
        """How far towards white to draw things, from 0 at the front."""
        front, depth = self.places[:, 2].max(), np.ptp(self.places[:, 2])
        return _FOG * (front - nearness) / max(depth, 2 * _BOND)


def svg(fold: Placed) -> str:
    """A picture that stands alone, with a caption and a legend. It has no scripts, ids or links."""
    scene = _scene(fold)
    extent = scene.places[:, :2].max(axis=0) + _BOND / 2
    scale = min(1.0, _LARGEST_SIDE / extent.max())
    title = printable(fold.id, 48)
    facts = printable(" · ".join(caption(fold)), 110)
    legend, legend_width = _legend(fold, bool(len(scene.contacts)))
    inner = max(extent[0] * scale, legend_width, 7 * len(facts), 11 * len(title))
    width = round(max(inner + 2 * _MARGIN, _LEAST_WIDTH))
    height = round(extent[1] * scale + _TITLE_HEIGHT + _LEGEND_HEIGHT + _MARGIN)
    shapes = _labelled(fold, scene) if len(fold.pattern) <= _MOST_LABELLED else _in_bulk(scene)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="{_FONT}" role="img">',
            f"<title>{_text(printable(fold.id, 500))}</title>",
            f'<rect width="{width}" height="{height}" rx="8" fill="#fff"/>',
            f'<text x="{_MARGIN}" y="32" font-size="17" font-weight="600" fill="{_INK}">'
            f"{_text(title)}</text>",
            f'<text x="{_MARGIN}" y="52" font-size="12.5" fill="{_GREY}">{_text(facts)}</text>',
            f'<g transform="translate({(width - extent[0] * scale) / 2:.1f} {_TITLE_HEIGHT + 8}) '
            f'scale({scale:.6g})" stroke-linecap="round" font-size="{scene.radius * 1.1:.1f}" '
            'font-weight="600" text-anchor="middle">',
            *shapes,
            "</g>",
            f'<g transform="translate({_MARGIN} {height - _MARGIN})" font-size="11.5" '
            f'fill="{_GREY}">{legend}</g>',
            "</svg>\n",
        ]
    )


def _text(text: str) -> str:
    """Markup for text, in ASCII so that the file survives any encoding."""
    return escape(text).encode("ascii", "xmlcharrefreplace").decode()


def _scene(fold: Placed) -> _Scene:
    shape = fold.conformation
    places = np.zeros((len(shape.points), 3))
    places[:, : shape.lattice.dimensions] = shape.lattice.cartesian(shape.points) * _BOND
    radius = 0.3 * _BOND
    if shape.lattice.dimensions == 3:
        spread = 1.9 if shape.lattice.bipartite else 2.6
        places = at_an_angle(spread * places)
        radius *= 0.95
    places[:, 1] *= -1
    places += _BOND / 2 - places.min(axis=0)
    palette = kinds(fold)
    bonds = np.arange(len(places) - 1)[:, None] + np.array([0, 1])
    residues = [palette[letter] for letter in fold.pattern]
    return _Scene(places, radius, residues, bonds, hydrophobic_contacts(fold))


def at_an_angle(points: np.ndarray) -> np.ndarray:
    """Points in space, turned so that few hide behind others. The last axis is then nearness."""
    return points @ _turn(_YAW, 0, 2) @ _turn(_PITCH, 1, 2)


def _turn(angle: float, first: int, second: int) -> np.ndarray:
    """A rotation in the plane of two axes."""
    matrix, axes = np.eye(3), [first, second]
    cosine, sine = np.cos(angle), np.sin(angle)
    matrix[np.ix_(axes, axes)] = [[cosine, sine], [-sine, cosine]]
    return matrix


def _labelled(fold: Placed, scene: _Scene) -> Iterator[str]:
    """Each contact, bond and bead by itself, from the back to the front."""
    shapes: list[tuple[float, str]] = []
    for pairs, stroke in ((scene.contacts, _contact_stroke), (scene.bonds, _bond_stroke)):
        ends = _between_surfaces(scene, pairs)
        nearness = ends[:, :, 2].mean(axis=1).round(3)
        for pair, near, fog in zip(ends, nearness, scene.fog(nearness).tolist(), strict=True):
            shapes.append((near, f'<path d="{_segments(pair[None])}" {stroke(fog)}/>'))
    fogs = scene.fog(scene.places[:, 2]).tolist()
    for index, ((x, y, near), fog) in enumerate(zip(scene.places.tolist(), fogs, strict=True)):
        letter = fold.sequence[index]
        bead = _bead(scene.kinds[index].colour, scene.radius, fog, letter, is_first=index == 0)
        group = f'<g transform="translate({x:.1f} {y:.1f})"><title>{letter}{index + 1}</title>'
        shapes.append((near, f"{group}{bead}</g>"))
    return (shape for _, shape in sorted(shapes, key=lambda item: item[0]))


def _between_surfaces(scene: _Scene, pairs: np.ndarray) -> np.ndarray:
    """The ends of the line between each pair of beads, where it leaves them."""
    ends = scene.places[pairs]
    inward = ends[:, ::-1] - ends
    return ends + inward * scene.radius / np.linalg.norm(inward, axis=2, keepdims=True)


def _bead(colour: str, radius: float, fog: float, letter: str, is_first: bool) -> str:
    fill, rim = _blend(colour, "#ffffff", fog), _blend(_blend(colour, _INK, 0.35), "#ffffff", fog)
    is_dark = sum(bytes.fromhex(fill[1:])) < 450
    ink = "#fff" if is_dark else _blend(_INK, "#ffffff", fog / 2)
    ring = f'<circle r="{radius + 3.5:.1f}" fill="#fff" stroke="{_INK}" stroke-width="1.8"/>'
    return (
        f'{ring * is_first}<circle r="{radius:.1f}" fill="{fill}" stroke="{rim}" '
        f'stroke-width="1.2"/><text y="{radius * 0.39:.1f}" fill="{ink}">{letter}</text>'
    )


def _in_bulk(scene: _Scene) -> Iterator[str]:
    """A few paths for each slab of depth. A bead is a stroke of no length with round ends."""
    fogs = np.round(scene.fog(scene.places[:, 2]) * _DEPTH_SLABS) / _DEPTH_SLABS
    colours = np.array([kind.colour for kind in scene.kinds])
    for fog in np.unique(fogs)[::-1].tolist():
        for pairs, stroke in ((scene.contacts, _contact_stroke), (scene.bonds, _bond_stroke)):
            ends = scene.places[pairs[fogs[pairs].max(axis=1) == fog]]
            yield f'<path d="{_segments(ends, 0)}" {stroke(fog)}/>'
        for colour in np.unique(colours).tolist():
            centres = scene.places[(fogs == fog) & (colours == colour), :2].round().astype(int)
            dots = "".join(f"M{x} {y}h0" for x, y in centres.tolist())
            paint = _blend(colour, "#ffffff", fog)
            yield f'<path d="{dots}" stroke="{paint}" stroke-width="{2.4 * scene.radius:.0f}"/>'
    x, y, _ = scene.places[0]
    ring = max(scene.radius + 6, scene.places[:, :2].max() / 200)
    yield (
        f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{ring:.0f}" fill="none" stroke="{_INK}" '
        f'stroke-width="{ring / 4:.0f}"/>'
    )


def _segments(ends: np.ndarray, decimals: int = 1) -> str:
    segment = "M" + " ".join([f"%.{decimals}f"] * 4)
    return (segment * len(ends)) % tuple(ends[:, :, :2].ravel().tolist())


def _bond_stroke(fog: float) -> str:
    return f'stroke="{_blend("#46525f", "#ffffff", 1.25 * fog)}" stroke-width="4"'


def _contact_stroke(fog: float) -> str:
    colour = _blend(_CONTACT, "#ffffff", fog)
    return f'stroke="{colour}" stroke-width="2.2" stroke-dasharray="0.1 4.3"'


def _blend(colour: str, other: str, share: float) -> str:
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


def _legend(fold: Placed, has_contacts: bool) -> tuple[str, float]:
    """One row of keys, and its width."""
    keys = {kind.label: f'<circle r="6" fill="{kind.colour}"/>' for kind in kinds(fold).values()}
    keys["first residue"] = f'<circle r="5.5" fill="none" stroke="{_INK}" stroke-width="1.5"/>'
    if has_contacts:
        keys["hydrophobic contact"] = (
            f'<path d="M-7 0h14" stroke-linecap="round" {_contact_stroke(0)}/>'
        )
    parts, x = [], 6.0
    for label, symbol in keys.items():
        parts.append(
            f'<g transform="translate({x:.0f} 0)">{symbol}<text x="12" y="4">{label}</text></g>'
        )
        x += 34 + 6.1 * len(label)
    return "".join(parts), x - 20
