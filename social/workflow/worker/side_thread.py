"""Runs slow reads in a thread beside the sweep, so that a silent server takes no worker from the posts."""

import logging
from collections.abc import Callable
from threading import Thread
from typing import Any

from django.db import connection
from django.db.models import QuerySet

log = logging.getLogger(__name__)


class SideThread:
    """One thread, while a row is due. If it is cut off, a later one finishes its work."""

    def __init__(self, name: str, due: Callable[[], QuerySet[Any]], work: Callable[[], object]) -> None:
        self._name, self._due, self._work = name, due, work
        self._thread: Thread | None = None

    def start_if_due(self) -> None:
        if not (self._thread and self._thread.is_alive()) and self._due().exists():
            self._thread = Thread(target=self._run, name=self._name, daemon=True)
            self._thread.start()

    def _run(self) -> None:
        try:
            self._work()
        except Exception:
            log.exception("Reading %s failed, and will be tried again", self._name)
        finally:
            connection.close()
