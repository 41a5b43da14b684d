"""Runs the blocking ORM off the event loop, on a bounded number of database connections."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from threading import Event
from typing import Self, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper

from social.workflow.core import turns

MAX_THREADS = 20
_TRUSTED_IDLE_SECONDS = 1

T = TypeVar("T")


class DatabaseThreads:
    """Each thread keeps one connection until `close`. Further calls wait their turn."""

    def __init__(self, size: int | None = None, *, in_turns: bool = False) -> None:
        self._turn = turns.in_turn if in_turns else nullcontext
        self._pool = ThreadPoolExecutor(size or MAX_THREADS, "mcp")
        self._last_used: dict[BaseDatabaseWrapper, float] = {}
        self._unfinished: set[Event] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *problem: object) -> None:
        self.close()

    async def run(self, job: Callable[[], T], cancelled: Event | None = None) -> T:
        """A job runs to its end even if the caller leaves, so a post's id is never lost.

        It learns of that through `cancelled`, and decides for itself whether it can still stop.
        """
        cancelled = cancelled or Event()
        self._unfinished.add(cancelled)
        future = self._pool.submit(self._with_connection, job)
        future.add_done_callback(lambda _: self._unfinished.discard(cancelled))
        try:
            return await asyncio.shield(asyncio.wrap_future(future))
        except asyncio.CancelledError:
            cancelled.set()
            raise

    def close(self) -> None:
        """Cancels the jobs and waits for them. Call it outside the event loop."""
        for cancelled in self._unfinished.copy():
            cancelled.set()
        self._pool.shutdown()
        while self._last_used:
            connection, _ = self._last_used.popitem()
            connection.inc_thread_sharing()
            connection.close()

    def _with_connection(self, job: Callable[[], T]) -> T:
        connection = connections[DEFAULT_DB_ALIAS]
        idle = time.monotonic() - self._last_used.get(connection, 0)
        # The database server may have restarted since.
        in_doubt = connection.errors_occurred or idle > _TRUSTED_IDLE_SECONDS
        if in_doubt and connection.connection is not None and not connection.is_usable():
            connection.close()
        connection.errors_occurred = False
        try:
            with self._turn():
                return job()
        finally:
            self._last_used[connection] = time.monotonic()
