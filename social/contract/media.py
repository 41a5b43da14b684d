"""X's limits on media, how a file's first bytes name its type, and what inspection finds."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from social.contract.content import MediaKind
from social.contract.errors import Code, PostdeskError

MB = 1024 * 1024
MAX_IMAGE_BYTES = 5 * MB
MAX_IMAGE_SIDE = 8192
MAX_GIF_BYTES = 15 * MB
# X has been seen to refuse segments of 5 MB, and takes at most 1,000 of them. That binds before its 8 GB do.
SEGMENT_BYTES = 4 * MB
MAX_VIDEO_BYTES = 1000 * SEGMENT_BYTES
MAX_VIDEO_SECONDS = 20 * 60
MAX_PREMIUM_VIDEO_SECONDS = 125 * 60
# The most we read of anything but a video. A photo may shrink to fit once its extras are dropped.
MAX_PHOTO_SOURCE_BYTES = 50 * MB

SUPPORTED = "Supported: JPEG, PNG, WebP, GIF and HEIC images, and MP4, MOV, WebM and MKV video."
SNIFF_BYTES = 64
MATROSKA = "video/webm"  # WebM is a kind of Matroska (MKV), and starts with the same bytes

_SIGNATURES = {
    b"\xff\xd8\xff": "image/jpeg",
    b"\x89PNG\r\n\x1a\n": "image/png",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
    b"BM": "image/bmp",
    b"II*\0": "image/tiff",
    b"MM\0*": "image/tiff",
    b"%PDF": "application/pdf",
    b"\x1a\x45\xdf\xa3": MATROSKA,
}
VIDEO_TYPES = frozenset({"video/mp4", "video/quicktime", MATROSKA})


@dataclass(frozen=True)
class VideoLimits:
    max_bytes: int = MAX_VIDEO_BYTES
    max_seconds: int = MAX_VIDEO_SECONDS

    def excess(self, size: int, seconds: float = 0) -> str:
        """What is wrong with a video of this size and length, or "" if nothing is."""
        if size > self.max_bytes:
            return (
                f"This video is {megabytes(size)}; the limit is {megabytes(self.max_bytes)}. "
                "Shorten it or export it at a lower bit rate."
            )
        if seconds > self.max_seconds:
            return (
                f"This video lasts {math.ceil(seconds * 10) / 10:g} seconds; "
                f"the limit is {self.max_seconds}. "
                "Trim it, or raise the account's video limit if its network allows it longer videos."
            )
        return ""


@dataclass(frozen=True)
class Inspected:
    """A file that X should accept. Every field but `source_sha256` describes the bytes to store and send."""

    path: Path  # the file that was given, if nothing had to change
    sha256: str
    source_sha256: str
    mime: str
    kind: MediaKind
    size: int
    width: int
    height: int
    duration_seconds: float | None = None  # None for a still image
    notes: tuple[str, ...] = ()


# Hears the share of the work that is done, several times a second. Whatever it raises stops the work.
Watcher = Callable[[float], None]


@dataclass(frozen=True)
class Conversion:
    """The work that a video needs before X will accept it."""

    source_sha256: str
    is_heavy: bool  # the picture must be encoded again
    run: Callable[[Watcher], Inspected]


def sniff(head: bytes) -> str:
    """The MIME type that a file's first `SNIFF_BYTES` bytes show, or "" if they show none."""
    if head[4:8] == b"ftyp":
        return _type_of_brands(head[8 : int.from_bytes(head[:4])])
    for signature, mime in _SIGNATURES.items():
        if head.startswith(signature):
            return mime
    if head.startswith(b"RIFF") and head[8:12] == b"WEBP":
        return "image/webp"
    if head[4:8] in (b"moov", b"mdat", b"wide"):  # older QuickTime files have no ftyp box
        return "video/quicktime"
    text = head.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if text.startswith((b"<svg", b"<!doctype svg")):
        return "image/svg+xml"
    if text.startswith((b"<!doctype html", b"<html", b"<head", b"<body", b"<script", b"<meta")):
        return "text/html"
    return ""


def _type_of_brands(listed: bytes) -> str:
    brands = {listed[at : at + 4] for at in range(0, len(listed), 4)}
    if brands & {b"avif", b"avis"}:
        return "image/avif"
    if brands & {b"heic", b"heix", b"heim", b"heis", b"mif1", b"msf1"}:
        return "image/heic"
    return "video/quicktime" if listed.startswith(b"qt  ") else "video/mp4"


def megabytes(size: int) -> str:
    """A size for a message, rounded up so that a file over a limit never reads as equal to it."""
    if size < MB // 10:
        return f"{size:,} bytes"
    return f"{-(-size * 10 // MB) / 10:g} MB"


def unsupported(problem: str) -> PostdeskError:
    return PostdeskError(Code.UNSUPPORTED_MEDIA_TYPE, f"{problem} {SUPPORTED}")


def damaged(format_name: str) -> PostdeskError:
    return unsupported(f"This {format_name} file is cut off or damaged. Export or download it again.")
