import pytest

from social.contract.content import Content, Media, MediaKind, PartContent, Poll
from social.contract.errors import Code, PostdeskError
from social.kernel.fingerprint import approval_hash
from social.kernel.validation import normalise, validate

IMAGE, GIF, VIDEO = (Media("0" * 64, kind) for kind in MediaKind)
POLL = Poll(("Yes", "No"))


def post(text="Hello", media=(), poll=None, **options):
    return Content((PartContent(text, media, poll),), **options)


def described(alt_text):
    return (Media("0" * 64, MediaKind.IMAGE, alt_text),)


def test_a_browser_line_break_is_counted_hashed_and_sent_as_one_character():
    content = normalise(post("a" * 139 + "\r\n" + "b" * 140))
    validate(content, 280)
    assert approval_hash(1, content) == approval_hash(1, post("a" * 139 + "\n" + "b" * 140))


def test_normalising_changes_only_line_ends_and_targets():
    text = " e\u0301 https://a.org/?utm=1&b=%20 "
    given = post(text + "\r", described("a\r\nb"), Poll(("a\rb", "c"), 9), reply_to="x.com/a/status/5")
    assert normalise(given) == post(text + "\n", described("a\nb"), Poll(("a\nb", "c"), 9), reply_to="5")
    with pytest.raises(PostdeskError, match="not a post id"):
        normalise(post(quote_of="latest"))


@pytest.mark.parametrize(
    "content",
    [
        post("", (IMAGE,) * 4),
        post(" ", (VIDEO,)),
        post(media=described("a" * 1000), reply_settings="following"),
        post(poll=Poll(("a" * 25, "b", "c", "d"), 5)),
        post(poll=Poll(("a", "b"), 10_080)),
        Content((PartContent("a"), PartContent("b", poll=POLL)), quote_of="1"),
        Content.of(*"a" * 100),
    ],
)
def test_content_at_the_limits_is_accepted(content):
    assert validate(content, 280) is None


REFUSED = [
    (Content(()), "nothing to post"),
    (post(" \n\t"), "blank"),
    (post("\u200b\u3164\u2800\ufe0f"), "blank"),
    (post("", poll=POLL), "question"),
    (post("a\ufeff"), r"U\+FEFF at character 2"),
    (post(media=described("\uffff")), r"alt text of file 1 holds U\+FFFF"),
    (post(poll=Poll(("a", "b\ufffe"))), r"option 2 holds U\+FFFE"),
    (post(poll=Poll(("a",))), "2 to 4 options"),
    (post(poll=Poll(tuple("abcde"))), "2 to 4 options"),
    (post(poll=Poll(("a", "b" * 26))), "limit is 25"),
    (post(poll=Poll(("a", " "))), "option 2 is blank"),
    (post(poll=Poll(("é", "b", "e\u0301 "))), "1 and 3 are the same"),
    (post(poll=Poll(("a", "b"), 4)), "5 to 10,080"),
    (post(poll=Poll(("a", "b"), 10_081)), "5 to 10,080"),
    (post(media=(IMAGE,), poll=POLL), "poll and media"),
    (post(poll=POLL, quote_of="1"), "poll and a quote"),
    (post(media=(IMAGE,) * 5), "up to 4 images"),
    (post(media=(GIF, GIF)), "one GIF"),
    (post(media=(VIDEO, IMAGE)), "one video"),
    (post(reply_settings="everyone"), "leave it out"),
    (post("a\x00"), r"U\+0000"),
    (post("\ud83d"), r"U\+D83D"),
    (post(poll=Poll(("a", "\x00"))), "option 2"),
    (post(poll=Poll(("a", "b"), 10**30)), "5 to 10,080"),
    (post(poll=Poll(("a", "b" * 5000))), "limit is 25"),
    (post(media=(IMAGE,) * 50), "up to 4 images"),
    (post(media=described("\udc00")), "alt text"),
    (post(media=described("a" * 1001)), "limit is 1,000"),
    (Content.of(*"a" * 101), "limit is 100"),
]


@pytest.mark.parametrize(("content", "words"), REFUSED)
def test_bad_content_is_refused_with_its_reason(content, words):
    with pytest.raises(PostdeskError, match=words) as caught:
        validate(content, 280)
    assert (caught.value.code, caught.value.tweet_index) == (Code.INVALID_INPUT, None)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a" * 260 + " Matrix.org", "Part 2: The text is 4 over"),
        ("a" * 100_001, "Part 2: .* 100,001 characters"),
    ],
    ids=["counted", "uncounted"],
)
def test_a_long_part_of_a_thread_is_named(text, words):
    with pytest.raises(PostdeskError, match=words) as caught:
        validate(Content.of("Fine", text), 280)
    assert (caught.value.code, caught.value.tweet_index) == (Code.TWEET_TOO_LONG, 1)
