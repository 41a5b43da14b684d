"""Reads figures from X, on demand or on a schedule that thins out."""

import logging
import threading
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from social.contract.actors import Actor, Right, system
from social.contract.endpoints import POSTS_LOOKUP
from social.contract.errors import PostdeskError, invalid
from social.contract.prices import Item, dollars
from social.contract.records import Page, Post
from social.contract.states import STOPPED, UNDER_WAY
from social.kernel.pricing import estimate
from social.models import Account, Part, Result
from social.workflow.core import audit
from social.workflow.drafts import follow_ups
from social.workflow.drafts.moves import mark_deleted
from social.workflow.gateway import access, calls, spend

log = logging.getLogger(__name__)

# The ages at which a post is read automatically. After the last, it is left alone.
AGES = tuple(timedelta(hours=hours) for hours in (1, 24, 3 * 24, 7 * 24, 30 * 24))
MOST_AT_ONCE = 1000
# Figures this new are not bought again.
FRESH = timedelta(minutes=15)
# X can take a moment to show a new post, which must not be taken for a deleted one.
_SETTLING_IN = timedelta(minutes=2)
_IDS_A_CALL = 100
# The second request of a double click waits for the first, and then finds the figures fresh.
_TURNS: dict[int, threading.Lock] = {}
_METRICS = {
    "impressions": "impression_count",
    "likes": "like_count",
    "reposts": "retweet_count",
    "replies": "reply_count",
    "quotes": "quote_count",
}


@dataclass(frozen=True)
class Quote:
    """What fetching now would read, and the most it would cost."""

    posts: int
    usd: Decimal


@dataclass
class Fetched:
    updated: int = 0
    deleted: int = 0
    unavailable: int = 0


def published_since(account: Account, since: datetime) -> QuerySet[Part]:
    # The sum hides the account's index, with which SQLite would walk all of its drafts and not just these.
    recent = Part.objects.filter(published_at__range=(since, timezone.now())).order_by()
    return recent.alias(owner=F("draft__account_id") + 0).filter(owner=account.pk)


def quote(account: Account, since: datetime) -> Quote:
    posts = _stale(account, since)[:MOST_AT_ONCE].count()
    return Quote(posts, posts * _price())


def fetch_now(actor: Actor, account: Account, since: datetime, agreed_usd: Decimal) -> Fetched:
    """`agreed_usd` is the price that was shown. A higher one is refused."""
    turn = _TURNS.setdefault(account.pk, threading.Lock())
    with turn, audit.recording_refusals(actor, "fetch_results", account):
        actor.require(Right.READ_PRIVATE, account.pk)
        access.require(account, POSTS_LOOKUP)
        oldest_first = F("result__fetched_at").asc(nulls_first=True)
        parts = list(_stale(account, since).order_by(oldest_first, "-published_at")[:MOST_AT_ONCE])
        cost = len(parts) * _price()
        if cost > agreed_usd:
            raise invalid(
                f"Fetching would now cost up to {dollars(cost)}. Nothing was read. Ask again to agree."
            )
        spend.check(account, actor.agent_id, cost)
        return _fetch(actor, account, parts)


def refresh_due() -> None:
    """Hourly, for the accounts that opted in. What fails or does not fit stays due."""
    actor = system("results")
    for account in Account.objects.filter(fetch_results=True, archived=False, paused_at=None):
        if access.obstacle_here(account, POSTS_LOOKUP):
            continue
        try:
            with audit.recording_refusals(actor, "fetch_results", account):
                if due := list(_due(account)[:MOST_AT_ONCE]):
                    _fetch(actor, account, due[: _affordable(account)])
        except PostdeskError as error:
            log.warning("The results of %s were not fetched: %s", account, error.message)


def _price() -> Decimal:
    return spend.prices()[Item.POST_READ]


def _stale(account: Account, since: datetime) -> QuerySet[Part]:
    old = Q(result__fetched_at=None) | Q(result__fetched_at__lt=timezone.now() - FRESH)
    return published_since(account, since).filter(old, deleted_at=None)


def _due(account: Account) -> QuerySet[Part]:
    now = timezone.now()
    due = Q(result=None, published_at__lte=now - AGES[0]) | Q(result__next_fetch_at__lte=now)
    # The last reading may be late, as after a spent budget, but not for ever.
    parts = published_since(account, now - AGES[-1] - timedelta(days=7))
    return parts.filter(due, deleted_at=None).order_by("-published_at")


def _affordable(account: Account) -> int:
    """How many reads leave the last fifth of the budget alone, and the price of every post that waits."""
    price = _price()
    if not account.monthly_budget or not price:
        return MOST_AT_ONCE
    next_month = (spend.month_start() + timedelta(days=31)).replace(day=1)
    waiting = Part.objects.filter(
        Q(draft__due_at=None) | Q(draft__due_at__lt=next_month),
        draft__account=account,
        draft__state__in=(*UNDER_WAY, *STOPPED),
        tweet_id="",
    ).prefetch_related("attachments")
    promised = estimate(
        (part.content(part.attachments.all()) for part in waiting.iterator(500)), spend.prices()
    )
    budget = spend.account_budget(account)
    return max(int((budget.limit * spend.NEARLY_SPENT - budget.spent - promised) / price), 0)


def _fetch(actor: Actor, account: Account, parts: list[Part]) -> Fetched:
    fetched = Fetched()
    for start in range(0, len(parts), _IDS_A_CALL):
        batch = parts[start : start + _IDS_A_CALL]
        _store(actor, batch, _look_up(actor, account, [part.tweet_id for part in batch]), fetched)
        gone = Part.objects.filter(pk__in=[part.pk for part in batch], deleted_at__isnull=False)
        follow_ups.hold(actor, account, list(gone.values_list("tweet_id", flat=True)))
    return fetched


def _look_up(actor: Actor, account: Account, ids: list[str]) -> Page[Post]:
    return calls.call(
        actor,
        account,
        POSTS_LOOKUP,
        lambda x: x.posts(ids),
        most=len(ids),
        count=lambda page: len(page.items),
    )


@transaction.atomic
def _store(actor: Actor, parts: list[Part], page: Page[Post], fetched: Fetched) -> None:
    now = timezone.now()
    posts = {post.id: post for post in page.items}
    gone = {miss.resource_id for miss in page.misses if miss.not_found} - posts.keys()
    known = Result.objects.in_bulk([part.pk for part in parts])
    results = []
    for part in parts:
        result = known.get(part.pk) or Result(part=part)
        published_at = part.published_at or now
        result.next_fetch_at = next((published_at + age for age in AGES if published_at + age > now), None)
        if post := posts.get(part.tweet_id):
            fetched.updated += 1
            result.fetched_at = now
            for name, metric in _METRICS.items():
                setattr(result, name, post.metrics.get(metric, getattr(result, name)))
        elif part.tweet_id in gone and now - published_at > _SETTLING_IN:
            fetched.deleted += 1
            result.next_fetch_at = None
            mark_deleted(actor, part, f"X says that part {part.index + 1} no longer exists.")
        else:
            fetched.unavailable += 1
        results.append(result)
    Result.objects.bulk_create(
        results,
        update_conflicts=True,
        unique_fields=["part"],
        update_fields=[*_METRICS, "fetched_at", "next_fetch_at"],
    )
