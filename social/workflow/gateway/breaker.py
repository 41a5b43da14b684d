"""Circuit breakers, shared by all processes through the database.

An account has one for each kind of call, so that a failing search or upload stops no post.
"""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from social.contract.endpoints import CREATE_POST, Endpoint
from social.contract.faults import Fault, ProviderError
from social.models import Account, Breaker, SideBreaker
from social.workflow.core.locks import after, lease_end, locked_account


class Switch:
    """The breaker that one call goes through."""

    def __init__(self, account: Account, endpoint: Endpoint, *, essential: bool) -> None:
        self._label = account.net.label
        self._key: dict[str, Any] = {"account_id": account.pk}
        self._rows: QuerySet[Breaker] | QuerySet[SideBreaker]
        if endpoint.route == CREATE_POST.route:
            self._rows = Breaker.objects.filter(**self._key)
        else:
            self._key["kind"] = _kind(endpoint, essential)
            self._rows = SideBreaker.objects.filter(**self._key)

    def admit(self) -> bool:
        """Refuses while the breaker is open. True means that this call is the one trial."""
        breaker = self._rows.first()
        if breaker is None or breaker.open_until is None:
            return False
        now = timezone.now()
        if breaker.open_until <= now and (breaker.trial_until is None or breaker.trial_until <= now):
            same = self._rows.filter(open_until=breaker.open_until, trial_until=breaker.trial_until)
            if same.update(trial_until=lease_end()):
                return True
        retry_at = max(breaker.open_until, now + timedelta(seconds=1))
        wait = round((retry_at - now).total_seconds())
        message = (
            f"{self._label} has been failing, so such calls for this account are stopped. "
            f"Try again in {wait} s."
        )
        raise ProviderError(Fault.BREAKER_OPEN, message, retry_at=retry_at)

    def close(self) -> None:
        self._rows.delete()

    def count_failure(self, *, trial: bool) -> None:
        with locked_account(self._key["account_id"]):
            breaker, _ = self._rows.get_or_create(**self._key)
            now = timezone.now().timestamp()
            recent = [at for at in breaker.failures if at > now - settings.POSTDESK_BREAKER_WINDOW_SECONDS]
            breaker.failures = [*recent, now]
            if trial or len(breaker.failures) >= settings.POSTDESK_BREAKER_FAILURES:
                breaker.failures, breaker.trial_until = [], None
                breaker.open_until = after(settings.POSTDESK_BREAKER_OPEN_SECONDS)
            breaker.save()


def _kind(endpoint: Endpoint, essential: bool) -> str:
    if essential:  # posts wait for these reads, so only their own failures may stop them
        return endpoint.route
    if endpoint.group == "media":
        return "uploads"
    return "changes" if endpoint.mutation else "reads"
