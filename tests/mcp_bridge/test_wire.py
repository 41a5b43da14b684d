import json

import pytest

from mcp_bridge.wire import MAX_TEXT_BYTES, MAX_VALUES, admit, check, parsable, refusal
from social.contract.errors import PostdeskError, invalid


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


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: json.dumps([0] * (MAX_VALUES + 1)), "values"),
        (lambda: json.dumps(["\\"] * (MAX_VALUES + 1)), "values"),
        (lambda: json.dumps({str(key): "" for key in range(MAX_VALUES + 1)}), "values"),
        (lambda: "[" * 101 + "]" * 101, "nesting"),
        (lambda: json.dumps({"text": "a" * MAX_TEXT_BYTES}), "apart from"),
        (lambda: json.dumps({"data_base64": "😀" + "a" * MAX_TEXT_BYTES}), "apart from"),
    ],
)
def test_what_would_take_much_memory_is_refused(make, said):
    with pytest.raises(PostdeskError, match=said):
        check(make().encode())


def test_the_largest_gif_and_punctuation_in_text_pass():
    arguments = {"data_base64": "A" * 20 * 2**20, "alt_text": "😀", "text": '"[{,' * MAX_VALUES}
    message = json.dumps(arguments).encode()
    assert admit(message) == message


@pytest.mark.parametrize(
    ("message", "request_id"),
    [
        ({"jsonrpc": "2.0", "id": 1, "method": "m", "params": {"a": 0, "id": 2}}, 1),
        ({"method": "m", "params": {"id": 2}, "jsonrpc": "2.0", "id": 'a"b'}, 'a"b'),
        ({"method": "m", "params": {"a": 0, "id": 2}}, None),
    ],
)
def test_a_refusal_has_the_id_of_the_request_and_never_that_of_an_argument(message, request_id):
    assert refusal(json.dumps(message).encode(), invalid("No."))["id"] == request_id
