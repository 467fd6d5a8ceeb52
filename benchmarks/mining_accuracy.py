"""Accuracy and features kept, for each method of reduction, as a Markdown table.

    python benchmarks/mining_accuracy.py TABLES [METHOD...]

Each reduction, at the command's defaults, is fitted inside five stratified folds and followed by
scaled logistic regression. The last rows are the default classifier of `learn`.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from foldminer.cli.tabular import METHODS
from foldminer.mining import Blend, load_table
from foldminer.mining.jobs.validation import fit
from foldminer.mining.jobs.workflow import Workflow

SETS = ("colon", "leukemia", "lymphoma", "TOX-171", "madelon")
ROWS = ("all", *METHODS.choices, "all+blend", "relieff+blend", "recurrent+blend")
LOGISTIC = make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000))


def evaluate(data, row):
    method, _, blend = row.partition("+")
    workflow = Workflow(method=None if method == "all" else method)
    accuracies, widths = [], []
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for train, test in folds.split(data.features, data.target):
        pipeline = fit(Blend() if blend else LOGISTIC, data.rows(train), workflow)
        accuracies.append(pipeline.score(data.rows(test).features, data.rows(test).target))
        widths.append(pipeline[-1].n_features_in_)
    return f"{100 * np.mean(accuracies):.1f} ({np.mean(widths):,.0f})"


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The least populated class")
    tables = [load_table(Path(sys.argv[1]) / f"{name}.csv.gz") for name in SETS]
    print("| Method |", " | ".join(SETS), "|\n|---" + "|---" * len(SETS) + "|")
    for row in sys.argv[2:] or ROWS:
        print(f"| {row} |", " | ".join(evaluate(data, row) for data in tables), "|", flush=True)
