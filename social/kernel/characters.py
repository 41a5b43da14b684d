"""Facts about Unicode that counting, checking and comparing share."""

import re
import unicodedata
from typing import Literal

# Characters that draw nothing: controls other than white space, format marks, fillers, selectors, tags.
HIDDEN = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f"
    r"\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    r"\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
BRAILLE_BLANK = "\u2800"
_CHUNK = 64
_LONG_RUN_OF_MARKS = re.compile(rb"[^\x00]{16,}")


def is_blank(text: str) -> bool:
    """Whether a reader would see nothing."""
    return not HIDDEN.sub("", text).replace(BRAILLE_BLANK, "").strip()


def is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def compose(text: str, form: Literal["NFC", "NFKC"] = "NFC") -> str:
    """`unicodedata.normalize`, which alone takes quadratic time to order a long run of combining marks."""
    if len(text) <= _CHUNK or text.isascii():
        return unicodedata.normalize(form, text)
    apart: Literal["NFD", "NFKD"] = "NFD" if form == "NFC" else "NFKD"
    if form == "NFC" and unicodedata.is_normalized(form, text):
        return text
    text = "".join(unicodedata.normalize(apart, text[at : at + _CHUNK]) for at in range(0, len(text), _CHUNK))
    pieces = []
    done = 0
    for run in _LONG_RUN_OF_MARKS.finditer(bytes(map(unicodedata.combining, text))):
        pieces.append(text[done : run.start()])
        pieces.extend(sorted(text[run.start() : run.end()], key=unicodedata.combining))
        done = run.end()
    return unicodedata.normalize(form, "".join(pieces) + text[done:])


def replace_spans(text: str, spans: list[tuple[int, int]], filler: str) -> str:
    """The text with `filler` in place of each (start, end) span. The spans are in order."""
    kept = []
    done = 0
    for start, end in spans:
        kept.append(text[done:start])
        done = end
    kept.append(text[done:])
    return filler.join(kept)
