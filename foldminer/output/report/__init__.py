"""report.html, one page that works offline: the data, plotly.js and our own scripts, all inline."""

from collections.abc import Iterable, Iterator
from importlib.resources import files
from string import Template
from typing import Any

from foldminer.output.report.content import as_json
from foldminer.results.patterns import Patterns
from foldminer.results.prediction import Result

_SCRIPTS = ("common.js", "table.js", "fold.js", "overview.js")


def report(folds: Iterable[Result], patterns: Patterns, settings: dict[str, Any]) -> Iterator[str]:
    """The page, in pieces. `patterns` are those of the same folds."""
    from plotly.offline import get_plotlyjs

    before, after = _asset("page.html").split("$data")
    yield Template(before).substitute(style=_asset("style.css"))
    for piece in as_json(folds, patterns, settings):
        yield piece.replace("<", "\\u003c")  # so that no text can end the script element
    script = "\n".join(map(_asset, _SCRIPTS))
    yield Template(after).substitute(plotly=get_plotlyjs(), script=script)


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")
