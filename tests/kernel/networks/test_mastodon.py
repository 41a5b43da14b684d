import pytest

from social.kernel.networks import mastodon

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
    assert mastodon.length("a" * 495, "b" * 10) == 505
    assert mastodon.length("a", "https://example.com/" + "a" * 20) == 41
    assert mastodon.length("https://example.com", link_length=25) == 25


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
    assert mastodon.find_mentions(text) == ["ann@example.com", "bo"]
    assert [text[start:end] for start, end in mastodon.tag_spans(text)] == ["#café", "#日本語"]
