"""How near each protein's fold, or its prediction, comes to its solved structure."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from foldminer.api.structures import traces_of
from foldminer.bench.solved import Solved
from foldminer.options import FoldOptions
from foldminer.pipeline import fold_batch
from foldminer.results.prediction import Prediction, fold_of
from foldminer.runner.threads import in_order
from foldminer.structure.comparing import compare_traces


class ProteinRow(NamedTuple):
    id: str
    length: int
    seed: int
    tm_score: float
    rmsd: float
    gdt_ts: float
    lddt: float
    contact_precision: float | None
    lattice_tm_score: float
    confidence: float | None
    trust: str | None
    """The last two are None without a language model."""


def protein_rows(
    structures: Sequence[Solved], settings: Sequence[FoldOptions], threads: int
) -> Iterator[ProteinRow]:
    def judge(job: tuple[Solved, FoldOptions]) -> ProteinRow:
        solved, options = job
        (result,) = fold_batch([solved.record], options).results
        found, on_lattice = (
            compare_traces(traces_of(one)[0], solved.trace) for one in (result, fold_of(result))
        )
        scores = found.tm_score, found.rmsd, found.gdt_ts, found.lddt, found.contact_precision
        said = (result.confidence, result.trust) if isinstance(result, Prediction) else (None, None)
        return ProteinRow(
            result.id, found.length, options.seed, *scores, on_lattice.tm_score, *said
        )

    return in_order(judge, ((one, options) for one in structures for options in settings), threads)
