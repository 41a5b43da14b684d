"""Looks on a timeline for a post whose sending had no answer. A false match is worse than a miss."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from social.contract.content import Poll
from social.contract.ids import post_id_in_url
from social.contract.records import Post
from social.kernel.characters import compose
from social.kernel.fingerprint import text_hash
from social.kernel.links import find_links, link_host, link_identity, linked_post_ids
from social.kernel.same_words import same_words

_LEADING_HANDLE = re.compile(r"@[A-Za-z0-9_]{1,15}(?: |$)")
_LEADING_HANDLES = re.compile(rf"\A(?:{_LEADING_HANDLE.pattern})+")
_MEDIA_OF_POST = re.compile(r"/(?:photo|video)/[0-9]")


@dataclass(frozen=True)
class Sent:
    text: str
    reply_to: str
    quote_of: str
    media_count: int
    has_poll: bool
    not_before: datetime
    poll: Poll | None = None
    # The ids that its files are known to have on X, and whether they can have had no others.
    media_ids: frozenset[str] = frozenset()
    no_other_media_ids: bool = False
    content_warning: str = ""
    visibility: str = ""


def find_matches(sent: Sent, timeline: Iterable[Post]) -> list[Post]:
    """The posts that nothing tells from the one that was sent, each once, in the timeline's order."""
    wanted = _comparable(sent.text)
    # X shows a link to a post as a quote of it, though none was asked for.
    quotes = {sent.quote_of} if sent.quote_of else {"", *linked_post_ids(sent.text)}
    return [
        post
        for post in _in_time(sent, timeline)
        if post.reply_to == sent.reply_to
        and post.quote_of in quotes
        and len(post.own_media_keys) == sent.media_count
        and (not sent.no_other_media_ids or _has_its_media(sent, post))
        and post.has_poll == sent.has_poll
        and not _has_another_poll(sent, post)
        and wanted in _possible_originals(post.text, sent)
    ]


def is_proven(sent: Sent, post: Post) -> bool:
    """Whether it matches, with its very media and poll options in evidence."""
    poll_is_shown = not sent.has_poll or bool(sent.poll and post.poll_options)
    return poll_is_shown and _has_its_media(sent, post) and bool(find_matches(sent, [post]))


def find_lookalikes(sent: Sent, timeline: Iterable[Post]) -> list[Post]:
    """The posts with its words, whatever their links, targets and attachments. Every match is one."""
    wanted = _bare(sent.text)
    return [
        post for post in _in_time(sent, timeline) if _bare(post.text) == wanted or _is_cut_short(sent, post)
    ]


def lacks_fields(sent: Sent, lookalike: Post) -> bool:
    """Whether X left out something that it takes to tell."""
    short_links = [link.url for link in find_links(lookalike.text) if link_host(link.url) == "t.co"]
    in_conversation = lookalike.conversation_id not in ("", lookalike.id)
    return (
        any(url not in sent.text for url in short_links)
        or _is_cut_short(sent, lookalike)
        or (sent.has_poll and lookalike.has_poll and not lookalike.poll_options)
        or (bool(sent.reply_to) and in_conversation and not lookalike.reply_to)
    )


def likeness(text: str, *, is_reply: bool, quote_of: str, media_count: int, options: Sequence[str]) -> str:
    """A hash that is the same for a part as it was written and as X shows it. It is stored."""
    text, linked = _without_last_post_link(text.strip())
    text = _comparable(text)
    words = same_words(_LEADING_HANDLES.sub("", text) if is_reply else text)
    targets = sorted({quote_of, linked} - {""})
    return text_hash(ascii((words, targets, media_count, [same_words(option) for option in options])))


def _in_time(sent: Sent, timeline: Iterable[Post]) -> Iterable[Post]:
    earliest = sent.not_before.replace(microsecond=0)  # X keeps whole seconds
    return {
        post.id: post
        for post in timeline
        if not post.repost_of and post.created_at is not None and post.created_at >= earliest
    }.values()


def _has_its_media(sent: Sent, post: Post) -> bool:
    """A media key is a number for the kind, an underscore and the media id."""
    return all(key.rpartition("_")[2] in sent.media_ids for key in post.own_media_keys)


def _has_another_poll(sent: Sent, post: Post) -> bool:
    if not (sent.poll and post.poll_options):
        return False
    wanted, shown = (list(map(_comparable, each)) for each in (sent.poll.options, post.poll_options))
    return wanted != shown or post.poll_minutes not in (None, sent.poll.minutes)


def _is_cut_short(sent: Sent, post: Post) -> bool:
    """A long post without the field that holds its whole text."""
    shown, whole = _bare(post.text), _bare(sent.text)
    start = shown.removesuffix("…").rstrip()
    return "" != start != shown != whole and whole.startswith(start)


def _possible_originals(text: str, sent: Sent) -> Iterator[str]:
    """The text as it is, and without what X may have added to a quote or a reply."""
    versions = [text]
    if sent.quote_of:
        shorter, linked = _without_last_post_link(text.strip())
        versions += [shorter] if linked == sent.quote_of else []
    for version in map(_comparable, versions):
        yield version
        position = 0
        while sent.reply_to and (handle := _LEADING_HANDLE.match(version, position)):
            position = handle.end()
            yield version[position:]


def _without_last_post_link(text: str) -> tuple[str, str]:
    """The text before a link to a post that ends it, and that post's id."""
    for link in find_links(text)[-1:]:
        if link.end == len(text) and (post_id := post_id_in_url(link.url)):
            return text[: link.start], post_id
    return text, ""


@lru_cache(maxsize=4096)  # after a restore, one timeline is compared with every draft
def _comparable(text: str) -> str:
    text = compose(text)
    for link in reversed(find_links(text)):
        text = text[: link.start] + _identity(link.url) + text[link.end :]
    return " ".join(text.split())


@lru_cache(maxsize=4096)
def _bare(text: str) -> str:
    text = compose(text)
    for link in reversed(find_links(text)):
        text = text[: link.start] + text[link.end :]
    return _LEADING_HANDLES.sub("", " ".join(text.split()))


def _identity(url: str) -> str:
    """X gives a link to a post's picture or video its own host and handle, and drops the query."""
    post_id, media = post_id_in_url(url), _MEDIA_OF_POST.search(url)
    return f"x.com/i/status/{post_id}{media[0]}" if post_id and media else link_identity(url)
