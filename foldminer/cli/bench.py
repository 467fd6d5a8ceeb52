"""`foldminer bench`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from foldminer._io.waiting import announce
from foldminer.cli import bench_structures, options
from foldminer.cli.progress import progress_bar
from foldminer.cli.streams import emit
from foldminer.cli.writing import check_plot, save_plot

if TYPE_CHECKING:
    from foldminer.bench.timing import Row

_TABLE = "{:<12} {:<7} {:>6} {:>10} {:>10} {:>8} {:>9} {:>12}\n"
_HEADINGS = ("Name", "Lattice", "Length", "Best known", "Best found", "Success", "Median s", "Work")


def _header(output_format: str) -> str:
    from foldminer.bench.timing import Row
    from foldminer.output.tables import tsv_line

    return {"tsv": tsv_line(Row._fields), "jsonl": ""}.get(output_format, _TABLE.format(*_HEADINGS))


def _line(row: "Row", output_format: str) -> str:
    from foldminer.output.tables import tsv_line

    if output_format == "table":
        specs = ("", "", "", "", "", ".0%", ".3f", ",")
        cells = (
            "-" if value is None else format(value, spec)
            for value, spec in zip(row, specs, strict=False)
        )
        return _TABLE.format(*cells)
    return tsv_line(row) if output_format == "tsv" else json.dumps(row._asdict()) + "\n"


@click.group("bench", invoke_without_command=True)
@click.option(
    "--on",
    "names",
    multiple=True,
    default=("classic", "proteins"),
    show_default=True,
    metavar="NAME",
    help="classic, proteins, square, cubic, fcc, all, or one such as 2D64. May be repeated.",
)
@click.option(
    "--seeds", type=click.IntRange(min=1), default=5, show_default=True, help="Runs of each."
)
@click.option(
    "--time",
    "seconds",
    type=click.FloatRange(0, 1e6, min_open=True),
    default=1.0,
    show_default=True,
    help="Seconds after which a run counts as a miss.",
)
@click.option(
    "-j",
    "--threads",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    help="For each run.",
)
@click.option(
    "--plot", type=click.Path(path_type=Path), help="Draw energy against time to this file."
)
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
    output_format = output_format or ("table" if sys.stdout.isatty() else "tsv")
    announce("the runs, if none succeeds,", len(chosen) * seeds * seconds * threads)
    emit(_header(output_format))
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
