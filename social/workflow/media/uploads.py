"""Makes a media id good at the moment that it is needed."""

import time
from collections.abc import Callable, Iterable
from datetime import datetime

from django.conf import settings
from django.utils import timezone

from social.contract.actors import Actor, system
from social.contract.content import Media
from social.contract.errors import Code, PostdeskError
from social.contract.states import WAITING_TO_GO, State
from social.models import Account, Draft, MediaFile, MediaUpload
from social.workflow import alerts, audit
from social.workflow.drafts import storage, timing
from social.workflow.drafts.moves import Moved, amend, locked_draft
from social.workflow.gateway import access
from social.workflow.locks import after
from social.workflow.media import ledger, transfer
from social.workflow.media.progress import Stage
from social.workflow.media.transfer import Job

# How soon to look again at an upload that another process is making: while waiting, and from the schedule.
_WATCH_SECONDS = 0.2
_RETURN_SECONDS = 5
_LONGEST_NAP_SECONDS = 5
_PREPARE_AGAIN_SECONDS = 120
_ON_ITS_WAY = (*WAITING_TO_GO, State.SENDING)


def ready_id(
    actor: Actor,
    account: Account,
    media: Media,
    *,
    agent_id: int | None,
    wait: bool,
    keep_alive: Callable[[], None],
) -> str:
    """An id that X will take now. Without `wait`, an error with `retry_after_ms` says when to come back."""
    file = MediaFile.objects.get(pk=media.sha256)
    job = Job(actor, account, file, media.alt_text, agent_id, keep_alive)
    upload, _ = complete(job) if wait else advance(job)
    if upload.status != ledger.Status.READY:
        raise PostdeskError(
            Code.MEDIA_UPLOAD_ERROR,
            f"X is still processing “{file}”." if upload.check_at else f"“{file}” is still being uploaded.",
            retryable=True,
            retry_after_ms=round(_seconds_to_wait(upload, _RETURN_SECONDS) * 1000),
        )
    return upload.media_id


def discard(account: Account, media_ids: Iterable[str]) -> None:
    """X refused these ids. They count as expired, so an agent may still name a file by one."""
    now = timezone.now()
    account.uploads.filter(media_id__in=list(media_ids), expires_at__gt=now).update(expires_at=now)


def advance(job: Job, needed_at: datetime | None = None) -> tuple[MediaUpload, bool]:
    """Does what can be done without waiting. Returns the upload, and whether this process worked on it."""
    upload, ours = ledger.take(job.actor, job.account, job.file, job.alt_text, needed_at)
    if ours:
        try:
            transfer.work_on(job, upload)
        except ledger.Overtaken:
            upload.refresh_from_db()
    return upload, ours


def complete(job: Job) -> tuple[MediaUpload, bool]:
    """As `advance`, but waits until the upload is ready."""
    upload, worked = advance(job)
    while upload.status != ledger.Status.READY:
        job.progress.tell(
            Stage.PROCESSING if upload.check_at else Stage.WAITING, upload.progress_percent, 100
        )
        job.keep_alive()
        longest = min(_LONGEST_NAP_SECONDS, settings.POSTDESK_X_TIMEOUT / 2)
        time.sleep(min(_seconds_to_wait(upload, _WATCH_SECONDS), longest))
        upload.refresh_from_db()
        if upload.status == ledger.Status.FAILED and upload.check_at and upload.error != ledger.BROKEN_OFF:
            # Another process heard X's verdict on the file. Sending it again would only cost more.
            raise PostdeskError(Code.MEDIA_UPLOAD_ERROR, upload.error)
        if upload.status != ledger.Status.READY:
            upload, ours = advance(job)
            worked |= ours
    return upload, worked


def prepare(draft_id: int) -> None:
    """Uploads a scheduled draft's media ahead of its time, and sets when to come back."""
    draft = Draft.objects.select_related("account").filter(pk=draft_id).first()
    if draft is None or draft.prepare_at is None or not access.has_keys(draft.account):
        return
    # The task may be late or repeated, and the draft moved to another day meanwhile.
    if (
        draft.state == State.SCHEDULED
        and draft.due_at
        and draft.due_at > timezone.now() + timing.UPLOAD_AHEAD
    ):
        return
    again_at = None
    if draft.state == State.SCHEDULED:
        # A pause may be lifted before the draft's time.
        again_at = after(_PREPARE_AGAIN_SECONDS) if draft.account.paused_at else _upload_ahead(draft)
    # The sweep may have pushed `prepare_at` on again during a long upload; a reschedule changes `due_at`.
    unmoved = Draft.objects.filter(pk=draft.pk, due_at=draft.due_at, content_hash=draft.content_hash)
    unmoved.filter(prepare_at__isnull=False).update(prepare_at=again_at)


def _upload_ahead(draft: Draft) -> datetime | None:
    def still_wanted() -> None:
        waiting = Draft.objects.filter(pk=draft.pk, state__in=_ON_ITS_WAY, content_hash=draft.content_hash)
        if not waiting.filter(account__paused_at=None).exists():
            raise Moved

    storage.load(draft)
    attachments = [each for part in draft.parts.all() if not part.tweet_id for each in part.attachments.all()]
    waits = []
    try:
        for each in attachments:
            job = Job(
                system("worker"), draft.account, each.file, each.alt_text, draft.author_agent_id, still_wanted
            )
            upload, _ = advance(job, draft.due_at)
            if upload.status != ledger.Status.READY:
                waits.append(_seconds_to_wait(upload, _RETURN_SECONDS))
    except Moved:
        return None
    except PostdeskError as error:
        if error.retry_after_ms is not None:
            return after(error.retry_after_ms / 1000)
        if error.code is Code.X_UNAVAILABLE:
            return after(_PREPARE_AGAIN_SECONDS)
        _warn(draft, error)
        return None
    return after(min(waits)) if waits else None


def _warn(seen: Draft, error: PostdeskError) -> None:
    """Staff have until the draft's time to mend it. A pause has had its own alert."""
    with locked_draft(seen.account_id, seen.pk) as draft:
        if (
            draft.state == State.SCHEDULED
            and draft.content_hash == seen.content_hash
            and not draft.account.paused_at
        ):
            reason = (
                f"Its media could not be uploaded ahead of its time. {error.message} "
                "One more try is made at its time; it does not go out without its media."
            )
            amend(draft, reason=audit.storable(reason), error_code=error.code)
            alerts.about(alerts.Kind.FAILED, draft, "may fail: its media could not be uploaded")


def _seconds_to_wait(upload: MediaUpload, if_busy: float) -> float:
    if upload.lease_until or upload.check_at is None:
        return if_busy
    return max(0, (upload.check_at - timezone.now()).total_seconds())
