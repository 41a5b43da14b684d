"""Lets a caller that has cancelled, or has gone, stop work that has not been attempted yet."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

from social.contract.errors import Code, PostdeskError
from social.models import Draft

_cancelled: ContextVar[Event | None] = ContextVar("cancelled", default=None)
# Set when this process begins to shut down, which must not wait for calls that only wait.
stopping = Event()


@contextmanager
def watching(cancelled: Event | None) -> Iterator[None]:
    """The work inside it stops at its next check, once another thread has set `cancelled`."""
    token = _cancelled.set(cancelled)
    try:
        yield
    finally:
        _cancelled.reset(token)


def check() -> None:
    """Call it only where nothing can have been posted or changed on X."""
    if (cancelled := _cancelled.get()) and cancelled.is_set():
        message = "The call was cancelled, or its client left, before its turn. Repeat it if it is wanted."
        raise PostdeskError(Code.API_ERROR, message, retryable=True)


def check_draft(draft: Draft) -> None:
    """A thread that has begun is finished, and a scheduled draft does not depend on any caller."""
    if draft.immediate and not draft.begun:
        check()
