"""`foldminer.to_frame`."""

from collections.abc import Iterable

import pandas as pd

from foldminer._io.keywords import public
from foldminer.output.listing import FOLD_COLUMNS, result_row
from foldminer.results.prediction import Result, each_result


@public
def to_frame(folds: Result | Iterable[Result]) -> pd.DataFrame:
    """Put folds in a table.

    Parameters
    ----------
    folds : a `Fold` or a `Prediction`, or many

    Returns
    -------
    DataFrame with a row for each fold and the columns of folds.tsv, indexed by id

    Examples
    --------
    >>> foldminer.to_frame(foldminer.fold_many({"ring": "HPPH"}))["energy"].to_dict()
    {'ring': -1}
    """
    rows = list(map(result_row, each_result(folds)))
    table = pd.DataFrame(rows, columns=None if rows else FOLD_COLUMNS)
    return table.astype({"similarity": float}).set_index("id")
