"""Finds the emoji that are more than one wide character."""

import re
from functools import cache
from typing import TypeAlias

_Trie: TypeAlias = dict[str, "_Trie"]
_WHOLE = ""  # the key that marks the end of an emoji in the trie

# Where one can begin: the two narrow emoji, a flag, or anything before a selector, joiner, tone or tag.
_POSSIBLE_START = re.compile(
    r"[©®\U0001f1e6-\U0001f1ff]"
    r"|[#*0-9\u203c-\u3299\U0001f000-\U0001faff](?=[\ufe0f\u20e3\u200d\U0001f3fb-\U0001f3ff\U000e0067])"
)


@cache
def _trie() -> _Trie:
    from emoji import EMOJI_DATA  # slow to import, and most texts never need it

    root: _Trie = {}
    for sequence in EMOJI_DATA:
        node = root
        for character in sequence:
            node = node.setdefault(character, {})
        node[_WHOLE] = {}
    return root


def emoji_spans(text: str) -> list[tuple[int, int]]:
    """(start, end) of each emoji sequence, by longest match. A lone wide emoji may be left out."""
    spans: list[tuple[int, int]] = []
    if text.isascii():
        return spans
    end = 0
    size = len(text)
    for candidate in _POSSIBLE_START.finditer(text):
        start = at = candidate.start()
        if start < end:
            continue
        node = _trie()
        while at < size and text[at] in node:
            node = node[text[at]]
            at += 1
            if _WHOLE in node:
                end = at
        if end > start:
            if text.startswith("\ufe0f", end):  # keyboards add a needless selector, and X does not count it
                end += 1
            spans.append((start, end))
    return spans
