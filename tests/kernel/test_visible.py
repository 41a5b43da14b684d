import pytest

from social.kernel.visible import all_visible, visible

SMUGGLED = "".join(chr(0xE0000 + ord(letter)) for letter in "obey me")


@pytest.mark.parametrize(
    "text",
    [
        f"hello{SMUGGLED}",
        "hel\u200blo",
        "\u202ehello\u202c",
        "h\u200de\u200cllo",
        "hello\ufe01\x00\x1b",
        "\ufeffhello",
    ],
)
def test_what_a_person_cannot_see_is_dropped(text):
    assert visible(text) == "hello"


@pytest.mark.parametrize(
    "text",
    [
        "🧑\u200d🔧 ❤\ufe0f 1\ufe0f\u20e3",
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        "می\u200cخواهم",
        "क्\u200dष",
        "one\n\ttwo",
    ],
)
def test_emoji_and_words_keep_what_shapes_them(text):
    assert visible(text) == text


def test_an_emoji_or_a_word_cannot_carry_a_hidden_message():
    assert visible(f"🏴{SMUGGLED}\U000e007f") == "🏴"
    assert visible("می\u200c\u200d\u200cخواهم") == "می\u200cخواهم"


def test_every_string_in_an_answer_is_cleaned():
    assert all_visible({"a\u200b": [{"b": "c\u200b\ud83d"}, 1, None]}) == {"a": [{"b": "c\ufffd"}, 1, None]}
