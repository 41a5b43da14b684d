import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from emoji import EMOJI_DATA
from hypothesis import given, settings
from hypothesis import strategies as st

from social.kernel.characters import compose
from social.kernel.length import overflow_index, weighted_length
from tests.support.hard_texts import HARD_TEXTS, SIZE

FAMILY = "👨\u200d👩\u200d👧\u200d👦"


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("", 0),
        ("a" * 256 + " " + "https://example.com/".ljust(120, "p"), 280),
        ("a" * 260 + " Matrix.org", 284),
        ("\U0001f9d1\u200d\U0001f527", 2),
        ("あ" * 141, 282),
        ("cafe\u0301", 4),
        ("“a”—…€•", 10),
        ("\u10ff\u1100", 3),
        ("👨\u200d👨", 5),
        ("\u2066a.org\u2069", 27),
        ("\ud800", 2),
    ],
)
def test_length_is_counted_as_x_counts_it(text, length):
    assert weighted_length(text) == length


def test_every_emoji_counts_two():
    assert [emoji for emoji in EMOJI_DATA if weighted_length(emoji) != 2] == []
    assert weighted_length(" ".join(EMOJI_DATA)) == 3 * len(EMOJI_DATA) - 1


@pytest.mark.parametrize(
    ("text", "limit", "index"),
    [
        ("abc", 3, None),
        ("abcd", 3, 3),
        ("ああ", 3, 1),
        ("see https://example.com/long", 26, 4),
        (FAMILY * 3, 5, 14),
        ("e\u0301" * 100, 70, 140),
        ("\u1100\u1161\u11a8" * 3, 4, 6),
        ("ax\u0316\u0317", 3, 1),
    ],
)
def test_the_overflow_starts_between_whole_things(text, limit, index):
    assert overflow_index(text, limit) == index


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.sampled_from("aé각\u0301\u0316\u0f73\u1161\uff9eﬁ"), st.integers(1, 40))))
def test_composing_agrees_with_the_standard_library(runs):
    text = "".join(character * times for character, times in runs)
    for form in ("NFC", "NFKC"):
        assert compose(text, form) == unicodedata.normalize(form, text)


@pytest.mark.parametrize("name", HARD_TEXTS)
def test_counting_and_overflow_agree_on_hard_texts(name):
    assert len(HARD_TEXTS[name]) == SIZE
    text = HARD_TEXTS[name][:1500]
    length = weighted_length(text)
    assert overflow_index(text, length) is None
    assert overflow_index(text, length - 1) < len(text)


@pytest.mark.slow
def test_text_without_emoji_does_not_load_the_emoji_table():
    script = (
        "import sys; from social.kernel.length import weighted_length as count;"
        "print(count('a.org #1'), count('caf\\xe9'), 'emoji' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2], text=True)
    assert output.split() == ["26", "4", "False"]


def test_a_needless_selector_after_any_emoji_counts_nothing():
    assert {weighted_length(emoji + "\ufe0f") for emoji in EMOJI_DATA} == {2}
    assert overflow_index("😀\ufe0f" * 140, 280) is None
    assert overflow_index("😀\ufe0f" * 141, 280) == 280
    assert (weighted_length("a\ufe0f"), weighted_length("😀\ufe0f\ufe0f")) == (3, 4)
