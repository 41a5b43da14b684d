import json

import pytest

from mcp_bridge.wire import parsable


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        ("\ud83d", "\0"),
        ("\ude00 and \ud83d", "\0 and \0"),
        ("\ud83d😀", "\0😀"),
        ("\\\ud83d", "\\\0"),
        *[(text, text) for text in ("😀 한", r"\ud83d", r"\\ud83d😀", "plain")],
    ],
    ids=ascii,
)
def test_only_half_a_pair_is_replaced(sent, read):
    assert json.loads(parsable(json.dumps(sent).encode())) == read
