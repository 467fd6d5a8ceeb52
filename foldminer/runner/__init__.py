"""Every thread pool, and many records in order on threads or on a Dask cluster."""
