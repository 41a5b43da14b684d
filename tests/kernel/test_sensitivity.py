from base64 import urlsafe_b64encode

import pytest

from social.contract.content import Content, Media, MediaKind, PartContent, Poll
from social.kernel.sensitivity import first_term, sensitive_reason


def filler(size):
    """Secrets are put together here so that the file holds nothing a scanner would report."""
    return ("Zq7Xw3Kp" * 20)[:size]


@pytest.mark.parametrize(
    ("text", "term", "found"),
    [
        ("LAYOFFS!", "layoffs", True),
        ("#ｌａｙｏｆｆｓ", "Layoffs", True),
        ("lay\u200bof\xadfs", "layoffs", True),
        ("big\u200blayoffs", "layoffs", True),
        ("the playoffs", "layoffs", False),
        ("playoffs, layoffs", "layoffs", True),
        ("price\n  cut", "price cut", True),
        ("STRASSE", "straße", True),
        ("İSTANBUL", "istanbul", True),
        ("we’re closing", "we're closing", True),
        ("来週買収します", "買収", True),
        ("来週IPOします", "ipo", True),
        ("합병을 발표", "합병", True),
        ("किताब", "कि", False),
        ("I like C++.", "c++", True),
        ("anything", ".*", False),
        ("anything at all", " \u200b", False),
    ],
)
def test_terms_match_as_whole_words_however_they_are_dressed(text, term, found):
    assert first_term([text], [term]) == (term if found else None)


def test_a_phrase_does_not_match_across_two_texts():
    assert first_term(iter(["price", "cut"]), iter(["price cut", "cut"])) == "cut"


@pytest.mark.parametrize(
    "part",
    [
        PartContent("A merger"),
        PartContent("Next?", poll=Poll(("Merger", "None"))),
        PartContent("", (Media("a", MediaKind.IMAGE, "The merger"),)),
    ],
)
def test_terms_are_looked_for_in_everything_written(part):
    assert '"merger"' in sensitive_reason(Content((PartContent("Hi"), part)), ["merger"])


def test_the_author_can_mark_content():
    assert "marked" in sensitive_reason(Content((PartContent("Hi"),), sensitive=True), [])


@pytest.mark.parametrize(
    "secret",
    [
        "-----BEGIN RSA " + "PRIVATE KEY-----",
        "AKIA" + filler(16).upper(),
        "ghp_" + filler(36),
        "gh\u200bp_" + filler(36),
        "sk-proj-" + filler(48),
        "sk_live_" + filler(24),
        "xoxb-123456-" + filler(24),
        "AIza" + filler(35),
        f"eyJ{filler(20)}.eyJ{filler(30)}.{filler(43)}",
        f"postgres://admin:{filler(8)}@db/main",
        "A" * 21 + filler(90),
        "1436278513418522600-" + filler(30),
        *(urlsafe_b64encode(f"{filler(n)}:1700000000000:1:0:at:1".encode()).decode() for n in (45, 46, 47)),
        "TWITTER_API_SECRET=" + filler(50),
        "https://a.org/?access_token=" + filler(30),
        "Password: " + filler(10),
        "Bearer " + filler(40),
    ],
)
def test_a_credential_is_noticed_and_never_repeated(secret):
    reason = sensitive_reason(Content.of(f"Use {secret} today"), [])
    assert "credential" in reason
    assert secret[-8:] not in reason


@pytest.mark.parametrize(
    "text",
    [
        "https://github.com/a/b/commit/" + "9fceb02d" * 5,
        "https://x.com/a/status/1436278513418522600?s=20&t=" + filler(22),
        "https://docs.google.com/document/d/" + filler(44) + "/edit",
        "https://a.org:8080/@ann https://a.org/sk-hynix-posts-record-profit-in-2026-on-memory-demand",
        "build 20261225-" + "9fceb02d" * 5,
        "123e4567-e89b-12d3-a456-426614174000",
        "The secret: consistency. Reset your password: https://a.org/reset/2",
        "Set API_KEY=your-api-key-goes-here",
        "A" * 100,
    ],
)
def test_ordinary_links_hashes_and_ids_raise_no_alarm(text):
    assert sensitive_reason(Content.of(text), []) is None
