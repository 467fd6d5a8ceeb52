"""`foldminer learn`."""

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from foldminer._io.keywords import build
from foldminer.cli import tabular
from foldminer.cli.options import choice, with_default
from foldminer.errors import OptionError

if TYPE_CHECKING:
    from foldminer.mining.jobs.report import Report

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
        tabular.deliver(partial(_contacts, given["table"]), given, "cooccurrence")
    else:
        tabular.deliver(partial(_learn, given), given, "predictions")


def _learn(given: dict[str, Any]) -> "Report":
    from foldminer.mining.jobs.workflow import Workflow
    from foldminer.mining.tables.dataset import Layout, load_new_rows, load_table

    model, workflow = given["model"], build(Workflow, given)
    layout = build(
        Layout, given, needs_target=model not in _CLUSTERERS, numeric_target=model == "linear"
    )
    data = load_table(given["table"], layout, given["query"])
    new = load_new_rows(given["predict"], data, layout) if given["predict"] else None
    if model in _CLUSTERERS:
        from foldminer.mining.jobs.clustering import MOST_TRIED, cluster

        is_open = model == "kmeans" and not given["clusters"] and data.target is None
        with tabular.fitting(data, workflow, model, MOST_TRIED if is_open else 1):
            return cluster(model, data, workflow, given["clusters"], new)
    new = new or data.unlabelled()
    with tabular.fitting(data, workflow, model, given["cv"]):
        if model == "linear":
            from foldminer.mining.jobs.regression import regress

            return regress(data, workflow, given["cv"], new)
        from foldminer.mining.jobs.classification import classify

        return classify(model, data, workflow, given["cv"], new)


def _contacts(path: str) -> "Report":
    from foldminer.descriptors.cooccurrence import cooccurrence_by_sequence, read_folds
    from foldminer.mining.jobs.report import Report

    folds = read_folds(path)
    pairs = cooccurrence_by_sequence(folds)
    report = Report(tables={"cooccurrence": pairs})
    report.say(
        f"contacts: {len(folds)} folds, {len(pairs)} pairs of contacts that share two or more",
        model="contacts",
        folds=len(folds),
        pairs=len(pairs),
    )
    return report
