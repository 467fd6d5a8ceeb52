"""A fitted HMM, and the labels that it gives."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from foldminer._io.modelfile import ModelFormat
from foldminer.hmm.features import residue_features
from foldminer.hmm.network import SHAPES, Network
from foldminer.hmm.states import BURIALS, STATES, STRUCTURES, StateChain
from foldminer.results.protein import Annotation, Classification
from foldminer.sequences import Record

FORMAT = ModelFormat("residue model", version=1)
_SHAPES = SHAPES | {"starts": (STATES,), "transitions": (STATES, STATES)}


def _spell(letters: str, indices: np.ndarray) -> str:
    return np.frombuffer(letters.encode(), np.uint8)[indices].tobytes().decode()


@dataclass(frozen=True, eq=False)
class ResidueModel:
    """Burial and secondary structure from sequence. Any number of threads may share one."""

    network: Network
    chain: StateChain

    @classmethod
    def read(cls, path: Path) -> Self:
        arrays = FORMAT.read(path, tuple(_SHAPES))
        for name, array in arrays.items():
            if array.shape != _SHAPES[name] or array.dtype.kind != "f":
                raise FORMAT.damaged(path)
        network = Network.zeros()
        for name, weights in network._asdict().items():
            weights[:] = arrays[name]
        return cls(network, StateChain(arrays["starts"], arrays["transitions"]))

    def write(self, path: Path) -> None:
        FORMAT.write(path, self.network._asdict() | self.chain._asdict())

    def annotate(
        self, records: Iterable[Record], classifications: Iterable[Classification] | None = None
    ) -> list[Annotation]:
        """Label each record: with its families' profiles if classified, else by sequence alone."""
        if classifications is None:
            return [self._annotate(record, None) for record in records]
        return [self._annotate(*pair) for pair in zip(records, classifications, strict=True)]

    def _annotate(self, record: Record, classification: Classification | None) -> Annotation:
        features = residue_features(record.sequence, classification)
        return self.decode(record, self.network.log_emissions(features))

    def decode(self, record: Record, log_emissions: np.ndarray) -> Annotation:
        """The labels under these emissions: the model's own, or a language model's."""
        posteriors = self.chain.posteriors(log_emissions)
        if_buried, if_exposed = posteriors[:, 0::2], posteriors[:, 1::2]
        buried, structure = np.minimum(if_buried.sum(axis=1), 1), if_buried + if_exposed
        return Annotation(
            record.id,
            record.sequence,
            _spell(BURIALS, (buried < 0.5).view(np.uint8)),
            _spell(STRUCTURES, structure.argmax(axis=1)),
            buried,
            structure,
        )
