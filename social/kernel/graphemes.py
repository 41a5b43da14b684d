"""Graphemes: what a reader takes for one character."""

from collections.abc import Iterator

import regex

_GRAPHEME = regex.compile(r"\X")
_FLAG = regex.compile(r"\p{Regional_Indicator}{2}")
# The library takes quadratic time on a run of flags, so each gives way to another grapheme of its length.
_LIKE_A_FLAG = "x\u0301"


def grapheme_ends(text: str) -> Iterator[int]:
    if text.isascii() and "\r" not in text:
        return iter(range(1, len(text) + 1))
    return (found.end() for found in _GRAPHEME.finditer(_FLAG.sub(_LIKE_A_FLAG, text)))


def count_graphemes(text: str) -> int:
    return len(text) if text.isascii() and "\r" not in text else sum(1 for _ in grapheme_ends(text))
