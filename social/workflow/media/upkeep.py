"""The daily clearing of what is no longer needed."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, Min, OuterRef, Q
from django.utils import timezone

from social.contract.actors import system
from social.models import AuditLog, MediaFile, MediaUpload
from social.workflow.core import audit
from social.workflow.media import intake, library, removal, store

KEEP_UPLOADS = timedelta(days=30)
# No download takes this long, so anything older was left by a process that died.
_STRAY_AFTER = timedelta(days=1)
# A stored file with no row may also be what is left of the days that a restored backup lacks.
_KEEP_UNRECORDED = timedelta(days=30)


def remove_unused() -> None:
    now = timezone.now()
    _remove_uploads(now)
    unsent = MediaFile.objects.filter(~Exists(MediaUpload.objects.filter(file=OuterRef("pk"))))
    removal.remove_unused(system("upkeep"), unsent.filter(last_added_at__lt=now - library.GRACE))
    intake.remove_stray_folders(now - _STRAY_AFTER)
    _remove_unrecorded(now - _KEEP_UNRECORDED)  # last, since it alone fails if the storage is out of reach


@transaction.atomic
def _remove_uploads(now: datetime) -> None:
    usable = Q(status=MediaUpload.Status.READY, expires_at__gt=now)
    count, _ = MediaUpload.objects.filter(created_at__lt=now - KEEP_UPLOADS).exclude(usable).delete()
    if count:
        audit.record(system("upkeep"), "remove_uploads", note=f"Expired or failed uploads removed: {count}")


def _remove_unrecorded(before: datetime) -> None:
    """Files older than this database are spared: DATABASE_URL may have been pointed at an empty one."""
    since = AuditLog.objects.aggregate(first=Min("at"))["first"] or before
    recorded = set(MediaFile.objects.values_list("stored_as", flat=True))
    for name in store.stored_names():
        with suppress(FileNotFoundError):
            if name not in recorded and since < default_storage.get_modified_time(name) < before:
                store.remove(name)
