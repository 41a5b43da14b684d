"""Fetches a checked plan's media, then writes its drafts in one short transaction."""

from dataclasses import replace

from django.db import IntegrityError, transaction
from django.db.models import Max
from django.utils import timezone

from social.contract.actors import Actor
from social.contract.content import Media, MediaKind, PartContent
from social.contract.errors import Code, PostdeskError
from social.contract.plans import DateOrder, RowError
from social.models import Attachment, AuditLog, Draft, MediaFile, Part
from social.workflow import audit
from social.workflow.authorship import authored_by
from social.workflow.drafts import storage
from social.workflow.drafts.writing import checked
from social.workflow.imports.checking import (
    Entry,
    Progress,
    Report,
    check,
    is_web_address,
    mark_existing,
    no_progress,
)
from social.workflow.imports.inserts import Inserts
from social.workflow.media import library

# Past this many, the cause is likely the same for every file, and waiting for the rest helps nobody.
_MOST_FAILED_DOWNLOADS = 20


def import_file(
    actor: Actor,
    data: bytes,
    name: str,
    handle: str = "",
    order: DateOrder | None = None,
    progress: Progress = no_progress,
) -> Report:
    """If the report has errors, no draft was made."""
    with audit.recording_errors(actor, "import"):
        report = check(actor, data, handle, order, progress, may_ask_x=True)
    if not report.errors:
        _fetch_media(actor, report, progress)
    if report.errors:
        note = f"{name} was refused. Row {report.errors[0].row}: {report.errors[0].message}"
        audit.record(actor, "import", note=note, error_code=Code.INVALID_INPUT)
        return report
    try:
        _save(actor, report.new, name, progress)
    except IntegrityError:  # the same rows were imported at the same moment, as by a double click
        mark_existing(report.entries)
        _save(actor, report.new, name, progress)
    return report


def _fetch_media(actor: Actor, report: Report, progress: Progress) -> None:
    entries = [entry for entry in report.new if any(part.media for part in entry.content.parts)]
    files: dict[tuple[int, str], MediaFile] = {}

    def fetched(entry: Entry, wanted: Media) -> Media:
        if not is_web_address(wanted.sha256):
            return library.media_of(wanted.sha256, wanted.alt_text)
        source = (entry.account.pk, wanted.sha256)
        if source not in files:
            files[source] = library.add_from_url(actor, entry.account, wanted.sha256)
        return Media(files[source].sha256, MediaKind(files[source].kind), wanted.alt_text)

    for done, entry in enumerate(entries):
        progress("Fetching media", done, len(entries))
        parts: list[PartContent] = []
        try:
            for part in entry.content.parts:
                parts.append(replace(part, media=tuple(fetched(entry, each) for each in part.media)))
            entry.content = checked(entry.account, replace(entry.content, parts=tuple(parts)))
        except PostdeskError as error:
            at = len(parts) if len(parts) < len(entry.rows) else error.tweet_index or 0
            report.errors.append(RowError(entry.rows[at], error.message))
            if len(report.errors) == _MOST_FAILED_DOWNLOADS:
                report.notes.append(f"Media below row {entry.rows[0]} was not tried.")
                return
    mark_existing(entries)


def _save(actor: Actor, entries: list[Entry], name: str, progress: Progress) -> None:
    if not entries:
        return
    drafts, parts = Inserts(Draft), Inserts(Part, late="draft_id")
    attachments, records = Inserts(Attachment, late="part_id"), Inserts(AuditLog, late="object_id")
    log, now = [], timezone.now()
    for done, entry in enumerate(entries):
        progress("Saving drafts", done, len(entries))
        account_id, at = entry.account.pk, entry.scheduled_for
        fields = authored_by(actor) | storage.content_fields(account_id, entry.content)
        fields |= {"scheduled_for": at, "due_at": at, "created_at": now, "updated_at": now}
        drafts.add(Draft(account_id=account_id, import_key=entry.key, **fields))
        for index, part in enumerate(entry.content.parts):
            poll = (
                {"poll_options": list(part.poll.options), "poll_minutes": part.poll.minutes}
                if part.poll
                else {}
            )
            parts.add(Part(index=index, text=part.text, **poll))
            for position, each in enumerate(part.media):
                attachments.add(
                    Attachment(position=position, file_id=each.sha256, kind=each.kind, alt_text=each.alt_text)
                )
        note = f"Row {entry.rows[0]} of {name}"
        log.append(audit.unsaved_entry(actor, "import", account_id, note, entry.content))
        records.add(log[-1])

    with transaction.atomic():
        newest = Draft.objects.aggregate(pk=Max("pk"))["pk"] or 0
        drafts.run()
        added = Draft.objects.filter(pk__gt=newest).values_list("account_id", "import_key", "pk")
        ids = {(account_id, key): pk for account_id, key, pk in added}
        made = [(entry, ids[entry.account.pk, entry.key]) for entry in entries]
        parts.run(pk for entry, pk in made for _ in entry.rows)
        attachments.run(_part_of_each_attachment(made, newest))
        records.run(str(pk) for _, pk in made)
        audit.journal_on_commit(log)
        for (entry, pk), record in zip(made, log, strict=True):
            entry.draft_id, record.object_id = pk, str(pk)


def _part_of_each_attachment(made: list[tuple[Entry, int]], newest_before: int) -> list[int]:
    places = [
        (pk, index)
        for entry, pk in made
        for index, part in enumerate(entry.content.parts)
        for _ in part.media
    ]
    rows = Part.objects.filter(draft__gt=newest_before).values_list("draft_id", "index", "pk")
    ids = {(draft_id, index): pk for draft_id, index, pk in rows} if places else {}
    return [ids[place] for place in places]
