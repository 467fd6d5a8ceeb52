"""The modified Bayesian classifier: which family, if any, each stretch of a protein belongs to."""

import threading
from functools import lru_cache
from pathlib import Path
from zipfile import is_zipfile

from foldminer._io.modelfile import identity
from foldminer._io.text import note
from foldminer.domains.classifier import FamilyLibrary
from foldminer.domains.profiles import Profiles

__all__ = ["FamilyLibrary", "load_families"]

EMBEDDED = Path(__file__).with_name("families.npz")
_SLOW_BYTES = 100_000_000
_loading = threading.Lock()


def load_families(path: str | Path | None = None) -> FamilyLibrary:
    """The embedded library, or one from a file of `foldminer train` or of HMMER."""
    with _loading:
        return _load(*identity(EMBEDDED if path is None else path))


@lru_cache(maxsize=2)
def _load(path: Path, _modified: int, size: int) -> FamilyLibrary:
    if is_zipfile(path):
        return FamilyLibrary(Profiles.read(path))
    from foldminer.domains.sources import read_hmmer

    if size > _SLOW_BYTES:
        note(
            f"{path.name} is slow to read; `foldminer train families {path.name} -o library.npz` "
            "prepares a copy that loads in seconds"
        )
    return FamilyLibrary(Profiles.from_hmms(read_hmmer(path)))
