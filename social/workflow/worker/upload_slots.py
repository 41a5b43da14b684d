"""Keeps uploads from taking all of a cluster's processes, so that one is free for a post that is due.

A task that uploads has a ticket: a row in the queue's table, which django-q2 deletes when the task ends.
"""

from django.conf import settings
from django.db.models import Exists, OuterRef
from django.utils import timezone
from django_q.models import OrmQ

from social.models import Attachment, Draft, MediaUpload
from social.workflow.core.locks import after
from social.workflow.media import ledger

_PREFIX = "uploading:"
# With no upload under way, a ticket of this age belongs to a process that died.
_LOST_AFTER_SECONDS = 10


class UploadSlots:
    """A broker, as far as `async_task` needs one. It lives for one sweep."""

    list_key = "handover"

    def __init__(self, tasks: list[tuple[int, str]], workers: int) -> None:
        self._tasks, self._workers = tasks, workers
        self._key = _PREFIX + settings.POSTDESK_PROCESS_NAME[-80:]  # the column is short

    def is_free(self, *, for_due_post: bool) -> bool:
        """Uploading ahead also leaves room for a due post that has yet to upload."""
        most = max(self._workers - 1, 2) if for_due_post else max(self._workers - 2, 1)
        lost = OrmQ.objects.filter(key__startswith=_PREFIX, lock__lt=after(-_LOST_AFTER_SECONDS))
        if lost.exists() and not MediaUpload.objects.filter(lease_until__gt=timezone.now()).exists():
            lost.delete()
        return bool(OrmQ.objects.filter(key=self._key).count() < most)

    def enqueue(self, payload: str) -> None:
        ticket = OrmQ.objects.create(key=self._key, payload="", lock=timezone.now())
        self._tasks.append((ticket.pk, payload))


def must_upload(draft: Draft) -> bool:
    unsent = Attachment.objects.filter(part__draft=draft, part__tweet_id="")
    if not unsent.exists():  # the usual case, and a far cheaper query to build
        return False
    ready = MediaUpload.objects.filter(
        account=draft.account_id,
        file=OuterRef("file"),
        alt_text=OuterRef("alt_text"),
        status=ledger.Status.READY,
        expires_at__gt=timezone.now(),
    )
    return unsent.filter(~Exists(ready)).exists()
