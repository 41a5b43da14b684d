"""Our own daily limit. An account has one send in flight, so two workers cannot overshoot it."""

from datetime import datetime, timedelta

from django.utils import timezone

from social.contract.errors import Code, PostdeskError, invalid
from social.contract.times import iso_local
from social.models import Account, Attempt

DAY = timedelta(hours=24)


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
        frees_at = recent[room] + DAY
        raise PostdeskError(
            Code.RATE_LIMITED,
            f"This would take {account} past its limit of {account.daily_limit} posts in 24 hours. "
            f"There is room again at {iso_local(frees_at, account.time_zone)}.",
            retryable=True,
            retry_after_ms=round((frees_at - timezone.now()).total_seconds() * 1000) + 1,
        )
