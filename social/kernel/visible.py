"""Strangers' text without the characters that could hide instructions from a person."""

import re
from typing import Any

from social.kernel.characters import HIDDEN, is_mark
from social.kernel.emojis import emoji_spans

_JOINERS = "\u200c\u200d"
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def visible(text: str) -> str:
    """Keeps the joiners and selectors that an emoji needs, or a word in Persian or an Indic script."""
    text = _SURROGATE.sub("\ufffd", text)
    if not HIDDEN.search(text):
        return text
    in_emoji = {at for start, end in emoji_spans(text) for at in range(start, end)}

    def kept(match: re.Match[str]) -> str:
        at = match.start()
        shapes_word = match[0] in _JOINERS and at > 0 and _takes_joiner(text[at - 1])
        return match[0] if at in in_emoji or shapes_word else ""

    return HIDDEN.sub(kept, text)


def all_visible(value: Any) -> Any:
    """`visible` for every string in some JSON."""
    if isinstance(value, str):
        return visible(value)
    if isinstance(value, list):
        return [all_visible(item) for item in value]
    if isinstance(value, dict):
        return {visible(key): all_visible(item) for key, item in value.items()}
    return value


def _takes_joiner(character: str) -> bool:
    """From Arabic to Sinhala."""
    return "\u0620" <= character <= "\u0dff" and (character.isalpha() or is_mark(character))
