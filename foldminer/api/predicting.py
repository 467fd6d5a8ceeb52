"""`foldminer.predict` and `foldminer.predict_many`."""

from itertools import chain
from pathlib import Path

from foldminer._io.keywords import build, public
from foldminer.api.proteins import require_protein
from foldminer.errors import InputError
from foldminer.options import PredictOptions
from foldminer.pipeline import fold_batch
from foldminer.results.prediction import Prediction
from foldminer.runner.ordering import run_batches
from foldminer.runner.workers import open_workers
from foldminer.sequences import Record
from foldminer.sequences.reading import Sequences, as_records


@public
def predict(
    sequence: Sequences,
    *,
    language_model: str | Path = "650M",
    device: str = "auto",
    effort: float = 1.0,
    seed: int = 0,
    families: str | Path | None = None,
    alphabet: str = "auto",
) -> Prediction:
    """Predict the backbone of one protein. This needs the extra `predict`.

    Parameters
    ----------
    sequence : letters, a `Record`, a Biopython record, or the Path of a FASTA or structure file
    language_model : 8M, 150M or 650M, which is downloaded once, or a folder that holds one
    device : where the language model runs: cpu, cuda or mps, or auto for a GPU if there is one
    effort : work of the search on the lattice; more seldom helps
    seed, families, alphabet : as for `fold`

    Returns
    -------
    Prediction, whose `confidence` is the expected TM-score

    Examples
    --------
    >>> foldminer.predict("GSEEELLKKALELLKKALEGS", language_model="8M").ca.shape
    (21, 3)
    """
    options = build(PredictOptions, locals())
    records = _proteins(sequence, alphabet, options)
    if len(records) != 1:
        raise InputError(f"predict takes one sequence, not {len(records)}; use predict_many")
    return fold_batch(records, options).results[0]


@public
def predict_many(
    sequences: Sequences,
    *,
    language_model: str | Path = "650M",
    device: str = "auto",
    effort: float = 1.0,
    seed: int = 0,
    families: str | Path | None = None,
    alphabet: str = "auto",
    threads: int = 1,
    scheduler: str | None = None,
) -> list[Prediction]:
    """Check many proteins, and then predict them. The other keywords are those of `predict`.

    Parameters
    ----------
    sequences, threads, scheduler : as for `fold_many`

    Returns
    -------
    list of Prediction, in the order of the input

    Examples
    --------
    >>> foldminer.predict_many({"cage": "NLYIQWLKDGGPSSGRPPPS"}, language_model="8M")[0].id
    'cage'
    """
    options = build(PredictOptions, locals())
    records = _proteins(sequences, alphabet, options)
    with open_workers(threads, scheduler) as workers:
        batches = chain.from_iterable(run_batches(fold_batch, records, options, workers))
        return [one for batch in batches for one in batch.results]


def _proteins(sequences: Sequences, alphabet: str, options: PredictOptions) -> list[Record]:
    records = as_records(sequences, alphabet=alphabet, objection=options.objection)
    for record in records:
        require_protein(record)
    return records
