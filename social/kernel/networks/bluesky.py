"""A text as Bluesky gets it: long links shortened, and a facet for each link, mention and tag.

Bluesky links nothing by itself, and counts the text that is sent, not the one that was typed.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from social.contract.rich_text import Facet, FacetKind, RichText
from social.kernel import links
from social.kernel.graphemes import count_graphemes, grapheme_ends
from social.kernel.memo import remembered

MAX_GRAPHEMES = 300
BYTES_PER_GRAPHEME = 10  # the limit on bytes is this many times the limit on graphemes
MAX_BYTES = MAX_GRAPHEMES * BYTES_PER_GRAPHEME

_LONGEST_WHOLE_LINK = 30
_SHOWN_AFTER_HOST = 13  # as in Bluesky's own app
_CUT = "..."
_MAX_TAG = 64
_MAX_HANDLE = 253

# No user name before the host, so a link always leads to the host that it shows.
_HOST = r"(?P<scheme>(?i:https?)://)?(?P<host>[\w-]++(?:\.[\w-]++)*+(?::[0-9]{1,5}+)?+)"
_WITH_SCHEME = regex.compile(r"(?<![A-Za-z0-9@$#])(?i:https?)://")
_LINK = regex.compile(rf"{_HOST}(?P<rest>[/?#][^\s<>\"\p{{C}}“”«»、。，！？；「」『』（）【】]*+)?")
_ENDS_A_SENTENCE = ".,;:!?'’…*"
_OPENERS = {")": "(", "]": "[", "}": "{"}
_LABEL = r"[A-Za-z0-9]++(?:-++[A-Za-z0-9]++)*+"
_MENTION = regex.compile(rf"(?<![A-Za-z0-9_@/])@({_LABEL}(?:\.{_LABEL})++)(?![@_])")
_TAG = regex.compile(r"(?<!\S)[#＃](?!\ufe0f|\u20e3)([^\s\xad\u2060\u200b-\u200d\u20e2]++)")
_UP_TO_PUNCTUATION = regex.compile(r"(?r)\P{P}")  # finds the last character that is none
_TAG_LETTER = regex.compile(r"[^\d\p{P}]")


@dataclass(frozen=True)
class Mark:
    """A link, mention or tag in the text as it was typed."""

    start: int
    end: int
    kind: FacetKind
    value: str  # the whole address, the handle in lower case, or the tag without its #
    shown: str


@remembered
def marks(text: str) -> list[Mark]:
    """In order, and never overlapping."""
    found: list[Mark] = []
    for mark in sorted([*_links(text), *_mentions(text), *_tags(text)], key=lambda each: each.start):
        if not found or mark.start >= found[-1].end:
            found.append(mark)
    return found


@remembered
def rich_text(text: str) -> RichText:
    """What is sent. A mention's facet holds its handle, which is yet to be resolved."""
    pieces, facets, done, size = [], [], 0, 0
    for mark in marks(text):
        start = size + _size(text[done : mark.start])
        size = start + _size(mark.shown)
        pieces += [text[done : mark.start], mark.shown]
        facets.append(Facet(start, size, mark.kind, mark.value))
        done = mark.end
    return RichText("".join([*pieces, text[done:]]), tuple(facets))


def length(text: str) -> int:
    """In graphemes."""
    return count_graphemes(rich_text(text).text)


def byte_length(text: str) -> int:
    return _size(rich_text(text).text)


def overflow_index(text: str, limit: int = MAX_GRAPHEMES) -> int | None:
    """Where the part that is over either limit begins, never inside a mark. None if it all fits."""
    sent = rich_text(text).text
    fits = size = 0
    for count, end in enumerate(grapheme_ends(sent), 1):
        size += _size(sent[fits:end])
        if count > limit or size > limit * BYTES_PER_GRAPHEME:
            return _as_typed(text, fits)
        fits = end
    return None


def link_spans(text: str) -> list[tuple[int, int]]:
    return [(mark.start, mark.end) for mark in marks(text) if mark.kind is FacetKind.LINK]


def tag_spans(text: str) -> list[tuple[int, int]]:
    """(start, end) of each mention and tag."""
    return [(mark.start, mark.end) for mark in marks(text) if mark.kind is not FacetKind.LINK]


def find_mentions(text: str) -> list[str]:
    """Handles in lower case without the @, each once, in order."""
    return list(dict.fromkeys(mark.value for mark in marks(text) if mark.kind is FacetKind.MENTION))


def first_link(text: str) -> str:
    """The address that gets the link card."""
    return next((mark.value for mark in marks(text) if mark.kind is FacetKind.LINK), "")


def _as_typed(text: str, index: int) -> int:
    """The place in the typed text of an index into the sent one."""
    for mark in marks(text):
        if index <= mark.start:
            break
        if index < mark.start + len(mark.shown):
            return mark.start
        index += mark.end - mark.start - len(mark.shown)
    return index


def _links(text: str) -> Iterator[Mark]:
    # A bare domain is a link where X would make one of it: that takes a known top-level domain.
    bare = {start: end for start, end in links.link_spans(text) if not _WITH_SCHEME.match(text, start)}
    done = 0
    for start in sorted([*bare, *(found.start() for found in _WITH_SCHEME.finditer(text))]):
        if start < done:
            continue
        goes_on = start not in bare or any(sign in text[start : bare[start]] for sign in "/?")
        found = _LINK.match(text, start, None if goes_on else bare[start])
        if not found or (start not in bare and not found["scheme"]):
            continue
        done = found.end()
        rest = _without_closing(found["rest"] or "")
        typed = text[start : found.end("host")] + rest
        if len(typed) <= links.MAX_URL:
            address = (found["scheme"] or "https://").lower() + found["host"] + rest
            is_long = len(typed) > _LONGEST_WHOLE_LINK
            shown = found["host"] + _shortened(rest) if is_long else typed
            yield Mark(start, start + len(typed), FacetKind.LINK, address, shown)


def _without_closing(rest: str) -> str:
    """Without the punctuation, and the brackets, that belong to the sentence around the link."""
    unopened = {closer: rest.count(closer) - rest.count(opener) for closer, opener in _OPENERS.items()}
    end = len(rest)
    while end and (rest[end - 1] in _ENDS_A_SENTENCE or unopened.get(rest[end - 1], 0) > 0):
        end -= 1
        if rest[end] in unopened:
            unopened[rest[end]] -= 1
    return rest[:end]


def _shortened(rest: str) -> str:
    return rest if len(rest) <= _SHOWN_AFTER_HOST + len(_CUT) else rest[:_SHOWN_AFTER_HOST] + _CUT


def _mentions(text: str) -> Iterator[Mark]:
    for found in _MENTION.finditer(text) if "@" in text else ():
        handle = found[1].lower()
        if len(handle) <= _MAX_HANDLE and handle.rpartition(".")[2][0].isalpha():
            yield Mark(*found.span(), FacetKind.MENTION, handle, found[0])


def _tags(text: str) -> Iterator[Mark]:
    for found in _TAG.finditer(text):
        last = _UP_TO_PUNCTUATION.search(found[1])
        tag = found[1][: last.end()] if last else ""
        fits = _size(tag) <= _MAX_TAG * BYTES_PER_GRAPHEME and count_graphemes(tag) <= _MAX_TAG
        if fits and _TAG_LETTER.search(tag):
            end = found.start(1) + len(tag)
            yield Mark(found.start(), end, FacetKind.TAG, tag, text[found.start() : end])


def _size(text: str) -> int:
    # A text that is still being typed may hold half a surrogate pair.
    return len(text.encode("utf-8", "surrogatepass"))
