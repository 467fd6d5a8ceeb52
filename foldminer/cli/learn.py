"""`foldminer learn`."""

from typing import Any

import click

from foldminer.cli import tabular
from foldminer.cli.options import choice, with_default
from foldminer.errors import OptionError
from foldminer.results.mined import Report

_CLUSTERERS = ("kmeans", "hierarchical")
_MODELS = ("blend", "bayes", "tan", "tree", "linear", *_CLUSTERERS, "contacts")


@click.command("learn")
@with_default("-m", "--model", type=choice(*_MODELS), default="blend", help="See above.")
@click.option("--reduce", "method", type=tabular.METHODS, help="Reduce first, inside each fold.")
@click.option("--predict", metavar="FILE", help="Predict the rows of this table too.")
@click.option(
    "--cv", type=click.IntRange(min=2), default=5, metavar="N", help="Folds of cross-validation: 5."
)
@click.option(
    "--clusters",
    type=click.IntRange(min=2),
    metavar="N",
    help="How many.  [default: as many as classes, or else by silhouette]",
)
@tabular.table
@tabular.workflow
@tabular.output
def command(**given: Any) -> None:
    """Fit and cross-validate a model of a table, and predict new rows.

    TABLE is CSV, TSV or .xlsx, or - for standard input.

    \b
    blend         classes, by trees, a kernel machine and a linear model together
    bayes, tan    classes, by naive Bayes or a tree-augmented Bayesian network
    tree          classes, by an entropy decision tree, printed as rules
    linear        a number, by linear regression
    kmeans        clusters; also hierarchical
    contacts      which contacts occur together; TABLE is the folds.jsonl of `fold`
    """
    if given["clusters"] and given["model"] not in _CLUSTERERS:
        raise OptionError("--clusters is for the models kmeans and hierarchical")
    if given["model"] == "contacts":
        tabular.deliver(_contacts, given, "cooccurrence")
    else:
        tabular.deliver(tabular.mine, given, "predictions")


def _contacts(given: dict[str, Any]) -> Report:
    from foldminer.descriptors.cooccurrence import cooccurrence_by_sequence, read_folds

    folds = read_folds(given["table"])
    pairs = cooccurrence_by_sequence(folds)
    report = Report(tables={"cooccurrence": pairs})
    report.say(
        f"contacts: {len(folds)} folds, {len(pairs)} pairs of contacts that share two or more",
        model="contacts",
        folds=len(folds),
        pairs=len(pairs),
    )
    return report
