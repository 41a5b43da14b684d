"""Where a file comes from, and its inspection on the way in."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path, PurePath
from urllib.parse import unquote, urlsplit

from django.conf import settings

from social.contract.media import MAX_PHOTO_SOURCE_BYTES, MB, Inspected, VideoLimits
from social.contract.scratch import not_saved
from social.kernel.media import inspect_media
from social.provider import sources
from social.workflow.core import turns
from social.workflow.media import conversions, quota
from social.workflow.media.progress import Progress, Stage

# A download may take this long, and a second more for each piece of this size that arrives.
DOWNLOAD_SECONDS = 600
DOWNLOAD_BYTES_PER_SECOND = MB // 2


@dataclass(frozen=True)
class Source:
    name: str
    # Takes a scratch folder and `max_bytes`, and gives our own copy of the bytes.
    fetch: Callable[..., Path]


def from_chunks(name: str, chunks: Iterable[bytes], size: int | None = None) -> Source:
    return Source(name, partial(sources.from_chunks, chunks, size=size, admit=quota.admit_video))


def from_path(file_path: str) -> Source:
    fetch = partial(
        sources.from_path, file_path, roots=settings.POSTDESK_MEDIA_ROOTS, admit=quota.admit_video
    )
    return Source(PurePath(file_path).name, fetch)


def from_base64(data: str) -> Source:
    return Source("", partial(sources.from_base64, data, admit=quota.admit_video))


def from_url(url: str, progress: Progress) -> Source:
    from social.provider import download

    fetch = partial(
        download.from_url,
        url,
        allow_private=settings.POSTDESK_ALLOW_PRIVATE_URLS,
        deadline_seconds=DOWNLOAD_SECONDS,
        bytes_per_second=DOWNLOAD_BYTES_PER_SECOND,
        progress=partial(progress.tell, Stage.DOWNLOADING),
        admit=quota.admit_video,
    )
    return Source(_name_in(url), fetch)


def most_bytes(limits: VideoLimits) -> int:
    """Of a file whose kind is not known yet."""
    return max(limits.max_bytes, MAX_PHOTO_SOURCE_BYTES)


@contextmanager
def inspected(source: Source, limits: VideoLimits, progress: Progress) -> Iterator[Inspected]:
    """Its path is good until the block ends."""
    turns.step_aside()
    with scratch_folder() as folder:
        path = source.fetch(folder, max_bytes=most_bytes(limits))
        convert = partial(conversions.convert, scratch=folder, limits=limits, progress=progress)
        found = inspect_media(path, folder, video_limits=limits, convert=convert)
        quota.admit(found)
        yield found


def _name_in(url: str) -> str:
    """The last piece of the path alone, since the rest may hold a password or a token."""
    try:
        return unquote(urlsplit(url.strip()).path.rpartition("/")[2])
    except ValueError:  # the download says what is wrong with it
        return ""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Inspection needs a real path, which storage may not have. It is removed on the way out."""
    try:
        _scratch_root().mkdir(mode=0o700, exist_ok=True)
        path = Path(tempfile.mkdtemp(dir=_scratch_root()))
    except OSError as error:
        raise not_saved(error) from error
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


def remove_stray_folders(before: datetime) -> None:
    """Removes the folders that killed processes left."""
    for path in _scratch_root().glob("*"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < before.timestamp():
                shutil.rmtree(path, ignore_errors=True)


def _scratch_root() -> Path:
    return settings.POSTDESK_DATA_DIR / "scratch"
