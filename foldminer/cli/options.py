"""Options that several commands share. Each is a decorator; none imports anything heavy."""

import warnings
from collections.abc import Callable
from typing import Any

import click

from foldminer.errors import FoldminerWarning
from foldminer.runner.threads import available_cpus

Decorator = Callable[[Any], Any]


def together(*decorators: Decorator) -> Decorator:
    """Several options as one, listed by `--help` in the order given."""

    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _silence_notes(_ctx: click.Context, _option: click.Parameter, quiet: bool) -> bool:
    if quiet:
        warnings.simplefilter("ignore", FoldminerWarning)
    return quiet


def _read_as(ctx: click.Context, option: click.Parameter, value: str | None) -> None:
    if value is not None:
        from foldminer._io.lines import reading_as

        ctx.with_resource(reading_as(**{str(option.name): value}))


files = click.argument("files", nargs=-1, type=click.Path(allow_dash=True))
inline = click.option(
    "-s",
    "--sequence",
    "inline",
    multiple=True,
    metavar="SEQUENCE",
    help="A sequence given directly, also as H2(PH)3. May be repeated.",
)
alphabet = click.option(
    "--alphabet",
    type=click.Choice(["auto", "protein", "pattern"], case_sensitive=False),
    default="auto",
    show_default=True,
    help="How to read the letters. auto: as patterns if a file has only H and P, else as proteins.",
)
skip_invalid = click.option(
    "--skip-invalid", is_flag=True, help="List bad records and go on without them."
)
text_input = together(
    click.option(
        "--encoding",
        metavar="NAME",
        callback=_read_as,
        expose_value=False,
        help="Of text files that are neither Unicode nor Windows-1252, such as gbk.",
    ),
    click.option(
        "--sheet",
        metavar="NAME",
        callback=_read_as,
        expose_value=False,
        help="The sheet to read, where a workbook has several tables.",
    ),
)
sequence_input = together(files, inline, alphabet, skip_invalid, text_input)

lattice = click.option(
    "--lattice",
    default="square",
    show_default=True,
    metavar="NAME",
    help="square, triangular, cubic or fcc.",
)
model = click.option(
    "--model",
    default="hp",
    show_default=True,
    metavar="NAME|FILE",
    help="Contact energies: hp, hpc, hpnx, hhpnx, mj1985, mj1996, or a file with a matrix.",
)
hydrophobic = click.option(
    "--hydrophobic",
    metavar="LETTERS",
    help="The amino acids that count as H (ACFILMVWY); fold also takes hmm, to let the HMM say.",
)
families = click.option(
    "--families", metavar="FILE", help="A family model from `foldminer train`, for the built-in."
)
residue_model = click.option(
    "--residue-model", metavar="FILE", help="An HMM from `foldminer train`, for the built-in."
)

seed = click.option(
    "--seed", type=int, default=0, show_default=True, help="The same seed gives the same result."
)
threads = click.option(
    "-j",
    "--threads",
    type=click.IntRange(min=1),
    default=available_cpus,
    metavar="N",
    help="Threads to use.  [default: the available CPUs]",
)
output_format = click.option(
    "--format",
    "output_format",
    type=click.Choice(["tsv", "jsonl"], case_sensitive=False),
    help="What to print.  [default: a table on a terminal, else tsv]",
)
overwrite = click.option(
    "--overwrite", is_flag=True, help="Replace what foldminer wrote there before."
)
quiet = click.option(
    "-q", "--quiet", is_flag=True, callback=_silence_notes, help="No progress bar and no notes."
)
