"""Lets one request see how far another has come, in any process. The page makes up a token for that."""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings

from social.contract.actors import Actor

_QUIET_SECONDS = 0.25
_STRAY_AFTER_SECONDS = 24 * 3600
_TOKEN = re.compile(r"[0-9a-f]{32,64}")


@contextmanager
def sharing_progress(actor: Actor, token: str) -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function that takes what is being done, how far it is, and out of how much."""
    if not _TOKEN.fullmatch(token):
        yield lambda step, done, total: None
        return
    path, written_at = _path(actor, token), 0.0
    path.parent.mkdir(mode=0o700, exist_ok=True)
    _remove_strays(path.parent)

    def write(step: str, done: int, total: int) -> None:
        nonlocal written_at
        if not done or time.monotonic() - written_at > _QUIET_SECONDS:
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
        return dict(json.loads(_path(actor, token).read_text())) if _TOKEN.fullmatch(token) else {}
    except (OSError, ValueError):
        return {}


def _path(actor: Actor, token: str) -> Path:
    folder: Path = settings.POSTDESK_DATA_DIR / "progress"
    return folder / f"{actor.id}-{token}.json"


def _remove_strays(folder: Path) -> None:
    """Those that killed processes left."""
    for path in folder.iterdir():
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - _STRAY_AFTER_SECONDS:
                path.unlink()
