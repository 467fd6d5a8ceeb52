"""`foldminer score`"""

import json
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from foldminer._io.tsv import tsv_line
from foldminer._io.waiting import announce
from foldminer.cli import options
from foldminer.cli.options import choice
from foldminer.cli.streams import emit_lines
from foldminer.errors import InputError, OptionError

if TYPE_CHECKING:
    from foldminer.scoring.entries import Entry
    from foldminer.scoring.results import Score

_FORMS = ("absolute", "relative", "prospr", "coordinates")
_SECONDS_A_FOLD = 1e-4
_FILE_FORMS = ("pdb", "cif", "svg")


@click.command()
@options.files
@click.option("-s", "--sequence", help="The sequence of every fold, also as H2(PH)3.")
@click.option("--fasta", metavar="FILE", help="The sequence, or several to be matched by id.")
@click.option(
    "-f",
    "--fold",
    "--moves",
    "folds",
    multiple=True,
    help="A fold given directly. May be repeated.",
)
@click.option(
    "--from",
    "form",
    type=choice("auto", *_FORMS),
    default="auto",
    help="The form of the folds.  [default: told from the fold]",
)
@click.option(
    "--to",
    "target",
    type=choice(*_FORMS, *_FILE_FORMS),
    help="Print the folds in this form, in place of their scores.",
)
@click.option("--lattice", metavar="NAME", help="[default: the file's, else square or cubic]")
@click.option("--model", metavar="NAME|FILE", help="[default: the file's, else hp]")
@options.together(options.hydrophobic, options.alphabet, options.families, options.residue_model)
@options.together(options.text_input, options.output_format)
def command(
    files: tuple[str, ...],
    sequence: str | None,
    fasta: str | None,
    folds: tuple[str, ...],
    target: str | None,
    output_format: str | None,
    **settings: Any,
) -> None:
    """Check, score and convert folds made elsewhere.

    FILES are tables, JSON Lines, bare moves or coordinates, or foldminer's PDB and mmCIF files.
    The exit status is 1 if any fold is not valid.

    \b
    foldminer score -s HPPH --fold RUL
    foldminer score -s HPPH --fold "1, 2, -1" --to relative
    foldminer score results/folds.tsv
    """
    if not files and not folds and sys.stdin.isatty():
        raise OptionError("give a file of folds, or a sequence with -s and a fold with --fold")
    if sequence is not None and fasta is not None:
        raise OptionError("give the sequence with -s or with --fasta, not both")
    from foldminer.scoring.entries import Entry, read_entries
    from foldminer.scoring.referee import Referee

    entries = [entry for path in files or ("-",) * (not folds) for entry in read_entries(path)]
    for number, fold in enumerate(folds, 1):
        entries.append(Entry(fold, id=f"fold_{number}"))
    if not entries:
        raise InputError("there are no folds in the input")
    if sequence is not None:
        entries = [_with_sequence(entry, sequence) for entry in entries]
    elif fasta is not None:
        entries = list(_matched(entries, fasta, settings))
    announce("scoring", _SECONDS_A_FOLD * len(entries))
    scores = Referee(**settings).score_each(entries)
    lines = _converted(scores, target, output_format) if target else _report(scores, output_format)
    emit_lines(lines)
    if faulty := [score for score in scores if not score.valid]:
        count = f"{len(faulty):,} of {len(scores):,} folds are not valid; the first has: "
        raise InputError(f"{count * (len(scores) > 1)}{faulty[0].problem}")


def _with_sequence(entry: "Entry", sequence: Any) -> "Entry":
    return entry._replace(sequence=sequence, pattern="", alphabet="auto", claimed_energy="")


def _matched(entries: "list[Entry]", fasta: str, settings: dict[str, Any]) -> "Iterator[Entry]":
    from foldminer.sequences import Record, read_fasta

    records = read_fasta(fasta, alphabet=settings["alphabet"], model=settings["model"] or "hp")
    by_id: dict[str, set[Record]] = {}
    for record in records:
        by_id.setdefault(record.id, set()).add(record)
    for entry in entries:
        matches = records if len(records) == 1 else by_id.get(entry.id, set())
        if len(matches) != 1:
            raise InputError(f"{fasta}: {len(matches)} records have the id {entry.id!r}, not 1")
        yield _with_sequence(entry, *matches)


def _report(scores: "list[Score]", output_format: str | None) -> Iterator[str]:
    if output_format is None and sys.stdout.isatty() and len(scores) == 1:
        from foldminer.output.drawing import terminal

        if (score := scores[0]).valid:
            similarity = "" if score.similarity is None else f"similarity {score.similarity}, "
            yield f"{terminal(score, colour=True)}\nvalid, read as {score.form}; "
            yield f"{similarity}gaps {score.gaps}\n"
    else:
        yield from _table((score.as_dict() for score in scores), output_format)


def _converted(scores: "list[Score]", target: str, output_format: str | None) -> Iterator[str]:
    """One fold by itself, or a table of many that can be scored again."""
    if target in _FILE_FORMS and len(scores) > 1:
        raise OptionError(f"--to {target} takes one fold, not {len(scores):,}")
    if target in _FILE_FORMS or (len(scores) == 1 and output_format is None):
        if scores[0].valid:
            yield _as_text(_in_form(scores[0], target)).removesuffix("\n") + "\n"
        return
    kept = ("id", "lattice", "model", "pattern", "sequence")
    rows = (
        {column: getattr(score, column) for column in kept}
        | {target: _in_form(score, target) if score.valid else None}
        for score in scores
    )
    yield from _table(rows, output_format)


def _in_form(score: "Score", target: str) -> Any:
    from foldminer.output.drawing import svg
    from foldminer.output.structure import mmcif, structure_file

    if target == "pdb":
        suffix, text = structure_file(score)
        if suffix != ".pdb":
            raise InputError("this fold is too long or too wide for PDB; use --to cif")
        return text
    if target in _FILE_FORMS:
        return mmcif(score) if target == "cif" else svg(score)
    return getattr(score, "moves" if target == "absolute" else target)


def _as_text(value: Any) -> Any:
    return json.dumps(value, separators=(",", ":")) if isinstance(value, list) else value


def _table(rows: Iterator[dict[str, Any]], output_format: str | None) -> Iterator[str]:
    for number, row in enumerate(rows):
        if output_format == "jsonl":
            yield json.dumps(row) + "\n"
        else:
            yield tsv_line(row) * (number == 0) + tsv_line(map(_as_text, row.values()))
