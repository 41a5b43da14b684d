"""Local folders for files on their way in. Inspection needs a real path, which storage may not have."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from django.conf import settings

from social.contract.scratch import not_saved


@contextmanager
def folder() -> Iterator[Path]:
    """Removed on the way out, with all that is in it."""
    try:
        _root().mkdir(mode=0o700, exist_ok=True)
        path = Path(tempfile.mkdtemp(dir=_root()))
    except OSError as error:
        raise not_saved(error) from error
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)


def remove_strays(before: datetime) -> None:
    """Removes the folders that killed processes left."""
    for path in _root().glob("*"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < before.timestamp():
                shutil.rmtree(path, ignore_errors=True)


def _root() -> Path:
    return settings.POSTDESK_DATA_DIR / "scratch"
