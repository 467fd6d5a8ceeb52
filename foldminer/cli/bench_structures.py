"""`foldminer bench structures`: lattice folds beside solved structures."""

import json
from pathlib import Path
from typing import Any

import click

from foldminer._io.columns import Column, TextTable
from foldminer._io.tsv import tsv_line
from foldminer._io.waiting import announce
from foldminer.cli import options
from foldminer.cli.options import COUNT, choice, with_default
from foldminer.cli.progress import progress_bar
from foldminer.cli.streams import emit

_COLUMNS = (
    *(Column("Setting", 34, "s"), Column("Lattice", 10, "s"), Column("Model", 6, "s")),
    *(Column("Burial", 6, ".1%"), Column("Energy", 8, ".0f"), Column("Contacts", 8, ".0f")),
    *(Column("Precision", 9, ".1%"), Column("Chance", 6, ".1%")),
    *(Column("x chance", 8, ".2f"), Column("+/-", 4, ".2f")),
)
_MARKDOWN = TextTable(_COLUMNS, gutter=" | ", missing="")


def _line(row: Any, output_format: str) -> str:
    if output_format == "markdown":
        return f"| {_MARKDOWN.row(row)} |\n"
    values = [round(value, 4) if isinstance(value, float) else value for value in row]
    if output_format == "tsv":
        return tsv_line(values)
    return json.dumps(dict(zip(row._fields, values, strict=True))) + "\n"


@click.command("structures")
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@with_default(
    "--ablation",
    type=choice("stages", "grid", "all"),
    default="all",
    help="stages: what each adds, on the square lattice. grid: every lattice and energy model.",
)
@with_default(
    "--effort",
    type=click.FloatRange(min=0, min_open=True),
    default=0.1,
    help="Work per residue, as in fold.",
)
@with_default("--seeds", type=COUNT, default=1, help="Folds of each protein to average over.")
@with_default(
    "--format", "output_format", type=choice("markdown", "tsv", "jsonl"), default="markdown"
)
@options.text_input
@options.threads
@options.quiet
def command(
    *,
    folder: Path,
    ablation: str,
    effort: float,
    seeds: int,
    output_format: str,
    threads: int,
    quiet: bool,
) -> None:
    """Compare folds with the PDB or mmCIF files in FOLDER: burial, and long-range contacts."""
    from foldminer.bench.structures import ABLATIONS, Row, baselines, run_trials
    from foldminer.bench.structures_solved import read_structures
    from foldminer.options import FoldOptions
    from foldminer.runner.batches import cost_of

    structures = read_structures(folder)
    if not quiet:
        residues = sum(solved.observed.sum() for solved in structures)
        click.echo(f"{len(structures):,} structures, {residues:,} residues", err=True)
    trials = ABLATIONS[ablation]
    each = sum(cost_of(solved.record, FoldOptions(effort=effort)) for solved in structures)
    announce("folding", each * len(trials) * seeds)
    if output_format == "markdown":
        rules = " | ".join("-" * column.width for column in _COLUMNS)
        emit(f"| {_MARKDOWN.heading()} |\n| {rules} |\n")
    elif output_format == "tsv":
        emit(tsv_line(Row._fields))
    emit("".join(_line(row, output_format) for row in baselines(structures)))
    with progress_bar("Folding", len(trials) * len(structures) * seeds, quiet=quiet) as advance:
        for row in run_trials(
            structures, trials, effort=effort, seeds=seeds, threads=threads, advance=advance
        ):
            emit(_line(row, output_format))
