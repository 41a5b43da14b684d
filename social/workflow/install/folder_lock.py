"""Whether any process has the data folder in use. The system drops the lock however a process ends."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from django.conf import settings

from social.contract.errors import invalid


def join() -> None:
    """For the rest of this process's life. Waits while a restore is under way."""
    _lock(alone=False)


@contextmanager
def alone() -> Iterator[None]:
    try:
        _lock(alone=True)
    except BlockingIOError:
        raise invalid(
            f"Postdesk is running on {settings.POSTDESK_DATA_DIR}. Stop serve, qcluster and run_mcp first."
        ) from None
    try:
        yield
    finally:
        join()


def _lock(*, alone: bool) -> None:
    if sys.platform != "win32":  # where the system itself refuses to move a file that is open
        import fcntl

        descriptor = _open(settings.POSTDESK_DATA_DIR / "in-use.lock")
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)


@cache
def _open(path: Path) -> int:
    return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
