"""A run into a results folder: the pipeline computes, and `output.folder` writes."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from threading import Event

from foldminer import pipeline
from foldminer._io.lines import Source
from foldminer.options import FoldOptions
from foldminer.output.folder import Manifest, ResultsFolder, finish, lines, open_folder
from foldminer.runner.ordering import run_batches
from foldminer.runner.workers import Workers
from foldminer.sequences import Input, Record


def folder_for(
    path: Path,
    records: Input,
    options: FoldOptions,
    overwrite: bool,
    other_inputs: Sequence[Source | None] = (),
) -> AbstractContextManager[ResultsFolder]:
    """A new folder for this run, or the one that it began."""
    if options.families or options.residue_model:
        pipeline.load_models(options)  # a wrong file must be found before the folder names it
    wanted = Manifest.new(options, records.digest.hexdigest(), len(records))
    headers = lines.header_lines(pipeline.descriptor_names(options), options)
    inputs = [*records.paths, str(options.model), options.families, options.residue_model]
    return open_folder(path, wanted, headers, [*inputs, *other_inputs], overwrite=overwrite)


def fill(
    folder: ResultsFolder,
    records: Input,
    options: FoldOptions,
    workers: Workers,
    advance: Callable[[int], None],
    drawings: int,
    watch: pipeline.RecordWatch | None = None,
) -> None:
    """Add the records that the folder lacks, telling `advance` of them, and then finish it."""
    work = partial(_lines, watch=watch)
    for ready in run_batches(work, records, options, workers, folder.done, folder.waiting):
        folder.add(ready)
        advance(sum(batch.records for batch in ready))
    ranked = options.is_ranked
    patterns = pipeline.find_patterns(partial(lines.read_descriptors, folder.path, ranked), options)
    finish(folder, patterns, ranked=ranked, drawings=drawings, rejects=records.rejects)


def _lines(
    records: list[Record],
    options: FoldOptions,
    threads: int,
    stop: Event,
    watch: pipeline.RecordWatch | None = None,
) -> lines.Lines:
    batch = pipeline.fold_batch(records, options, threads, stop, describe=True, watch=watch)
    return lines.batch_lines(batch, options)
