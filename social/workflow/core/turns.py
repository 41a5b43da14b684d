"""Has the server work on one request at a time, in order of arrival.

Python runs one thread at a time anyway, and changes thread at every row that SQLite returns. With twenty at
work, the one that has the write lock or is sending a post gets a twentieth of the time, and all wait for it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.db import connection

from social.workflow.core.lines import Line, Place

# A request that takes longer carries on, beside the next one.
_requests = Line(longest_turn=0.5)
_place: ContextVar[Place | None] = ContextVar("place", default=None)


@contextmanager
def in_turn() -> Iterator[None]:
    """With PostgreSQL nobody waits, since one request can work while another's query runs."""
    token = _place.set(_requests.take_turn() if connection.vendor == "sqlite" else None)
    try:
        yield
    finally:
        step_aside()
        _place.reset(token)


def step_aside() -> None:
    """Lets the next request start. Call it before waiting for a network, or for another sender."""
    if place := _place.get():
        _requests.leave(place)
