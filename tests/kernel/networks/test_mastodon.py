from dataclasses import replace
from datetime import UTC, datetime

import pytest

from social.contract.content import Content, Poll
from social.contract.errors import PostdeskError
from social.contract.networks.mastodon import MASTODON
from social.contract.records import Post
from social.kernel.matching import Sent
from social.kernel.networks import rules

HOME = MASTODON.at("https://social.home.example", {})
mastodon = rules(HOME)
FAMILY = "👨‍👩‍👧‍👦"


@pytest.mark.parametrize(
    ("text", "counted"),
    [
        ("tea", 3),
        (FAMILY * 500, 500),
        ("日本語", 3),
        ("🇩🇪🇫🇷🇩", 3),
        ("cafe\u0301", 4),
        ("https://example.com/" + "a" * 300, 23),
        ("https://a.co", 23),
        ("example.com/a-long-path-with-no-scheme", 38),
        ("See https://example.com/a.", 28),
        ("(https://example.com/a)", 25),
        ("https://example.com/Tea_(drink)", 23),
        ("https://example.com/茶?q=緑茶&r=1!", 24),
        ("https://example.com/a?", 24),
        ("https://example.com:8443/a b", 25),
        ("gemini://example.com/a-long-path-to-a-page", 23),
        ("https://localhost/a", 19),
        ("xhttps://example.com", 20),
        ("https://example.com/" + "a" * 4096, 4116),
        ("@ann@social.example.com", 4),
        ("@ann@social.example.com, @bo.", 10),
        ("ann@example.com", 15),
        ("https://example.com/@ann@social.example.com", 23),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_length(text, counted):
    assert mastodon.length(text) == counted


def test_the_warning_counts_in_full_and_a_server_sets_what_a_link_counts():
    assert mastodon.length_beside(Content((), content_warning="https://example.com/" + "a" * 20)) == 40
    assert rules(MASTODON.at("", {"link_length": 25})).length("https://example.com") == 25


@pytest.mark.parametrize(
    ("text", "limit", "index"),
    [
        ("abc", 3, None),
        ("abcd", 3, 3),
        (FAMILY * 2, 1, len(FAMILY)),
        ("a https://example.com b", 24, 2),
        ("a https://example.com b", 25, 21),
        ("@ann@example.com hi", 7, None),
    ],
)
def test_what_does_not_fit_begins_between_whole_things(text, limit, index):
    assert mastodon.overflow_index(text, limit) == index


def test_mentions_and_tags_are_found_outside_links():
    text = "@Ann@Example.com @bo #café #日本語 #1 https://example.com/@cy#top @ann@example.com"
    assert mastodon.mentions(text) == ["ann@example.com", "bo"]
    marked = [text[start:end] for start, end in mastodon.linked_spans(text)]
    assert [each for each in marked if each.startswith("#")] == ["#café", "#日本語"]


@pytest.mark.parametrize(
    ("given", "post_id"),
    [
        (" 113 ", "113"),
        ("01JB2Q5T8ZK3V9W0X1Y2Z3A4B5", "01JB2Q5T8ZK3V9W0X1Y2Z3A4B5"),
        ("https://social.home.example/@ann/113?x=1", "113"),
        ("Social.Home.example/deck/@bo@far.example/113/", "113"),
        ("https://social.home.example/users/ann/statuses/113", "113"),
        ("https://FAR.example/@bo/113#top", "https://far.example/@bo/113"),
        ("far.example/notice/AbCdEfGhIjKlMnOpQr", "https://far.example/notice/AbCdEfGhIjKlMnOpQr"),
    ],
)
def test_only_a_link_to_the_own_server_holds_an_id(given, post_id):
    assert HOME.parse_post_id(given) == HOME.parse_post_id(post_id) == post_id


@pytest.mark.parametrize(
    "given",
    ["hello", "12o45", "https://x.com/ann/status/113", "https://far.example/@bo", "https://a.example/@b/1o3"],
)
def test_what_is_no_post_is_refused(given):
    with pytest.raises(PostdeskError, match="not a post on Mastodon"):
        HOME.parse_post_id(given)


def test_links_to_posts_are_found_and_other_links_are_not():
    text = "(far.example/@bo/5). https://social.home.example/@ann/7, a.example/notes/2024 a.example/@me/tv"
    assert mastodon.linked_post_ids(text) == ["https://far.example/@bo/5", "7"]


@pytest.mark.parametrize(
    ("handle", "path"),
    [("ann@home.example", "/@ann/7"), ("bo@far.example", "/@bo@far.example/7"), ("", "/web/statuses/7")],
)
def test_a_posts_link_is_on_the_own_server(handle, path):
    assert HOME.post_url(handle, "7") == HOME.server + path


TEXT = "Which, @ann@home.example and @bo@far.example? https://example.com/a"
SENT = Sent(
    TEXT, "", "", 0, True, datetime(2027, 1, 1, tzinfo=UTC), Poll(("A", "B"), 60), content_warning="Tea"
)
SHOWN = Post(
    "1", TEXT, SENT.not_before, has_poll=True, poll_options=("A", "B"), poll_minutes=60, content_warning="Tea"
)


def test_a_post_is_known_again_from_its_html():
    as_html_has_it = TEXT.replace("@ann@home.example", "@Ann").replace(" and ", "\nand ")
    assert mastodon.is_proven(SENT, replace(SHOWN, text=as_html_has_it))


@pytest.mark.parametrize(
    "other",
    [
        {"content_warning": "Coffee"},
        {"visibility": "direct"},
        {"visibility": "unlisted"},
        {"reply_to": "1"},
        {"quote_of": "1"},
        {"media_keys": ("media_1",)},
        {"has_poll": False, "poll_options": (), "poll_minutes": None},
        {"poll_options": ("A", "C")},
        {"poll_minutes": 5},
        {"text": TEXT.replace("far", "near")},
        {"text": TEXT.replace("/a", "/b")},
    ],
    ids=str,
)
def test_a_post_that_differs_in_anything_is_only_a_lookalike(other):
    post = replace(SHOWN, **other)
    assert (mastodon.is_proven(SENT, post), mastodon.find_lookalikes(SENT, [post])) == (False, [post])
