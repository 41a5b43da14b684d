"""Keeps an uploaded file between its preview and its import, and a running import's progress."""

import hashlib
import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from social.contract.actors import Actor
from social.contract.errors import invalid
from social.contract.plans import MAX_BYTES
from social.kernel.plans.tables import too_large
from social.workflow.imports.report import Progress, no_progress

_KEPT_SECONDS = 24 * 3600
_PROGRESS_SECONDS = 0.25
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
        _path(actor, token, "upload").write_bytes(data)
    except OSError as error:
        raise invalid(
            f"The file could not be kept ({error.strerror}). Check the data folder's disk."
        ) from None
    return token


def load(actor: Actor, token: str) -> bytes:
    with suppress(OSError):
        data = _path(actor, token, "upload").read_bytes() if _TOKEN.fullmatch(token) else b""
        if hashlib.sha256(data).hexdigest() == token:
            return data
    raise invalid("That upload is no longer here. Choose the file again.")


@contextmanager
def sharing_progress(actor: Actor, token: str) -> Iterator[Progress]:
    """Lets another request, in any process, see how far this one is."""
    if not _TOKEN.fullmatch(token):
        yield no_progress
        return
    path, written_at = _path(actor, token, "progress"), 0.0

    def write(step: str, done: int, total: int) -> None:
        nonlocal written_at
        if not done or time.monotonic() - written_at > _PROGRESS_SECONDS:
            written_at = time.monotonic()
            with suppress(OSError):
                path.write_text(json.dumps({"step": step, "done": done, "total": total}))

    try:
        yield write
    finally:
        path.unlink(missing_ok=True)


def progress_of(actor: Actor, token: str) -> dict[str, Any]:
    """Empty if nothing is running, or at the instant when it is being written."""
    try:
        return (
            dict(json.loads(_path(actor, token, "progress").read_text())) if _TOKEN.fullmatch(token) else {}
        )
    except (OSError, ValueError):
        return {}


def _folder() -> Path:
    folder: Path = settings.POSTDESK_DATA_DIR / "imports"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def _path(actor: Actor, token: str, kind: str) -> Path:
    return _folder() / f"{actor.id}-{token}.{kind}"


def _remove_stale() -> None:
    for path in _folder().iterdir():
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()
