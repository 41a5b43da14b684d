"""What staff do with a feed."""

from dataclasses import asdict, dataclass, replace

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.errors import PostdeskError, invalid
from social.contract.feeds import DEFAULT_TEMPLATE
from social.kernel.feeds import wording
from social.kernel.feeds.identity import oldest_first
from social.models import Account, Feed, FeedItem
from social.workflow.core import audit
from social.workflow.core.locks import after, locked_account
from social.workflow.drafts import preflight, timing
from social.workflow.feeds import drafting, fetching, noting, polling, rows

State = FeedItem.State


@dataclass(frozen=True)
class Options:
    url: str
    template: str = DEFAULT_TEMPLATE
    in_slot: bool = False
    review: bool = True


@dataclass(frozen=True)
class Preview:
    title: str
    item_count: int
    newest: preflight.Findings | None  # of the post that the newest item would give
    refusal: str = ""  # why that would make no draft


def listed() -> QuerySet[Feed]:
    """Each with `held` and `refused`: how many items wait for staff."""
    held, refused = (Count("items", filter=Q(items__state=each)) for each in (State.HELD, State.REFUSED))
    feeds: QuerySet[Feed] = Feed.objects.select_related("account").annotate(held=held, refused=refused)
    return feeds.order_by("pk")


def preview(actor: Actor, account: Account, options: Options) -> Preview:
    """Reads the feed and stores nothing."""
    actor.require(Right.MANAGE, account.pk)
    options = _checked(account, options)
    document = fetching.read(options.url).document
    if not document.items:
        return Preview(document.title, 0, None)
    content = drafting.content_for(account, options.template, oldest_first(document.items)[-1])
    found = preflight.check(actor, account, content, review=options.review)
    try:
        found.require()
    except PostdeskError as error:
        return Preview(document.title, len(document.items), found, error.message)
    return Preview(document.title, len(document.items), found)


def add(actor: Actor, account: Account, options: Options) -> Feed:
    """What is in the feed now makes no drafts, so a feed that cannot be read now is not added."""
    with audit.recording_refusals(actor, "add_feed", account):
        actor.require(Right.MANAGE, account.pk)
        options = _checked(account, options)
        feed = Feed(account=account, **asdict(options))
        _refuse_twin(feed)
        reading = fetching.read(feed.url)
        listing = noting.Listing.of(reading.document)
        with locked_account(account.pk):
            _refuse_twin(feed)
            polling.mark_read(feed, reading)
            feed.save()
            noting.store_as_old(feed, listing)
            audit.record(actor, "add_feed", feed, note=_described(feed))
    return feed


def change(actor: Actor, feed_id: int, options: Options) -> Feed:
    """Drafts that it has made stay as they are. A new address is read first."""
    seen = rows.permitted(actor, feed_id, Right.MANAGE, "change_feed")
    with audit.recording_refusals(actor, "change_feed", seen):
        options = _checked(seen.account, options)
        reading = fetching.read(options.url) if options.url != seen.url else None
        listing = reading and noting.Listing.of(reading.document)
        with rows.locked(seen) as feed:
            feed.template, feed.in_slot, feed.review = options.template, options.in_slot, options.review
            if listing:
                feed.url = options.url
                _refuse_twin(feed)
                polling.mark_read(feed, reading)
                polling.take_in(actor, feed, noting.news(feed, listing, moved=True))
                feed.poll_at = timezone.now()  # the worker makes the drafts
            feed.save()
            note = _described(feed) + (" Its address has changed." if listing else "")
            audit.record(actor, "change_feed", feed, note=note)
    return feed


def set_paused(actor: Actor, feed_id: int, paused: bool) -> None:
    verb = "pause_feed" if paused else "resume_feed"
    with rows.locked(rows.permitted(actor, feed_id, Right.REVIEW, verb)) as feed:
        if feed.paused != paused:
            feed.paused, feed.poll_at = paused, timezone.now()
            feed.save()
            audit.record(actor, verb, feed, note=feed.host)


def remove(actor: Actor, feed_id: int) -> None:
    """Its drafts stay."""
    with rows.locked(rows.permitted(actor, feed_id, Right.MANAGE, "remove_feed")) as feed:
        audit.record(actor, "remove_feed", feed, note=feed.host)
        feed.delete()


def make_drafts(actor: Actor, feed_id: int, state: FeedItem.State, first: int, last: int) -> polling.Outcome:
    """Of the held or the refused items with ids from `first` to `last`: those that the actor has seen."""
    feed = rows.permitted(actor, feed_id, Right.REVIEW, "release_feed_items")
    if why := polling.why_not_running(feed):
        raise invalid(why)
    _decide(actor, feed, "release_feed_items", state, (first, last), State.NEW)
    made = drafting.draft_new(feed)
    return polling.Outcome(made.drafts, made.refused)


def skip(actor: Actor, feed_id: int, state: FeedItem.State, first: int, last: int) -> int:
    """Takes the same items as `make_drafts`. Returns how many there were."""
    feed = rows.permitted(actor, feed_id, Right.REVIEW, "skip_feed_items")
    return _decide(actor, feed, "skip_feed_items", state, (first, last), State.SKIPPED)


def _decide(
    actor: Actor, seen: Feed, verb: str, state: FeedItem.State, ids: tuple[int, int], to: FeedItem.State
) -> int:
    with rows.locked(seen) as feed:
        undecided = feed.items.filter(state__in=(State.HELD, State.REFUSED))
        if not (count := undecided.filter(state=state, pk__range=ids).update(state=to)):
            raise invalid("Those items have been dealt with already.")
        if to is State.NEW:  # should this process end before it has made the drafts
            Feed.objects.filter(pk=feed.pk, poll_at__gt=after(60)).update(poll_at=after(60))
        audit.record(actor, verb, feed, note=f"{state.label} items: {count:,}.")
    return count


def _checked(account: Account, options: Options) -> Options:
    template = wording.checked(audit.storable(options.template))
    if options.in_slot:
        timing.next_free_slot(account)  # refuses an account that has none
    return replace(options, url=fetching.address(options.url), template=template)


def _refuse_twin(feed: Feed) -> None:
    if twin := Feed.objects.filter(account=feed.account_id, url=feed.url).exclude(pk=feed.pk).first():
        raise invalid(f"{feed.account} has that address already, as feed {twin.pk}. Change that one.")


def _described(feed: Feed) -> str:
    when = "in the next free slot" if feed.in_slot else "at once"
    review = "after review" if feed.review else "without review where policy allows"
    return f"Posts from {feed.host} go {when}, {review}, as “{feed.template}”."
