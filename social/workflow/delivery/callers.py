"""The callers in this process that wait to post on an account. Only the first of them asks the database.

Between processes, and against the worker, the account's lock and its one claim decide who sends.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import cast

from django.utils import timezone

from social.workflow.core import cancellation, turns
from social.workflow.core.lines import Line, Place

# Another process cannot wake us, so the first caller looks this often.
_POLL_SECONDS = 0.02
_CANCEL_CHECK_SECONDS = 0.2


@dataclass
class _Lane:
    line: Line = field(default_factory=Line)
    freed: threading.Event = field(default_factory=threading.Event)


_lanes: dict[int, _Lane] = {}


class Caller(Place):
    def __init__(self, lane: _Lane) -> None:
        super().__init__()
        self._lane = lane
        # Drafts that were due by then go first. None once they have stopped moving.
        self.asked_at: datetime | None = timezone.now()

    def note_stall(self) -> None:
        """So that the callers behind this one do not each wait as long again."""
        for place in self._lane.line.places():
            cast(Caller, place).asked_at = None

    def wait_until_first(self) -> None:
        turns.step_aside()
        while not self.is_up.wait(_CANCEL_CHECK_SECONDS):
            cancellation.check()

    def wait_for_change(self) -> None:
        self._lane.freed.wait(_POLL_SECONDS)
        self._lane.freed.clear()


@contextmanager
def in_line(account_id: int) -> Iterator[Caller]:
    lane = _lanes.setdefault(account_id, _Lane())
    lane.line.join(caller := Caller(lane))
    try:
        yield caller
    finally:
        lane.line.leave(caller)


def wake_first(account_id: int) -> None:
    """A send on this account has ended."""
    if lane := _lanes.get(account_id):
        lane.freed.set()
