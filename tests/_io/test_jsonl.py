import json

import pytest

from foldminer._io.jsonl import json_line, json_records
from foldminer.errors import InputError

RECORD = {"id": "a}", "domains": [{"start": 1}, {"start": 9}], "energy": -1.5}


@pytest.mark.parametrize("text", [json_line(RECORD), json.dumps(RECORD, indent=1) + "\n\n"])
@pytest.mark.parametrize("keep_ends", [False, True])
def test_records_may_fill_one_line_or_many(text, keep_ends):
    found = json_records((text * 3).splitlines(keep_ends), "x")
    assert [record for _, record in found] == [RECORD] * 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 1}\n\n{"a": one}\n{"a": 3}', "line 3 is not JSON"),
        ('{"a": 1}\n{"a": 2,\n"b": 3\n', "line 2 is not JSON: its object never ends"),
        ("id\tmoves\n", "line 1 is not JSON"),
        ("[1, 2]\n", "each line of JSON must be an object"),
    ],
)
def test_faults_are_placed(text, message):
    with pytest.raises(InputError, match=f"x: {message}"):
        list(json_records(text.split("\n"), "x"))
