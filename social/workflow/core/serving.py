"""Whether a web server runs on this installation. The system drops the lock however a process ends."""

import os
import sys

from django.conf import settings
from django.db import connection


def announce() -> None:
    """For the rest of this process's life."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(_open(), fcntl.LOCK_SH)


def is_surely_down() -> bool:
    elsewhere = settings.POSTDESK_PUBLIC_URL and connection.vendor != "sqlite"  # on another machine, perhaps
    if sys.platform == "win32" or elsewhere:
        return False
    import fcntl

    descriptor = _open()
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    finally:
        os.close(descriptor)
    return True


def _open() -> int:
    return os.open(settings.POSTDESK_DATA_DIR / "serving.lock", os.O_RDWR | os.O_CREAT, 0o600)
