"""All the descriptors of a fold, as a row of a table."""

from collections.abc import Iterable
from math import log10, nan
from typing import TYPE_CHECKING

from foldminer._io.keywords import public
from foldminer.descriptors import annotation, sequence, shape
from foldminer.results.fold import Fold, each_fold

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = (*shape.COLUMNS, *annotation.COLUMNS, "seq_log_length", *sequence.COLUMNS)
"""Each name starts with its source: `fold_`, `hmm_` or `seq_`."""

_BLANK_ROW = dict.fromkeys(COLUMNS, nan)


def describe_fold(fold: Fold) -> dict[str, float]:
    """The value of each of `COLUMNS`. Those that need amino acids are NaN for a pattern."""
    row = _BLANK_ROW | shape.describe_shape(fold)
    row["seq_log_length"] = log10(len(fold.pattern))
    if fold.structure is not None:
        row |= annotation.describe_annotation(fold)
        row |= sequence.describe_sequence(fold.sequence)
    return row


@public
def describe(folds: Fold | Iterable[Fold]) -> "pd.DataFrame":
    """Compute the descriptors of folds.

    Parameters
    ----------
    folds : a `Fold`, or many

    Returns
    -------
    DataFrame with a row for each fold and the columns of descriptors.tsv, indexed by id

    Examples
    --------
    >>> foldminer.describe(foldminer.fold("HPPH"))["fold_contacts"].tolist()
    [0.25]
    """
    import numpy as np
    import pandas as pd

    ids, rows = [], []
    for fold in each_fold(folds):
        ids.append(fold.id)
        rows.append(np.fromiter(describe_fold(fold).values(), float, len(COLUMNS)))
    values = np.reshape(rows, (len(ids), len(COLUMNS)))
    return pd.DataFrame(values, pd.Index(ids, name="id"), list(COLUMNS))
