"""Notices a cluster that runs but does no work, as when a killed process took the queue's lock with it."""

import time
from datetime import datetime

from django.db import Error, connection
from django.utils import timezone

from social.contract.states import RequestState, State
from social.models import ActionRequest, Draft, Heartbeat, MediaUpload
from social.workflow.core import heartbeat


class Watchdog:
    """Times the silence on its own clock, so that a laptop's sleep or a database outage is not blamed."""

    def __init__(self, worker: str) -> None:
        self._beat = Heartbeat.objects.filter(worker=worker).values_list("seen_at", flat=True)
        self._seen: datetime | None = None
        self._quiet_since = time.monotonic()

    def is_stuck(self) -> bool:
        try:
            if (seen := self._beat.first()) == self._seen:
                silence = time.monotonic() - self._quiet_since
                return silence > heartbeat.stale_after().total_seconds() and not _anything_in_flight()
            self._seen = seen
        except Error:
            connection.close()
        self._quiet_since = time.monotonic()
        return False


def _anything_in_flight() -> bool:
    now = timezone.now()
    return (
        Draft.objects.filter(state=State.SENDING, wake_at__gt=now).exists()
        or ActionRequest.objects.filter(state=RequestState.SENDING, wake_at__gt=now).exists()
        or MediaUpload.objects.filter(lease_until__gt=now).exists()
    )
