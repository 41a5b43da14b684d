"""Makes one draft of an item, however many processes try.

A draft cannot be made under the lock, so its idempotency key names the item. Whoever comes second, or after
a crash, finds the draft by that key.
"""

from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from django.utils import timezone

from social.contract.actors import Actor, ActorKind, Right
from social.contract.content import Content
from social.contract.errors import PostdeskError, invalid
from social.contract.feeds import WRITER, Item
from social.kernel.feeds import wording
from social.kernel.networks import rules
from social.models import Account, Draft, Feed, FeedItem
from social.workflow.core import audit
from social.workflow.drafts import timing, writing
from social.workflow.drafts.feed_spacing import SPACING
from social.workflow.feeds import noting, rows

State = FeedItem.State

AT_A_TIME = 20
_TIME_TO_STORE = timedelta(minutes=1)


@dataclass(frozen=True)
class Made:
    drafts: list[Draft]
    refused: list[FeedItem]


def writer_of(feed: Feed) -> Actor:
    """It may write for its own account, and approve nothing."""
    rights, account_ids = frozenset({Right.READ_PRIVATE, Right.WRITE}), frozenset({feed.account_id})
    return Actor(ActorKind.SYSTEM, f"{WRITER} {feed.pk}", rights, account_ids=account_ids)


def content_for(account: Account, template: str, item: Item) -> Content:
    fits = partial(rules(account.net).fits, limit=account.max_length)
    return Content.of(wording.post_for(template, item, fits))


def draft_new(feed: Feed) -> Made:
    """Oldest first. Past `AT_A_TIME`, the rest are left to the worker, whom it wakes."""
    made = Made([], [])
    waiting = FeedItem.objects.select_related("feed__account")  # afresh for each, with its latest spacing
    waiting = waiting.filter(feed=feed.pk, state=State.NEW, feed__paused=False)
    for _ in range(AT_A_TIME):
        if (row := waiting.order_by("pk").first()) is None:
            break
        try:
            draft = _draft_of(row) or _submit(row)
        except PostdeskError as error:
            if (earlier := _draft_of(row)) is None:
                made.refused.extend(_refuse(row, error))
                continue
            draft = earlier
        made.drafts.extend(_link(writer_of(feed), row, draft))
    else:
        Feed.objects.filter(pk=feed.pk).update(poll_at=timezone.now())
    if made.refused:
        first = made.refused[0]
        body = f"{first.refusal} The item is kept: try it again, edit it or skip it.\n\n“{str(first)[:200]}”"
        what = "an item" if len(made.refused) == 1 else f"{len(made.refused)} items"
        rows.alert(feed, f"refused:{first.pk}", f"could make no draft of {what}", body)
    return made


def open_as_draft(actor: Actor, feed_id: int, item_id: int) -> Draft:
    """For a refused item: a draft of the actor's own, unsubmitted, to be mended in the composer."""
    feed = rows.permitted(actor, feed_id, Right.REVIEW, "draft_feed_item")
    row = feed.items.filter(pk=item_id, state__in=(State.REFUSED, State.DRAFTED)).first()
    if row is None:
        raise invalid("That item is no longer refused. Look at the feed's items again.")
    draft = _draft_of(row) or writing.create(
        actor,
        feed.account,
        content_for(feed.account, feed.template, row.item()),
        idempotency_key=_key(row),
        finished=False,
        note=_doubt(row),
    )
    _link(actor, row, draft)
    return draft


def _submit(row: FeedItem) -> Draft:
    feed, doubt = row.feed, _doubt(row)
    return writing.create(
        writer_of(feed),
        feed.account,
        content_for(feed.account, feed.template, row.item()),
        when=_when(feed),
        submit=True,
        idempotency_key=_key(row),
        review=feed.review or bool(doubt),
        note=doubt,
    )


def _doubt(row: FeedItem) -> str:
    return noting.RESTORED if row.feed.restored else row.doubt


def _when(feed: Feed) -> timing.When:
    if feed.in_slot:
        return timing.NEXT_SLOT
    now = timezone.now()
    if feed.spaced_until and feed.spaced_until > now:
        return max(feed.spaced_until, now + _TIME_TO_STORE)
    return timing.NOW


def _key(row: FeedItem) -> str:
    """Not by the feed's id: a copy to or from PostgreSQL may give out a removed feed's ids again."""
    return f"feed:{row.feed.created_at.timestamp()}:item:{row.pk}"


def _draft_of(row: FeedItem) -> Draft | None:
    # The last condition lets both databases use the partial index.
    keyed = Draft.objects.filter(author_agent=None, idempotency_key=_key(row), idempotency_key__gt="")
    return keyed.filter(account=row.feed.account_id).first()


def _link(actor: Actor, row: FeedItem, draft: Draft) -> list[Draft]:
    """Empty if another process has done it."""
    with rows.locked(row.feed) as feed:
        if not feed.items.filter(pk=row.pk, draft=None).update(state=State.DRAFTED, draft=draft, refusal=""):
            return []
        if draft.scheduled_for and not draft.in_slot:
            feed.spaced_until = draft.scheduled_for + SPACING
            feed.save(update_fields=["spaced_until"])
        audit.record(actor, "draft_feed_item", feed, note=f"Item {row.pk} became {draft}.")
    return [draft]


def _refuse(row: FeedItem, error: PostdeskError) -> list[FeedItem]:
    """Empty if another process has dealt with it."""
    row.state, row.refusal = State.REFUSED, audit.storable(error.message)
    with rows.locked(row.feed) as feed:
        if not feed.items.filter(pk=row.pk, state=State.NEW).update(state=row.state, refusal=row.refusal):
            return []
        note = f"Item {row.pk} made no draft. {error.message}"
        audit.record(writer_of(feed), "draft_feed_item", feed, note=note, error_code=error.code)
    return [row]
