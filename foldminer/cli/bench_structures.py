"""`foldminer bench structures`: lattice folds beside solved structures."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from foldminer._io.waiting import announce
from foldminer.cli import options
from foldminer.cli.progress import progress_bar

if TYPE_CHECKING:
    from foldminer.bench.structures import Row

# The heading, width and format of each field of a row.
_COLUMNS = (
    *(("Setting", "<34", "s"), ("Lattice", "<10", "s"), ("Model", "<6", "s")),
    *(("Burial", ">6", ".1%"), ("Energy", ">8", ".0f"), ("Contacts", ">8", ".0f")),
    *(("Precision", ">9", ".1%"), ("Chance", ">6", ".1%")),
    *(("x chance", ">8", ".2f"), ("+/-", ">4", ".2f")),
)


def _markdown(cells: list[str]) -> str:
    padded = (format(cell, width) for cell, (_, width, _) in zip(cells, _COLUMNS, strict=True))
    return f"| {' | '.join(padded)} |\n"


def _header(output_format: str | None) -> str:
    from foldminer.bench.structures import Row
    from foldminer.output.tables import tsv_line

    if output_format != "markdown":
        return tsv_line(Row._fields) if output_format == "tsv" else ""
    rules = ["-" * int(width[1:]) for _, width, _ in _COLUMNS]
    return _markdown([heading for heading, _, _ in _COLUMNS]) + _markdown(rules)


def _line(row: "Row", output_format: str) -> str:
    from foldminer.output.tables import tsv_line

    if output_format == "markdown":
        pairs = zip(row, _COLUMNS, strict=True)
        return _markdown(["" if value is None else format(value, c[2]) for value, c in pairs])
    values = [round(value, 4) if isinstance(value, float) else value for value in row]
    if output_format == "tsv":
        return tsv_line(values)
    return json.dumps(dict(zip(row._fields, values, strict=True))) + "\n"


@click.command("structures")
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--ablation",
    type=click.Choice(["stages", "grid", "all"], case_sensitive=False),
    default="all",
    show_default=True,
    help="stages: what each adds, on the square lattice. grid: every lattice and energy model.",
)
@click.option(
    "--effort",
    type=click.FloatRange(min=0, min_open=True),
    default=0.1,
    show_default=True,
    help="Work per residue, as in fold.",
)
@click.option(
    "--seeds",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    help="Folds of each protein to average over.",
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["markdown", "tsv", "jsonl"], case_sensitive=False),
    default="markdown",
    show_default=True,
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
    from foldminer.bench.structures import ABLATIONS, baselines, run_trials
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
    sys.stdout.write(_header(output_format))
    sys.stdout.writelines(_line(row, output_format) for row in baselines(structures))
    with progress_bar("Folding", len(trials) * len(structures) * seeds, quiet=quiet) as advance:
        for row in run_trials(
            structures, trials, effort=effort, seeds=seeds, threads=threads, advance=advance
        ):
            sys.stdout.write(_line(row, output_format))
            sys.stdout.flush()
