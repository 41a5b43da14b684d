"""Knowing an item again. The marks are stored, so what goes into them must never change."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from social.contract.feeds import Item
from social.kernel.same_words import same_words

# Only what can never name a page: with one that does, two items would pass for one.
_TRACKING = re.compile(
    r"(?:(?:utm|mtm)_\w+|(?:pk|at|ns)_(?:campaign|source|medium|mchannel|kwd)|mc_[ce]id|(?:fb|g|d|ms|tw|y)clid"
    r"|_ga|_gl|_hs\w+|igshid|mkt_tok|xtor|ref_src|cmpid|wt\.mc_id|wt_mc|phpsessid|jsessionid)(?:=|$)"
    r"|(?:ref|source|src|from)=(?:rss|atom|feed)",
    re.IGNORECASE,
)


class Marks(NamedTuple):
    """Hashes. That of a link or of words which the item lacks is empty."""

    name: str
    link: str
    words: str  # of its title, or else its summary


def marks_of(item: Item) -> Marks:
    words = same_words(item.title or item.summary)
    return Marks(
        _digest(_plain(item.name) or words or item.link or "-"), _digest(_plain(item.link)), _digest(words)
    )


def oldest_first(items: Sequence[Item], *, grows_at_end: bool = False) -> list[Item]:
    """By date if each has one. Otherwise, and among equals, a feed lists its newest first."""
    ordered = list(items if grows_at_end else reversed(items))
    if all(item.published_at for item in items):
        ordered.sort(key=lambda item: item.published_at.timestamp() if item.published_at else 0)
    return ordered


def _plain(address: str) -> str:
    """Without what varies between two links to one page. An id that is no address stays as it is."""
    if address.lower().startswith(("http://", "https://", "/")):
        with suppress(ValueError):
            parts = urlsplit(address)
            query = sorted(each for each in parts.query.split("&") if each and not _TRACKING.match(each))
            fragment = "" if _TRACKING.match(parts.fragment) else parts.fragment
            host = parts.netloc.lower().removeprefix("www.")
            return unquote(f"{host}{parts.path.rstrip('/')}?{'&'.join(query)}#{fragment}")
    return address


def _digest(text: str) -> str:
    return text and hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
