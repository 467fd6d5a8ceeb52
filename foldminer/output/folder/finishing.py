"""The files that are made from the finished tables."""

from collections.abc import Iterable, Iterator
from itertools import islice

from foldminer._io.text import note
from foldminer._io.tsv import tsv_line
from foldminer.output.drawing import svg
from foldminer.output.folder import durable, names
from foldminer.output.folder.growing import ResultsFolder
from foldminer.output.folder.lines import key_columns, read_folds
from foldminer.output.report import report
from foldminer.output.structure import structure_file, structure_suffix
from foldminer.results.patterns import Patterns
from foldminer.sequences import Reject


def finish(
    results: ResultsFolder,
    patterns: Patterns,
    *,
    ranked: bool,
    drawings: int,
    rejects: list[Reject],
) -> None:
    """Write each file that is not there yet. One that is there is whole, or the user's."""
    folder = results.path
    results.waiting.remove()
    pictures = [
        names.drawing(number, fold.id, suffix)
        for number, fold in enumerate(islice(read_folds(folder), drawings), 1)
        for suffix in (".svg", structure_suffix(fold))
    ]
    missing = results.register([*pictures, *names.SUMMARIES, *[names.REJECTS] * bool(rejects)])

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
    if patterns.obstacle:
        note(f"{patterns.obstacle}; {names.PATTERNS} has only its header")
    add(names.PATTERNS, _score_lines(patterns, ranked))
    add(names.LOADINGS, _loading_lines(patterns))
    add(names.REPORT, report(read_folds(folder), patterns, results.manifest.settings))


def _score_lines(patterns: Patterns, ranked: bool) -> Iterator[str]:
    yield tsv_line((*key_columns(ranked), *patterns.names, "dominant_pattern"))
    for key, scores, dominant in patterns.scores():
        yield f"{key}\t{tsv_line((*scores, dominant))}"


def _loading_lines(patterns: Patterns) -> Iterator[str]:
    yield tsv_line(("feature", *patterns.names, "pattern", "communality"))
    for feature, loadings, pattern, communality in patterns.loadings:
        yield tsv_line((feature, *loadings, pattern, communality))
