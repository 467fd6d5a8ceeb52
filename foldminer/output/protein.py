"""Classifications and annotations as text. Each view is a header and a function of one result."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from foldminer._io.columns import Column, TextTable
from foldminer._io.jsonl import json_line
from foldminer._io.text import printable
from foldminer._io.tsv import tsv_cell, tsv_line
from foldminer.results.protein import Annotation, Classification, Domain

_THOUSANDTHS = np.array([f"{count / 1000:.3f}" for count in range(1001)], object)
_LINE_RESIDUES = 60
_NAME_COLUMNS = (Column("id", 23, "s"), Column("family", 11, "s"), Column("name", 19, "s"))
_DOMAIN_TABLE = TextTable(
    (*_NAME_COLUMNS, Column("residues", 11), Column("posterior", 10, ".3f")), gutter=" "
)


class View(NamedTuple):
    header: str
    show: Callable[[Any], str]


def _domain_fields(domain: Domain) -> dict[str, Any]:
    return vars(domain) | {"posterior": round(domain.posterior, 4)}


def _ranges(domains: Iterable[Domain]) -> str:
    return ",".join(f"{domain.family}:{domain.start}-{domain.end}" for domain in domains)


def _protein_fields(result: Classification) -> dict[str, Any]:
    return {
        "id": result.id,
        "length": len(result.inserted),
        "family": result.family,
        "name": result.name,
        "posterior": round(result.posterior, 4),
    }


def _protein_row(result: Classification) -> str:
    ranges = _ranges(result.domains), _ranges(result.rivals)
    return tsv_line([*_protein_fields(result).values(), *ranges])


def _domain_rows(result: Classification) -> str:
    return "".join(tsv_line([result.id, *_domain_fields(one).values()]) for one in result.domains)


def _classification_json(result: Classification) -> str:
    domains, rivals = (list(map(_domain_fields, each)) for each in (result.domains, result.rivals))
    return json_line(_protein_fields(result) | {"domains": domains, "rivals": rivals})


def _classification_table(result: Classification) -> str:
    rows = [
        ("" if at else result.id, one.family, one.name, f"{one.start}-{one.end}", one.posterior)
        for at, one in enumerate(result.domains)
    ] or [(result.id, "-", "no known family", "", result.posterior)]
    return "".join(_DOMAIN_TABLE.row(row) + "\n" for row in rows)


def _tracks(result: Annotation) -> np.ndarray:
    """The probabilities of burial, helix, strand and coil, in thousandths."""
    tracks = np.vstack([result.buried_probability, result.structure_probabilities.T])
    return np.rint(1000 * tracks).astype(int)


def _residue_rows(result: Annotation) -> str:
    length = len(result.sequence)
    places = [tsv_cell(result.id)] * length, map(str, range(1, length + 1))
    letters = result.sequence, result.burial, result.structure
    rows = zip(*places, *letters, *_THOUSANDTHS[_tracks(result)].tolist(), strict=True)
    return "\n".join(map("\t".join, rows)) + "\n"


_CHAIN_COLUMNS = ("id", "sequence", "burial", "structure")
_TRACK_COLUMNS = tuple(f"{label}_probability" for label in ("buried", "helix", "strand", "coil"))


def _chain_fields(result: Annotation) -> dict[str, str]:
    return {column: getattr(result, column) for column in _CHAIN_COLUMNS}


def _annotation_json(result: Annotation) -> str:
    tracks = dict(zip(_TRACK_COLUMNS, (_tracks(result) / 1000).tolist(), strict=True))
    return json_line(_chain_fields(result) | tracks)


def _annotation_table(result: Annotation) -> str:
    """Lines of residues, with each label's probability under it in tenths."""
    buried, *structures = _tracks(result)
    sureness = np.maximum(buried, 1000 - buried), np.max(structures, axis=0)
    of_burial, of_structure = ("".join(map(str, np.minimum(one // 100, 9))) for one in sureness)
    lines = [printable(result.id)]
    for start in range(0, len(result.sequence), _LINE_RESIDUES):
        part = slice(start, start + _LINE_RESIDUES)
        lines += [
            f"{start + 1:>10} {result.sequence[part]}",
            f"    burial {result.burial[part]}\n{'':10} {of_burial[part]}",
            f" structure {result.structure[part]}\n{'':10} {of_structure[part]}\n",
        ]
    return "\n".join(lines) + "\n"


CLASSIFICATION_VIEWS = {
    "tsv": View(
        tsv_line(["id", "length", "family", "name", "posterior", "domains", "rivals"]), _protein_row
    ),
    "domains": View(
        tsv_line(["id", "family", "name", "posterior", "start", "end", "bits"]), _domain_rows
    ),
    "jsonl": View("", _classification_json),
    "table": View(_DOMAIN_TABLE.heading() + "\n", _classification_table),
}
ANNOTATION_VIEWS = {
    "tsv": View(
        tsv_line(["id", "position", "residue", "burial", "structure", *_TRACK_COLUMNS]),
        _residue_rows,
    ),
    "chains": View(tsv_line(_CHAIN_COLUMNS), lambda one: tsv_line(_chain_fields(one).values())),
    "jsonl": View("", _annotation_json),
    "table": View(
        "B buried, E exposed; H helix, E strand, C coil; digits are probabilities in tenths\n\n",
        _annotation_table,
    ),
}
