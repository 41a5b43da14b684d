"""Our copy of each file, kept through Django's storage API alone."""

import hashlib
import re
import secrets
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import F
from django.utils import timezone

from social.contract.errors import Code, PostdeskError
from social.contract.media import MB, Inspected
from social.contract.scratch import not_saved, reason_of
from social.models import MediaFile
from social.workflow.core.audit import storable

_OUR_FOLDER = re.compile(r"[0-9a-f]{2}")
_OUR_NAME = re.compile(r"[0-9a-f]{64}-[0-9a-f]{8}\.\w+")
_EXTENSIONS = {"image/jpeg": "jpg", "video/quicktime": "mov"}

if TYPE_CHECKING:
    _BinaryFile = File[bytes]
else:
    _BinaryFile = File


class _ScratchFile(_BinaryFile):
    def temporary_file_path(self) -> str:
        """Lets a storage on the same disk move the file instead of copying it."""
        return str(self.name)


def keep(inspected: Inspected, name: str) -> MediaFile:
    """Stores the bytes unless a sound copy is there already. It may use the scratch file up.

    If what the file came for is then refused, call `removal.take_back` once for each call of this.
    """
    rows = MediaFile.objects.filter(pk=inspected.sha256)
    # The update comes first: from then on the upkeep leaves the row alone.
    added = {"last_added_at": timezone.now(), "times_added": F("times_added") + 1}
    known = rows.first() if rows.update(**added) else None
    if known and _is_sound(known):
        return known
    stored_as = _save(inspected)
    try:
        if known:
            if rows.filter(stored_as=known.stored_as).update(stored_as=stored_as):
                remove(known.stored_as)
        else:
            MediaFile.objects.bulk_create([_row(inspected, name, stored_as)], ignore_conflicts=True)
        file = rows.get()
    except Exception:
        if not rows.filter(stored_as=stored_as).exists():
            remove(stored_as)
        raise
    if file.stored_as != stored_as:  # another process stored the same bytes first
        remove(stored_as)
        if not known:
            rows.update(**added)
    return file


def extension(mime: str) -> str:
    return _EXTENSIONS.get(mime) or mime.partition("/")[2]


def require_present(file: MediaFile) -> None:
    """A quick look, which spares paying for an upload that cannot be finished."""
    try:
        whole = default_storage.size(file.stored_as) == file.size
    except OSError as error:
        raise _unreadable(file, error) from error
    if not whole:
        raise _lost(file)


def read(file: MediaFile, start: int, length: int, piece_size: int = MB) -> Generator[bytes, None, None]:
    try:
        with default_storage.open(file.stored_as) as stored:
            stored.seek(start)
            while length and (piece := stored.read(min(piece_size, length))):
                length -= len(piece)
                yield piece
    except OSError as error:
        raise _unreadable(file, error) from error
    if length:
        raise _lost(file)


def read_verified(file: MediaFile, piece_size: int = MB) -> Generator[bytes, None, None]:
    """The whole file. Its last piece is withheld unless all the pieces match its SHA-256."""
    digest, left = hashlib.sha256(), file.size
    for piece in read(file, 0, file.size, piece_size):
        digest.update(piece)
        left -= len(piece)
        if not left and digest.hexdigest() != file.sha256:
            raise _lost(file)
        yield piece


def remove(stored_as: str) -> None:
    with suppress(OSError):  # the upkeep finds it later
        default_storage.delete(stored_as)


def stored_names() -> Iterator[str]:
    """Every file in storage that is named as we name ours."""
    try:
        folders, _ = default_storage.listdir("")
    except FileNotFoundError:
        return
    for folder in filter(_OUR_FOLDER.fullmatch, folders):
        for name in filter(_OUR_NAME.fullmatch, default_storage.listdir(folder)[1]):
            yield f"{folder}/{name}"


def _is_sound(file: MediaFile) -> bool:
    try:
        require_present(file)
        for _ in read_verified(file):
            pass
    except PostdeskError:
        return False
    return True


def _save(inspected: Inspected) -> str:
    # The random part means that no two processes ever write, or clean up, the same name.
    name = f"{inspected.sha256[:2]}/{inspected.sha256}-{secrets.token_hex(4)}.{extension(inspected.mime)}"
    try:
        with inspected.path.open("rb") as source:
            return default_storage.save(name, _ScratchFile(source))
    except BaseException as error:
        remove(name)
        if isinstance(error, OSError):
            raise not_saved(error, "the media storage") from error
        raise


def _row(inspected: Inspected, name: str, stored_as: str) -> MediaFile:
    return MediaFile(
        sha256=inspected.sha256,
        stored_as=stored_as,
        name=storable(name)[:200],
        mime=inspected.mime,
        kind=inspected.kind,
        size=inspected.size,
        width=inspected.width,
        height=inspected.height,
        duration_seconds=inspected.duration_seconds,
        notes=list(inspected.notes),
    )


def _unreadable(file: MediaFile, error: OSError) -> PostdeskError:
    """An outage has the code that makes a draft wait and try again."""
    if isinstance(error, FileNotFoundError):
        return _lost(file)
    return PostdeskError(
        Code.X_UNAVAILABLE,
        f"Postdesk's media storage could not be read for “{file}”: {reason_of(error)}.",
        retryable=True,
    )


def _lost(file: MediaFile) -> PostdeskError:
    return PostdeskError(
        Code.FILE_READ_ERROR,
        f"Postdesk's copy of “{file}” is missing or damaged. Add the same file again, which mends it.",
    )
