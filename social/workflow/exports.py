"""Drafts and the audit log as CSV or JSON, a few hundred rows at a time."""

import codecs
import csv
import io
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from enum import StrEnum
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

from social.contract.actors import Actor, Right
from social.contract.errors import invalid
from social.contract.times import iso_local, iso_utc
from social.kernel.formulas import guard
from social.kernel.plans import exported
from social.models import Account, Attachment, AuditLog, Draft, Part
from social.workflow.core.addresses import tweet_url
from social.workflow.drafts.describing import describe_all

M = TypeVar("M", bound=Model)
Record = dict[str, Any]

_BATCH = 500
_DRAFT_COLUMNS = (
    *("id", "account", "state", "scheduled_for", "thread", "text", "author", "approved_by", "created_at"),
    *("published_at", "deleted_at", "tweet_id", "url"),
    *exported.COLUMNS,
    "tags",
)
_AUDIT_FILTERS = ("actor", "action", "status", "object_type", "object_id")
_AUDIT_FIELDS = (
    *("actor", "action", "verb", "object_type", "object_id", "status", "error_code", "approval_status"),
    *("tweet_id", "note", "parameters", "duration_ms"),
)


class Format(StrEnum):
    CSV = "csv"
    JSON = "json"


@dataclass(frozen=True)
class Scope:
    """The days are UTC, and both are included."""

    account: Account | None = None
    since: date | None = None
    until: date | None = None


def account_named(handle: str) -> Account:
    """An archived account has a history too."""
    named = Account.objects.filter(handle__iexact=handle.strip().lstrip("@")).order_by("archived").first()
    if named is None:
        known = ", ".join(Account.objects.exclude(handle="").values_list("handle", flat=True))
        raise invalid(f"There is no account {handle[:50]!r}. Use one of: {known or '(none yet)'}.")
    return named


def drafts(
    actor: Actor, form: Format, scope: Scope, state: str = "", *, among: QuerySet[Draft] | None = None
) -> Iterator[str]:
    """In CSV each part of a thread has a row, as an import expects."""
    rows = Draft.objects.all() if among is None else among
    found = _within(actor, rows.filter(**{"state": state} if state else {}), scope, "created_at")
    if form is Format.JSON:
        return _json(map(_described, _batches(found)))
    return _csv(_DRAFT_COLUMNS, map(_part_rows, _batches(found)))


def audit_log(
    actor: Actor,
    form: Format,
    scope: Scope,
    asked: Mapping[str, Any],
    *,
    among: QuerySet[AuditLog] | None = None,
) -> Iterator[str]:
    """`asked` may narrow it to one actor, action, status or object."""
    wanted = {name: asked[name] for name in _AUDIT_FILTERS if asked.get(name)}
    rows = AuditLog.objects.all() if among is None else among
    found = _within(actor, rows.filter(**wanted), scope, "at")
    handles: dict[int | None, str] = dict(Account.objects.values_list("pk", "handle"))
    records = ([_audit_record(entry, handles) for entry in batch] for batch in _batches(found))
    columns = ("id", "at", "account", *_AUDIT_FIELDS, "cost_usd")
    return _json(records) if form is Format.JSON else _csv(columns, records)


def table(columns: Sequence[str], records: list[Record]) -> Iterator[str]:
    """Any other records as CSV."""
    return _csv(columns, [records])


def as_file(form: Format, pieces: Iterator[str]) -> Iterator[bytes]:
    if form is Format.CSV:
        yield codecs.BOM_UTF8  # without it, Excel reads the file as Windows-1252
    yield from (piece.encode() for piece in pieces)


def _within(actor: Actor, rows: QuerySet[M], scope: Scope, moment: str) -> QuerySet[M]:
    actor.require(Right.READ_PRIVATE, scope.account.pk if scope.account else None)
    if scope.since and scope.until and scope.since > scope.until:
        raise invalid(f"{scope.since} is after {scope.until}. Swap the two days.")
    filters = {
        "account": scope.account,
        "account__in": actor.account_ids,
        f"{moment}__gte": scope.since and datetime.combine(scope.since, time.min, UTC),
        f"{moment}__lte": scope.until and datetime.combine(scope.until, time.max, UTC),
    }
    return rows.filter(**{name: value for name, value in filters.items() if value is not None})


def _batches(rows: QuerySet[M]) -> Iterator[list[M]]:
    """A query for each, so that a slow download keeps no cursor or snapshot open."""
    last = 0
    while batch := list(rows.filter(pk__gt=last).order_by("pk")[:_BATCH]):
        last = batch[-1].pk
        yield batch


def _described(batch: list[Draft]) -> list[Record]:
    return [
        record | {"created_at": _utc(draft.created_at), "published_at": _utc(draft.published_at)}
        for draft, record in zip(batch, describe_all(batch), strict=True)
    ]


def _part_rows(batch: list[Draft]) -> list[Record]:
    """Grouped here, since prefetching makes a queryset for each row and takes several times as long."""
    ids, accounts = [draft.pk for draft in batch], Account.objects.in_bulk()
    parts, attachments = defaultdict(list), defaultdict(list)
    for part in Part.objects.filter(draft__in=ids):
        parts[part.draft_id].append(part)
    for attachment in Attachment.objects.filter(part__draft__in=ids):
        attachments[attachment.part_id].append(attachment)
    return [
        _part_row(accounts[draft.account_id], draft, part, attachments[part.pk])
        | {"thread": draft.pk if len(parts[draft.pk]) > 1 else None}
        for draft in batch
        for part in parts[draft.pk]
    ]


def _part_row(account: Account, draft: Draft, part: Part, attachments: list[Attachment]) -> Record:
    content = part.content(attachments)
    return {
        "id": draft.pk,
        "account": account.handle,
        "state": draft.state,
        "scheduled_for": draft.scheduled_for and iso_local(draft.scheduled_for, account.time_zone),
        "text": part.text,
        "author": draft.author,
        "approved_by": draft.approved_by,
        "created_at": _utc(draft.created_at),
        "published_at": _utc(part.published_at),
        "deleted_at": _utc(part.deleted_at),
        "tweet_id": part.tweet_id,
        "url": part.tweet_id and tweet_url(account, draft.pk, part.tweet_id),
        "tags": ", ".join(draft.tags),
        **exported.cells_of(draft.content([content]), content, account.net),
    }


def _audit_record(entry: AuditLog, handles: dict[int | None, str]) -> Record:
    return {
        "id": entry.pk,
        "at": _utc(entry.at),
        "account": handles.get(entry.account_id),
        **{name: getattr(entry, name) for name in _AUDIT_FIELDS},
        "cost_usd": float(entry.cost),
    }


def _utc(moment: datetime | None) -> str | None:
    return iso_utc(moment) if moment else None


def _json(batches: Iterable[list[Record]]) -> Iterator[str]:
    yield "["
    before = "\n"
    for batch in batches:
        yield before + ",\n".join(json.dumps(record, ensure_ascii=False) for record in batch)
        before = ",\n"
    yield "\n]\n"


def _csv(columns: Sequence[str], batches: Iterable[list[Record]]) -> Iterator[str]:
    yield ",".join(columns) + "\r\n"
    for batch in batches:
        lines = io.StringIO()
        # Quoting everything also keeps a spreadsheet that splits at semicolons from finding a formula.
        csv.writer(lines, quoting=csv.QUOTE_ALL).writerows(
            [_cell(record[name]) for name in columns] for record in batch
        )
        yield lines.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    return guard(value) if isinstance(value, str) else value
