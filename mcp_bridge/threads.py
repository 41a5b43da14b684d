"""Runs the blocking ORM off the event loop, on a bounded number of database connections."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Self, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper

MAX_THREADS = 20
_TRUSTED_IDLE_SECONDS = 1

T = TypeVar("T")


class DatabaseThreads:
    """Each thread keeps one connection until `close`. Further calls wait their turn."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(MAX_THREADS, "mcp")
        self._last_used: dict[BaseDatabaseWrapper, float] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *problem: object) -> None:
        self.close()

    async def run(self, job: Callable[[], T]) -> T:
        """A job that has begun runs to its end even if the caller leaves, so a post's id is never lost."""
        return await asyncio.wrap_future(self._pool.submit(partial(self._with_connection, job)))

    def close(self) -> None:
        """Waits for the jobs that have begun. Call it outside the event loop."""
        self._pool.shutdown(cancel_futures=True)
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
            return job()
        finally:
            self._last_used[connection] = time.monotonic()
