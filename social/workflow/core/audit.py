"""Writes the audit log. Call `record` inside the transaction that makes the change.

A tool call ends with one row whose action is the tool's name. Rows on the way to it are steps.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from enum import StrEnum
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models, transaction
from django.utils import timezone

from social.contract.actors import Actor
from social.contract.content import Content
from social.contract.errors import Code, PostdeskError
from social.contract.states import Approval
from social.kernel.fingerprint import text_hash
from social.models import Account, AuditLog, Draft, Submission
from social.workflow.core import events, journal

_watched: ContextVar[list[AuditLog] | None] = ContextVar("watched", default=None)


class Status(StrEnum):
    SUCCESS = "success"
    ERROR = "error"
    PENDING = "pending_approval"
    DRY_RUN = "dry_run"


def record(
    actor: Actor,
    verb: str,
    subject: models.Model | None = None,
    *,
    note: str = "",
    status: Status = Status.SUCCESS,
    approval: Approval | None = None,
    error_code: str = "",
    tweet_id: str = "",
    tweet_url: str | None = None,
    cost: Decimal = Decimal(0),
    parameters: dict[str, Any] | None = None,
    step: bool = False,
    account: Account | None = None,
) -> AuditLog:
    """`parameters` reach the journal, so they hold no text of a post and no secret."""
    entry = _entry(actor, verb, Status.ERROR if error_code else status, parameters or {})
    if step:
        entry.action = verb
    if subject is not None:
        entry.object_type = subject._meta.model_name or ""
        entry.object_id = str(subject.pk)
        entry.account_id = (
            subject.pk if isinstance(subject, Account) else getattr(subject, "account_id", None)
        )
    if account is not None:  # for a subject that belongs to none
        entry.account_id = account.pk
    entry.approval_status = approval or _approval_of(subject)
    entry.note, entry.error_code, entry.tweet_id, entry.cost = storable(note), error_code, tweet_id, cost
    entry.save()
    if subject is not None:
        events.follow(entry, subject)
    if (watched := _watched.get()) is not None:
        watched.append(entry)
    transaction.on_commit(lambda: journal.write(entry, tweet_url), robust=True)
    return entry


def entries_for_new_drafts(
    actor: Actor, verb: str, drafts: Iterable[tuple[Draft, Content, str]]
) -> list[AuditLog]:
    """Unsaved, for `recording_all`. Each draft comes with its content and a note."""
    entries = []
    for draft, content, note in drafts:
        entry = _entry(actor, verb, Status.SUCCESS, post_parameters(content))
        entry.object_type, entry.object_id, entry.account_id = "draft", str(draft.pk), draft.account_id
        entry.note = storable(note)
        entries.append(entry)
    return entries


@contextmanager
def recording_all(entries: list[AuditLog]) -> Iterator[None]:
    """One transaction for a change and its thousands of rows.

    `bulk_create` would build its SQL while it holds SQLite's lock, which takes far longer than the writing.
    """
    database, now = connections[DEFAULT_DB_ALIAS], timezone.now()
    fields = [each for each in AuditLog._meta.concrete_fields if not each.primary_key]
    for entry in entries:
        entry.at = now
    rows = [
        [each.get_db_prep_save(getattr(entry, each.attname), database) for each in fields]
        for entry in entries
    ]
    names = ", ".join(database.ops.quote_name(str(each.column)) for each in fields)
    insert = f"INSERT INTO {AuditLog._meta.db_table} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"

    def write_all() -> None:
        for entry in entries:
            journal.write(entry)

    with transaction.atomic(), database.cursor() as cursor:
        yield
        cursor.executemany(insert, rows)
        transaction.on_commit(write_all, robust=True)


@contextmanager
def watching() -> Iterator[list[AuditLog]]:
    """Collects the rows that are written inside it."""
    rows: list[AuditLog] = []
    token = _watched.set(rows)
    try:
        yield rows
    finally:
        _watched.reset(token)


def record_refusal(
    actor: Actor,
    verb: str,
    error: PostdeskError,
    subject: models.Model | None = None,
    parameters: dict[str, Any] | None = None,
) -> None:
    if subject is not None:
        events.forget_move(subject)
    denied = error.code in (Code.POLICY_ERROR, Code.PERMISSION_DENIED)
    approval = Approval.DENIED if denied else Approval.NOT_REQUIRED
    record(
        actor,
        verb,
        subject,
        note=error.message,
        error_code=error.code,
        approval=approval,
        parameters=parameters,
    )


@contextmanager
def recording_refusals(
    actor: Actor, verb: str, subject: models.Model | None = None, content: Content | None = None
) -> Iterator[None]:
    """Goes around a verb's transaction: the refusal is kept although the change is rolled back.

    Where one verb runs inside another's transaction, the row that stays is the outer verb's.
    """
    try:
        yield
    except PostdeskError as error:
        record_refusal(actor, verb, error, subject, post_parameters(content) if content else None)
        raise


def journal_dry_run(actor: Actor, content: Content, error_code: str = "") -> None:
    """A dry run writes nothing to the database, so it has a line in the journal and no row."""
    status = Status.ERROR if error_code else Status.DRY_RUN
    entry = _entry(actor, "dry_run", status, post_parameters(content) | {"dry_run": True})
    entry.error_code = error_code
    journal.write(entry)


def post_parameters(content: Content, index: int = 0) -> dict[str, Any]:
    if not content.parts:
        return {}
    part = content.parts[index]
    return {
        "text_hash": text_hash(storable(part.text)),
        "has_media": bool(part.media),
        "is_reply": bool(content.reply_to or content.after_draft_id) or index > 0,
        "dry_run": False,
        "part_count": len(content.parts),
    }


def storable(text: str) -> str:
    """Without the characters that PostgreSQL or UTF-8 cannot hold."""
    return text.replace("\0", "").encode(errors="replace").decode()


def _entry(actor: Actor, verb: str, status: Status, parameters: dict[str, Any]) -> AuditLog:
    return AuditLog(
        actor=actor.label,
        action=actor.tool or verb,
        verb=verb,
        status=status,
        parameters=parameters,
        approval_status=Approval.NOT_REQUIRED,
        duration_ms=round((time.monotonic() - actor.started) * 1000),
    )


def _approval_of(subject: models.Model | None) -> Approval:
    if not isinstance(subject, Submission) or not subject.approved_hash:
        return Approval.NOT_REQUIRED
    return Approval.APPROVED if subject.reviewed else Approval.AUTO_APPROVED
