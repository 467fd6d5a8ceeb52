"""Saying first that a job will be long. Estimates are rough, and change no result."""

from foldminer._io.text import note

_LONGEST_UNANNOUNCED = 30
"""Seconds. It is under a minute, since estimates may be too low."""


def announce(job: str, cpu_seconds: float, advice: str = "") -> None:
    if cpu_seconds > _LONGEST_UNANNOUNCED:
        note(f"{job} may take about {_duration(cpu_seconds)} of CPU time{advice and '; '}{advice}")


def _duration(seconds: float) -> str:
    for size, name in ((86_400, "days"), (3600, "hours"), (60, "minutes")):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {name}"
    return f"{round(seconds, -1):.0f} seconds"
