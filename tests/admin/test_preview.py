"""None of these has a database, so a query would fail them."""

import pytest
from django.template.loader import render_to_string

from social.contract.content import Content, Media, MediaKind, PartContent, Poll
from social.models import Account


def preview(content):
    account = Account(handle="desk", name="<i>Desk")
    return render_to_string("desk/preview.html", {"account": account, "content": content})


def test_markup_stays_text_wherever_it_is_typed():
    markup = '"><script>alert(1)</script>'
    part = PartContent(markup, (Media("a" * 64, MediaKind.IMAGE, markup),), Poll((markup, "No")))
    html = preview(Content((part,)))
    assert html.count("&lt;script&gt;") == 4
    assert "<script" not in html
    assert "<i>" not in html


@pytest.mark.parametrize("word", ["@friend", "#tag", "#日本語", "#हिन्दी", "$ABC", "example.com/a?b=1#c"])
def test_links_mentions_and_tags_are_coloured_but_lead_nowhere(word):
    html = preview(Content.of(f"See {word}, #1 a@b"))
    assert f'See <span class="post-link">{word}</span>, #1 a@b' in html
    assert "<a " not in html


@pytest.mark.parametrize(
    ("text", "shown"), [("a\u202eb\u200bc", 2), ("🧑\u200d🔧 ❤\ufe0f", 0), ("می\u200cخواهم\u200f", 0)]
)
def test_hidden_characters_show_unless_the_text_needs_them(text, shown):
    html = preview(Content.of(text))
    assert html.count("post-unseen") == shown
    assert (text in html) == (not shown)


def test_the_overflow_is_marked_from_the_first_character_that_does_not_fit():
    assert "post-over" not in preview(Content.of("a" * 280))
    assert 'limit">🧑\u200d🔧b</mark>' in preview(Content.of("a" * 279 + "🧑\u200d🔧b"))


def test_video_poll_targets_and_options_are_shown():
    parts = (
        PartContent("", (Media("a" * 64, MediaKind.VIDEO),)),
        PartContent("?", poll=Poll(("A", "B"), 1565)),
    )
    html = preview(Content(parts, "11", "22", True, "following", True, True))
    wanted = [
        "<video controls",
        "1 day 2 hours 5 minutes",
        "status/11",
        "status/22",
        "Sensitive",
        "Made with AI",
    ]
    wanted += ["Paid partnership", "Accounts you follow can reply"]
    assert [html.count(each) for each in wanted] == [1] * len(wanted)
