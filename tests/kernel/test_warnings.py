import pytest
from emoji import EMOJI_DATA

from social.contract.content import Content, Media, MediaKind, PartContent, Poll
from social.kernel.warnings import content_warnings


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("One\\nTwo", "backslash"),
        ("file\u202egpj.exe", "U+202E right-to-left override"),
        ("pay\u200bpal", "U+200B zero width space"),
        ("a\u200db", "U+200D"),
        ("a\u200f", "U+200F"),
        ("Hi\U000e0041\U000e0042", "hidden characters"),
        ("😀\ufe00\ufe01\ufe02", "hidden characters"),
        ("Thanks @Ann and @bob", "@ann, @bob"),
        ("@a @b @c @d @e @f @g", "@e and 2 more"),
        ("$ABC up, $ABC down", "2 cashtags"),
    ],
)
def test_a_likely_mistake_gets_one_warning(text, words):
    [warning] = content_warnings(Content.of(text))
    assert words in warning
    assert warning.startswith("The text")


@pytest.mark.parametrize(
    "text",
    ["One\nTwo\t$ABC me@example.com", "می\u200cخواهم", "क्\u200dष", "שלום\u200f!", "葛\U000e0100", "☺\ufe0e"],
)
def test_ordinary_writing_gets_none(text):
    assert content_warnings(Content.of(text)) == []


def test_no_emoji_is_taken_for_hidden_characters():
    assert content_warnings(Content.of(" ".join(EMOJI_DATA))) == []


def test_warnings_name_the_part_of_a_thread():
    parts = (
        PartContent("Same", (Media("a", MediaKind.IMAGE, "A cat"), Media("b", MediaKind.IMAGE))),
        PartContent("", (Media("c", MediaKind.GIF),)),
        PartContent("", (Media("d", MediaKind.VIDEO),)),
        PartContent("Same ", poll=Poll(("a", "b\u200b"))),
    )
    starts = [
        "Part 1: Image 2 has no alt text",
        "Part 1: X may refuse a post that has both media and a quote",
        "Part 2: GIF 1 has no alt text",
        "Part 4: Poll option 2 holds hidden",
        "Part 4: The text is the same as in part 1",
    ]
    for warning, start in zip(content_warnings(Content(parts, quote_of="1")), starts, strict=True):
        assert warning.startswith(start)
