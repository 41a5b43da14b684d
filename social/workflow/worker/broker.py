"""django-q2's own scheduler is up to 30 s late, so the broker sweeps for due work as it polls."""

import gc
import logging
import time
from importlib import import_module
from typing import Any

from django.conf import settings
from django.db import connection
from django_q.brokers.orm import ORM
from django_q.conf import Conf
from django_q.tasks import async_task

from social.workflow.feeds import polling
from social.workflow.inbox import fetching
from social.workflow.worker import sweep, tasks
from social.workflow.worker.couriers import Couriers
from social.workflow.worker.side_thread import SideThread
from social.workflow.worker.upload_slots import UploadSlots

log = logging.getLogger(__name__)

_SCHEDULES_POLL_SECONDS = 5
_WEBHOOKS_POLL_SECONDS = 0.5
# While nothing falls due this soon, we look no sooner. Only a post that is approved for now can wait so long.
_QUIET_POLL_SECONDS = 0.25
# An account's next draft can go only when the last has gone, so for a while after a task we look sooner.
_BUSY_POLL_SECONDS, _BUSY_FOR_SECONDS = 0.025, 1


def preload() -> None:
    """Call it before the cluster forks: what is loaded now is shared by its processes, and delays no post."""
    for module in ("social.provider.x", "cryptography.fernet"):
        import_module(module)
    gc.collect()
    gc.freeze()  # or each process's collector would copy every page by writing to it


class _Handover:
    """Takes tasks for this cluster alone, which has the keys for them. Their rows' leases cover a loss."""

    list_key = "handover"

    def __init__(self) -> None:
        self.tasks: list[tuple[int, str]] = []

    def enqueue(self, payload: str) -> None:
        self.tasks.append((0, payload))  # no queue row, so nothing to acknowledge


class SweepingBroker(ORM):  # type: ignore[misc]
    """The only tasks in the queue's table are those that django-q2's schedules put there."""

    def __init__(self, list_key: str | None = None) -> None:
        super().__init__(list_key)
        self._next_beat = self._next_table_poll = self._next_webhook_poll = self._busy_until = 0.0
        self._couriers = Couriers()
        self._feed_reader = SideThread("feeds", polling.due, polling.poll_due)
        self._inbox = SideThread("mentions", fetching.due, fetching.fetch_due)

    def dequeue(self) -> Any:
        handover, now, pause = _Handover(), time.monotonic(), Conf.POLL
        is_busy = now < self._busy_until  # the pause is short then, whatever lies ahead
        try:
            if now >= self._next_beat:
                self._next_beat = now + settings.POSTDESK_HEARTBEAT_SECONDS
                async_task(sweep.task_name(tasks.beat), broker=handover)
            if not is_busy and not sweep.anything_due(within_seconds=_QUIET_POLL_SECONDS):
                pause = _QUIET_POLL_SECONDS
            elif not sweep.anything_due():
                pause = _BUSY_POLL_SECONDS  # it is about to be
            else:
                sweep.sweep(handover, Conf.WORKERS, UploadSlots(handover.tasks, Conf.WORKERS))
                if handover.tasks:
                    self._busy_until = time.monotonic() + _BUSY_FOR_SECONDS
            if now >= self._next_table_poll:
                self._next_table_poll = now + _SCHEDULES_POLL_SECONDS
                self._feed_reader.start_if_due()
                self._inbox.start_if_due()
                if self.queue_size():
                    handover.tasks += super().dequeue() or []
            # Posts are handed over first, unless they would keep the webhooks waiting for long.
            if now >= self._next_webhook_poll + (_WEBHOOKS_POLL_SECONDS if handover.tasks else 0):
                self._next_webhook_poll = now + _WEBHOOKS_POLL_SECONDS
                self._couriers.start_due()
        except Exception:
            # An exception that reached django-q2 would stall the queue for ten seconds.
            log.exception("The sweep failed, and will run again")
            connection.close()
            time.sleep(1)
        if not handover.tasks:
            time.sleep(_BUSY_POLL_SECONDS if is_busy else pause)
        return handover.tasks
