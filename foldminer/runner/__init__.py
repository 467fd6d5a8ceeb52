"""Many records, in order, on threads or on a Dask cluster."""

from foldminer.runner.ordering import fold_batches, fold_records, hire

__all__ = ["fold_batches", "fold_records", "hire"]
