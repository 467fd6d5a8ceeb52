"""Which contacts come together in a set of folds."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy import sparse

from foldminer._io.jsonl import json_records
from foldminer._io.lines import Source, read_lines, source_name
from foldminer._io.text import note
from foldminer.errors import InputError
from foldminer.results.fold import Fold

MAX_PAIRS = 20_000_000


def contact_cooccurrence(folds: Iterable[Fold], min_folds: int = 1) -> pd.DataFrame:
    """A row for each pair of contacts that at least `min_folds` folds share, strongest first.

    The strength is Cij^2 / (Ci Cj), where Ci folds have contact i and Cij have both. It is 1 for
    contacts that never part. Contacts i and j join residues `i1` to `i2` and `j1` to `j2`, from 1.
    """
    lists = [fold.conformation.contacts + 1 for fold in folds]
    every = np.concatenate([np.empty((0, 2), int), *lists])
    contacts, columns, counts = np.unique(every, axis=0, return_inverse=True, return_counts=True)
    rows = np.repeat(np.arange(len(lists)), [len(one) for one in lists])
    common = counts[columns.ravel()] >= min_folds
    rows, columns = rows[common], columns.ravel()[common]
    if min((np.bincount(rows) ** 2).sum(), (counts >= min_folds).sum() ** 2) > 2 * MAX_PAIRS:
        raise InputError(f"over {MAX_PAIRS:,} pairs of contacts; take fewer or shorter folds")
    has = sparse.csr_array((np.ones(len(rows), int), (rows, columns)), (len(lists), len(contacts)))
    both = sparse.triu(has.T @ has, 1, "coo")
    i, j, together = (array[both.data >= min_folds] for array in (both.row, both.col, both.data))
    strength = together**2 / (counts[i] * counts[j])
    table = pd.DataFrame(
        np.column_stack([contacts[i], contacts[j], counts[i], counts[j], together]),
        columns=["i1", "i2", "j1", "j2", "folds_i", "folds_j", "folds_both"],
    ).assign(strength=strength)
    return table.iloc[np.lexsort((j, i, -together, -strength))].reset_index(drop=True)


def cooccurrence_by_sequence(folds: list[Fold]) -> pd.DataFrame:
    """Pairs that two or more folds of a sequence share, indexed by its id.

    If no sequence has two folds, as in a set of mutants, all are taken as one set.
    """
    by_sequence = defaultdict(list)
    for fold in folds:
        by_sequence[fold.sequence].append(fold)
    sets = [(same[0].id, same) for same in by_sequence.values() if len(same) > 1]
    if not sets:
        note("no sequence has two folds (see `fold --top`), so all are compared by residue number")
        sets = [("all", folds)]
    elif alone := len(by_sequence) - len(sets):
        note(f"{alone} sequence(s) have only one fold, and so no pairs")
    tables = [contact_cooccurrence(same, 2).assign(id=name) for name, same in sets]
    return pd.concat(tables).set_index("id")


def read_folds(path: Source) -> list[Fold]:
    """The folds in a JSON Lines file from `foldminer fold`."""
    folds = []
    try:
        for number, record in json_records(read_lines(path), source_name(path)):
            folds.append(_checked_fold(record, f"{source_name(path)}, line {number}"))
    except InputError as error:
        raise InputError(f"{error}; give the folds.jsonl of `foldminer fold`") from None
    if len(folds) < 2:
        raise InputError(f"{source_name(path)}: two or more folds are needed")
    return folds


def _checked_fold(record: dict, place: str) -> Fold:
    with suppress(ValueError, TypeError, KeyError, AttributeError):
        fold = Fold.from_dict(record)
        if set(fold.moves) <= set(fold.conformation.lattice.letters):
            return fold
    raise InputError(f"{place}: not a fold")
