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
from social.contract.records import Post
from social.models import Account, Part, Result
from social.workflow.core import audit
from social.workflow.drafts import follow_ups, promised
from social.workflow.drafts.moves import mark_deleted
from social.workflow.gateway import access, spend
from social.workflow.results.reading import Reading, most_cost, newest_id, published_since

log = logging.getLogger(__name__)

# The ages at which a post is read automatically. After the last, it is left alone.
AGES = tuple(timedelta(hours=hours) for hours in (1, 24, 3 * 24, 7 * 24, 30 * 24))
MOST_AT_ONCE = 1000
# Figures this new are not bought again.
FRESH = timedelta(minutes=15)
# X can take a moment to show a new post, which must not be taken for a deleted one.
_SETTLING_IN = timedelta(minutes=2)
# The second request of a double click waits for the first, and then finds the figures fresh.
_TURNS: dict[int, threading.Lock] = {}
_METRICS = {
    "impressions": "impression_count",
    "likes": "like_count",
    "reposts": "retweet_count",
    "replies": "reply_count",
    "quotes": "quote_count",
}
_CLICKS = {"link_clicks": "url_link_clicks", "profile_clicks": "user_profile_clicks"}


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
    usd: Decimal = Decimal(0)


def quote(account: Account, since: datetime) -> Quote:
    posts = _stale(account, since)[:MOST_AT_ONCE].count()
    return Quote(posts, most_cost(account, posts, spend.prices(account)))


def fetch_now(actor: Actor, account: Account, since: datetime, agreed_usd: Decimal | None) -> Fetched:
    """`agreed_usd` is the price that was shown. A higher one is refused. With None, only budgets bind it."""
    turn = _TURNS.setdefault(account.pk, threading.Lock())
    with turn, audit.recording_refusals(actor, "fetch_results", account):
        actor.require(Right.READ_PRIVATE, account.pk)
        access.require(account, POSTS_LOOKUP)
        oldest_first = F("result__fetched_at").asc(nulls_first=True)
        parts = list(_stale(account, since).order_by(oldest_first, "-published_at")[:MOST_AT_ONCE])
        cost = most_cost(account, len(parts), spend.prices(account))
        if agreed_usd is not None and cost > agreed_usd:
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


def _stale(account: Account, since: datetime) -> QuerySet[Part]:
    old = Q(result__fetched_at=None) | Q(result__fetched_at__lt=timezone.now() - FRESH)
    return published_since(account, since).filter(old, deleted_at=None).select_related("result")


def _due(account: Account) -> QuerySet[Part]:
    now = timezone.now()
    due = Q(result=None, published_at__lte=now - AGES[0]) | Q(result__next_fetch_at__lte=now)
    # The last reading may be late, as after a spent budget, but not for ever.
    parts = published_since(account, now - AGES[-1] - timedelta(days=7))
    return parts.filter(due, deleted_at=None).select_related("result").order_by("-published_at")


def _affordable(account: Account) -> int:
    """How many reads leave the last fifth of the budget alone, and the price of every post that waits."""
    prices = spend.prices(account)
    price = prices[Item.POST_READ]
    if not account.monthly_budget or not price:
        return MOST_AT_ONCE
    waiting = promised.to_waiting_posts(account, prices)
    budget = spend.account_budget(account)
    spare = budget.limit * spend.NEARLY_SPENT - budget.spent - waiting - most_cost(account, 1, prices)
    return 1 + int(spare / price) if spare >= 0 else 0


def _fetch(actor: Actor, account: Account, parts: list[Part]) -> Fetched:
    reading, fetched = Reading(actor, account, parts), Fetched()
    for batch in reading.batches():
        _store(reading, batch, fetched)
        gone = Part.objects.filter(pk__in=[part.pk for part in batch], deleted_at__isnull=False)
        follow_ups.hold(system("results"), account, list(gone.values_list("tweet_id", flat=True)))
    fetched.usd = reading.spent
    return fetched


@transaction.atomic
def _store(reading: Reading, parts: list[Part], fetched: Fetched) -> None:
    now = timezone.now()
    known = Result.objects.in_bulk([part.pk for part in parts])
    results = []
    for part in parts:
        result = known.get(part.pk) or Result(part=part)
        published_at = part.published_at or now
        result.next_fetch_at = next((published_at + age for age in AGES if published_at + age > now), None)
        if post := reading.posts.get(newest_id(part)):
            fetched.updated += 1
            result.fetched_at = now
            result.edited_id = "" if post.id == part.tweet_id else post.id
            _copy_figures(post, result)
        elif newest_id(part) in reading.gone and now - published_at > _SETTLING_IN:
            fetched.deleted += 1
            result.next_fetch_at = None
            mark_deleted(
                system("results"),
                part,
                f"{reading.account.net.label} says that part {part.index + 1} no longer exists.",
            )
        else:
            fetched.unavailable += 1
        results.append(result)
    Result.objects.bulk_create(
        results,
        update_conflicts=True,
        unique_fields=["part"],
        update_fields=[*_METRICS, *_CLICKS, "edited_id", "fetched_at", "next_fetch_at"],
    )


def _copy_figures(post: Post, result: Result) -> None:
    """A figure that X leaves out keeps its last value."""
    for name, metric in _METRICS.items():
        setattr(result, name, post.metrics.get(metric, getattr(result, name)))
    if post.metrics.keys() & _CLICKS.values():  # a post without a link has no count of link clicks
        for name, metric in _CLICKS.items():
            setattr(result, name, post.metrics.get(metric, getattr(result, name) or 0))
