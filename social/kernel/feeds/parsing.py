"""Turns what a server sent into a feed's items. Only a child process loads it: feedparser is slow."""

import io
import re
from calendar import timegm
from contextlib import suppress
from datetime import UTC, datetime
from html import escape
from html.parser import HTMLParser
from typing import Any
from urllib.parse import quote, urljoin, urlsplit, urlunsplit

import chardet
import feedparser  # type: ignore[import-untyped]

from social.contract.errors import invalid
from social.contract.feeds import MAX_ADDRESS, MAX_BYTES, MAX_ITEMS, Document, Item, WebPage
from social.kernel.feeds import markup

MAX_TITLE = 1000
MAX_SUMMARY = 5000
_MAX_MARKUP = 100_000  # of one summary. A whole article's start is enough
_MOST_ADVERTISED = 5

_ROOT = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?P<feed>(?:\w{1,20}:)?(?:rss|feed|RDF))[\s>/]"
    r"|<(?P<page>!doctype html|html|head|body)\b",
    re.DOTALL | re.IGNORECASE,
)
_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:]]>|\Z)|&(?:#?\w{1,32};)?", re.DOTALL)
_SURELY_HTML = re.compile(r"""</\w+>|<\w+\s*/>|<\w+\s+[\w-]+=""")
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")


def parse(body: bytes, url: str) -> Document | WebPage:
    # Servers often name the wrong encoding, so their header is not asked.
    guess = chardet.detect(body, max_bytes=MAX_BYTES, compat_names=False, prefer_superset=True)
    text = body.decode(guess["encoding"] or "utf-8", errors="replace")
    root = next((found for found in _ROOT.finditer(text) if found.lastgroup), None)
    if root is None:
        raise invalid(_not_a_feed(text))
    if root["page"]:
        return WebPage(_advertised(text, url))
    if "<!ENTITY" in text[: root.start()].upper():
        raise invalid(
            "The feed declares XML entities of its own, which is unsafe. Have the site leave them out."
        )
    # From its root on: no entity can be declared there, and a server's stray output before it does no harm.
    # The parser is not told the address, or an id like "42" would change with it.
    parsed = feedparser.parse(
        io.BytesIO(_AMPERSAND.sub(_as_xml, text[root.start() :]).encode(errors="replace")),
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if parsed.bozo and f"</{root['feed']}".lower() not in text.lower():
        raise invalid("The feed is cut off before its end. Try again later.")
    if not parsed.get("version") and not parsed.entries:
        raise invalid(_not_a_feed(text))
    if len(parsed.entries) > MAX_ITEMS:
        raise invalid(f"The feed has more than {MAX_ITEMS:,} items. Have the site list fewer.")
    is_atom = parsed.get("version", "").startswith("atom")
    items = (_item(entry, url, is_atom) for entry in parsed.entries)
    return Document(
        _text(parsed.feed.get("title_detail"), is_atom)[:MAX_TITLE],
        tuple(item for item in items if item.title or item.link or item.summary),
    )


def _as_xml(found: re.Match[str]) -> str:
    """Mends the commonest faults, a bare & and an entity of HTML's, for which feedparser has only a guess."""
    if found[0].startswith("<") or found[0] in ("&amp;", "&lt;", "&gt;"):
        return found[0]
    return escape(markup.decoded(found[0]))


def _not_a_feed(text: str) -> str:
    if not text.strip():
        return "The answer is empty. Check the feed's address."
    if text.lstrip().startswith("{"):
        return "The answer is JSON, which Postdesk does not read. Use the site's RSS or Atom feed."
    return "The answer is not an RSS or Atom feed. Check the address."


def _item(entry: Any, url: str, is_atom: bool) -> Item:
    name, link = str(entry.get("id") or "").strip(), str(entry.get("link") or "").strip()
    if link == name and not link.startswith(("http://", "https://", "/")) and entry.get("guidislink"):
        link = ""  # an id that only claims to be a link
    if not link:  # a podcast's episode may have only its file
        link = next((each["href"] for each in entry.get("enclosures", ()) if each.get("href")), "")
    details = (entry.get("summary_detail"), *entry.get("content", ()))
    summary = next(filter(None, (_text(each, is_atom) for each in details)), "")
    title = _text(entry.get("title_detail"), is_atom)
    return Item(name or link, title[:MAX_TITLE], _absolute(link, url), summary[:MAX_SUMMARY], _date(entry))


def _text(detail: Any, is_atom: bool) -> str:
    if not detail:
        return ""
    value, kind = detail.get("value", "")[:_MAX_MARKUP], detail.get("type", "")
    # RSS does not say whether a title is HTML. One about “Vec<T>” is not.
    if "html" in kind or (not is_atom and _SURELY_HTML.search(value)):
        return markup.text_of(value)
    return markup.one_line(value if is_atom else markup.decoded(value)) if kind.startswith("text/") else ""


def _absolute(link: str, base: str) -> str:
    """Empty unless it is a web address."""
    with suppress(ValueError):
        parts = urlsplit(link and urljoin(base, markup.one_line(link)))
        # Or a network would end the link at a space, or at a letter that it does not expect.
        path, query, fragment = (quote(each, safe="%/:?#@!$&'()*+,;=[]") for each in parts[2:])
        whole = urlunsplit((parts.scheme, parts.netloc, path, query, fragment))
        if parts.scheme in ("http", "https") and parts.hostname and len(whole) <= MAX_ADDRESS:
            return whole
    return ""


def _date(entry: Any) -> datetime | None:
    for name in ("published_parsed", "updated_parsed"):
        parts = name in entry and entry[name]
        if parts and 1970 < parts.tm_year < 9000:  # generators write the year 1 or 1970 for none
            with suppress(ValueError):
                return datetime.fromtimestamp(timegm(parts), UTC)
    return None


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.base = ""
        self.feeds: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        said = {name: (value or "").strip() for name, value in attrs}
        if tag == "base":
            self.base = said.get("href", "")
        elif tag == "link" and said.get("type", "").lower() in _FEED_TYPES:
            self.feeds.append(said.get("href", ""))


def _advertised(html: str, url: str) -> tuple[str, ...]:
    links = _Links()
    with suppress(AssertionError, ValueError):  # how it gives up on odd markup
        links.feed(html)
    found = (_absolute(each, _absolute(links.base, url) or url) for each in links.feeds)
    return tuple(dict.fromkeys(filter(None, found)))[:_MOST_ADVERTISED]
