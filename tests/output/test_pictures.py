"""Each picture is read back as a reader would see it, and compared with the fold."""

import io
import random
import re
from itertools import combinations, pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from Bio.PDB import MMCIFParser, PDBParser
from Bio.PDB.MMCIF2Dict import MMCIF2Dict
from Bio.SeqUtils import seq1

from foldminer import Fold
from foldminer.lattice import LATTICES, Conformation, get_model
from foldminer.output import drawing_svg
from foldminer.output.drawing import svg, terminal
from foldminer.output.structure import mmcif, structure_file
from tests.exact.brute import moves_from

PROTEIN = "MKVLAEHPWIGSFYDCLTRVNIAQ"
PATTERN = get_model("hp").pattern(PROTEIN)
BONDS = set(pairwise(range(len(PROTEIN))))


@pytest.fixture(params=[(name, seed) for name in LATTICES for seed in (0, 1)], ids=str)
def fold(request):
    """The walk with the most contacts among some random ones."""
    lattice, rng = LATTICES[request.param[0]], random.Random(request.param[1])
    walks = []
    while len(walks) < 10:
        moves = ""
        for _ in range(20 * len(PROTEIN)):
            longer = Conformation(lattice, moves + rng.choice([*moves_from(lattice, len(moves))]))
            moves = longer.moves if is_self_avoiding(longer) else moves
            if len(moves) == len(PROTEIN) - 1:
                walks.append(longer)
                break
    return Fold(
        id="test",
        sequence=PROTEIN,
        pattern=PATTERN,
        model="hp",
        seed=0,
        energy=-7,
        lower_bound=-9,
        optimal=False,
        similarity=0.5,
        gaps=0,
        lattice=lattice.name,
        moves=max(walks, key=lambda walk: len(walk.contacts)).moves,
        work=0,
    )


def is_self_avoiding(walk):
    return len(set(map(tuple, walk.points.tolist()))) == len(walk.points)


def in_space(fold):
    """Each residue's x, y and z, in bonds from the first."""
    points = fold.conformation.lattice.cartesian(fold.conformation.points)
    return np.pad(points, [(0, 0), (0, 3 - points.shape[1])])


def contacts(fold, among="H"):
    points = in_space(fold)
    return {
        (i, j)
        for i, j in combinations(range(len(points)), 2)
        if j > i + 1 and PATTERN[i] in among and PATTERN[j] in among
        if np.linalg.norm(points[i] - points[j]) < 1.01
    }


def numbers(text):
    return np.array(re.findall(r"-?[\d.]+", text), float)


def svg_shapes(fold):
    return ElementTree.fromstring(svg(fold)).find("{*}g")


def svg_beads(fold):
    beads = {bead.find("{*}title").text: bead for bead in svg_shapes(fold).findall("{*}g")}
    assert len(beads) == len(PROTEIN)
    beads = [beads[f"{letter}{number}"] for number, letter in enumerate(PROTEIN, 1)]
    return beads, np.array([numbers(bead.get("transform")) for bead in beads])


def joined(places, ends):
    """The two beads between which a line runs: it is centred between them, and points at them."""
    start, end = ends.reshape(2, 2)

    def misfit(pair):
        a, b = places[list(pair)]
        off_centre = np.linalg.norm(a + b - start - end)
        off_line = abs(np.linalg.det([b - a, end - start])) / np.linalg.norm(b - a)
        gap = np.linalg.norm(b - a) - np.linalg.norm(end - start)
        return off_centre + off_line + (0 if -1 < gap < 30 else 99)

    pair = min(combinations(range(len(places)), 2), key=misfit)
    assert misfit(pair) < 1.5
    return pair


def test_svg_beads_are_a_true_view_of_the_residues(fold):
    beads, places = svg_beads(fold)
    assert "".join(bead.find("{*}text").text for bead in beads) == PROTEIN
    assert [len(bead.findall("{*}circle")) for bead in beads] == [2] + [1] * (len(PROTEIN) - 1)
    fills = [bytes.fromhex(bead.findall("{*}circle")[-1].get("fill")[1:]) for bead in beads]
    assert "".join("H" if red > blue else "P" for red, _, blue in fills) == PATTERN

    points, seen = in_space(fold), (places - places[0]) * [1, -1]
    view, *_ = np.linalg.lstsq(points, seen)
    assert np.allclose(points @ view, seen, atol=0.2)
    right, up = view.T / np.linalg.norm(view[:, 0])
    assert np.allclose([up @ up, up @ right], [1, 0], atol=0.01), "the view is stretched"
    assert right[0] > 0.8 and up[1] > 0.8, "the view is turned over"

    nearness = points[paint_order(fold)] @ np.cross(right, up)
    assert (np.diff(nearness) > -0.02).all(), "a far bead hides a near one, as in a mirror image"


def paint_order(fold):
    titles = [bead.find("{*}title").text for bead in svg_shapes(fold).findall("{*}g")]
    return [int(title[1:]) - 1 for title in titles]


def test_svg_lines_are_the_bonds_and_the_hydrophobic_contacts(fold):
    _, places = svg_beads(fold)
    solid, dotted = [], []
    for path in svg_shapes(fold).findall("{*}path"):
        pair = joined(places, numbers(path.get("d")))
        (dotted if path.get("stroke-dasharray") else solid).append(pair)
    assert (sorted(solid), sorted(dotted)) == (sorted(BONDS), sorted(contacts(fold)))


def test_a_long_fold_in_bulk_shows_the_same(fold, monkeypatch):
    _, places = svg_beads(fold)
    monkeypatch.setattr(drawing_svg, "_MOST_LABELLED", 0)
    letters, solid, dotted = {}, [], []
    for path in svg_shapes(fold).findall("{*}path"):
        for stroke in path.get("d").split("M")[1:]:
            ends = numbers(stroke.removesuffix("h0")).reshape(-1, 1, 2)
            distances = np.linalg.norm(places - ends, axis=2)
            assert distances.min(axis=1).max() < 1
            beads = tuple(distances.argmin(axis=1).tolist())
            if len(beads) == 1:
                red, _, blue = bytes.fromhex(path.get("stroke")[1:])
                letters[beads[0]] = "H" if red > blue else "P"
            else:
                (dotted if path.get("stroke-dasharray") else solid).append(beads)
    assert letters == dict(enumerate(PATTERN))
    assert (sorted(solid), sorted(dotted)) == (sorted(BONDS), sorted(contacts(fold)))


def terminal_cells(fold):
    """The characters by layer, row and column. The window is wide enough for one row of layers."""
    _, _, *rows, _, _ = terminal(fold, width=2000, encoding="utf-8").split("\n")
    starts = [found.start() for found in re.finditer("layer", rows[0])] or [0]
    cells = {}
    for layer, (start, end) in enumerate(pairwise([*starts, None])):
        for row, line in enumerate(rows[len(starts) > 1 :]):
            for column, character in enumerate(line[start:end]):
                if character != " ":
                    cells[layer, row, column] = character
    return cells


def seen_along_move_d(walk):
    """Columns in fours, rows in twos and layers, with move A pointing up the page."""
    a, _, _, d = walk.lattice.offsets[:4]
    height, odd = walk.points @ d, np.arange(len(walk.points)) % 2
    up = (2 * walk.points @ a + height - odd) / 4  # every bond of a layer spans two rows
    return np.column_stack([walk.points @ np.cross(a, d) / 8, up, (height + odd) / 4])


def test_the_terminal_shows_the_fold_and_nothing_else(fold):
    cells = terminal_cells(fold)
    (mark,) = (place for place, character in cells.items() if character == "»")
    points = in_space(fold)
    if fold.lattice == "diamond":
        points = seen_along_move_d(fold.conformation)
    elif fold.conformation.lattice.dimensions == 3:
        points = fold.conformation.points  # layers are those of the integer coordinates
    x, y, z = points.T
    rows = y if fold.lattice == "diamond" else np.unique(y.round(6), return_inverse=True)[1]
    places = np.column_stack([z, -2 * (rows - rows[0]), 4 * x + 1]).round().astype(int) + mark

    expected = {mark: "»"}
    for i, j in contacts(fold):
        if z[i] == z[j]:
            expected[tuple((places[i] + places[j]) // 2)] = "·"
    for i, j in BONDS:
        if z[i] == z[j] and y[i] == y[j]:
            left = min(tuple(places[i]), tuple(places[j]))
            expected |= {(*left[:2], left[2] + step): "─" for step in (1, 2, 3)}
        elif z[i] == z[j]:
            slope = np.sign((x[j] - x[i]) * (y[j] - y[i]))
            expected[tuple((places[i] + places[j]) // 2)] = "│\u2571╲"[int(slope)]
    for i, (layer, row, column) in enumerate(places.tolist()):
        expected[layer, row, column] = PATTERN[i]
        near = z[max(i - 1, 0) : i + 2]
        if arrow := ["", "↑", "↓", "↕"][(near > z[i]).any() + 2 * (near < z[i]).any()]:
            expected[layer, row, column + 1] = arrow
    assert cells == expected | {mark: "»"}


@pytest.mark.parametrize("form", ["pdb", "cif"])
def test_a_structure_file_holds_the_fold(fold, form):
    if form == "pdb":
        text, parser = structure_file(fold)[1], PDBParser(QUIET=True)
        bonds = re.findall(r"(?m)^CONECT +(\d+) +(\d+)", text)
    else:
        text, parser = mmcif(fold), MMCIFParser(QUIET=True)
        fields = MMCIF2Dict(io.StringIO(text))
        bonds = zip(*(fields[f"_struct_conn.ptnr{n}_label_seq_id"] for n in (1, 2)), strict=True)
    atoms = list(parser.get_structure("fold", io.StringIO(text)).get_atoms())
    assert seq1("".join(atom.get_parent().resname for atom in atoms)) == PROTEIN
    assert {(int(i) - 1, int(j) - 1) for i, j in bonds} == BONDS
    positions = np.array([atom.coord for atom in atoms])
    assert np.allclose(positions - positions[0], 3.8 * in_space(fold), atol=0.002)
    assert np.allclose(np.linalg.norm(np.diff(positions, axis=0), axis=1), 3.8, atol=0.002)
    touching = np.bincount(np.ravel(list(contacts(fold, "HP"))), minlength=len(atoms))
    assert [atom.bfactor for atom in atoms] == touching.tolist()
