import json
from dataclasses import asdict

from hypothesis import given, settings
from hypothesis import strategies as st

from social.contract.content import Content, Media, MediaKind, PartContent, Poll
from social.workflow.drafts.comparing import since_approval, word_diff


def labels(before, after):
    return [each.label for each in since_approval(json.loads(json.dumps(asdict(before))), after)]


@settings(derandomize=True, deadline=None)
@given(st.text("ab 日本\n"), st.text("ab 日本\n"))
def test_the_pieces_spell_both_texts(before, after):
    pieces = word_diff(before, after)
    assert "".join(text for kind, text in pieces if kind != "added") == before
    assert "".join(text for kind, text in pieces if kind != "removed") == after


def test_text_without_spaces_is_compared_by_character():
    assert word_diff("月曜に公開", "火曜に公開") == [("removed", "月"), ("added", "火"), ("same", "曜に公開")]


def test_a_long_rewrite_shows_as_replaced_whole():
    pieces = word_diff("Hi " + "a b " * 5000 + "x", "Hi " + "b a " * 5000 + "y")
    assert [kind for kind, _ in pieces] == ["same", "removed", "added"]


def test_every_kind_of_change_is_named():
    before = Content((PartContent("Same", (Media("a" * 64, MediaKind.IMAGE, "A cat"),)),))
    swapped = PartContent("Same", (Media("b" * 64, MediaKind.IMAGE, "A cat"),))
    after = Content((swapped, PartContent("New", poll=Poll(("Yes", "No")))), reply_to="1", sensitive=True)
    assert labels(before, after) == [
        "Part 1: media",
        "Part 2: text",
        "Part 2: poll",
        "Replies to",
        "Sensitive",
    ]
    assert labels(after, after) == []
    assert since_approval(None, after) == []
