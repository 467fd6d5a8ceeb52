"""`foldminer.to_frame`."""

from collections.abc import Iterable

import pandas as pd

from foldminer.output.listing import FOLD_COLUMNS, fold_row
from foldminer.results.fold import Fold, each_fold


def to_frame(folds: Fold | Iterable[Fold]) -> pd.DataFrame:
    """A row for each fold, with the columns of `folds.tsv`. Like `describe`, indexed by id."""
    table = pd.DataFrame(map(fold_row, each_fold(folds)), columns=FOLD_COLUMNS)
    return table.astype({"similarity": float}).set_index("id")
