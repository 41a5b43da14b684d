"""django-q2's own scheduler is up to 30 s late, so the broker sweeps for due work as it polls."""

import logging
import time
from typing import Any

from django.conf import settings
from django.db import connection
from django_q.brokers.orm import ORM
from django_q.conf import Conf
from django_q.tasks import async_task

from social.workflow.worker import sweep, tasks

log = logging.getLogger(__name__)


class _Direct:
    """Stands in for the broker, for a task that this cluster and no other must run."""

    list_key = "direct"

    def __init__(self) -> None:
        self.tasks: list[tuple[int, str]] = []

    def enqueue(self, payload: str) -> None:
        self.tasks.append((0, payload))  # no row, so nothing to acknowledge


class SweepingBroker(ORM):  # type: ignore[misc]
    def __init__(self, list_key: str | None = None) -> None:
        super().__init__(list_key)
        self._next_beat = 0.0

    def dequeue(self) -> Any:
        if time.monotonic() >= self._next_beat:
            self._next_beat = time.monotonic() + settings.POSTDESK_HEARTBEAT_SECONDS
            direct = _Direct()
            async_task(sweep.task_name(tasks.beat), broker=direct)
            return direct.tasks
        try:
            if sweep.anything_due():
                sweep.sweep(self)
                return super().dequeue()
        except Exception:
            # An exception that reached django-q2 would stall the queue for ten seconds.
            log.exception("The sweep failed, and will run again")
            connection.close()
            time.sleep(1)
        time.sleep(Conf.POLL)
        return None
