"""Finds the drafts that a plan's rows have made before, whether or not the rows have changed since."""

import hashlib
import json
from collections.abc import Iterator
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from social.contract.actors import Actor
from social.contract.content import Content
from social.contract.plans import Similar
from social.contract.states import TURNED_DOWN, State
from social.contract.times import iso_utc
from social.kernel.fingerprint import repeat_hash
from social.kernel.plans import likeness
from social.models import Account, Draft, Part
from social.workflow.core.authorship import may_change
from social.workflow.imports.report import Earlier, Entry, Report, some
from social.workflow.media.copies import other_forms

_BATCH = 500
_MOST_COMPARED = 40_000


def key_of(content: Content, planned_for: datetime | date | None) -> str:
    """It is stored, and depends on nothing that saving the file another way would change."""
    parts = [[part.text, [[each.sha256, each.alt_text] for each in part.media]] for part in content.parts]
    when = iso_utc(planned_for) if isinstance(planned_for, datetime) else planned_for and str(planned_for)
    essence = [parts, when]
    if content.reply_to or content.quote_of or any(part.poll for part in content.parts):
        essence.append(repeat_hash(content))
    return hashlib.sha256(json.dumps(essence).encode()).hexdigest()


def any_from_first_release() -> bool:
    return Draft.objects.filter(import_key__gt="", import_zone="").exists()


def mark_existing(entries: list[Entry]) -> None:
    """Those imported before, whatever became of them, and those that a draft with the same time equals."""
    for start in range(0, len(entries), _BATCH):
        batch = entries[start : start + _BATCH]
        hashes = [list(map(repeat_hash, (each.content, *other_forms(each.content)))) for each in batch]
        keyed = Draft.objects.filter(
            account__in={entry.account.pk for entry in batch},
            import_key__gt="",  # lets the partial index serve
            import_key__in=[entry.key for entry in batch],
        )
        imported = set(keyed.values_list("account_id", "import_key"))
        alike = Draft.objects.filter(repeat_hash__in=[digest for digests in hashes for digest in digests])
        written = {
            (account_id, digest, at and at.replace(microsecond=0))
            for account_id, digest, at in alike.values_list("account_id", "repeat_hash", "scheduled_for")
        }
        for entry, digests in zip(batch, hashes, strict=True):
            account_id = entry.account.pk
            is_written = not entry.slot_from and any(
                (account_id, digest, entry.planned_for) in written for digest in digests
            )
            entry.exists = (account_id, entry.key) in imported or is_written


def mark_similar(actor: Actor, report: Report, choice: Similar | None) -> None:
    """Unless told otherwise, a row that has not changed is skipped and one that has is added."""
    for account in {entry.account for entry in report.entries}:
        found = list(_matches(account, [entry for entry in report.entries if entry.account == account]))
        for start in range(0, len(found), _BATCH):
            _attach(actor, found[start : start + _BATCH])
    for entry in report.similar:
        assert entry.earlier
        if choice is Similar.UPDATE:
            entry.updates, entry.exists = entry.earlier.can_update, not entry.earlier.can_update
        elif choice is Similar.SKIP or (choice is None and entry.earlier.is_same_row):
            entry.exists = True
    groups = {
        "Rows that update an earlier draft": [each for each in report.similar if each.updates],
        "Rows that were skipped, though they differ from the earlier draft that they look like": [
            each for each in report.similar if each.exists
        ],
        "Rows that look like an earlier draft, and are added beside it": [
            each for each in report.similar if not each.exists and not each.updates
        ],
    }
    for words, entries in groups.items():
        if pairs := [f"{each.rows[0]} (draft {each.earlier.draft_id})" for each in entries if each.earlier]:
            report.notes.append(f"{words}: {some(pairs)}.")


def _matches(account: Account, entries: list[Entry]) -> Iterator[tuple[Entry, int, bool]]:
    """Each entry that looks like a draft, with the draft's id and whether it is the very same row."""
    imported = Draft.objects.filter(account=account, import_key__gt="")
    fields = ("pk", "import_key", "import_zone", "state", "scheduled_for", "tag_lines")
    free: dict[str, Any] = {each.import_key: each for each in imported.values_list(*fields, named=True)}
    for entry in entries:
        draft = free.pop(entry.key, None)
        if (
            draft
            and draft.state == State.DRAFT
            and entry.tags
            and Draft.lines_of(entry.tags) != draft.tag_lines
        ):
            yield entry, draft.pk, True
    zones = {draft.import_zone for draft in free.values()} - {account.time_zone}
    unmatched = []
    for entry in (entry for entry in entries if not entry.exists):
        keys = ((zone, _key_in(entry, zone)) for zone in zones)
        if key := next((key for zone, key in keys if key in free and free[key].import_zone == zone), ""):
            yield entry, free.pop(key).pk, not entry.text_was_misread or key != entry.first_release_key
        else:
            unmatched.append(entry)
    # A published post may be planned again for a later time. With no time, the row is likelier a leftover.
    drafts = [
        each
        for each in sorted(free.values())[-_MOST_COMPARED:]
        if each.state not in TURNED_DOWN and not (each.state == State.PUBLISHED and each.scheduled_for)
    ]
    if unmatched and drafts:
        texts = _first_texts([each.pk for each in drafts])
        pairs = likeness.pair(
            [likeness.Post(each.content.parts[0].text, each.planned_for) for each in unmatched],
            [likeness.Post(texts.get(each.pk, ""), each.scheduled_for) for each in drafts],
        )
        yield from ((unmatched[row], drafts[draft].pk, False) for row, draft in pairs.items())


def _key_in(entry: Entry, zone: str) -> str:
    """Its key when the account had that zone. 0.1.0 stored no zone, and read less of a row."""
    if not zone:
        return entry.first_release_key
    local = entry.planned_for and entry.planned_for.astimezone(entry.account.zone)
    return key_of(entry.content, local.replace(tzinfo=ZoneInfo(zone))) if local else ""


def _first_texts(ids: list[int]) -> dict[int, str]:
    batches = (ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH))
    parts = (
        Part.objects.filter(draft__in=batch, index=0).values_list("draft_id", "text") for batch in batches
    )
    return {draft_id: text for batch in parts for draft_id, text in batch}


def _attach(actor: Actor, found: list[tuple[Entry, int, bool]]) -> None:
    ids = [draft_id for _, draft_id, _ in found]
    drafts, texts = Draft.objects.in_bulk(ids), _first_texts(ids)
    for entry, draft_id, is_same_row in found:
        draft = drafts[draft_id]
        entry.earlier = Earlier(
            draft_id,
            draft.state,
            texts.get(draft_id, ""),
            draft.scheduled_for,
            draft.content_hash,
            can_update=can_update(actor, draft),
            is_same_row=is_same_row,
        )


def can_update(actor: Actor, draft: Draft) -> bool:
    return draft.state == State.DRAFT and not draft.begun and may_change(actor, draft)
