"""The rows that track uploads. A process works on one only while it holds the row's lease."""

import hashlib
from dataclasses import asdict
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.utils import timezone

from social.contract.actors import Actor
from social.contract.content import Media, MediaKind
from social.contract.errors import Code, PostdeskError
from social.contract.prices import Item
from social.kernel.pricing import upload_price
from social.models import Account, MediaFile, MediaUpload
from social.workflow.core import audit
from social.workflow.core.locks import lease_end, locked_account
from social.workflow.gateway import spend
from social.workflow.media.limits import Plan

Status = MediaUpload.Status
UNFINISHED = (Status.PENDING, Status.UPLOADING)
NEAR_EXPIRY = timedelta(minutes=10)
# How an upload can stand, beyond the statuses that are stored.
PROCESSING, EXPIRED = "processing", "expired"
BROKEN_OFF = "The upload was broken off before it ended."


class Overtaken(Exception):
    """Our lease ran out, and another process has taken the upload over."""


def take(
    actor: Actor,
    account: Account,
    file: MediaFile,
    alt_text: str,
    needed_at: datetime | None = None,
    *,
    sensitive: bool = False,
) -> tuple[MediaUpload, bool]:
    """The upload that will serve, and whether it is now this process's turn to work on it.

    X's warning belongs to the media id, so marked and unmarked posts never share an upload.
    """
    alt_hash = hashlib.sha256(alt_text.encode()).hexdigest()
    same = MediaUpload.objects.filter(account=account, file=file, alt_hash=alt_hash, sensitive=sensitive)
    with locked_account(account.pk):
        now = timezone.now()
        good_until = max(now, needed_at or now) + NEAR_EXPIRY
        # Locked first, so that an upload that ends just now is found by one of the two queries.
        upload = same.filter(status__in=UNFINISHED).select_for_update().first()
        if ready := same.filter(status=Status.READY, expires_at__gt=good_until).order_by("pk").last():
            return ready, False
        if upload and is_abandoned(upload):
            fail(actor, upload, PostdeskError(Code.MEDIA_UPLOAD_ERROR, BROKEN_OFF), step=True)
        elif upload:
            if _is_leased(upload) or (upload.check_at and upload.check_at > now):
                return upload, False
            renew(upload)
            return upload, True
        fields = asdict(Plan.of(file.kind, file.size, account.net)) | {
            "alt_text": alt_text,
            "alt_hash": alt_hash,
            "sensitive": sensitive,
        }
        return MediaUpload.objects.create(account=account, file=file, lease_until=lease_end(), **fields), True


def renew(upload: MediaUpload, **changes: Any) -> None:
    _change(upload, lease_until=lease_end(), **changes)


def release(upload: MediaUpload, **changes: Any) -> None:
    """Any process may carry on: with the next segment, or from `check_at` if X has them all."""
    _change(upload, lease_until=None, **changes)


@transaction.atomic
def finish(actor: Actor, upload: MediaUpload, *, step: bool = False) -> None:
    _change(upload, status=Status.READY, lease_until=None, check_at=None, progress_percent=100)
    record(actor, "upload", upload, cost=price(upload), step=step)


@transaction.atomic
def fail(actor: Actor, upload: MediaUpload, error: PostdeskError, *, step: bool = False) -> None:
    _change(upload, status=Status.FAILED, lease_until=None, error=audit.storable(error.message))
    cost = spend.prices(upload.account)[Item.MEDIA_UPLOAD] if upload.media_id else Decimal(0)
    record(actor, "upload", upload, cost=cost, note=error.message, error_code=error.code, step=step)


def record(actor: Actor, verb: str, upload: MediaUpload, **details: Any) -> None:
    parameters = {"file_hash": upload.file_id, "media_id": upload.media_id, "strategy": upload.strategy}
    audit.record(actor, verb, upload, parameters=parameters, **details)


def price(upload: MediaUpload) -> Decimal:
    media = Media("", MediaKind.IMAGE, upload.alt_text)  # every kind costs the same
    return upload_price(media, spend.prices(upload.account), sensitive=upload.sensitive)


def is_abandoned(upload: MediaUpload) -> bool:
    """Nobody is working on it, and nobody can carry it on."""
    can_go_on = bool(upload.media_id or upload.check_at) and seconds_left(upload) > 0
    return upload.status in UNFINISHED and not _is_leased(upload) and not can_go_on


def seconds_left(upload: MediaUpload) -> int:
    return max(0, round((upload.expires_at - timezone.now()).total_seconds())) if upload.expires_at else 0


def detailed_status(upload: MediaUpload) -> str:
    """Its status, told more finely. An abandoned upload has failed."""
    if is_abandoned(upload):
        return Status.FAILED.value
    if upload.status == Status.READY and not seconds_left(upload):
        return EXPIRED
    return PROCESSING if upload.status == Status.UPLOADING and upload.check_at else str(upload.status)


def problem(upload: MediaUpload) -> str:
    return BROKEN_OFF if is_abandoned(upload) else upload.error


def _is_leased(upload: MediaUpload) -> bool:
    return upload.lease_until is not None and upload.lease_until > timezone.now()


def _change(upload: MediaUpload, **changes: Any) -> None:
    """The end of the lease doubles as its token."""
    ours = MediaUpload.objects.filter(pk=upload.pk, status=upload.status, lease_until=upload.lease_until)
    if not ours.update(**changes):
        raise Overtaken
    for name, value in changes.items():
        setattr(upload, name, value)
