"""One lock an account makes its checks (repeats, limits, budget, one send in flight) race-free.

Take locks in this order: account, draft or request, agent. Never hold one across a call to X.
On SQLite the immediate transaction is the lock.
"""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import TypeVar

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, transaction
from django.utils import timezone

from social.models import Account

log = logging.getLogger(__name__)
T = TypeVar("T")

_SAVE_TRIES = 60


@contextmanager
def locked_account(account_id: int) -> Iterator[Account]:
    with transaction.atomic():
        yield Account.objects.select_for_update(no_key=True).get(pk=account_id)


def after(seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=seconds)


def lease_end() -> datetime:
    """A lease outlasts one call to X, with as long again to spare."""
    return after(2 * settings.POSTDESK_X_TIMEOUT)


def retry_save(save: Callable[[], T], what: str) -> T:
    """Retries a save through a locked or lost database: the save is repeated, never the send."""
    for failures in range(1, _SAVE_TRIES):
        try:
            return save()
        except (OperationalError, InterfaceError) as error:
            log.warning("%s, and saving that failed (%s). Trying the save again.", what, error)
            if not connection.in_atomic_block:
                connection.close()
            time.sleep(min(0.05 * 2**failures, 5))
    return save()
