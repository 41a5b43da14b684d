"""Writes thousands of drafts in short transactions, hidden, and then shows them all in one.

SQLite has one writer at a time, so a single long transaction would keep the worker from posting.
"""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from django.db import DatabaseError, transaction
from django.db.models import F, Max, QuerySet
from django.utils import timezone
from filelock import FileLock, Timeout

from social.contract.actors import Actor
from social.contract.errors import invalid
from social.contract.states import State
from social.kernel.memo import remembering
from social.models import AuditLog, Draft
from social.workflow.core import audit, database
from social.workflow.core.authorship import authored_by
from social.workflow.drafts import storage
from social.workflow.imports import destinations, uploaded_files
from social.workflow.imports.report import Entry, Progress

_BATCH = 500
# A waiting writer asks SQLite for the lock ten times a second, and a shorter gap could pass unseen.
_GAP_SECONDS = 0.11
_ABANDONED_AFTER = timedelta(minutes=30)


def add_drafts(actor: Actor, entries: list[Entry], name: str, progress: Progress) -> None:
    """All or none. Raises IntegrityError if another import has shown one of the same rows meanwhile."""
    clear_abandoned()
    destinations.name_groups(entries)
    ids, log = [], list[AuditLog]()
    with _running() as token:
        for start in range(0, len(entries), _BATCH):
            progress("Saving drafts", start, len(entries))
            resume_at = time.monotonic() + _GAP_SECONDS
            with remembering():  # the words are hashed once, before the transaction
                made = [(_draft(actor, entry, token), entry) for entry in entries[start : start + _BATCH]]
                if start:
                    give_way(resume_at - time.monotonic())
                _write(made)
            notes = ((draft, entry.content, f"Row {entry.rows[0]} of {name}") for draft, entry in made)
            log += audit.entries_for_new_drafts(actor, "import", notes)
            ids += [draft.pk for draft, _ in made]
        with audit.recording_all(log):
            shown = _staged(token).update(
                state=State.DRAFT, claim_token="", import_key=F("staged_key"), staged_key=""
            )
            if shown != len(entries):
                raise invalid("The import stalled for so long that it was given up. Import the file again.")
    for entry, draft_id in zip(entries, ids, strict=True):
        entry.draft_id = draft_id


@transaction.atomic
def _write(made: list[tuple[Draft, Entry]]) -> None:
    Draft.with_staged.bulk_create(draft for draft, _ in made)
    storage.add_parts(
        (draft, index, part) for draft, entry in made for index, part in enumerate(entry.content.parts)
    )


def give_way(seconds: float = _GAP_SECONDS) -> None:
    """Between two transactions, so that other writers get their turn."""
    if database.is_sqlite():
        time.sleep(max(seconds, 0))


def clear_abandoned() -> None:
    """Removes what a crashed import left: at once if it ran on this machine, and otherwise by its age."""
    runs = Draft.with_staged.filter(state=Draft.STAGED).values_list("claim_token").annotate(Max("created_at"))
    for token, last_written in runs:
        if _has_died(token) or last_written < timezone.now() - _ABANDONED_AFTER:
            _discard(token)
            _lock_file(token).unlink(missing_ok=True)


def plan_fields(entry: Entry) -> dict[str, object]:
    """What a row gives its draft besides the content and the key."""
    return {
        "scheduled_for": entry.scheduled_for,
        "in_slot": entry.slot_from is not None,
        "import_zone": entry.account.time_zone,
        "tag_lines": Draft.lines_of(entry.tags),
    }


@contextmanager
def _running() -> Iterator[str]:
    token = secrets.token_hex(16)
    with FileLock(_lock_file(token)):
        try:
            yield token
        except BaseException:
            with suppress(DatabaseError):  # they stay hidden, and are cleared later
                _discard(token)
            raise
    _lock_file(token).unlink(missing_ok=True)


def _lock_file(token: str) -> Path:
    return uploaded_files.folder() / f"{token}.lock"


def _has_died(token: str) -> bool:
    if _lock_file(token).exists():
        with suppress(Timeout), FileLock(_lock_file(token), blocking=False):
            return True
    return False


def _staged(token: str) -> QuerySet[Draft]:
    return Draft.with_staged.filter(state=Draft.STAGED, claim_token=token)


def _discard(token: str) -> None:
    while ids := list(_staged(token).values_list("pk", flat=True)[:_BATCH]):
        with transaction.atomic():
            # Locked first, since an import that only stalled may be showing them right now.
            list(_staged(token).filter(pk__in=ids).select_for_update().values_list("pk"))
            _staged(token).filter(pk__in=ids).delete()
        give_way()


def _draft(actor: Actor, entry: Entry, token: str) -> Draft:
    fields = authored_by(actor) | storage.content_fields(entry.account.pk, entry.content) | plan_fields(entry)
    hidden = {"state": Draft.STAGED, "claim_token": token, "staged_key": entry.key}
    return Draft(account=entry.account, group=entry.group, due_at=entry.scheduled_for, **hidden, **fields)
