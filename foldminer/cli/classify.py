"""`foldminer classify`: the Bayes stage alone."""

from typing import Any

import click

from foldminer.cli import options


@click.command("classify")
@options.sequence_input
@options.families
@click.option("--domains", is_flag=True, help="Print a row for each domain, not for each protein.")
@options.together(options.threads, options.output_format, options.quiet)
def command(*, families: str | None, domains: bool, **given: Any) -> None:
    """Find each protein's family and domains.

    FILES are FASTA files of proteins, or folders of them; - is standard input.

    \b
    foldminer classify proteins.fasta
    foldminer classify proteins.fasta --families Pfam-A.hmm --domains
    """
    from foldminer.cli.proteins import choose_view, run
    from foldminer.domains import load_families
    from foldminer.output.protein import CLASSIFICATION_VIEWS

    view = choose_view(CLASSIFICATION_VIEWS, given["output_format"], "domains" if domains else None)
    library = load_families(families)
    run("Classifying", library.classify, view, library.seconds_a_residue, given)
