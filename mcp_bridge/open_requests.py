"""Learns when an HTTP caller stops waiting. Stateless and answering in JSON, the SDK does not tell us."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event

from starlette.types import Receive

RequestId = int | str | None

_REPORTING_TOOLS = ("upload_media", "x_upload_media", "twitter_upload_media")


@dataclass(frozen=True)
class Envelope:
    request_id: RequestId = None
    cancels: RequestId = None
    wants_progress: bool = False

    @classmethod
    def of(cls, body: bytes) -> "Envelope":
        """The SDK answers whatever is malformed."""
        try:
            message = json.loads(body)
        except ValueError:
            return cls()
        match message:
            case {"method": "notifications/cancelled", "params": {"requestId": int() | str() as target}}:
                return cls(cancels=target)
            case {"id": int() | str() as request_id, "params": {"_meta": {"progressToken": _}, "name": name}}:
                return cls(request_id, wants_progress=name in _REPORTING_TOOLS)
            case {"id": int() | str() as request_id}:
                return cls(request_id)
        return cls()


class OpenRequests:
    def __init__(self) -> None:
        self._open: dict[Event, tuple[int, RequestId]] = {}

    @contextmanager
    def watching(self, agent_id: int, envelope: Envelope, receive: Receive) -> Iterator[Event]:
        """Gives the event that says that this request is cancelled. Its body must have been read."""
        if envelope.cancels is not None:
            self._cancel(agent_id, envelope.cancels)
        cancelled = Event()
        self._open[cancelled] = (agent_id, envelope.request_id)
        watcher = asyncio.create_task(_until_closed(receive, cancelled))
        try:
            yield cancelled
        finally:
            watcher.cancel()
            del self._open[cancelled]

    def _cancel(self, agent_id: int, request_id: RequestId) -> None:
        """Clients that share a token may use the same id, and then nothing says whose call is meant."""
        meant = [event for event, key in self._open.items() if key == (agent_id, request_id)]
        if len(meant) == 1:
            meant[0].set()


async def _until_closed(receive: Receive, cancelled: Event) -> None:
    await receive()  # after the body, the only message is that of a disconnect
    cancelled.set()
