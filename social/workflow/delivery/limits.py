"""Our own daily limit. An account has one send in flight, so two workers cannot overshoot it."""

from datetime import datetime, timedelta

from django.utils import timezone

from social.contract.errors import invalid
from social.models import Account, Attempt
from social.workflow import spend
from social.workflow.gateway.rate_windows import limited_until
from social.workflow.locks import after

DAY = timedelta(hours=24)
_ASK_AGAIN_SECONDS = 60


def recent_posts(account: Account) -> list[datetime]:
    """When each post of the last 24 hours was sent, newest first. One that may be live counts."""
    if not account.pk:
        return []
    attempts = account.attempts.filter(started_at__gt=timezone.now() - DAY)
    counted = attempts.exclude(outcome=Attempt.Outcome.NOT_POSTED).order_by("-started_at")
    return list(counted.values_list("started_at", flat=True)[: account.daily_limit])


def check_daily_limit(account: Account, posts: int) -> None:
    """A thread starts only if all of it fits."""
    if not account.daily_limit:
        return
    room = account.daily_limit - posts
    if room < 0:
        raise invalid(
            f"{posts} posts can never fit the daily limit of {account.daily_limit}. Raise the limit."
        )
    recent = recent_posts(account)
    if len(recent) > room:
        why = f"This would take {account} past its limit of {account.daily_limit} posts in 24 hours."
        raise limited_until(account, recent[room] + DAY, why)
    if (
        len(recent) + sum(kept for account_id, *_, kept in spend.reserving() if account_id == account.pk)
        > room
    ):
        why = f"What is left of the daily limit of {account} is kept for a thread that has begun."
        raise limited_until(account, after(_ASK_AGAIN_SECONDS), why)
