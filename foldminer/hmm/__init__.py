"""The HMM stage: burial and secondary structure for each residue."""

from functools import lru_cache
from pathlib import Path

from foldminer._io.modelfile import identity
from foldminer.hmm.model import ResidueModel

__all__ = ["ResidueModel", "load_residue_model"]

EMBEDDED = Path(__file__).with_name("residues.npz")


def load_residue_model(path: str | Path | None = None) -> ResidueModel:
    """The embedded model, or one from `foldminer train residues`."""
    return _load(*identity(EMBEDDED if path is None else path))


@lru_cache(maxsize=4)
def _load(path: Path, _modified: int, _size: int) -> ResidueModel:
    return ResidueModel.read(path)
