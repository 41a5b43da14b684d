"""A text as Bluesky gets it: long links shortened, and a facet for each link, mention and tag.

Bluesky links nothing by itself, and counts the text that is sent, not the one that was typed.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import regex

from social.contract.content import Content, MediaKind, PartContent
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.networks.bluesky import BLUESKY, POSTS
from social.contract.rich_text import Facet, FacetKind, RichText
from social.kernel import links
from social.kernel.characters import replace_spans
from social.kernel.graphemes import count_graphemes, grapheme_ends
from social.kernel.hosts import top_level_end
from social.kernel.memo import remembered
from social.kernel.networks.base import Rules

MAX_GRAPHEMES = BLUESKY.limits.length
# So a lower limit, as for a numbered part, leaves room in bytes too.
BYTES_PER_GRAPHEME = BLUESKY.limits.text_bytes // MAX_GRAPHEMES

_LONGEST_WHOLE_LINK = 30
_SHOWN_AFTER_HOST = 13  # as in Bluesky's own app
_CUT = "..."
_MAX_TAG = 64
_MAX_HANDLE = 253

_ORIGIN = regex.compile(r"(?P<scheme>(?i:https?)://)?+(?P<host>[^/?#]++)")
_PLAIN_ORIGIN = regex.compile(
    r"(?<![A-Za-z0-9@$#])(?i:https?)://(?:[A-Za-z0-9-]++\.(?=[A-Za-z0-9]))*+(?P<last>[A-Za-z0-9-]++)"
    r"(?::[0-9]{1,5}+)?+(?![\w@]|\.\w)"
)
_REST = regex.compile(r"[/?#][^\s<>\"\p{C}“”«»、。，！？；「」『』（）【】]*+")
_ENDS_A_SENTENCE = ".,;:!?'’…*"
_OPENERS = {")": "(", "]": "[", "}": "{"}
_LABEL = r"[A-Za-z0-9]++(?:-++[A-Za-z0-9]++)*+"
_MENTION = regex.compile(rf"(?<![A-Za-z0-9_@/])@({_LABEL}(?:\.{_LABEL})++)(?![@_])")
_TAG = regex.compile(r"(?<!\S)[#＃](?!\ufe0f|\u20e3)([^\s\xad\u2060\u200b-\u200d\u20e2]++)")
_UP_TO_PUNCTUATION = regex.compile(r"(?r)\P{P}")  # finds the last character that is none
_TAG_LETTER = regex.compile(r"[^\d\p{P}]")
# On any host, since Bluesky's other apps and mirrors keep the path.
_POST_LINK = regex.compile(
    r"(?:/profile/++(?P<author>[a-z0-9._:-]{3,253}+)/++post"
    r"|at://(?P<author>[a-z0-9._:-]{3,253}+)/app\.bsky\.feed\.post)"
    r"/++(?P<key>[a-z0-9]{1,64}+)"
)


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


class BlueskyRules(Rules):
    def length(self, text: str) -> int:
        return length(text)

    def fits(self, text: str, limit: int) -> bool:
        return overflow_index(text, limit) is None

    def overflow_index(self, text: str, limit: int) -> int | None:
        return overflow_index(text, limit)

    def how_it_counts(self) -> str:
        return "a long link counts as it is shown, shortened"

    def check_length(self, text: str, content: Content) -> None:
        super().check_length(text, content)
        size, limit = byte_length(text), self.net.limits.length * BYTES_PER_GRAPHEME
        if size > limit:
            raise PostdeskError(
                Code.TWEET_TOO_LONG,
                f"The text takes {size:,} bytes, and Bluesky allows {limit:,} (an emoji can take 25). "
                "Shorten it or split it into a thread.",
            )

    def check_part(self, content: Content, index: int) -> None:
        if any(media.kind == MediaKind.GIF for media in content.parts[index].media):
            raise invalid("Bluesky would show only the first frame of a GIF. Attach it as an MP4 video.")

    def warnings(self, content: Content, index: int) -> Iterator[str]:
        part = content.parts[index]
        unknown = [mention.handle for mention in part.mentions if not mention.user_id]
        if notified := [handle for handle in self.mentions(part.text) if handle not in unknown]:
            yield f"The text mentions {_names(notified)}. Bluesky notifies them."
        if unknown:
            yield f"Bluesky knows no {_names(unknown)}, so that stays plain text and notifies nobody."
        if bare := links.find_mentions(_without_marks(part.text)):
            yield f"{_names(bare)} is no mention on Bluesky. Give the whole handle, as in @name.bsky.social."
        if content.sensitive and (part.media or part.card):
            yield "Bluesky hides its media behind the label “graphic media”."
        elif content.sensitive and not any(each.media or each.card for each in content.parts) and not index:
            yield "Bluesky can hide only media as sensitive, so the text is shown as usual."

    def mentions(self, text: str) -> list[str]:
        return list(dict.fromkeys(mark.value for mark in marks(text) if mark.kind is FacetKind.MENTION))

    def addresses(self, text: str) -> list[str]:
        return [*super().addresses(text), *(m.value for m in marks(text) if m.kind is FacetKind.LINK)]

    def shortened_links(self, text: str) -> dict[tuple[int, int], str]:
        return {(m.start, m.end): m.shown for m in marks(text) if m.shown != text[m.start : m.end]}

    def linked_spans(self, text: str) -> list[tuple[int, int]]:
        return [(mark.start, mark.end) for mark in marks(text)]

    def linked_post_ids(self, text: str) -> list[str]:
        words = (links.as_followed(word) for word in text.split() if not word.isalnum())
        found = (match for word in words for match in _POST_LINK.finditer(word))
        return list(dict.fromkeys(f"at://{match['author']}/{POSTS}/{match['key']}" for match in found))

    def card_link(self, text: str) -> str:
        return next((mark.value for mark in marks(text) if mark.kind is FacetKind.LINK), "")

    def rich_text(self, part: PartContent) -> RichText:
        """A mention leads to the account that was found for it while writing, and to no other."""
        sent, dids = rich_text(part.text), {each.handle: each.user_id for each in part.mentions}
        facets = (
            replace(facet, value=dids.get(facet.value, "")) if facet.kind is FacetKind.MENTION else facet
            for facet in sent.facets
        )
        return replace(sent, facets=tuple(facet for facet in facets if facet.value))


RULES = BlueskyRules


def _names(handles: list[str]) -> str:
    return links.listed("@" + handle for handle in handles)


def _without_marks(text: str) -> str:
    return replace_spans(text, [(mark.start, mark.end) for mark in marks(text)], " ")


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
    """Hosts are found as rules on domains find them. The rest runs on to a space, as in Bluesky's app."""
    done = 0
    for start, end in sorted([*links.link_spans(text), *_hosts_outside_dns(text)]):
        origin = _ORIGIN.match(text, start, end)
        if start < done or origin is None:
            continue
        found = _REST.match(text, origin.end())
        done = found.end() if found else origin.end()
        rest = _without_closing(found[0]) if found else ""
        if len(typed := origin[0] + rest) <= links.MAX_URL:
            address = (origin["scheme"] or "https://").lower() + origin["host"] + rest
            shown = origin["host"] + _shortened(rest) if len(typed) > _LONGEST_WHOLE_LINK else typed
            yield Mark(start, start + len(typed), FacetKind.LINK, address, shown)


def _hosts_outside_dns(text: str) -> Iterator[tuple[int, int]]:
    """Such as an IP address, which is a link only with its scheme."""
    for found in _PLAIN_ORIGIN.finditer(text) if "://" in text else ():
        if not top_level_end(text, found.start("last")):
            yield found.span()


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
