"""Where a file comes from, and its inspection on the way in."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from urllib.parse import unquote, urlsplit

from django.conf import settings

from social.contract.media import MAX_PHOTO_SOURCE_BYTES, Inspected
from social.kernel.media import inspect_media
from social.models import Account
from social.provider import sources
from social.workflow.media import scratch
from social.workflow.media.limits import video_limits
from social.workflow.media.progress import Progress, Stage

DOWNLOAD_SECONDS = 600


@dataclass(frozen=True)
class Source:
    name: str
    # Takes a scratch folder and `max_bytes`, and gives our own copy of the bytes.
    fetch: Callable[..., Path]


def from_chunks(name: str, chunks: Iterable[bytes]) -> Source:
    return Source(name, partial(sources.from_chunks, chunks))


def from_path(file_path: str) -> Source:
    fetch = partial(sources.from_path, file_path, roots=settings.POSTDESK_MEDIA_ROOTS)
    return Source(PurePath(file_path).name, fetch)


def from_base64(data: str) -> Source:
    return Source("", partial(sources.from_base64, data))


def from_url(url: str, progress: Progress) -> Source:
    from social.provider import download

    fetch = partial(
        download.from_url,
        url,
        allow_private=settings.POSTDESK_ALLOW_PRIVATE_URLS,
        deadline_seconds=DOWNLOAD_SECONDS,
        progress=partial(progress.tell, Stage.DOWNLOADING),
    )
    return Source(_name_in(url), fetch)


@contextmanager
def inspected(source: Source, account: Account, *, scale_to_fit: bool) -> Iterator[Inspected]:
    """Its path is good until the block ends. The account may be unsaved."""
    limits = video_limits(account)
    with scratch.folder() as folder:
        path = source.fetch(folder, max_bytes=max(limits.max_bytes, MAX_PHOTO_SOURCE_BYTES))
        yield inspect_media(path, folder, video_limits=limits, scale_to_fit=scale_to_fit)


def _name_in(url: str) -> str:
    """The last piece of the path alone, since the rest may hold a password or a token."""
    try:
        return unquote(urlsplit(url.strip()).path.rpartition("/")[2])
    except ValueError:  # the download says what is wrong with it
        return ""
