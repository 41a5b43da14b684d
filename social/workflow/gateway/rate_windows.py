"""A network's rate limits as last seen, so that we wait for a reset instead of spending a call."""

from collections.abc import Iterable
from datetime import datetime

from django.utils import timezone

from social.contract.faults import Fault, ProviderError
from social.contract.records import Window
from social.contract.times import iso_local
from social.models import Account, RateWindow

# Stands for a 429 whatever its headers said.
REFUSED = "refused"


def check(account: Account, route: str) -> None:
    spent = RateWindow.objects.filter(account=account.pk, route=route, remaining__lte=0)
    now = timezone.now()
    if resets := [at for at in spent.values_list("resets_at", flat=True) if at > now]:
        raise limited_until(
            account, max(resets), f"{account.net.label}'s rate limit for this call is used up."
        )


def limited_until(
    account: Account, reset: datetime, why: str, fault: Fault = Fault.RATE_LIMITED
) -> ProviderError:
    return ProviderError(fault, f"{why} It resets at {iso_local(reset, account.time_zone)}.", retry_at=reset)


def store(account: Account, route: str, windows: Iterable[Window]) -> None:
    # One call may get several answers, and PostgreSQL refuses to change a row twice in one statement.
    latest = {window.family: window for window in windows}
    RateWindow.objects.bulk_create(
        [RateWindow(account=account, route=route, **vars(window)) for window in latest.values()],
        update_conflicts=True,
        unique_fields=["account", "route", "family"],
        update_fields=["limit", "remaining", "resets_at"],
    )
