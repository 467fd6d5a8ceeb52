"""Fold proteins on a lattice. A lattice fold is a model of collapse, not an atomic structure."""

import lazy_loader

__version__ = "0.3.0"

# The public names are listed in __init__.pyi, and load on first use: numba and scikit-learn
# take far longer to import than `--help` may.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
