"""The progress bar, which only a terminal sees."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(
    label: str, total: int, *, done: int = 0, quiet: bool = False
) -> Iterator[Callable[[float], None]]:
    """Give a function that moves the bar on by some steps. The bar vanishes at the end."""
    if quiet or not sys.stderr.isatty():
        yield lambda steps: None
        return

    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn(label),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        refresh_per_second=5,
        speed_estimate_period=600,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        bar.console.show_cursor()  # Ctrl-C may leave no time to bring it back
        task = bar.add_task(label, total=total, completed=done)
        yield lambda steps: bar.advance(task, steps)


@contextmanager
def percent_done(quiet: bool) -> Iterator[Callable[[float], None]]:
    """A bar that is told each further share of a job."""
    with progress_bar("Percent done", 100, quiet=quiet) as advance:
        yield lambda share: advance(100 * share)
