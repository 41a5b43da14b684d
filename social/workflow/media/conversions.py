"""Decides when a video is converted: one at a time, not twice, and only while its caller waits."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout

from social.contract.content import MediaKind
from social.contract.errors import MediaTooLarge, PostdeskError
from social.contract.media import Conversion, Inspected, VideoLimits
from social.contract.scratch import write_scratch_file
from social.models import MediaFile
from social.workflow.core import cancellation
from social.workflow.media import store
from social.workflow.media.progress import Progress, Stage

_LOOK_SECONDS = 0.25


def convert(conversion: Conversion, *, scratch: Path, limits: VideoLimits, progress: Progress) -> Inspected:
    def watch(share: float) -> None:
        cancellation.check()
        progress.tell(Stage.CONVERTING, round(share * 100), 100)

    with ExitStack() as turn:
        known = _made_before(conversion.source_sha256, scratch)
        if known is None and conversion.is_heavy:
            turn.enter_context(_taking_turns(progress))
            known = _made_before(conversion.source_sha256, scratch)
        if known is None:
            return conversion.run(watch)
    if excess := limits.excess(known.size):
        raise MediaTooLarge(excess)
    return known


@contextmanager
def _taking_turns(progress: Progress) -> Iterator[None]:
    """Among all the processes that share the data folder, so that memory and cores are left for posting."""
    lock = FileLock(settings.POSTDESK_DATA_DIR / "converting.lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=_LOOK_SECONDS)
        except Timeout:
            cancellation.check()
            progress.tell(Stage.QUEUED)
    try:
        yield
    finally:
        lock.release()


def _made_before(source_sha256: str, scratch: Path) -> Inspected | None:
    """Another PyAV would make other bytes of the same source, and a repeated post would go unnoticed."""
    files = MediaFile.objects.filter(sources__sha256=source_sha256).exclude(pk=source_sha256)
    if (file := files.order_by("-last_added_at").first()) is None:
        return None
    try:
        path = write_scratch_file(store.read_verified(file), scratch)
    except PostdeskError:  # converting again mends a damaged copy
        return None
    measures = file.size, file.width, file.height, file.duration_seconds
    return Inspected(path, file.pk, source_sha256, file.mime, MediaKind.VIDEO, *measures, tuple(file.notes))
