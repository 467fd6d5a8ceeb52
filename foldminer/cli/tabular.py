"""What `reduce` and `learn` share: their options, their work, and how a report is handed over."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from foldminer._io.keywords import build
from foldminer._io.text import printable
from foldminer._io.waiting import announce
from foldminer.cli import options
from foldminer.cli.interrupt import killed_by_interrupt, unwind_on_interrupt
from foldminer.cli.options import COUNT, choice
from foldminer.cli.streams import emit_lines
from foldminer.results.mined import Report

METHODS = choice(
    "pca", "ppa", "ppa-ga", "mmdr", "fast", "relief", "relieff", "entropy", "recurrent"
)


def _columns(flag: str, text: str) -> options.Decorator:
    def split(_context: Any, _option: Any, values: tuple[str, ...]) -> list[str]:
        return [name.strip() for value in values for name in value.split(",") if name.strip()]

    return click.option(flag, multiple=True, metavar="COLUMNS", callback=split, help=text)


table = options.together(
    click.argument("table"),
    click.option("--query", metavar="SQL", help="Read this query's rows; TABLE is a database URL."),
    click.option(
        "--target", metavar="COLUMN", help="The classes.  [default: class, label, target]"
    ),
    click.option("--labels", metavar="FILE", help="Take the classes from this table, by id."),
    click.option("--id", metavar="COLUMN", help="The rows' names.  [default: id]"),
    _columns("--features", "Use only these, such as a,b or 'seq_*'."),
    _columns("--ignore", "Leave these out."),
    _columns("--categorical", "Read these as categories, even if they hold numbers."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if unclear."),
    click.option(
        "--missing",
        metavar="WORDS",
        callback=lambda _context, _option, words: None if words is None else words.split(","),
        help="What marks a missing cell, such as NA,-999; '' for only empty ones.",
    ),
    click.option(
        "--header",
        type=click.IntRange(min=0),
        metavar="LINE",
        help="The header's line, if unclear; 0 if there is none.",
    ),
    options.text_input,
)
workflow = options.together(
    click.option("-k", "--keep", type=COUNT, metavar="N", help="Features to keep, at most."),
    click.option(
        "--keep-unexplained", is_flag=True, help="ppa: pass on features that no pattern holds."
    ),
    click.option(
        "--scale",
        type=choice("auto", "none", "minmax", "zscore", "decimal"),
        default="auto",
        help="auto, the default, is zscore for pca, mmdr and clustering, where units would matter.",
    ),
    click.option(
        "--impute",
        type=choice("auto", "mean"),
        default="auto",
        help="auto, the default, fills in column means only for steps that need every cell.",
    ),
    click.option(
        "--outliers",
        type=click.FloatRange(min=0, min_open=True),
        metavar="Z",
        help="Remove rows with a number over Z standard deviations from its column's mean.",
    ),
    options.seed,
    options.threads,
)
output = options.together(
    click.option(
        "-o",
        "--output",
        type=click.Path(file_okay=False, path_type=Path),
        metavar="DIR",
        help="Write tables, plots and summary.json here.",
    ),
    options.overwrite,
)


def mine(given: dict[str, Any]) -> Report:
    """Load the table and run its job, which is announced if long, and kept open to Ctrl-C."""
    from foldminer.mining.jobs.costs import job_seconds
    from foldminer.mining.jobs.workflow import Workflow
    from foldminer.mining.tables.dataset import Layout, load_new_rows, load_table

    workflow = build(Workflow, given)
    is_linear = workflow.model == "linear"
    layout = build(Layout, given, needs_target=workflow.needs_target, numeric_target=is_linear)
    data = load_table(given["table"], layout, given["query"])
    new = load_new_rows(given["predict"], data, layout) if given.get("predict") else None
    seconds, locked_seconds = job_seconds(data, workflow)
    announce(str(workflow.model or workflow.method), seconds)
    with killed_by_interrupt(locked_seconds):
        match workflow.model:
            case None:
                from foldminer.mining.jobs.reduction import reduce_table

                return reduce_table(data, workflow)
            case "linear":
                from foldminer.mining.jobs.regression import regress as job
            case "kmeans" | "hierarchical":
                from foldminer.mining.jobs.clustering import cluster as job
            case _:
                from foldminer.mining.jobs.classification import classify as job
        return job(data, workflow, new)


def deliver(job: Callable[..., Report], given: dict[str, Any], main_table: str) -> None:
    """With no folder the main table, if there is one, is the output, and the summary a message."""
    from foldminer.output.mined import owner_of, table_lines, write_report

    if folder := given["output"]:
        owner = owner_of(folder, [given["table"], given["labels"], given.get("predict")])
        owner.check(overwrite=given["overwrite"])
        with owner.hold():
            report = job(given)
            with unwind_on_interrupt():
                write_report(owner, report, given["overwrite"])
    else:
        report = job(given)
    prints_table = not folder and main_table in report.tables
    click.echo("\n".join(map(printable, report.lines)), err=prints_table)
    if prints_table:
        emit_lines(table_lines(report.tables[main_table]))
