"""`foldminer reduce`."""

from typing import Any

import click

from foldminer.cli import tabular
from foldminer.cli.options import with_default


@click.command("reduce")
@with_default("-m", "--method", type=tabular.METHODS, default="ppa", help="See above.")
@tabular.table
@tabular.workflow
@tabular.output
def command(**given: Any) -> None:
    """Reduce or select a table's features.

    TABLE is CSV, TSV or .xlsx, or - for standard input. Without -o the reduced table is
    printed. Methods marked * need classes.

    \b
    pca        principal components
    ppa        principal patterns: groups of features that vary together
    ppa-ga   * the few patterns that classify best
    mmdr       a subspace for each elliptical cluster of rows
    fast     * one feature from each cluster of relevant features
    relieff  * features that tell near rows of unlike class apart (also relief)
    entropy    features that make rows cluster
    recurrent* a few features that matter together
    """
    tabular.deliver(tabular.mine, given, "reduced")
