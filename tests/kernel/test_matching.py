from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from social.contract.records import Post
from social.kernel.matching import Sent, find_matches

NOW = datetime(2027, 1, 5, 9, tzinfo=UTC)
SENT = Sent("Hello", "", "", 0, False, NOW + timedelta(milliseconds=900))
POST = Post("1", "Hello", NOW)
REPLY, QUOTE = {"reply_to": "7"}, {"quote_of": "7"}


@pytest.mark.parametrize(
    ("sent", "shown", "target", "matches"),
    [
        (" Cafe\u0301\n\n\nnow ", "Café\n\nnow", {}, True),
        ("See Example.com.", "See http://example.com/.", {}, True),
        ("見てexample.jpです", "見てhttp://example.jpです", {}, True),
        ("https://bücher.de?a=1", "https://xn--bcher-kva.de/?a=1", {}, True),
        ("a.org/Path", "http://a.org/path", {}, False),
        ("a.org/?id=1", "http://a.org/?id=2", {}, False),
        ("Hello", "hello", {}, False),
        ("Hello", "Hello again", {}, False),
        ("Hello", "@ann Hello", {}, False),
        ("Hello", "@ann @bob Hello", REPLY, True),
        ("@bob Hello", "@ann @bob Hello", REPLY, True),
        ("@bob Hello", "@ann Hello", REPLY, False),
        ("", "@ann", REPLY, True),
        ("Hello", "Hello https://twitter.com/a/status/7", QUOTE, True),
        ("Hello", "Hello", QUOTE, True),
        ("Hello", "Hello https://twitter.com/a/status/8", QUOTE, False),
        ("Hello", "Hello https://twitter.com/a/status/7", {}, False),
    ],
)
def test_only_the_changes_that_x_makes_to_a_text_are_overlooked(sent, shown, target, matches):
    post = replace(POST, text=shown, **target)
    assert find_matches(replace(SENT, text=sent, **target), [post]) == ([post] if matches else [])


@pytest.mark.parametrize(
    "difference",
    [
        {"created_at": NOW - timedelta(seconds=1)},
        {"created_at": None},
        {"repost_of": "7"},
        {"media_keys": ("3_1",)},
        {"has_poll": True},
        REPLY,
        QUOTE,
    ],
)
def test_the_same_text_in_another_kind_of_post_is_no_match(difference):
    assert find_matches(SENT, [replace(POST, id="2", **difference), POST]) == [POST]


def test_a_linked_post_may_come_back_as_a_quote():
    text = "Look https://x.com/a/status/7"
    post = replace(POST, text=text, **QUOTE)
    assert find_matches(replace(SENT, text=text), [post]) == [post]


def test_every_candidate_is_returned_once():
    twin = replace(POST, id="2")
    assert find_matches(SENT, [twin, POST, POST]) == [twin, POST]
