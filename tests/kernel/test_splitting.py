import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from social.contract.errors import Code, PostdeskError
from social.kernel.length import weighted_length
from social.kernel.splitting import split_thread

FAMILY = "👨\u200d👩\u200d👧\u200d👦"
LINK = "https://example.com/a.b?c=" + "d" * 300


@pytest.mark.parametrize(
    ("text", "limit", "pieces"),
    [
        (" One.\n\nTwo. ", 280, ["One.\n\nTwo."]),
        ("---\r\nOne\r\n --- \r\n---\nTwo --- too\n---", 280, ["One", "Two --- too"]),
        ("First bit.\n\nSecond. Third one here.", 25, ["First bit.", "Second. Third one here."]),
        ("It is done. We ship it today.", 20, ["It is done.", "We ship it today."]),
        ("Hi.\n\none two three four five six", 20, ["Hi.\n\none two three", "four five six"]),
        ("Fruit, e.g. apples and pears", 20, ["Fruit, e.g. apples", "and pears"]),
        ("今日は晴れ。「明日は雨。」でも行く。", 28, ["今日は晴れ。「明日は雨。」", "でも行く。"]),
        (f"Please do read {LINK} now", 30, ["Please do read", f"{LINK} now"]),
        (FAMILY * 3, 5, [FAMILY * 2, FAMILY]),
        ("🇩🇪🇫🇷🇯🇵", 5, ["🇩🇪🇫🇷", "🇯🇵"]),
        ("x\u0316" * 3, 5, ["x\u0316" * 2, "x\u0316"]),
        ("कक्ष", 3, ["क", "क्ष"]),
    ],
)
def test_a_text_is_split_at_its_best_breaks(text, limit, pieces):
    assert split_thread(text, limit) == pieces


def test_a_cut_that_makes_a_link_still_fits():
    pieces = split_thread("あ" * 12 + "a.community9", 29)
    assert max(map(weighted_length, pieces)) <= 29


def test_numbers_fit_when_making_room_for_them_adds_a_digit():
    pieces = split_thread("a" * 280 * 9, numbered=True)
    assert [piece.split()[1] for piece in pieces] == [f"{number}/10" for number in range(1, 11)]
    assert max(map(weighted_length, pieces)) <= 280


def test_a_single_post_gets_no_number():
    assert split_thread("a" * 280, numbered=True) == ["a" * 280]


def test_a_thread_may_have_a_hundred_posts():
    assert len(split_thread("a\n---\n" * 100)) == 100


def test_many_long_links_stay_whole():
    assert [len(piece.split()) for piece in split_thread(f"{LINK} " * 40)] == [11, 11, 11, 7]


@pytest.mark.parametrize(
    ("text", "limit", "words"),
    [
        (" \n---\n\u200b", 280, "blank"),
        ("a\n---\n" * 101, 280, "more than 100 posts"),
        ("a" * 100_001, 25_000, "at most 100,000"),
        ("x" + "\u0316" * 300, 280, "too long for one post"),
        ("\u200b" * 600 + "a", 280, "Invisible"),
        ("a", 0, "too long for one post"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_cannot_be_split_is_refused(text, limit, words):
    with pytest.raises(PostdeskError, match=words) as caught:
        split_thread(text, limit)
    assert caught.value.code is Code.INVALID_INPUT


WORDS = st.sampled_from(
    ["word", "end.", "日本語。", FAMILY, LINK, "a.co", "e\u0301", "1\ufe0f\u20e3", "b" * 25]
)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.lists(st.tuples(WORDS, st.sampled_from([" ", "\n", "\n\n"])), min_size=1, max_size=40),
    st.integers(35, 120),
    st.booleans(),
)
def test_every_piece_fits_and_no_word_is_lost(words, limit, numbered):
    text = "".join(word + gap for word, gap in words)
    pieces = split_thread(text, limit, numbered)
    assert max(map(weighted_length, pieces)) <= limit
    if numbered and len(pieces) > 1:
        pieces = [piece.rpartition(" ")[0] for piece in pieces]
    assert " ".join(pieces).split() == text.split()


@pytest.mark.parametrize(
    "phrase",
    [
        *("Dr. Who", "Dr.  Who", "e.g. this", "(i.e. that)", "J. R. R. T", "U.S. law", "No. 5", "etc.) and"),
        *("z. B. das", "bzw. Tee", "Nr. 7", "M. Dupont", "p. ex. ici", "Sra. Ruiz", "EE. UU. hoy", "É. Zola"),
    ],
)
def test_no_post_ends_in_an_abbreviation(phrase):
    text = f"one two three four {phrase} five six seven eight"
    for limit in range(18, 36):
        assert not any(piece.endswith((".", ".)")) for piece in split_thread(text, limit))


@pytest.mark.parametrize("first", ["We all said no.", "It is live on X.", "Tea, cake etc.", "No, we don't."])
def test_a_sentence_may_end_in_what_looks_like_one(first):
    assert split_thread(f"{first} So on we go now", 22) == [first, "So on we go now"]


def test_a_cut_after_an_abbreviation_beats_one_inside_a_word():
    assert split_thread("Prof. Longername", 12) == ["Prof.", "Longername"]


def test_needless_selectors_make_no_extra_post():
    assert split_thread("😀\ufe0f" * 141) == ["😀\ufe0f" * 140, "😀\ufe0f"]
