"""Makes a media id good at the moment that it is needed."""

import time
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

from django.conf import settings
from django.utils import timezone

from social.contract.actors import Actor
from social.contract.content import Media
from social.contract.errors import Code, PostdeskError
from social.contract.networks import Can
from social.models import Account, MediaFile, MediaUpload
from social.workflow.media import ledger, transfer
from social.workflow.media.progress import Stage
from social.workflow.media.transfer import Job

# How soon to look again at an upload that another process is making: while waiting, and from the schedule.
_WATCH_SECONDS = 0.2
_RETURN_SECONDS = 5
_LONGEST_NAP_SECONDS = 5


def ready_id(
    actor: Actor,
    account: Account,
    media: Media,
    *,
    agent_id: int | None,
    wait: bool,
    keep_alive: Callable[[], None],
    sensitive: bool = False,
) -> str:
    """An id that X will take now. Without `wait`, an error with `retry_after_ms` says when to come back."""
    file = MediaFile.objects.get(pk=media.sha256)
    job = Job(actor, account, file, media.alt_text, agent_id, keep_alive, sensitive=sensitive)
    upload, _ = complete(job) if wait else advance(job)
    if upload.status != ledger.Status.READY:
        raise PostdeskError(
            Code.MEDIA_UPLOAD_ERROR,
            f"{account.net.label} is still processing “{file}”."
            if upload.check_at
            else f"“{file}” is still being uploaded.",
            retryable=True,
            retry_after_ms=round(seconds_to_wait(upload) * 1000),
        )
    return upload.media_id


def discard(account: Account, media_ids: Iterable[str]) -> None:
    """X refused these ids. They count as expired, so an agent may still name a file by one."""
    now = timezone.now()
    account.uploads.filter(media_id__in=list(media_ids), expires_at__gt=now).update(expires_at=now)


def use_up(account: Account, media_ids: Sequence[str]) -> None:
    """They are going out with a post. Where an id serves one post, the next gets an upload of its own."""
    if media_ids and not account.net.can(Can.REUSABLE_UPLOADS):
        discard(account, media_ids)


def are_used_up(account: Account, media_ids: Sequence[str]) -> bool:
    if not media_ids or account.net.can(Can.REUSABLE_UPLOADS):
        return False
    usable = account.uploads.filter(media_id__in=media_ids, expires_at__gt=timezone.now())
    return not set(media_ids) <= set(usable.values_list("media_id", flat=True))


def advance(job: Job, needed_at: datetime | None = None) -> tuple[MediaUpload, bool]:
    """Does what can be done without waiting. Returns the upload, and whether this process worked on it."""
    upload, ours = ledger.take(
        job.actor, job.account, job.file, job.alt_text, needed_at, sensitive=job.sensitive
    )
    if ours:
        try:
            transfer.work_on(job, upload)
        except ledger.Overtaken:
            upload.refresh_from_db()
        except transfer.Forgotten:
            return advance(job, needed_at)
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
        time.sleep(min(seconds_to_wait(upload, _WATCH_SECONDS), longest))
        upload.refresh_from_db()
        if upload.status == ledger.Status.FAILED and upload.check_at and upload.error != ledger.BROKEN_OFF:
            # Another process heard X's verdict on the file. Sending it again would only cost more.
            raise PostdeskError(Code.MEDIA_UPLOAD_ERROR, upload.error)
        if upload.status != ledger.Status.READY:
            upload, ours = advance(job)
            worked |= ours
    return upload, worked


def seconds_to_wait(upload: MediaUpload, if_busy: float = _RETURN_SECONDS) -> float:
    if upload.lease_until or upload.check_at is None:
        return if_busy
    return max(0, (upload.check_at - timezone.now()).total_seconds())
