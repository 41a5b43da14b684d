"""Reads a feed's address. It takes no lock and writes nothing."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from django.conf import settings

from social.contract.errors import Code, PostdeskError, invalid
from social.contract.feeds import MAX_ADDRESS, Document, WebPage
from social.kernel import isolated
from social.kernel.feeds import parse

FETCH_SECONDS = 30
_PARSE_SECONDS = 60
_PARSE_MEGABYTES = 1024


class NotAFeed(PostdeskError):
    def __init__(self, advertised: tuple[str, ...]) -> None:
        if advertised:
            fix = f"It advertises {' and '.join(advertised)} as its feed. Use that address."
        else:
            fix = "It advertises none. Look on the site for a link called RSS or Atom."
        super().__init__(Code.INVALID_INPUT, f"That address is a web page, not a feed. {fix}")
        self.advertised = advertised


@dataclass(frozen=True)
class Reading:
    document: Document
    etag: str
    last_modified: str


def address(typed: str) -> str:
    """As it is stored. A browser's feed:// and a bare host mean https://."""
    url = re.sub(r"^feed:(//)?", "", typed.strip(), flags=re.IGNORECASE)
    if url and "://" not in url:
        url = f"https://{url}"
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable() or len(url.encode()) > MAX_ADDRESS:
        raise invalid(f"Give the feed's http:// or https:// address, in at most {MAX_ADDRESS:,} characters.")
    if "@" in parts.netloc:
        raise invalid("The address holds a name or a password. Use a feed that opens without signing in.")
    return parts._replace(fragment="").geturl()


def read(url: str) -> Reading:
    reading = read_if_changed(url, "", "")
    assert reading  # only a known version can be unchanged
    return reading


def read_if_changed(url: str, etag: str, last_modified: str) -> Reading | None:
    from social.provider import feeds  # with the HTTP libraries, which most starts do without

    answer = feeds.fetch(
        url,
        feeds.Version(etag, last_modified),
        allow_private=settings.POSTDESK_ALLOW_PRIVATE_URLS,
        seconds=FETCH_SECONDS,
    )
    if answer is None:
        return None
    try:
        # In a process of its own, a large or hostile feed takes no time or memory from the posts.
        found = isolated.run(
            parse, answer.body, answer.url, seconds=_PARSE_SECONDS, megabytes=_PARSE_MEGABYTES
        )
    except isolated.Failed:
        raise invalid(
            "The feed is too large or too malformed to be read. Check it with a feed validator."
        ) from None
    if isinstance(found, WebPage):
        raise NotAFeed(found.feeds)
    return Reading(found, answer.version.etag, answer.version.last_modified)
