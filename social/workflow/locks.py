"""One lock an account makes its checks (repeats, limits, budget, one send in flight) race-free.

Take locks in this order: account, draft or request, agent. Never hold one across a call to X.
On SQLite the immediate transaction is the lock.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cache
from typing import Any, TypeVar

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone

from social.models import Account

Row = TypeVar("Row", bound=Model)


def lock_row(model: type[Row], pk: int) -> Row:
    """`select_for_update().get()`, compiled once: each send does this six times, at half the cost."""
    sql, names, compiler, converters = _locking_query(model)
    with connection.cursor() as cursor:
        cursor.execute(sql, [pk])
        rows = cursor.fetchall()
    for row in compiler.apply_converters(rows, converters):
        return model.from_db(connection.alias, names, row)
    raise model.DoesNotExist  # type: ignore[attr-defined]


@cache
def _locking_query(model: type[Model]) -> tuple[str, list[str], Any, Any]:
    query = model._default_manager.select_for_update(no_key=True).filter(pk=1).order_by().query
    compiler = query.get_compiler(connection.alias)
    sql, _ = compiler.as_sql()
    columns = [column for column, _, _ in compiler.select]
    return sql, [column.target.attname for column in columns], compiler, compiler.get_converters(columns)


@contextmanager
def locked_account(account_id: int) -> Iterator[Account]:
    with transaction.atomic():
        yield lock_row(Account, account_id)


def after(seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=seconds)


def lease_end() -> datetime:
    """A lease outlasts one call to X, with as long again to spare."""
    return after(2 * settings.POSTDESK_X_TIMEOUT)
