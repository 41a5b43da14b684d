"""Fetches a checked plan's media, then writes its drafts and updates those that it corrects."""

from contextlib import suppress
from dataclasses import replace

from django.db import IntegrityError

from social.contract.actors import Actor
from social.contract.content import Media, MediaKind, PartContent
from social.contract.errors import Code, PostdeskError
from social.contract.plans import Choices, DateOrder, RowError
from social.kernel.memo import remembering
from social.kernel.plans.cells import is_web_address
from social.models import MediaFile
from social.workflow.core import audit
from social.workflow.drafts import resolving, writing
from social.workflow.drafts.moves import amend, locked_with_group, visible_draft
from social.workflow.drafts.preflight import checked
from social.workflow.imports import mappings, staging
from social.workflow.imports.earlier import can_update, mark_existing
from social.workflow.imports.preview import check
from social.workflow.imports.report import Entry, Progress, Report, no_progress, some
from social.workflow.media import library, removal

# Past this many, the cause is likely the same for every file, and waiting for the rest helps nobody.
_MOST_FAILED_DOWNLOADS = 20
_UPDATES_IN_A_ROW = 25


def import_file(
    actor: Actor,
    data: bytes,
    name: str,
    handle: str = "",
    order: DateOrder | None = None,
    progress: Progress = no_progress,
    *,
    choices: Choices | None = None,
) -> Report:
    """If the report has errors, no draft was made, unless the good rows alone were asked for."""
    in_part = choices is not None and choices.good_rows_only
    with audit.recording_refusals(actor, "import"):
        report = check(actor, data, handle, order, progress, may_ask_x=True, choices=choices)
    files: dict[tuple[int, str], MediaFile] = {}
    with removal.taking_back_if_refused(actor, files.values()):
        if in_part or not report.errors:
            _fetch_media(actor, report, files, progress)
        if in_part or not report.errors:
            _resolve(actor, report, progress)
    if report.errors and not (in_part and report.to_save):
        removal.take_back(actor, files.values())
        note = f"{name} was refused. Row {report.errors[0].row}: {report.errors[0].message}"
        audit.record(actor, "import", note=note, error_code=Code.INVALID_INPUT)
        return report
    try:
        staging.add_drafts(actor, report.new, name, progress)
    except IntegrityError:  # the same rows were imported at the same moment, as by a double click
        mark_existing(report.new)
        staging.add_drafts(actor, report.new, name, progress)
    _update_all(actor, report, name, progress)
    if report.errors:
        kept = {
            media.sha256 for entry in report.to_save for part in entry.content.parts for media in part.media
        }
        removal.take_back(actor, [file for file in files.values() if file.sha256 not in kept])
    mappings.remember(report)
    report.is_saved = True
    return report


def _fetch_media(
    actor: Actor, report: Report, files: dict[tuple[int, str], MediaFile], progress: Progress
) -> None:
    entries = [entry for entry in report.to_save if any(part.media for part in entry.content.parts)]

    def fetched(entry: Entry, wanted: Media) -> Media:
        if not is_web_address(wanted.sha256):
            return library.media_of(wanted.sha256, wanted.alt_text)
        source = (entry.account.pk, wanted.sha256)
        if source not in files:
            files[source] = library.add_from_url(actor, entry.account, wanted.sha256)
        return Media(files[source].sha256, MediaKind(files[source].kind), wanted.alt_text)

    errors_before = len(report.errors)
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
            if len(report.errors) == errors_before + _MOST_FAILED_DOWNLOADS:
                untried = "Its media was not tried, since so many files before it failed."
                report.errors += [RowError(each.rows[0], untried) for each in entries[done + 1 :]]
                break
    mark_existing([entry for entry in entries if not entry.updates])


@remembering()  # so each link and handle is looked up once
def _resolve(actor: Actor, report: Report, progress: Progress) -> None:
    entries = [entry for entry in report.new if resolving.is_needed(entry.account)]
    for done, entry in enumerate(entries):
        progress("Looking up links and mentions", done, len(entries))
        try:
            entry.content = resolving.resolved(actor, entry.account, entry.content)
        except PostdeskError as error:
            report.errors.append(RowError(entry.rows[0], error.message))


def _update_all(actor: Actor, report: Report, name: str, progress: Progress) -> None:
    """One at a time, as edits are. Importing the file again finishes what a crash cut short."""
    entries = report.updated
    for done, entry in enumerate(entries):
        progress("Updating drafts", done, len(entries))
        if done and not done % _UPDATES_IN_A_ROW:
            staging.give_way()
        entry.exists = not _update(actor, entry, name)
    if missed := [entry.rows[0] for entry in entries if entry.exists]:
        report.notes.append(f"Rows that were skipped, as their drafts changed meanwhile: {some(missed)}.")


@remembering()
def _update(actor: Actor, entry: Entry, name: str) -> bool:
    assert entry.earlier
    with suppress(PostdeskError):  # what is lacking then stops the draft from being submitted
        resolving.resolved(actor, entry.account, entry.content)
    with locked_with_group(visible_draft(actor, entry.earlier.draft_id)) as draft:
        if not can_update(actor, draft) or draft.content_hash != entry.earlier.content_hash:
            return False
        fields = staging.plan_fields(entry)
        if not entry.tags:  # a file without tags takes none away
            del fields["tag_lines"]
        if draft.import_key == entry.key:  # only its tags differ, so edits made since then stay
            fields = {"tag_lines": fields["tag_lines"]}
        else:
            draft = writing.edit(actor, draft.pk, entry.content)
        amend(draft, import_key=entry.key, **fields)
        audit.record(actor, "import", draft, note=f"Updated from row {entry.rows[0]} of {name}")
    entry.draft_id = draft.pk
    return True
