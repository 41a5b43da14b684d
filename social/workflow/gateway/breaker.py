"""A circuit breaker for each account, shared by all processes through the database."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from social.contract.faults import Fault, ProviderError
from social.models import Account, Breaker
from social.workflow.core.locks import after, lease_end, locked_account


def admit(account: Account) -> bool:
    """Refuses while the breaker is open. True means that this call is the one trial."""
    breaker = Breaker.objects.filter(account=account).first()
    if breaker is None or breaker.open_until is None:
        return False
    now = timezone.now()
    if breaker.open_until <= now and (breaker.trial_until is None or breaker.trial_until <= now):
        same = Breaker.objects.filter(
            pk=breaker.pk, open_until=breaker.open_until, trial_until=breaker.trial_until
        )
        if same.update(trial_until=lease_end()):
            return True
    retry_at = max(breaker.open_until, now + timedelta(seconds=1))
    wait = round((retry_at - now).total_seconds())
    message = f"X has been failing, so calls for this account are stopped. Try again in {wait} s."
    raise ProviderError(Fault.BREAKER_OPEN, message, retry_at=retry_at)


def close(account: Account) -> None:
    Breaker.objects.filter(account=account).delete()


def count_failure(account: Account, *, trial: bool) -> None:
    with locked_account(account.pk):
        breaker, _ = Breaker.objects.get_or_create(account=account)
        now = timezone.now().timestamp()
        recent = [at for at in breaker.failures if at > now - settings.POSTDESK_BREAKER_WINDOW_SECONDS]
        breaker.failures = [*recent, now]
        if trial or len(breaker.failures) >= settings.POSTDESK_BREAKER_FAILURES:
            breaker.failures, breaker.trial_until = [], None
            breaker.open_until = after(settings.POSTDESK_BREAKER_OPEN_SECONDS)
        breaker.save()
