"""Fetches a checked plan's media, then writes its drafts in one transaction."""

from dataclasses import replace

from django.db import IntegrityError, transaction

from social.contract.actors import Actor
from social.contract.content import Media, MediaKind, PartContent
from social.contract.errors import Code, PostdeskError
from social.contract.plans import DateOrder, RowError
from social.kernel.memo import remembering
from social.models import Draft, MediaFile
from social.workflow.core import audit
from social.workflow.core.authorship import authored_by
from social.workflow.drafts import storage
from social.workflow.drafts.preflight import checked
from social.workflow.imports.preview import (
    Entry,
    Progress,
    Report,
    check,
    is_web_address,
    mark_existing,
    no_progress,
)
from social.workflow.media import library, removal

# Past this many, the cause is likely the same for every file, and waiting for the rest helps nobody.
_MOST_FAILED_DOWNLOADS = 20
_BATCH = 500


def import_file(
    actor: Actor,
    data: bytes,
    name: str,
    handle: str = "",
    order: DateOrder | None = None,
    progress: Progress = no_progress,
) -> Report:
    """If the report has errors, no draft was made."""
    with audit.recording_refusals(actor, "import"):
        report = check(actor, data, handle, order, progress, may_ask_x=True)
    files: dict[tuple[int, str], MediaFile] = {}
    with removal.taking_back_if_refused(actor, files.values()):
        if not report.errors:
            _fetch_media(actor, report, files, progress)
    if report.errors:
        removal.take_back(actor, files.values())
        note = f"{name} was refused. Row {report.errors[0].row}: {report.errors[0].message}"
        audit.record(actor, "import", note=note, error_code=Code.INVALID_INPUT)
        return report
    with remembering():
        for entry in report.new:  # before the transaction, which keeps other writers waiting
            storage.hashes(entry.account.pk, entry.content)
        try:
            _save(actor, report.new, name, progress)
        except IntegrityError:  # the same rows were imported at the same moment, as by a double click
            mark_existing(report.entries)
            _save(actor, report.new, name, progress)
    return report


def _fetch_media(
    actor: Actor, report: Report, files: dict[tuple[int, str], MediaFile], progress: Progress
) -> None:
    entries = [entry for entry in report.new if any(part.media for part in entry.content.parts)]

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


@transaction.atomic
def _save(actor: Actor, entries: list[Entry], name: str, progress: Progress) -> None:
    for start in range(0, len(entries), _BATCH):
        progress("Saving drafts", start, len(entries))
        made = [(_draft(actor, entry), entry) for entry in entries[start : start + _BATCH]]
        Draft.objects.bulk_create(draft for draft, _ in made)
        storage.add_parts(
            (draft, index, part) for draft, entry in made for index, part in enumerate(entry.content.parts)
        )
        notes = ((draft, entry.content, f"Row {entry.rows[0]} of {name}") for draft, entry in made)
        audit.record_new_drafts(actor, "import", notes)
        for draft, entry in made:
            entry.draft_id = draft.pk


def _draft(actor: Actor, entry: Entry) -> Draft:
    fields = authored_by(actor) | storage.content_fields(entry.account.pk, entry.content)
    at = entry.scheduled_for
    return Draft(account=entry.account, import_key=entry.key, scheduled_for=at, due_at=at, **fields)
