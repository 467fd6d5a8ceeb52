"""`foldminer bench`."""

import json
from pathlib import Path
from typing import Any

import click

from foldminer._io.columns import Column, TextTable
from foldminer._io.tsv import tsv_line
from foldminer._io.waiting import announce
from foldminer.cli import bench_structures, options
from foldminer.cli.options import COUNT, PATH, with_default
from foldminer.cli.progress import progress_bar
from foldminer.cli.streams import chosen_format, emit
from foldminer.cli.writing import check_plot, save_plot

_COLUMNS = (
    *(Column("Name", 12, "s"), Column("Lattice", 7, "s"), Column("Length", 6)),
    *(Column("Best known", 10), Column("Best found", 10), Column("Success", 8, ".0%")),
    *(Column("Median s", 9, ".3f"), Column("Work", 12, ",")),
)
_TABLE = TextTable(_COLUMNS, gutter=" ")


def _line(row: Any, output_format: str) -> str:
    if output_format == "table":
        return _TABLE.row(row[: len(_COLUMNS)]) + "\n"
    return tsv_line(row) if output_format == "tsv" else json.dumps(row._asdict()) + "\n"


@click.group("bench", invoke_without_command=True)
@with_default(
    "--on",
    "names",
    multiple=True,
    default=("classic", "proteins"),
    metavar="NAME",
    help="classic, proteins, square, cubic, fcc, all, or one such as 2D64. May be repeated.",
)
@with_default("--seeds", type=COUNT, default=5, help="Runs of each.")
@with_default(
    "--time",
    "seconds",
    type=click.FloatRange(0, 1e6, min_open=True),
    default=1.0,
    help="Seconds after which a run counts as a miss.",
)
@with_default("-j", "--threads", type=COUNT, default=1, help="For each run.")
@click.option("--plot", type=PATH, help="Draw energy against time to this file.")
@options.together(options.output_format, options.overwrite, options.quiet)
@click.pass_context
def command(
    context: click.Context,
    *,
    names: tuple[str, ...],
    seeds: int,
    seconds: float,
    threads: int,
    plot: Path | None,
    output_format: str | None,
    overwrite: bool,
    quiet: bool,
) -> None:
    """Time the search on published benchmarks and known proteins.

    A run succeeds when it reaches the best-known energy. A protein has none, so its target is
    the best energy of its runs.
    """
    if context.invoked_subcommand:
        return
    from foldminer.bench import instances, timing

    chosen, timings = instances.choose(names), []
    if plot:
        check_plot(plot, overwrite)
    output_format = chosen_format(output_format)
    announce("the runs, if none succeeds,", len(chosen) * seeds * seconds * threads)
    if output_format != "jsonl":
        emit(tsv_line(timing.Row._fields) if output_format == "tsv" else _TABLE.heading() + "\n")
    with progress_bar("Running", len(chosen) * seeds, quiet=quiet) as advance:
        for instance in chosen:
            runs = []
            for seed in range(seeds):
                runs.append(timing.run_once(instance, seconds, seed, threads))
                advance(1)
            timings.append(timing.Timing(instance, runs))
            emit(_line(timings[-1].row(), output_format))
    if plot:
        save_plot(timing.plot(timings), plot)


command.add_command(bench_structures.command)
