"""Notices a cluster that runs but does no work, as when a killed process took the queue's lock with it."""

import time
from datetime import datetime

from django.db import Error, connection
from django.utils import timezone

from social.contract.states import RequestState, State
from social.models import ActionRequest, Draft, Heartbeat, MediaUpload
from social.workflow.core import database, heartbeat

# Before its first beat. On a busy machine, a worker that is hurried would never finish starting.
_START_SECONDS = 60


class Watchdog:
    """Times the silence on its own clock, so that a laptop's sleep or a database outage is not blamed."""

    def __init__(self, worker: str) -> None:
        self._beat = Heartbeat.objects.filter(worker=worker).values_list("seen_at", flat=True)
        self._seen: datetime | None = None
        self._quiet_since = time.monotonic()

    def is_stuck(self) -> bool:
        try:
            if (seen := self._beat.first()) == self._seen:
                return self._silent_too_long() and not _anything_in_flight()
            self._seen = seen
        except Error as error:
            connection.close()
            if database.is_lock_error(error):  # a process frozen at the wrong moment shuts out readers too
                return self._silent_too_long()
        self._quiet_since = time.monotonic()
        return False

    def _silent_too_long(self) -> bool:
        allowed = max(heartbeat.stale_after().total_seconds(), 0 if self._seen else _START_SECONDS)
        return time.monotonic() - self._quiet_since > allowed


def _anything_in_flight() -> bool:
    now = timezone.now()
    return (
        Draft.objects.filter(state=State.SENDING, wake_at__gt=now).exists()
        or ActionRequest.objects.filter(state=RequestState.SENDING, wake_at__gt=now).exists()
        or MediaUpload.objects.filter(lease_until__gt=now).exists()
    )
