"""The files that are made from the finished tables."""

from collections.abc import Iterable
from itertools import islice

from foldminer._io.text import note
from foldminer._io.tsv import tsv_line
from foldminer.output.drawing import svg
from foldminer.output.folder import durable, names
from foldminer.output.folder.ledger import Ledger
from foldminer.output.folder.lines import read_folds
from foldminer.output.patterns import Patterns
from foldminer.output.report import report
from foldminer.output.structure import structure_file, structure_suffix
from foldminer.sequences import Reject


def finish(ledger: Ledger, *, drawings: int, rejects: list[Reject]) -> None:
    """Write each file that is not there yet. One that is there is whole, or the user's."""
    folder = ledger.folder
    ledger.shelf.remove()
    pictures = [
        names.drawing(number, fold.id, suffix)
        for number, fold in enumerate(islice(read_folds(folder), drawings), 1)
        for suffix in (".svg", structure_suffix(fold))
    ]
    missing = ledger.enlist([*pictures, *names.SUMMARIES, *[names.REJECTS] * bool(rejects)])

    def add(name: str, pieces: Iterable[str]) -> None:
        if name in missing:
            (folder / name).parent.mkdir(exist_ok=True)
            durable.replace(folder / name, pieces)

    add(names.REJECTS, map(tsv_line, [Reject._fields, *rejects]))
    for fold, picture, structure in zip(
        read_folds(folder), pictures[::2], pictures[1::2], strict=False
    ):
        add(picture, map(svg, [fold]))
        add(structure, (text for _, text in map(structure_file, [fold])))
    patterns = Patterns(folder / names.DESCRIPTORS, ranked=ledger.layout.ranked)
    if patterns.obstacle:
        note(f"{patterns.obstacle}; {names.PATTERNS} has only its header")
    add(names.PATTERNS, patterns.score_lines(ledger.layout.key))
    add(names.LOADINGS, patterns.loading_lines())
    add(names.REPORT, report(read_folds(folder), patterns, ledger.manifest.settings))
