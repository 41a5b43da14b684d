"""Things that can be posted but are probably not meant, or that a network may refuse."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from social.contract.content import Content, MediaKind, PartContent
from social.contract.networks import DEFAULT, Can, Network
from social.kernel.characters import HIDDEN, compose
from social.kernel.emojis import emoji_spans
from social.kernel.leftovers import leftovers
from social.kernel.links import listed
from social.kernel.networks import rules
from social.kernel.validation import about_part, named_options, named_texts

_DIRECTION_CONTROL = re.compile(r"[\u202a-\u202e\u2066-\u2069]")
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u061b\u061d-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_DIRECTION_MARK = re.compile(r"[\u061c\u200e\u200f]")
# Arabic, Indic and South-East Asian scripts and Mongolian are spelt with joiners and unseen word breaks.
_JOINING_LETTER = (
    r"[\u0600-\u061b\u061d-\u109f\u1780-\u17b3\u17b6-\u17ff\u1820-\u18af\ufb50-\ufdff\ufe70-\ufefc]"
)
_NEEDED = re.compile(
    rf"(?<={_JOINING_LETTER})[\u180b-\u180f\u200b-\u200d]{{1,2}}"
    r"|(?<=[©®\u203c-\u205e\u2070-\u3163\u3165-\ud7ff\U0001f000-\U0003ffff])[\ufe00-\ufe0f]"
    r"|(?<=[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff])[\U000e0100-\U000e01ef]"
)


def content_warnings(content: Content, net: Network = DEFAULT) -> list[str]:
    """Sentences for a dry run and for the reviewer."""
    warnings = []
    first_use: dict[str, int] = {}
    for index, part in enumerate(content.parts):
        texts = [*named_texts(part), *([] if index else named_options(content))]
        found = [*_about_texts(texts), *_about_media(part), *rules(net).warnings(content, index)]
        text = compose(part.text).strip()
        if text and first_use.setdefault(text, index) != index:
            risk = f" {net.label} may refuse it as a duplicate and leave the thread half posted."
            found.append(
                f"The text is the same as in part {first_use[text] + 1}."
                + (risk if net.can(Can.REFUSES_DUPLICATES) else "")
            )
        warnings += [about_part(index, sentence) for sentence in found] if len(content.parts) > 1 else found
    return warnings


def _about_texts(texts: Iterable[tuple[str, str]]) -> Iterator[str]:
    for name, text in texts:
        if "\\n" in text:
            yield f"{name} holds a backslash and an n (\\n), which is posted as typed, not as a line break."
        yield from (f"{name} {sentence}" for sentence in leftovers(text))
        if controls := _DIRECTION_CONTROL.findall(text):
            yield (
                f"{name} holds direction overrides ({_code_points(controls)}), "
                "which can make it read differently from how it is written."
            )
        if hidden := _needless_hidden(text):
            yield f"{name} holds hidden characters ({_code_points(hidden)}). Remove them if not meant."


def _about_media(part: PartContent) -> Iterator[str]:
    for number, item in enumerate(part.media, 1):
        if item.kind != MediaKind.VIDEO and not item.alt_text.strip():
            kind = "GIF" if item.kind == MediaKind.GIF else "Image"
            yield f"{kind} {number} has no alt text. Describe it for people who cannot see it."


def _needless_hidden(text: str) -> list[str]:
    return [text[at] for at in unseen_places(text) if not _DIRECTION_CONTROL.match(text[at])]


def unseen_places(text: str) -> list[int]:
    """Where the text has a hidden character that no emoji and no script in it needs."""
    if not HIDDEN.search(text):
        return []
    characters = list(text)
    for start, end in emoji_spans(text):
        characters[start:end] = " " * (end - start)
    text = _NEEDED.sub(lambda needed: " " * len(needed[0]), "".join(characters))
    if _RIGHT_TO_LEFT.search(text):
        text = _DIRECTION_MARK.sub(" ", text)
    return [found.start() for found in HIDDEN.finditer(text)]


def _code_points(characters: list[str]) -> str:
    return listed(
        f"U+{ord(character):04X} {unicodedata.name(character, '').lower()}".rstrip()
        for character in dict.fromkeys(characters)
    )
