"""One lock an account makes its checks (repeats, limits, budget, one send in flight) race-free.

Take locks in this order: account, draft or request, agent. Never hold one across a call to X.
On SQLite the immediate transaction is the lock.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from social.models import Account
from social.workflow.rows import lock_row


@contextmanager
def locked_account(account_id: int) -> Iterator[Account]:
    with transaction.atomic():
        yield lock_row(Account, account_id)


def after(seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=seconds)


def lease_end() -> datetime:
    """A lease outlasts one call to X, with as long again to spare."""
    return after(2 * settings.POSTDESK_X_TIMEOUT)
