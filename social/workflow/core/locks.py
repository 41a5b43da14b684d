"""One lock an account makes its checks (repeats, limits, budget, one send in flight) race-free.

Take locks in this order: account, draft or request, agent. Never hold one across a call to X.
On SQLite the immediate transaction is the lock.
"""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, timedelta
from typing import TypeVar

from django.conf import settings
from django.db import InterfaceError, InternalError, OperationalError, connection, transaction
from django.utils import timezone

from social.models import Account

log = logging.getLogger(__name__)
T = TypeVar("T")

# A locked or lost database. PostgreSQL's end to a stalled transaction arrives as an InternalError.
DATABASE_FAULTS = (OperationalError, InterfaceError, InternalError)
SAVE_TRIES = 60
_LOCK_NOT_AVAILABLE = "55P03"
_held = ContextVar("held", default=False)


class Busy(Exception):
    """Another process holds the lock."""


@contextmanager
def locked_account(account_id: int) -> Iterator[Account]:
    token = _held.set(True)
    try:
        with transaction.atomic():
            yield Account.objects.select_for_update(no_key=True).get(pk=account_id)
    finally:
        _held.reset(token)


def is_held() -> bool:
    """Whether the caller is inside `locked_account`, and so may call no network."""
    return _held.get()


@contextmanager
def account_if_free(account_id: int) -> Iterator[Account]:
    """For whoever serves every account, and so must not wait for one. Raises `Busy`, except on SQLite."""
    try:
        with transaction.atomic():
            if connection.vendor == "postgresql":
                with connection.cursor() as cursor:  # for the rows that are locked after the account's
                    cursor.execute("SET LOCAL lock_timeout = '100ms'")
            account = Account.objects.select_for_update(no_key=True, skip_locked=True).filter(pk=account_id)
            if (free := account.first()) is None:
                raise Busy
            yield free
    except OperationalError as error:
        if getattr(error.__cause__, "sqlstate", None) == _LOCK_NOT_AVAILABLE:
            raise Busy from None
        raise


def lock_until_commit(name: bytes) -> None:
    """For work that has no row to lock. The name has at most eight ASCII letters."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [int.from_bytes(name)])


def after(seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=seconds)


def lease_end() -> datetime:
    """A lease outlasts one call to X, with as long again to spare."""
    return after(2 * settings.POSTDESK_X_TIMEOUT)


def retry_save(save: Callable[[], T], what: str, tries: int = SAVE_TRIES) -> T:
    """Retries a save through a locked or lost database: the save is repeated, never the send."""
    for failures in range(1, tries):
        try:
            return save()
        except DATABASE_FAULTS as error:
            log.warning("%s, and saving that failed (%s). Trying the save again.", what, error)
            if not connection.in_atomic_block:
                connection.close()
            time.sleep(min(0.05 * 2**failures, 5))
    return save()
