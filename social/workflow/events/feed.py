"""Reads the events in order.

A cursor names an event by position and time. So it proves itself: after a restore, the same position
holds another event or none.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.errors import invalid
from social.contract.ids import quoted
from social.contract.times import iso_utc
from social.models import Event, WebhookDelivery
from social.workflow.events import numbering

PAGE = 100
KEPT_DAYS = 30

_FIELDS = ("position", "type", "at", "account_id", "account__handle", "draft_id", "request_id", "actor")
_SCAN = 500
_BEGINNING = "0-0"  # before the first event there ever was
_CURSOR = re.compile(r"(0|[1-9][0-9]{0,17})-[0-9a-f]{1,16}")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_START_AGAIN = "Call get_events without a cursor to start from now, then list_drafts to catch up."

Row = dict[str, Any]

_shared: ContextVar[dict[int, list[Row]] | None] = ContextVar("shared", default=None)


@dataclass(frozen=True)
class Page:
    events: list[Row]
    cursor: str
    position: int  # the cursor's
    has_more: bool = False


def read(actor: Actor, cursor: str) -> Page:
    """The actor's events after the cursor, or none and a cursor for now."""
    actor.require(Right.READ_PRIVATE)
    if cursor and not _CURSOR.fullmatch(cursor):
        raise invalid(
            f"{quoted(cursor)} is not a cursor. Pass the `cursor` of the last answer as it is, "
            "or leave it out to start from now."
        )
    if not cursor:
        numbering.catch_up()
        newest = _from(1).last()
        return Page([], _cursor_of(newest), newest["position"]) if newest else Page([], _BEGINNING, 0)
    position = int(cursor.partition("-")[0])
    rows = _scan(position)
    _check(cursor, position, rows[0] if rows else None)
    events: list[Row] = []
    while True:
        for row in rows:
            if row["position"] == position:
                continue
            if actor.may_use(row["account_id"]):
                if len(events) == PAGE:
                    return Page(events, cursor, position, has_more=True)
                events.append(_describe(row))
            # Past other accounts' events too, or a quiet account's cursor would grow too old.
            cursor, position = _cursor_of(row), row["position"]
        if len(rows) < _SCAN:
            return Page(events, cursor, position)
        rows = _scan(position)


@contextmanager
def sharing_reads() -> Iterator[None]:
    """For answering many readers in a row. Those with the same cursor share one read."""
    token = _shared.set({})
    try:
        yield
    finally:
        _shared.reset(token)


def news_after(position: int) -> dict[int, int]:
    """For each account that has events after the position, the position of its newest."""
    if not Event.objects.filter(Q(position=None) | Q(position__gt=position)).exists():
        return {}
    numbering.catch_up()
    newest = Event.objects.filter(position__gt=position).values_list("account_id").annotate(Max("position"))
    return dict(newest)


def describe(event: Event) -> Row:
    return _describe(vars(event) | {"account__handle": event.account.handle})


def mark_of(at: datetime) -> str:
    """Tells two rows apart that had the same number before and after a restore."""
    return f"{(at - _EPOCH) // timedelta(microseconds=1):x}"


def remove_old() -> None:
    """The newest of the old events stays, so that a cursor which has missed nothing still works."""
    numbering.catch_up()
    cutoff = timezone.now() - timedelta(days=KEPT_DAYS)
    WebhookDelivery.objects.filter(created_at__lt=cutoff).delete()
    positions = _from(1).values_list("position", flat=True)
    first_recent = positions.filter(at__gte=cutoff).first()
    stays = (positions.filter(position__lt=first_recent) if first_recent else positions).last() or 0
    # Oldest first, and in small transactions, so that no post waits for SQLite's lock.
    while old := list(positions.filter(position__lt=stays)[:_SCAN]):
        Event.objects.filter(position__lte=old[-1]).delete()


def _scan(position: int) -> list[Row]:
    if (known := _shared.get()) is None:
        known = {}
    if position not in known:
        numbering.catch_up()
        known[position] = list(_from(position)[:_SCAN])
    return known[position]


def _from(position: int) -> QuerySet[Event, Any]:
    rows: QuerySet[Event, Any] = Event.objects.filter(position__gte=position).values(*_FIELDS)
    return rows.order_by("position")


def _check(cursor: str, position: int, found: Row | None) -> None:
    """`found` is the first event at or after the cursor's position."""
    if cursor == _BEGINNING and (found is None or found["position"] == 1):
        return
    if found and _cursor_of(found) == cursor:
        return
    if found and found["position"] > position and found == _from(1).first():
        raise invalid(
            f"The cursor is too old: events are kept for {KEPT_DAYS} days, and some after it are gone. "
            + _START_AGAIN
        )
    raise invalid(
        "The cursor names an event that this database does not have: it is from before a restore, "
        f"from another installation, or mistyped. {_START_AGAIN}"
    )


def _cursor_of(row: Row) -> str:
    return f"{row['position']}-{mark_of(row['at'])}"


def _describe(row: Row) -> Row:
    return {
        "id": row["position"],
        "type": row["type"],
        "at": iso_utc(row["at"]),
        "account": row["account__handle"] or None,
        **{key: row[key] for key in ("draft_id", "request_id") if row[key]},
        "actor": row["actor"],
    }
