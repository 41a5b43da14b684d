"""A feed as it was read."""

from dataclasses import dataclass
from datetime import datetime

WRITER = "feed"  # with its id, the name under which a feed writes
DEFAULT_TEMPLATE = "{title} {link}"
MAX_TEMPLATE = 2000
MAX_ADDRESS = 2000
MAX_BYTES = 10 * 1024 * 1024  # unpacked
MAX_ITEMS = 10_000


@dataclass(frozen=True)
class Item:
    """All of it is plain text."""

    name: str  # what the feed knows it by: its id, else its link as written. Empty if it has neither
    title: str
    link: str
    summary: str
    published_at: datetime | None = None


@dataclass(frozen=True)
class Document:
    title: str
    items: tuple[Item, ...]  # in the feed's own order


@dataclass(frozen=True)
class WebPage:
    """What was found in place of a feed."""

    feeds: tuple[str, ...]  # the addresses that it advertises
