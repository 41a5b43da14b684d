"""Looks for a feed's new items. Any number of processes may do so at once."""

import logging
from dataclasses import dataclass, field
from datetime import timedelta

from django.db.models import QuerySet
from django.template.defaultfilters import pluralize
from django.utils import timezone

from social.contract.actors import Actor, Right, system
from social.contract.errors import PostdeskError, invalid
from social.models import Draft, Feed, FeedItem, RestoreCheck
from social.workflow.core import alerts, audit
from social.workflow.feeds import drafting, fetching, noting, rows

log = logging.getLogger(__name__)

State = FeedItem.State

EVERY = timedelta(minutes=15)
EVERY_WHEN_LONG_BROKEN = timedelta(hours=1)
# More new items than this at once are a flood. So are fewer, if they look like old ones under new ids.
MOST_NEW = 5
MOST_FAMILIAR = 2
_QUIET = timedelta(days=1)


@dataclass(frozen=True)
class Outcome:
    drafts: list[Draft] = field(default_factory=list)
    refused: list[FeedItem] = field(default_factory=list)
    held: int = 0
    error: str = ""

    def in_words(self) -> str:
        made, said = len(self.drafts), [self.error and f"It cannot be read. {self.error}"]
        if made:
            said.append(f"Made {made} draft{pluralize(made)}.")
        if self.refused:
            said.append(f"Refused {len(self.refused)}: {self.refused[0].refusal}")
        if self.held:
            said.append(f"Held {self.held:,} new items as a flood.")
        return " ".join(filter(None, said)) or "Nothing is new."


def running() -> QuerySet[Feed]:
    """After a restore, a feed waits with its account: the original may still be posting its items."""
    return Feed.objects.filter(paused=False, account__archived=False, account__restore_check__isnull=True)


def due() -> QuerySet[Feed]:
    return running().filter(poll_at__lte=timezone.now())


def why_not_running(feed: Feed) -> str:
    if feed.paused:
        return "The feed is paused. Resume it first."
    if feed.account.archived:
        return f"{feed.account} is archived, so its feeds are not read."
    if RestoreCheck.objects.filter(pk=feed.account_id).exists():
        return f"The database was restored. The feed is read again once you resume {feed.account}."
    return ""


def poll_due() -> None:
    """The worker's round. Each feed's time is moved on first, so one that fails blocks no other."""
    for feed_id in list(due().order_by("poll_at").values_list("pk", flat=True)):
        if due().filter(pk=feed_id).update(poll_at=timezone.now() + EVERY):
            try:
                poll(system("worker"), feed_id)
            except PostdeskError as error:  # it was paused or removed meanwhile
                log.info("Feed %s was not read: %s", feed_id, error.message)
            except Exception:
                log.exception("Reading feed %s failed, and will be tried again", feed_id)


def poll(actor: Actor, feed_id: int) -> Outcome:
    """A feed that cannot be read is an outcome, not an error."""
    seen = rows.permitted(actor, feed_id, Right.REVIEW, "poll_feed")
    if why := why_not_running(seen):
        raise invalid(why)
    reading, listing, failure, held = None, None, None, 0
    try:
        reading = fetching.read_if_changed(seen.url, seen.etag, seen.last_modified)
        listing = reading and noting.Listing.of(reading.document)
    except PostdeskError as error:
        failure = error
    with rows.locked(seen) as feed:
        if feed.paused or feed.url != seen.url:
            raise invalid("The feed was changed while it was being read. Try again.")
        if failure:
            _note_failure(actor, feed, failure)
        else:
            if feed.error:
                audit.record(actor, "poll_feed", feed, note="It can be read again.")
            mark_read(feed, reading)
            held = take_in(actor, feed, noting.news(feed, listing)) if listing else 0
            if feed.restored:
                feed.items.filter(state__in=FeedItem.OPEN).update(doubt=noting.RESTORED)
                feed.restored = False
        feed.save()
    made = drafting.draft_new(feed)
    return Outcome(made.drafts, made.refused, held, feed.error)


def mark_read(feed: Feed, reading: fetching.Reading | None) -> None:
    """Without a reading, it was unchanged. The caller saves."""
    feed.polled_at = timezone.now()
    feed.poll_at, feed.error, feed.broken_since = feed.polled_at + EVERY, "", None
    if reading:
        feed.title = audit.storable(reading.document.title)
        feed.etag, feed.last_modified = reading.etag, reading.last_modified


def take_in(actor: Actor, feed: Feed, news: noting.News) -> int:
    """Stores new items, and returns how many it held as a flood. Hold the account's lock."""
    new = [row for row in news.rows if row.state == State.NEW]
    is_flood = len(new) > MOST_NEW or news.familiar > MOST_FAMILIAR
    told_before = is_flood and feed.items.filter(state=State.HELD).exists()
    for row in new if is_flood else ():
        row.state = State.HELD
    FeedItem.objects.bulk_create(news.rows, 500)
    if new:
        note = f"New items: {len(new):,}.{' They are held as a flood.' if is_flood else ''}"
        audit.record(actor, "poll_feed", feed, note=note)
    if is_flood and not told_before:
        body = "That happens when a site moves. None has a draft yet: make drafts of them, or skip them."
        rows.alert(feed, f"flood:{new[0].pk}", f"has {len(new):,} new items at once", body)
    return len(new) if is_flood else 0


def _note_failure(actor: Actor, feed: Feed, error: PostdeskError) -> None:
    now, message = timezone.now(), audit.storable(error.message)
    if message != feed.error:
        audit.record(actor, "poll_feed", feed, note=message, error_code=error.code)
    feed.polled_at, feed.error, feed.broken_since = now, message, feed.broken_since or now
    feed.poll_at = now + (EVERY_WHEN_LONG_BROKEN if feed.broken_since < now - _QUIET else EVERY)
    # One alert for each time that it breaks, and no more than one a day from a feed that comes and goes.
    if not alerts.told_since(alerts.Kind.FEED, f"{feed.pk}:broken:", now - _QUIET):
        body = f"{message} Postdesk keeps trying, and takes up new items once it can be read."
        rows.alert(feed, f"broken:{feed.broken_since.timestamp()}", "cannot be read", body)
