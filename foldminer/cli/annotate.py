"""`foldminer annotate`: the HMM stage alone."""

from typing import Any

import click

from foldminer.cli import options
from foldminer.cli.proteins import ProteinRun, run_options

_SECONDS_A_RESIDUE = 6e-6


@click.command("annotate")
@options.sequence_input
@options.families
@options.residue_model
@click.option("--no-profiles", is_flag=True, help="Use the sequence alone, not its families.")
@click.option("--chains", is_flag=True, help="Print a row for each protein, not for each residue.")
@run_options
def command(
    *,
    families: str | None,
    residue_model: str | None,
    no_profiles: bool,
    chains: bool,
    **shared: Any,
) -> None:
    """Predict each residue's burial and secondary structure.

    FILES are FASTA files of proteins, or folders of them; - is standard input.

    \b
    foldminer annotate proteins.fasta > residues.tsv
    """
    run = ProteinRun(**shared)
    from foldminer.api.proteins import annotator
    from foldminer.domains import load_families
    from foldminer.output.protein import ANNOTATION_VIEWS

    view = run.choose(ANNOTATION_VIEWS, "chains" if chains else None)
    work = annotator(families, residue_model, not no_profiles)
    classifying = 0 if no_profiles else load_families(families).seconds_a_residue
    run.print("Annotating", work, view, _SECONDS_A_RESIDUE + classifying)
