"""Finds what a file is and hands it to the inspector for that type."""

import hashlib
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from social.contract.errors import Code, MediaTooLarge, PostdeskError
from social.contract.media import (
    MAX_GIF_BYTES,
    MAX_PHOTO_SOURCE_BYTES,
    SNIFF_BYTES,
    VIDEO_TYPES,
    Conversion,
    Inspected,
    VideoLimits,
    megabytes,
    sniff,
    unsupported,
)
from social.contract.networks import Limits
from social.contract.scratch import write_scratch_file

_IMAGE_TYPES = frozenset({"image/jpeg", "image/png", "image/webp", "image/gif", "image/heic"})
_REFUSED = {
    "image/bmp": "This is a BMP image. Save it as PNG or JPEG.",
    "image/tiff": "This is a TIFF or camera raw image. Save it as PNG or JPEG.",
    "image/avif": "This is an AVIF image. Save it as PNG or JPEG.",
    "image/svg+xml": "This is an SVG drawing. Export it as PNG.",
    "application/pdf": "This is a PDF document. Export the page as PNG.",
    "text/html": "This is a web page (HTML). Save the image or video itself.",
}


@cache
def _picture_thread(process_id: int) -> ThreadPoolExecutor:
    """One picture may take the whole budget. A lock would not do: malloc keeps freed memory for each thread.

    A forked process has none of its parent's threads, so it gets its own.
    """
    return ThreadPoolExecutor(1, thread_name_prefix="pictures")


def _at_once(conversion: Conversion) -> Inspected:
    return conversion.run(lambda share: None)


def inspect_media(
    path: Path,
    scratch: Path,
    *,
    video_limits: VideoLimits,
    convert: Callable[[Conversion], Inspected] = _at_once,
) -> Inspected:
    """Make a file fit, or refuse it. `path` never changes: a changed copy goes into `scratch`."""
    try:
        mime = _type_of(path)
        if mime in VIDEO_TYPES:
            from social.kernel.media.video import inspect_video

            return inspect_video(path, mime, scratch, video_limits, convert)
        return _picture_thread(os.getpid()).submit(_inspect_image, path, mime, scratch).result()
    except OSError as error:
        raise _unreadable(error) from error


def fit_picture(path: Path, scratch: Path, limits: Limits) -> Inspected:
    """A still picture within a network's limits, drawn anew."""
    try:
        return (
            _picture_thread(os.getpid())
            .submit(_inspect_image, path, _type_of(path), scratch, limits)
            .result()
        )
    except OSError as error:
        raise _unreadable(error) from error


def _inspect_image(path: Path, mime: str, scratch: Path, limits: Limits | None = None) -> Inspected:
    from social.kernel.media.images import prepare_image, shrink_image

    source = _read_image(path, mime)
    image = prepare_image(source, mime)
    if limits:
        image = shrink_image(image, limits)
    return Inspected(
        path=path if image.data == source else write_scratch_file([image.data], scratch),
        sha256=hashlib.sha256(image.data).hexdigest(),
        source_sha256=hashlib.sha256(source).hexdigest(),
        mime=image.mime,
        kind=image.kind,
        size=len(image.data),
        width=image.size[0],
        height=image.size[1],
        duration_seconds=image.seconds,
        notes=image.notes,
    )


def make_thumbnail(path: Path) -> bytes:
    """A small WebP of an inspected image, or of a GIF's first frame."""
    from social.kernel.media.pixels import thumbnail

    try:
        mime = _type_of(path)
        if mime in VIDEO_TYPES:
            raise unsupported("A video has no thumbnail.")
        return _picture_thread(os.getpid()).submit(lambda: thumbnail(_read_image(path, mime), mime)).result()
    except OSError as error:
        raise _unreadable(error) from error


def _type_of(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(SNIFF_BYTES)
    if not head:
        raise unsupported("The file is empty. Export or download it again.")
    return sniff(head)


def _read_image(path: Path, mime: str) -> bytes:
    if mime not in _IMAGE_TYPES:
        raise unsupported(_REFUSED.get(mime, "This file is not an image or a video that can be posted."))
    size = path.stat().st_size
    if mime == "image/gif" and size > MAX_GIF_BYTES:
        raise MediaTooLarge(
            f"This GIF is {megabytes(size)}; the limit is {megabytes(MAX_GIF_BYTES)}. "
            "Shorten it, or post it as an MP4 video."
        )
    if size > MAX_PHOTO_SOURCE_BYTES:
        raise MediaTooLarge(
            f"This image is {megabytes(size)}; the limit is {megabytes(MAX_PHOTO_SOURCE_BYTES)}. "
            "Export it smaller."
        )
    return path.read_bytes()


def _unreadable(error: OSError) -> PostdeskError:
    return PostdeskError(Code.FILE_READ_ERROR, f"The file could not be read: {error.strerror}. Add it again.")
