"""The daily clearing of what is no longer needed."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.db.models import Exists, Min, OuterRef, Q
from django.utils import timezone

from social.contract.actors import system
from social.models import Attachment, AuditLog, MediaFile, MediaUpload
from social.workflow.core import audit
from social.workflow.media import intake, library, store

KEEP_UPLOADS = timedelta(days=30)
# No download takes this long, so anything older was left by a process that died.
_STRAY_AFTER = timedelta(days=1)
# A stored file with no row may also be what is left of the days that a restored backup lacks.
_KEEP_UNRECORDED = timedelta(days=30)


def remove_unused() -> None:
    now = timezone.now()
    _remove_uploads(now)
    _remove_files(now - library.GRACE)
    intake.remove_stray_folders(now - _STRAY_AFTER)
    _remove_unrecorded(now - _KEEP_UNRECORDED)  # last, since it alone fails if the storage is out of reach


@transaction.atomic
def _remove_uploads(now: datetime) -> None:
    usable = Q(status=MediaUpload.Status.READY, expires_at__gt=now)
    count, _ = MediaUpload.objects.filter(created_at__lt=now - KEEP_UPLOADS).exclude(usable).delete()
    if count:
        audit.record(system("upkeep"), "remove_uploads", note=f"Expired or failed uploads removed: {count}")


def _remove_files(before: datetime) -> None:
    unused = MediaFile.objects.filter(
        ~Exists(Attachment.objects.filter(file=OuterRef("pk"))),
        ~Exists(MediaUpload.objects.filter(file=OuterRef("pk"))),
        last_added_at__lt=before,
    )
    for sha256 in list(unused.values_list("pk", flat=True)):
        # Asked again under the row's lock: whoever attaches a file first renews `last_added_at`.
        with suppress(IntegrityError):
            with transaction.atomic():
                file = unused.filter(pk=sha256).select_for_update().first()
                if file is None:
                    continue
                audit.record(system("upkeep"), "remove_media", file, note=str(file))
                file.delete()
            store.remove(file.stored_as)


def _remove_unrecorded(before: datetime) -> None:
    """Files older than this database are spared: DATABASE_URL may have been pointed at an empty one."""
    since = AuditLog.objects.aggregate(first=Min("at"))["first"] or before
    recorded = set(MediaFile.objects.values_list("stored_as", flat=True))
    for name in store.stored_names():
        with suppress(FileNotFoundError):
            if name not in recorded and since < default_storage.get_modified_time(name) < before:
                store.remove(name)
