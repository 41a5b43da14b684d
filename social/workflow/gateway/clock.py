"""How far a network's clock is from ours, as the dates of its answers tell."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from math import ceil, floor

from django.utils import timezone

from social.contract.records import AnswerHeaders
from social.models import Account

LARGE_SECONDS = 30


def offset(account: Account) -> timedelta:
    """X's time minus ours."""
    return timedelta(seconds=account.clock_offset)


def learn(account: Account, answers: Iterable[AnswerHeaders], asked_at: datetime) -> None:
    """X dated its answer between our asking and now. The offset moves only as far as that demands."""
    dates = [answer.date for answer in answers if answer.date]
    if not dates:
        return
    now = timezone.now()
    least = floor((dates[-1] - now).total_seconds())
    most = ceil((dates[-1] - asked_at).total_seconds()) + 1  # the date has whole seconds
    seconds = min(max(account.clock_offset, least), most)
    if seconds != account.clock_offset:
        account.clock_offset, account.clock_offset_at = seconds, now
        Account.objects.filter(pk=account.pk).update(clock_offset=seconds, clock_offset_at=now)


def complaint(accounts: Iterable[Account]) -> str:
    """What to tell staff if the offset that was learned last is large."""
    # In X's time, since ours may have been put right in between.
    learned = [
        (at + offset(each), each.clock_offset, each.net.label)
        for each in accounts
        if (at := each.clock_offset_at)
    ]
    _, seconds, label = max(learned) if learned else (None, 0, "")
    if abs(seconds) < LARGE_SECONDS:
        return ""
    return (
        f"This machine's clock is {abs(seconds)} seconds {'behind' if seconds > 0 else 'ahead of'} "
        f"{label}'s, so scheduled posts go out {'late' if seconds > 0 else 'early'}. "
        "Set the clock (turn on NTP), then run `doctor --online`."
    )
