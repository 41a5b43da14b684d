"""Keeps an uploaded file between its preview and its import."""

import hashlib
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from social.contract.actors import Actor
from social.contract.errors import invalid
from social.contract.plans import MAX_BYTES
from social.kernel.plans.tables import too_large

_KEPT_SECONDS = 24 * 3600
_TOKEN = re.compile(r"[0-9a-f]{32,64}")


def keep(actor: Actor, upload: "UploadedFile[Any]") -> str:
    """The token is the file's hash, so what is confirmed is what was previewed."""
    if (upload.size or 0) > MAX_BYTES:
        raise too_large()
    return keep_bytes(actor, upload.read())


def keep_bytes(actor: Actor, data: bytes) -> str:
    _remove_stale()
    token = hashlib.sha256(data).hexdigest()
    try:
        _path(actor, token).write_bytes(data)
    except OSError as error:
        raise invalid(
            f"The file could not be kept ({error.strerror}). Check the data folder's disk."
        ) from None
    return token


def load(actor: Actor, token: str) -> bytes:
    with suppress(OSError):
        data = _path(actor, token).read_bytes() if _TOKEN.fullmatch(token) else b""
        if hashlib.sha256(data).hexdigest() == token:
            return data
    raise invalid("That upload is no longer here. Choose the file again.")


def folder() -> Path:
    path: Path = settings.POSTDESK_DATA_DIR / "imports"
    path.mkdir(mode=0o700, exist_ok=True)
    return path


def _path(actor: Actor, token: str) -> Path:
    return folder() / f"{actor.id}-{token}.upload"


def _remove_stale() -> None:
    for path in folder().iterdir():
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()
