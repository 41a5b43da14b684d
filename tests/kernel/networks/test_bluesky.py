import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from social.contract.networks.bluesky import BLUESKY
from social.contract.rich_text import Facet, FacetKind
from social.kernel.networks import bluesky, rules
from social.kernel.splitting import split_thread

RULES = rules(BLUESKY)
FAMILY = "👨‍👩‍👧‍👦"
LONG_LINK = "https://example.com/" + "a" * 60


def values(text, kind):
    return [facet.value for facet in bluesky.rich_text(text).facets if facet.kind == kind]


def test_facets_go_by_utf8_offset():
    sent = bluesky.rich_text("😀 #tea https://example.com")
    assert sent.text == "😀 #tea https://example.com"
    assert sent.facets == (
        Facet(5, 9, FacetKind.TAG, "tea"),
        Facet(10, 29, FacetKind.LINK, "https://example.com"),
    )


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("#café #日本語 #1", ["café", "日本語"]),
        ("#tea, #2024! ＃茶 #1st", ["tea", "茶", "1st"]),
        ("C# a#b #️⃣ # #...", []),
        ("https://example.com/#top", []),
        ("#" + "a" * 65, []),
    ],
)
def test_tags(text, tags):
    assert values(text, "tag") == tags


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        ("See example.com.", ["https://example.com"]),
        ("(https://example.com/a_(b)), then", ["https://example.com/a_(b)"]),
        ("https://ja.wikipedia.org/wiki/茶。次", ["https://ja.wikipedia.org/wiki/茶"]),
        ("HTTP://example.com:8080#top!", ["http://example.com:8080#top"]),
        ("https://example.com:x@other.org", ["https://example.com"]),
        (
            "https://example.com日本語 http://127.0.0.1:8000/a",
            ["https://example.com", "http://127.0.0.1:8000/a"],
        ),
        ("https://example.ｃｏｍ https://-a.example.com", []),  # no rule on domains would see these
        ("notes.txt me@example.com @ann.example.com https:// x", []),
    ],
)
def test_links(text, addresses):
    assert values(text, "link") == addresses


def test_mentions_are_whole_handles():
    text = "@Ann.bsky.social, (@bo.test) @ann.bsky.social. @bare me@example.com @v1.2 @a.b@server.org"
    assert RULES.mentions(text) == ["ann.bsky.social", "bo.test"]


def test_a_long_link_is_shown_short_and_keeps_its_address():
    text = f"{'a' * 250} {LONG_LINK}"
    sent = bluesky.rich_text(text)
    assert len(LONG_LINK) == 80
    assert sent.text.endswith(" example.com/aaaaaaaaaaaa...")
    assert sent.facets == (Facet(251, 278, FacetKind.LINK, LONG_LINK),)
    assert (bluesky.length(text), bluesky.overflow_index(text)) == (278, None)


def test_bytes_are_a_limit_too():
    text = FAMILY * 300
    assert (bluesky.length(text), bluesky.byte_length(text)) == (300, 7500)
    assert bluesky.overflow_index(text) == 120 * len(FAMILY)


def test_the_overflow_is_a_place_in_the_typed_text_and_outside_any_link():
    assert bluesky.overflow_index(f"{LONG_LINK} {'a' * 300}") == 80 + 300 - 27
    assert bluesky.overflow_index(f"{'a' * 290} {LONG_LINK}") == 291


def test_splitting_minds_both_limits():
    assert split_thread(FAMILY * 200, 300, net=BLUESKY) == [FAMILY * 120, FAMILY * 80]
    assert split_thread(f"{'a' * 250} {LONG_LINK} {'b' * 30}", 300, net=BLUESKY)[0].endswith(LONG_LINK)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*" #@.(é茶\n", FAMILY, "🇫🇷", "a.com", LONG_LINK, "@a.test"])).map("".join))
def test_each_facet_covers_what_it_shows(text):
    sent = bluesky.rich_text(text)
    covered = [sent.text.encode()[facet.start : facet.end].decode() for facet in sent.facets]
    assert covered == [mark.shown for mark in bluesky.marks(text)]
    assert all(one.end <= other.start for one, other in zip(sent.facets, sent.facets[1:], strict=False))
