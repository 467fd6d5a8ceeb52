"""`foldminer landscape`: densities of states, thermodynamics, mutants and designs."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from foldminer.cli import options
from foldminer.cli.progress import progress_bar
from foldminer.cli.streams import emit
from foldminer.cli.writing import check_plot, save_plot
from foldminer.errors import OptionError

if TYPE_CHECKING:
    from foldminer.results.landscape import Landscape


@click.command("landscape")
@options.sequence_input
@options.lattice
@options.model
@options.hydrophobic
@click.option(
    "--table",
    type=click.Choice(["summary", "states", "ground", "thermo", "mutants"], case_sensitive=False),
    help="The rows: sequences, energies, ground states, temperatures or mutants.",
)
@click.option("--mutants", is_flag=True, help="Scan all single mutants.")
@click.option("--target", metavar="FOLD", help="Report the stability of this fold, or its file's.")
@click.option(
    "-T",
    "--temperature",
    "temperatures",
    type=float,
    multiple=True,
    help="In units of energy; may be repeated. Stabilities use the first.  [default: 0.3 for hp]",
)
@click.option(
    "--ground-states", type=int, default=1000, show_default=True, help="List at most this many."
)
@click.option("--plot", type=click.Path(path_type=Path), help="Draw to a .png, .svg or .pdf file.")
@click.option(
    "--design",
    metavar="MOVES|LENGTH",
    help="List the sequences with this fold as their only ground state, or all that have only one.",
)
@click.option(
    "--method",
    type=click.Choice(["auto", "exact", "sample"], case_sensitive=False),
    default="auto",
    show_default=True,
    help="auto counts every fold if that takes under a minute, and else samples.",
)
@click.option("--effort", type=float, default=1.0, show_default=True, help="Sample so much more.")
@click.option("--time", type=float, metavar="SECONDS", help="Sample each chain for this long.")
@options.together(options.seed, options.threads, options.output_format)
@options.together(options.overwrite, options.quiet)
def command(*, design: str | None, output_format: str | None, quiet: bool, **rest: Any) -> None:
    """Count a chain's folds by energy, and derive its thermodynamics.

    FILES are FASTA files, or folders of them; - is standard input. Short chains are enumerated
    and long ones sampled, and the output says which.

    \b
    foldminer landscape -s HPHPPHHPHPPHPHHPPHPH --plot landscape.png
    foldminer landscape -s HPHPHHHPPPHHHHPPHH --mutants
    foldminer landscape --design RURULUULLDRDLLDRR
    """
    style = output_format or ("text" if sys.stdout.isatty() else "tsv")
    if design is None:
        _survey(style, quiet, **rest)
    else:
        _design(design, style, quiet, **rest)


def _survey(
    style: str,
    quiet: bool,
    *,
    files: tuple[str, ...],
    inline: tuple[str, ...],
    alphabet: str,
    skip_invalid: bool,
    table: str | None,
    target: str | None,
    temperatures: tuple[float, ...],
    plot: Path | None,
    overwrite: bool,
    **settings: Any,
) -> None:
    if table and style == "jsonl":
        raise OptionError("--table chooses the rows of a TSV; JSON Lines holds it all")
    from foldminer.api.landscapes import survey_records
    from foldminer.cli.sources import sequence_files
    from foldminer.results.landscape import checked_temperatures
    from foldminer.sequences import read_input
    from foldminer.thermo.plot import plot_landscape
    from foldminer.thermo.settings import LandscapeOptions

    grid = checked_temperatures(temperatures) if temperatures else None
    table = table or ("mutants" if settings["mutants"] and style != "jsonl" else None)
    settings["mutants"] |= table == "mutants"
    if table != "ground" and style != "jsonl":
        settings["ground_states"] = min(settings["ground_states"], 1)
    chosen = LandscapeOptions(temperature=next(iter(temperatures), None), **settings)
    how = {"alphabet": alphabet, "skip_invalid": skip_invalid, "model": chosen.energy_model}
    with read_input(sequence_files(files, inline), inline, **how) as records:
        if plot:
            _check_plot(plot, overwrite, len(records))
        with _percent_bar(len(records), quiet) as progress:
            drawn = []
            results = survey_records(records, chosen, target, progress)
            for result in _printed(results, style, table, grid):
                drawn += [result] if plot else []
    if plot:
        figure = plot_landscape(drawn, sorted(temperatures) if len(temperatures) > 1 else None)
        save_plot(figure, plot)


def _printed(
    results: Iterable["Landscape"], style: str, table: str | None, temperatures: Any
) -> Iterator["Landscape"]:
    from foldminer._io.tsv import tsv_line
    from foldminer.thermo.tables import TABLES, as_text

    columns, rows = TABLES[table or "summary"]
    if style == "tsv":
        emit(tsv_line(["id", "exact", *columns]))
    for result in results:
        if style == "jsonl":
            emit(json.dumps(result.as_dict(temperatures), allow_nan=False) + "\n")
        elif style == "text":
            emit(as_text(result, table, temperatures))
        else:
            cells = ([row[name] for name in columns] for row in rows(result, temperatures))
            emit("".join(tsv_line([result.id, result.exact, *row]) for row in cells))
        yield result


def _design(wanted: str, style: str, quiet: bool, **settings: Any) -> None:
    for name in ("files", "inline", "table", "mutants", "target", "plot"):
        if settings[name]:
            raise OptionError("--design lists sequences; it takes no input, table, target or plot")
    from foldminer._io.tsv import tsv_line
    from foldminer.api.landscapes import designing_sequences

    how = {name: settings[name] for name in ("lattice", "model", "threads")}
    with _percent_bar(1, quiet) as progress:
        goal = int(wanted) if wanted.isdecimal() else wanted
        designs = designing_sequences(goal, progress=progress, **how)
    if style == "jsonl":
        rows = [{"pattern": pattern, "moves": moves} for pattern, moves in designs.items()]
        emit("".join(json.dumps(row) + "\n" for row in rows))
    else:
        emit("".join(map(tsv_line, [("pattern", "moves"), *designs.items()])))


def _check_plot(path: Path, overwrite: bool, records: int) -> None:
    from foldminer.thermo.plot import MOST_PLOTTED

    check_plot(path, overwrite)
    if not 1 <= records <= MOST_PLOTTED:
        raise OptionError(f"--plot draws 1 to {MOST_PLOTTED} sequences, not {records:,}")


@contextmanager
def _percent_bar(jobs: int, quiet: bool) -> Iterator[Callable[[float], None]]:
    with progress_bar("Percent done", 100, quiet=quiet) as advance:
        yield lambda share: advance(100 * share / jobs)  # type: ignore[arg-type]
