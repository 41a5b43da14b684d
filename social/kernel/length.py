"""Length as X counts it, and the places where a text can be cut."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable

from social.kernel.characters import compose, is_mark, replace_spans
from social.kernel.emojis import emoji_spans
from social.kernel.links import link_spans

LINK_LENGTH = 23
EMOJI_LENGTH = 2

_NARROW_RUN = re.compile(r"[\x00-\u10ff\u2000-\u200d\u2010-\u201f\u2032-\u2037]+")
# Not marks, yet part of the character before: joiners, Hangul vowels and finals, tones, tags.
_CONTINUES = re.compile(
    r"[\u0e33\u0eb3\u200c\u200d\u1160-\u11ff\uff9e\uff9f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]"
)
_VIRAMA = 9  # the combining class of the marks that join two consonants
_MOST_COMPOSED = 4  # NFC makes one character of at most this many


def weighted_length(text: str) -> int:
    text = compose(text)
    links = link_spans(text)
    text = replace_spans(text, links, " ")
    emojis = emoji_spans(text)
    text = replace_spans(text, emojis, " ")
    # The space left in place of each link and emoji has counted one already.
    return _plain_length(text) + len(links) * (LINK_LENGTH - 1) + len(emojis) * (EMOJI_LENGTH - 1)


def _plain_length(text: str) -> int:
    return len(text) if text.isascii() else len(text) + len(_NARROW_RUN.sub("", text))


def _wholes(text: str) -> dict[int, tuple[int, int]]:
    """The end and the length of each link and emoji, by its start."""
    wholes = {}
    done = 0
    for start, end in [*link_spans(text), (len(text), len(text))]:
        for first, last in emoji_spans(text[done:start]):
            wholes[done + first] = (done + last, EMOJI_LENGTH)
        if end > start:
            wholes[start] = (end, LINK_LENGTH)
        done = end
    return wholes


def cut_test(text: str) -> Callable[[int], bool]:
    """A test of whether cutting at an index leaves every link, emoji and combining sequence whole."""
    inside = bytearray(len(text))
    for start, (end, _) in _wholes(text).items():
        inside[start + 1 : end] = b"\x01" * (end - start - 1)

    def can_cut(index: int) -> bool:
        if not 0 < index < len(text):
            return True
        before, after = text[index - 1], text[index]
        if inside[index] or is_mark(after) or _CONTINUES.match(after):
            return False
        return after.isspace() or (before != "\u200d" and unicodedata.combining(before) != _VIRAMA)

    return can_cut


def overflow_index(text: str, limit: int) -> int | None:
    """Where, in the text as given, the part that does not fit begins. None if it all fits."""
    composed = compose(text)
    index = _first_over(composed, limit)
    if index is None:
        return None
    if composed != text:
        prefixes = range(min(len(text), (index + 1) * _MOST_COMPOSED) + 1)
        index = bisect_right(prefixes, index, key=lambda end: len(compose(text[:end]))) - 1
    can_cut = cut_test(text)
    while not can_cut(index):
        index -= 1
    return index


def _first_over(composed: str, limit: int) -> int | None:
    wholes = _wholes(composed)
    index = total = 0
    while index < len(composed):
        end, length = wholes.get(index) or (index + 1, _plain_length(composed[index]))
        total += length
        if total > limit:
            return index
        index = end
    return None
