import hashlib
import subprocess
import sys
import unicodedata

import pytest

from social.contract.content import Content, Media, MediaKind, PartContent, Poll
from social.kernel.fingerprint import part_hash, words_hash
from social.kernel.same_words import same_words
from social.kernel.sensitivity import first_term

FARES = "Fares rise in May"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (FARES, "FARES RISE IN MAY"),
        (FARES, " Fares  rise\xa0in\nMay "),
        (FARES, "Fa\u2060res\u200brise in\u2800May"),
        (FARES, "Fares rise in May."),
        (FARES, "Fares rise in May ?!\u200b …"),
        (FARES, "Ｆａｒｅｓ 𝐫𝐢𝐬𝐞 in May。"),
        (FARES, "F\u0430res ris\u0435 \u0406N \u041c\u0410\u04ae"),
        ("Vote now", "\u03bdote \u039dow"),
        ("Zoë can", "Zo\u0451 \u03f2an"),
        ("Straße, it's", "STRASSE, IT’S"),
        ("Тарифы вырастут в мае", "ТАРИФЫ ВЫРАСТУТ В МАЕ"),
        ("Тарифы вырастут в мае", "Tapифы выpacтyт в мae"),
        ("Νέοι ναύλοι αυτούς", "ΝΈΟΙ ΝΑΎΛΟΙ ΑΥΤΟΎΣ"),
    ],
)
def test_the_same_words(one, other):
    assert same_words(one) == same_words(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("10", "lO"),
        ("modern", "modem"),
        ("Ill", "lll"),
        ("З", "3"),
        ("nine", "vine"),
        ("résumé", "resume"),
        ("мой", "мои"),
        ("1.5", "15"),
        ("Good :)", "Good :("),
        ("?", "!"),
        ("Go 👍", "Go 👎"),
    ],
)
def test_other_words(one, other):
    assert same_words(one) != same_words(other)


@pytest.mark.parametrize(
    ("text", "term"),
    [("New L\u0410YOFFS", "layoffs"), ("layoffs ahead", "L\u0430yoffs!"), ("УВОЛЬНЕНИЯ", "увольнения")],
)
def test_a_term_is_found_in_the_same_words(text, term):
    assert first_term([text], [term]) == term


def test_the_stored_hashes_are_pinned():
    part = PartContent("F\u0430res rise!", (Media("ab", MediaKind.IMAGE, "Alt"),), Poll(("Yes.", "NO")))
    of_part = hashlib.sha256(b'["faresrise",["ab"],["yes","no"]]').hexdigest()
    assert part_hash(part) == of_part
    whole = hashlib.sha256(f'[["{of_part}"],"1","2"]'.encode()).hexdigest()
    assert words_hash(Content((part,), "1", "2")) == whole


def test_the_reading_of_every_long_known_character_is_pinned():
    """If a library or Python changes this, stored drafts and vetoes need a migration."""
    known = [chr(code) for code in range(0x3400) if unicodedata.ucd_3_2_0.category(chr(code)) != "Cn"]
    keys = "\n".join(same_words(f"{each} a{each}") for each in known)
    assert (
        hashlib.sha256(keys.encode()).hexdigest()
        == "e9cf7bf0e78baffe1b63b7d2ad32e364952c691ef85927e7379da8671fbf1a6e"
    )


def test_ascii_text_does_not_load_the_tables():
    code = "import sys, social.kernel.same_words as s; s.same_words('Hi'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert ("social.kernel.same_words" in loaded, "confusable" in loaded) == (True, False)
