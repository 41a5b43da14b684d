"""Tells a feed's new items from those it had before, and stores them. Hold the account's lock to write."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from social.contract.feeds import Document, Item
from social.kernel.feeds.identity import Marks, marks_of, oldest_first
from social.models import Feed, FeedItem
from social.workflow.core.audit import storable

State = FeedItem.State

RESTORED = "The database was restored, so this item may have been posted already. Check the account first."
_KNOWN_LINK = "An earlier item has the same link, so this may be that one again."
_KNOWN_TITLE = "An earlier item has the same title, so this may be that one again."
_ALREADY_DRAFTED = "Another feed of this account has made a draft for the same link."
_MOVED = "It was in the feed when its address was changed, so it may be an old item."
_BACKDATED = "It is dated before all that the feed had when it was added, so it may be an old item."
_NO_LINK = "The item has no web link."
_BATCH = 500
_TEXTS = ["link_hash", "words_hash", "title", "link", "summary", "published_at"]


@dataclass(frozen=True)
class Listing:
    """A document's items in its own order, each once. Making it is slow, so it comes before the lock."""

    marks: dict[Item, Marks]

    @classmethod
    def of(cls, document: Document) -> "Listing":
        once: dict[tuple[str, str], tuple[Item, Marks]] = {}
        for item in document.items:
            marks = marks_of(item)
            once.setdefault((marks.name, marks.words), (item, marks))
        return cls(dict(once.values()))


@dataclass(frozen=True)
class News:
    rows: list[FeedItem]  # unsaved, oldest first
    familiar: int  # how many of them have a known title or link


def store_as_old(feed: Feed, listing: Listing) -> None:
    rows = [_row(feed, item, listing.marks[item], State.OLD) for item in oldest_first(list(listing.marks))]
    FeedItem.objects.bulk_create(rows, _BATCH)


def news(feed: Feed, listing: Listing, *, moved: bool = False) -> News:
    """Also takes corrections into the items that are known.

    If the feed has `moved`, its ids may all be new, so a known title or link is enough to know an item.
    """
    known = list(feed.items.defer("summary"))
    unknown = _unknown(known, listing)
    if not unknown:
        return News([], 0)
    links, words = {row.link_hash for row in known} - {""}, {row.words_hash for row in known} - {""}
    doubted = {(row.link_hash, row.words_hash, row.published_at) for row in known if row.doubt}
    first = min(
        (row.published_at for row in known if row.published_at and row.state == State.OLD), default=None
    )
    others = FeedItem.objects.filter(feed__account=feed.account_id, state__in=(State.NEW, State.DRAFTED))
    others = others.filter(link_hash__in={listing.marks[item].link for item in unknown} - {""})
    elsewhere = set(others.values_list("link_hash", flat=True))
    grows_at_end = len(unknown) < len(listing.marks) and unknown == list(listing.marks)[-len(unknown) :]
    rows, familiar = [], 0
    for item in oldest_first(unknown, grows_at_end=grows_at_end):
        marks = listing.marks[item]
        row = _row(feed, item, marks, State.NEW)
        if marks.link in links or marks.words in words:
            if (marks.link, marks.words, item.published_at) in doubted and not moved:
                continue  # staff were asked once. Some feeds make up new ids at every request
            row.doubt = _KNOWN_LINK if marks.link in links else _KNOWN_TITLE
            row.state = State.OLD if moved else State.NEW
            familiar += not moved
        elif marks.link in elsewhere:
            row.doubt = _ALREADY_DRAFTED
        elif moved:
            row.doubt = _MOVED
        elif first and item.published_at and item.published_at < min(first, feed.created_at):
            row.doubt = _BACKDATED  # when a post is deleted, an older one slides into the feed
        elif not item.link and "{link}" in feed.template:
            row.doubt = _NO_LINK
        if marks.link:
            links.add(marks.link)  # one page may be listed twice
        rows.append(row)
    return News(rows, familiar)


def _unknown(known: list[FeedItem], listing: Listing) -> list[Item]:
    by_name = defaultdict(list)
    for row in known:
        by_name[row.name_hash].append(row)
    # Some feeds give all their items one id, or one link and no id. Then the title tells them apart.
    sharing = Counter(marks.name for marks in listing.marks.values())
    unknown, corrected = [], []
    for item, marks in listing.marks.items():
        rows = by_name[marks.name]
        same = next((row for row in rows if row.words_hash == marks.words), None)
        if same is None and len(rows) == sharing[marks.name] == 1:
            same = rows[0]
        if same is None:
            unknown.append(item)
        elif same.state in FeedItem.OPEN or (same.link_hash, same.words_hash) != (marks.link, marks.words):
            corrected.append(_filled(same, item, marks))
    FeedItem.objects.bulk_update(corrected, _TEXTS, _BATCH // 5)
    return unknown


def _row(feed: Feed, item: Item, marks: Marks, state: FeedItem.State) -> FeedItem:
    return _filled(FeedItem(feed=feed, name_hash=marks.name, state=state), item, marks)


def _filled(row: FeedItem, item: Item, marks: Marks) -> FeedItem:
    row.link_hash, row.words_hash, row.published_at = marks.link, marks.words, item.published_at
    row.title, row.link = storable(item.title), storable(item.link)
    row.summary = "" if row.state == State.OLD and item.title else storable(item.summary)
    return row
