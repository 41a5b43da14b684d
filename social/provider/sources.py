"""Puts a caller's bytes in a file of our own, whole or not at all. `download` does the same for a URL."""

import base64
import os
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from social.contract.errors import Code, MediaTooLarge, PostdeskError, invalid
from social.contract.media import MB, SNIFF_BYTES, VIDEO_TYPES, megabytes, sniff
from social.contract.scratch import write_scratch_file

# Should a pipe or a link take the file's place after our checks, opening it neither blocks nor follows.
_OPEN_FLAGS = getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOFOLLOW", 0)
_STANDARD_BASE64 = str.maketrans("-_", "+/", " \t\r\n")

# Hears a video's size before the video is written, and may refuse it. A photo may yet shrink.
Admit = Callable[[int], None]


def from_chunks(
    chunks: Iterable[bytes],
    scratch: Path,
    *,
    max_bytes: int,
    size: int | None = None,
    admit: Admit | None = None,
) -> Path:
    check_size(size or 0, max_bytes)
    return write_scratch_file(_capped(admitted(chunks, size, admit), max_bytes), scratch)


def from_path(
    file_path: str, scratch: Path, *, roots: Sequence[Path], max_bytes: int, admit: Admit | None = None
) -> Path:
    """Copy a file, so that later changes to it alter nothing. Empty `roots` allow any folder."""
    return from_chunks(_read(file_path, roots, max_bytes, admit), scratch, max_bytes=max_bytes)


def from_base64(data: str, scratch: Path, *, max_bytes: int, admit: Admit | None = None) -> Path:
    """Takes plain or URL-safe base64, with or without line breaks, padding and a `data:` prefix."""
    data = data.strip()
    if data[:5].lower() == "data:":
        header, _, data = data.partition(",")
        if not header.lower().endswith(";base64"):
            raise invalid("data_base64 is a data: URL without base64. Send data:<type>;base64,<bytes>.")
    digits = data.translate(_STANDARD_BASE64).rstrip("=")
    return from_chunks(_decoded(digits), scratch, max_bytes=max_bytes, size=len(digits) * 3 // 4, admit=admit)


def admitted(chunks: Iterable[bytes], size: int | None, admit: Admit | None) -> Iterator[bytes]:
    head = b""
    for chunk in chunks:
        if size and admit and len(head) < SNIFF_BYTES:
            head += chunk[: SNIFF_BYTES - len(head)]
            if len(head) == SNIFF_BYTES and sniff(head) in VIDEO_TYPES:
                admit(size)
        yield chunk


def check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise MediaTooLarge(f"The file is over the limit of {megabytes(max_bytes)}. Use a smaller one.")


def _capped(chunks: Iterable[bytes], max_bytes: int) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        check_size(size, max_bytes)
        yield chunk


def _decoded(digits: str) -> Iterator[bytes]:
    for at in range(0, len(digits), MB):
        piece = digits[at : at + MB]
        try:
            yield base64.b64decode(piece + "=" * (-len(piece) % 4), validate=True)
        except ValueError:
            raise invalid("data_base64 is not valid base64. Encode the whole file and send that.") from None


def _read(file_path: str, roots: Sequence[Path], max_bytes: int, admit: Admit | None) -> Iterator[bytes]:
    try:
        path = _allowed_path(file_path, roots)
        _check_regular(file_path, path.stat())
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | _OPEN_FLAGS)) as file:
            opened = os.fstat(file.fileno())
            _check_regular(file_path, opened)
            if not os.path.samestat(opened, _allowed_path(file_path, roots).stat()):
                raise _unreadable(file_path, "it was replaced while being opened. Try again.")
            check_size(opened.st_size, max_bytes)
            yield from admitted(iter(lambda: file.read(MB), b""), opened.st_size, admit)
    except FileNotFoundError:
        raise _unreadable(
            file_path, "there is no such file. Give its full path on the machine that runs Postdesk."
        ) from None
    except OSError as error:
        raise _unreadable(file_path, f"{error.strerror}. Check the path and its permissions.") from error
    except (ValueError, RuntimeError):  # a null byte, or ~ of an unknown user
        raise _unreadable(file_path, "that is not a valid path. Give the file's full path.") from None


def _allowed_path(file_path: str, roots: Sequence[Path]) -> Path:
    path = _real(Path(file_path))
    if roots and not any(path.is_relative_to(_real(root)) for root in roots):
        raise _unreadable(
            file_path, "it leads outside POSTDESK_MEDIA_ROOTS. Put the file in one of those folders."
        )
    return path


def _real(path: Path) -> Path:
    return path.expanduser().resolve()


def _check_regular(file_path: str, status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        what = "a folder" if stat.S_ISDIR(status.st_mode) else "a device, pipe or socket"
        raise _unreadable(file_path, f"it is {what}. Name an image or video file.")


def _unreadable(file_path: str, reason: str) -> PostdeskError:
    return PostdeskError(Code.FILE_READ_ERROR, f"Cannot read {file_path[:300]!r}: {reason}")
