"""Reads feeds in a thread beside the sweep, so that a slow site takes no worker from the posts."""

import logging
from threading import Thread

from django.db import connection

from social.workflow.feeds import polling

log = logging.getLogger(__name__)


class FeedReader:
    """One thread, while a feed is due. If it is cut off, the next poll finishes its work."""

    def __init__(self) -> None:
        self._thread: Thread | None = None

    def start_if_due(self) -> None:
        if not (self._thread and self._thread.is_alive()) and polling.due().exists():
            self._thread = Thread(target=_read, name="feeds", daemon=True)
            self._thread.start()


def _read() -> None:
    try:
        polling.poll_due()
    except Exception:
        log.exception("Reading feeds failed, and will be tried again")
    finally:
        connection.close()
