"""Keywords from the user, in Python or as a command's options."""

from collections.abc import Callable, Mapping
from functools import wraps
from inspect import signature
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def public(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Answer an unknown keyword with the nearest known one, or else with all of them."""
    known = signature(function).parameters

    @wraps(function)
    def checked(*args: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if unknown := [name for name in keywords if name not in known]:
            from difflib import get_close_matches

            near = get_close_matches(unknown[0], known, 1)
            advice = f"did you mean {near[0]!r}?" if near else f"it takes {', '.join(known)}"
            raise TypeError(f"{function.__name__}() has no keyword {unknown[0]!r}; {advice}")
        return function(*args, **keywords)

    return checked


def build(kind: Callable[..., Result], given: Mapping[str, Any], **more: Any) -> Result:
    """Call `kind` with those of the `given` values that it has a parameter for."""
    names = given.keys() & signature(kind).parameters
    return kind(**{name: given[name] for name in names} | more)
