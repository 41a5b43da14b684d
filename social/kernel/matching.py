"""Looks on a timeline for a post whose sending had no answer. A false match is worse than a miss."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from social.contract.ids import post_id_in_url
from social.contract.records import Post
from social.kernel.characters import compose
from social.kernel.links import find_links, link_identity, linked_post_ids

_LEADING_HANDLE = re.compile(r"@[A-Za-z0-9_]{1,15}(?: |$)")


@dataclass(frozen=True)
class Sent:
    text: str
    reply_to: str
    quote_of: str
    media_count: int
    has_poll: bool
    not_before: datetime


def find_matches(sent: Sent, timeline: Iterable[Post]) -> list[Post]:
    """The posts that may be the one that was sent, each once, in the timeline's order."""
    wanted = _comparable(sent.text)
    # X shows a link to a post as a quote of it, though none was asked for.
    quotes = {sent.quote_of} if sent.quote_of else {"", *linked_post_ids(sent.text)}
    earliest = sent.not_before.replace(microsecond=0)  # X keeps whole seconds
    matches = {
        post.id: post
        for post in timeline
        if not post.repost_of
        and post.created_at is not None
        and post.created_at >= earliest
        and post.reply_to == sent.reply_to
        and post.quote_of in quotes
        and len(post.media_keys) == sent.media_count
        and post.has_poll == sent.has_poll
        and wanted in _possible_originals(post.text, sent)
    }
    return list(matches.values())


def _possible_originals(text: str, sent: Sent) -> Iterator[str]:
    """The text as it is, and without what X may have added to a quote or a reply."""
    text = text.strip()
    versions = [text]
    if sent.quote_of and (links := find_links(text)):
        last = links[-1]
        if last.end == len(text) and post_id_in_url(last.url) == sent.quote_of:
            versions.append(text[: last.start])
    for version in map(_comparable, versions):
        yield version
        position = 0
        while sent.reply_to and (handle := _LEADING_HANDLE.match(version, position)):
            position = handle.end()
            yield version[position:]


@lru_cache(maxsize=4096)  # after a restore, one timeline is compared with every draft
def _comparable(text: str) -> str:
    text = compose(text)
    for link in reversed(find_links(text)):
        text = text[: link.start] + link_identity(link.url) + text[link.end :]
    return " ".join(text.split())
