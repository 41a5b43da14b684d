"""How Mastodon counts, what it finds in a text, and how a post is known again among its statuses."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from urllib.parse import unquote

import regex

from social.contract.content import Content
from social.contract.errors import PostdeskError, invalid
from social.contract.networks.mastodon import UNNAMED_POST, serves
from social.contract.records import Post
from social.kernel.characters import HIDDEN, compose, is_blank, replace_spans
from social.kernel.graphemes import count_graphemes, grapheme_ends
from social.kernel.hosts import labels_fit, top_level_end
from social.kernel.matching import Sent
from social.kernel.memo import remembered
from social.kernel.networks.base import Rules

_MAX_URL = 4096
_MAX_HOST = 253

# Only an address with a scheme becomes a link.
_SCHEME_AND_HOST = regex.compile(
    r"(?<![A-Za-z0-9@＠$#＃])(?i:https?|gemini|gopher|ipfs|ipns|dweb|dat|ssb)://"
    rf"(?P<host>[\w.-]{{1,{_MAX_HOST}}}+)"
)
_IN_PATH = r"[^\s<>()?]"
_BRACKETS = rf"\((?!\)){_IN_PATH}*+(?:\({_IN_PATH}++\){_IN_PATH}*+)?\)"
_AFTER_HOST = regex.compile(
    rf"(?::[0-9]++)?(?P<path>/(?:{_IN_PATH}++|{_BRACKETS})*+)?"
    r"(?P<query>\?[^\s\x00-\x1f\x7f-\x9f\"<>\\`{}]*+)?"
)
# Punctuation that closes the sentence, and not the link.
_AFTER_PATH = "!*\"'「」;:=,.$%[]~&|@"
_AFTER_QUERY = "!?*'();:+$%[].,~|@^"

_MENTION = regex.compile(
    r"(?<![\w=/])@(?P<name>[A-Za-z0-9_]++(?:[.-]++[A-Za-z0-9_]++)*+)"
    r"(?P<server>@\w++(?:[.-]++\w++)*+)?+(?![@＠\p{Latin}]|://)"
)
_TAG = regex.compile(r"(?<![\w=/)])[#＃](?=[\d_]*+\p{Alphabetic})\w++(?:[·・\u200c]\w++)*+")
# What a browser might follow, with or without a scheme.
_ADDRESS = regex.compile(r"(?<![\w.-])[\w.-]++(?::[0-9]++)?/[\w@.:/-]++")


class MastodonRules(Rules):
    def length(self, text: str) -> int:
        """A link counts as the server says, and a mention without its server."""
        pieces, done = [], 0
        for start, end, counted in _concessions(text, self.net.limits.link_length):
            pieces += [text[done:start], "x" * counted]
            done = end
        return count_graphemes("".join([*pieces, text[done:]]))

    def length_beside(self, content: Content) -> int:
        return count_graphemes(content.content_warning)  # nothing in it becomes a link

    def how_it_counts(self) -> str:
        return f"a link with https:// counts {self.net.limits.link_length}"

    def cut_test(self, text: str) -> Callable[[int], bool]:
        cuts = {0, *grapheme_ends(text)}
        for start, end, _ in _concessions(text, 0):
            cuts.difference_update(range(start + 1, end))
        return lambda index: index in cuts or not 0 < index < len(text)

    def check_part(self, content: Content, index: int) -> None:
        if content.content_warning and is_blank(content.parts[index].text):
            raise invalid(
                "With no text, Mastodon posts the content warning as the text. Write something under it."
            )

    def warnings(self, content: Content, index: int) -> Iterator[str]:
        yield from super().warnings(content, index)
        if self.mentions(content.parts[index].text):
            return
        if content.visibility == "direct":
            yield "It is only for the accounts that it mentions, and it mentions none."
        elif content.reply_to and not index:
            yield "Mastodon tells the author of a post about a reply only if the reply mentions them."

    def mentions(self, text: str) -> list[str]:
        """A user of the account's own server may be named without it."""
        return list(dict.fromkeys(found[0][1:].lower() for found in _mentions(text)))

    def names_of(self, handle: str) -> set[str]:
        name, _, domain = handle.partition("@")
        if domain and not serves(self.net.host, domain):
            return {handle}
        labels = self.net.host.split(".")
        domains = (".".join(labels[at:]) for at in range(len(labels)))
        return {name, *(f"{name}@{each}" for each in domains if serves(self.net.host, each))}

    def addresses(self, text: str) -> list[str]:
        # Rules go by the host, whatever the scheme.
        linked = ("https://" + text[start:end].partition("://")[2] for start, end in link_spans(text))
        return [*super().addresses(text), *linked]

    def linked_spans(self, text: str) -> list[tuple[int, int]]:
        found = (*_mentions(text), *_TAG.finditer(_without_links(text)))
        return [*link_spans(text), *(each.span() for each in found)]

    def linked_post_ids(self, text: str) -> list[str]:
        found = []
        for address in _ADDRESS.findall(HIDDEN.sub("", unquote(text))) if "/" in text else ():
            with suppress(PostdeskError):
                found.append(self.net.parse_post_id(address.rstrip(".:")))
        return list(dict.fromkeys(found))

    def find_matches(self, sent: Sent, timeline: Iterable[Post]) -> list[Post]:
        wanted = self.comparable(sent.text)
        return [
            post
            for post in _in_time(sent, timeline)
            if (post.reply_to, post.quote_of) == (sent.reply_to, sent.quote_of)
            and post.visibility in _visibilities(sent)
            and _spaced(post.content_warning) == _spaced(sent.content_warning)
            and len(post.media_keys) == sent.media_count
            and (not sent.no_other_media_ids or _has_its_media(sent, post))
            and _has_its_poll(sent, post)
            and self.comparable(post.text) == wanted
        ]

    def find_lookalikes(self, sent: Sent, timeline: Iterable[Post]) -> list[Post]:
        wanted = _words(sent.text)
        return [post for post in _in_time(sent, timeline) if _words(post.text) == wanted]

    def is_proven(self, sent: Sent, post: Post) -> bool:
        as_asked = post.visibility == sent.visibility and _has_its_media(sent, post)
        return as_asked and bool(self.find_matches(sent, [post]))

    def lacks_fields(self, sent: Sent, lookalike: Post) -> bool:
        return bool(sent.quote_of) and lookalike.quote_of == UNNAMED_POST

    def comparable(self, text: str) -> str:
        """Read from HTML, a mention has lost its case, and on the account's own server the server too."""
        pieces, done = [], 0
        for found in _mentions(text):
            is_local = serves(self.net.host, (found["server"] or "")[1:].lower())
            pieces += [text[done : found.start()], (f"@{found['name']}" if is_local else found[0]).lower()]
            done = found.end()
        return _spaced("".join([*pieces, text[done:]]))


RULES = MastodonRules


@remembered
def link_spans(text: str) -> list[tuple[int, int]]:
    """(start, end) of each link."""
    spans = []
    position = 0
    while "://" in text and (found := _SCHEME_AND_HOST.search(text, position)):
        position = found.start("host")
        if host_end := _host_end(text, *found.span("host")):
            position = _link_end(text, host_end)
            if position - found.start() <= _MAX_URL:
                spans.append((found.start(), position))
    return spans


def _concessions(text: str, link_length: int) -> list[tuple[int, int, int]]:
    """(start, end, what it counts) of each link and mention, in order."""
    links = [(start, end, link_length) for start, end in link_spans(text)]
    return sorted(links + [(*found.span(), 1 + len(found["name"])) for found in _mentions(text)])


def _mentions(text: str) -> Iterable[regex.Match[str]]:
    return _MENTION.finditer(_without_links(text)) if "@" in text else ()


def _without_links(text: str) -> str:
    """Every other character keeps its place."""
    pieces, done = [], 0
    for start, end in link_spans(text):
        pieces += [text[done:start], " " * (end - start)]
        done = end
    return "".join([*pieces, text[done:]])


def _host_end(text: str, start: int, end: int) -> int:
    """The end of the longest host with a known top-level domain. 0 if there is none."""
    while (dot := text.rfind(".", start + 1, end)) > 0:
        if host_end := top_level_end(text, dot + 1):
            host = text[start:host_end]
            return host_end if all(host.split(".")) and labels_fit(host) else 0
        end = dot
    return 0


def _link_end(text: str, host_end: int) -> int:
    rest = _AFTER_HOST.match(text, host_end)
    assert rest is not None  # every part of the pattern may be empty
    path, query = rest["path"] or "", rest["query"] or ""
    if kept := query.rstrip(_AFTER_QUERY):
        return rest.start("query") + len(kept)
    return rest.end() - len(query) - len(path) + len(path.rstrip(_AFTER_PATH))


def _in_time(sent: Sent, timeline: Iterable[Post]) -> Iterable[Post]:
    """Each once, and no boosts."""
    since = (post for post in timeline if post.created_at and post.created_at >= sent.not_before)
    return {post.id: post for post in since if not post.repost_of}.values()


def _spaced(text: str) -> str:
    return " ".join(compose(text).split())


def _words(text: str) -> str:
    return _spaced(replace_spans(text, [(start, end) for start, end, _ in _concessions(text, 0)], " "))


def _visibilities(sent: Sent) -> set[str]:
    """A server narrows the public post of an account that it has limited, and the quote of a private post."""
    if sent.visibility not in ("", "unlisted"):
        return {sent.visibility}
    return {sent.visibility, "unlisted", *(["private"] if sent.quote_of else [])}


def _has_its_media(sent: Sent, post: Post) -> bool:
    """A media key is the kind, an underscore and the media id."""
    return all(key.partition("_")[2] in sent.media_ids for key in post.media_keys)


def _has_its_poll(sent: Sent, post: Post) -> bool:
    if sent.poll is None:
        return not post.has_poll
    wanted, shown = (list(map(_spaced, each)) for each in (sent.poll.options, post.poll_options))
    return (wanted, sent.poll.minutes) == (shown, post.poll_minutes)
