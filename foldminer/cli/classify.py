"""`foldminer classify`: the Bayes stage alone."""

from typing import Any

import click

from foldminer.cli import options
from foldminer.cli.proteins import ProteinRun, run_options


@click.command("classify")
@options.sequence_input
@options.families
@click.option("--domains", is_flag=True, help="Print a row for each domain, not for each protein.")
@run_options
def command(*, families: str | None, domains: bool, **shared: Any) -> None:
    """Find each protein's family and domains.

    FILES are FASTA files of proteins, or folders of them; - is standard input.

    \b
    foldminer classify proteins.fasta
    foldminer classify proteins.fasta --families Pfam-A.hmm --domains
    """
    run = ProteinRun(**shared)
    from foldminer.domains import load_families
    from foldminer.output.protein import CLASSIFICATION_VIEWS

    view = run.choose(CLASSIFICATION_VIEWS, "domains" if domains else None)
    library = load_families(families)
    run.print("Classifying", library.classify, view, library.seconds_a_residue)
