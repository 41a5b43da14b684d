import pytest

from mcp_bridge.decoding import decode
from mcp_bridge.tool import Argument, Kind
from social.contract.errors import Code, PostdeskError

DECLARED = (
    Argument("text"),
    Argument("media_ids", Kind.IDS, maximum=4),
    Argument("lists", Kind.ID_LISTS),
    Argument("reply_to", Kind.ID),
    Argument("dry_run", Kind.BOOLEAN),
    Argument("limit", Kind.INTEGER, minimum=1, maximum=100),
    Argument("exclude", Kind.STRINGS, choices=("replies", "retweets")),
    Argument("body", Kind.OBJECT),
)


@pytest.mark.parametrize(
    ("name", "given", "decoded"),
    [
        ("media_ids", '["123"]', ["123"]),
        ("media_ids", [123], ["123"]),
        ("lists", '[["1"], []]', [["1"], []]),
        ("dry_run", "true", True),
        ("dry_run", "False", False),
        ("limit", "5", 5),
        ("limit", 5.0, 5),
        ("body", '{"a": 1}', {"a": 1}),
        ("reply_to", 2**53 - 1, "9007199254740991"),
        ("reply_to", "1436278513418522600", "1436278513418522600"),
        *[("text", text, text) for text in ('["a"]', "null", "true", "12", '"quoted"')],
    ],
)
def test_what_cannot_change_the_meaning_is_forgiven(name, given, decoded):
    assert decode(DECLARED, {name: given}) == {name: decoded}


def test_null_counts_as_not_given():
    assert decode(DECLARED, {"reply_to": None}) == {}
    with pytest.raises(PostdeskError, match="`text` is missing"):
        decode([Argument("text", required=True)], {"text": None})


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"reply_to": 1436278513418522600}, "as a string, or the post's URL"),
        ({"reply_to": 2**53}, "rounded"),
        ({"reply_to": 1.4e18}, "rounded"),
        ({"media_ids": "[1436278513418522600]"}, "rounded"),
        ({"images": ["1"]}, "nearest is `media_ids`"),
        ({"dryrun": True}, "nearest is `dry_run`"),
        ({"dryrun": None}, "nearest is `dry_run`"),
        ({"dry_run": "no"}, "true or false"),
        ({"dry_run": 0}, "true or false"),
        ({"dry_run": "null"}, "true or false"),
        ({"limit": True}, "whole number"),
        ({"limit": 1.5}, "whole number"),
        ({"limit": "NaN"}, "whole number"),
        ({"limit": "Infinity"}, "too large"),
        ({"limit": 0}, "at least 1 and at most 100"),
        ({"text": 12}, "must be a string"),
        ({"text": "a\0b"}, "NUL"),
        ({"exclude": '["\\ud800"]'}, "surrogate"),
        ({"exclude": ["likes"]}, "replies, retweets"),
        ({"media_ids": "123"}, "list of strings"),
        ({"media_ids": [None]}, r"media_ids\[0\]"),
        ({"media_ids": list("12345")}, "at most 4 items"),
        ({"media_ids": "[" * 100_000}, "list of strings"),
        ({"lists": ["1"]}, r"lists\[0\]` must be a list"),
        ({"lists": [[]] * 1001}, "more than 1,000"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_anything_else_is_refused_with_the_fix(given, said):
    with pytest.raises(PostdeskError, match=said) as refusal:
        decode(DECLARED, given)
    assert refusal.value.code is Code.INVALID_INPUT
    assert len(refusal.value.message) < 300
