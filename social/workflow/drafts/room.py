"""Whether an account has room for a post now: no pause, and enough of its daily limit and its budgets."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from social.contract.content import Content
from social.contract.errors import PostdeskError, invalid, noting
from social.kernel.pricing import post_price
from social.models import Account, Attempt
from social.workflow.core.locks import after
from social.workflow.core.pauses import refuse_if_paused
from social.workflow.gateway import spend
from social.workflow.gateway.rate_windows import limited_until

DAY = timedelta(hours=24)
_ASK_AGAIN_SECONDS = 60


def recent_posts(account: Account) -> list[datetime]:
    """When each post of the last 24 hours was sent, newest first."""
    times = _counted(account).order_by("-started_at").values_list("started_at", flat=True)
    return list(times[: account.daily_limit])


def _counted(account: Account) -> QuerySet[Attempt]:
    """The posts of the last 24 hours. One that may be live counts."""
    if not account.pk:
        return Attempt.objects.none()
    attempts = Attempt.objects.filter(account=account.pk, started_at__gt=timezone.now() - DAY)
    return attempts.exclude(outcome=Attempt.Outcome.NOT_POSTED)


def _check_daily_limit(account: Account, posts: int, kept: spend.Kept) -> None:
    """A thread starts only if all of it fits."""
    if not account.daily_limit:
        return
    room = account.daily_limit - posts
    if room < 0:
        raise invalid(
            f"{posts} posts can never fit the daily limit of {account.daily_limit}. Raise the limit."
        )
    if _counted(account).count() + kept.posts <= room:
        return
    recent = recent_posts(account)
    if len(recent) > room:
        why = f"This would take {account} past its limit of {account.daily_limit} posts in 24 hours."
        raise limited_until(account, recent[room] + DAY, why)
    if len(recent) + kept.posts > room:
        why = f"What is left of the daily limit of {account} is kept for a thread that has begun."
        raise limited_until(account, after(_ASK_AGAIN_SECONDS), why)


def recent_counts(accounts: list[Account]) -> Counter[int]:
    """How many posts count against each one's daily limit, by its id."""
    attempts = Attempt.objects.filter(account__in=accounts, started_at__gt=timezone.now() - DAY)
    counted = attempts.exclude(outcome=Attempt.Outcome.NOT_POSTED).order_by()
    return Counter(counted.values_list("account", flat=True))


@dataclass
class Room:
    prices: dict[int, Decimal]  # of the unsent parts, by index
    shortages: list[PostdeskError] = field(default_factory=list)  # with none, there is room
    near_budget: bool = False

    def reservation(self, first_unsent: int = 0) -> dict[str, Any]:
        rest = [usd for index, usd in self.prices.items() if index >= first_unsent]
        return {"reserved": sum(rest), "reserved_posts": len(rest)}


def room_for(account: Account, agent_id: int | None, content: Content, first_unsent: int = 0) -> Room:
    """To rely on it, hold the account's lock and make the reservation in the same transaction."""
    prices, unsent = spend.prices(account), list(enumerate(content.parts))[first_unsent:]
    room = Room({index: post_price(part, prices) for index, part in unsent})
    kept = spend.kept_by(account.pk)
    with noting(room.shortages):
        refuse_if_paused(account)
    with noting(room.shortages):
        _check_daily_limit(account, len(unsent), kept)
    with noting(room.shortages):
        # Uploads are charged as they are made, before the first part goes out.
        room.near_budget = spend.check(account, agent_id, sum(room.prices.values(), Decimal(0)), kept)
    return room
