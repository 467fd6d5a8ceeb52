"""Lattices, energy models, and walks on them."""

from foldminer.lattice.catalogue import LATTICES, add_lattice, get_lattice
from foldminer.lattice.chain import Chain
from foldminer.lattice.conformation import Conformation
from foldminer.lattice.energy import EnergyModel
from foldminer.lattice.geometry import Lattice, both_ways
from foldminer.lattice.models import ModelLike, get_model

__all__ = [
    "LATTICES",
    "Chain",
    "Conformation",
    "EnergyModel",
    "Lattice",
    "ModelLike",
    "add_lattice",
    "both_ways",
    "get_lattice",
    "get_model",
]
