"""`foldminer.to_frame`."""

from collections.abc import Iterable

import pandas as pd

from foldminer._io.keywords import public
from foldminer.output.listing import FOLD_COLUMNS, fold_row
from foldminer.results.fold import Fold, each_fold


@public
def to_frame(folds: Fold | Iterable[Fold]) -> pd.DataFrame:
    """Put folds in a table.

    Parameters
    ----------
    folds : a `Fold`, or many

    Returns
    -------
    DataFrame with a row for each fold and the columns of folds.tsv, indexed by id

    Examples
    --------
    >>> foldminer.to_frame(foldminer.fold_many({"ring": "HPPH"}))["energy"].to_dict()
    {'ring': -1}
    """
    table = pd.DataFrame(map(fold_row, each_fold(folds)), columns=FOLD_COLUMNS)
    return table.astype({"similarity": float}).set_index("id")
