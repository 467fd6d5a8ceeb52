"""JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from foldminer.errors import InputError


def json_line(record: dict[str, Any]) -> str:
    return json.dumps(record, separators=(",", ":")) + "\n"


def json_records(lines: Iterable[str], name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of the text that messages call `name`, with the line on which it ends.

    An object may span several lines, as in the output of jq.
    """
    decoder, unread = json.JSONDecoder(), ""
    for number, line in enumerate(lines, 1):
        unread = f"{unread}\n{line.rstrip()}".lstrip()
        while unread and ("}" in line or not unread.startswith("{")):
            try:
                record, end = decoder.raw_decode(unread)
            except json.JSONDecodeError as error:
                if error.pos == len(unread):
                    break
                place = number - unread.count("\n", error.pos)
                raise InputError(f"{name}: line {place} is not JSON: {error.msg}") from None
            if not isinstance(record, dict):
                raise InputError(f"{name}: each line of JSON must be an object")
            yield number, record
            unread = unread[end:].lstrip()
    if unread:
        place = number - unread.count("\n")
        raise InputError(f"{name}: line {place} is not JSON: its object never ends")
