"""A total deadline for a requests session. Its own timeouts restart with every byte that arrives."""

import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, Self, TypeVar

import requests
from requests.adapters import HTTPAdapter

T = TypeVar("T")


class Cutoff:
    """Shuts the session's sockets when time is up, which ends any read that waits on them."""

    def __init__(self, session: requests.Session, seconds: float) -> None:
        self._ends_at = time.monotonic() + seconds
        self._timer = threading.Timer(seconds, self._cut)
        self._timer.daemon = True
        self._lock = threading.Lock()
        self._sockets: list[socket.socket] = []
        self._is_cut = False
        for adapter in session.adapters.values():
            if isinstance(adapter, HTTPAdapter):
                manager = adapter.poolmanager
                manager.pool_classes_by_scheme = {
                    scheme: self._watched(pool) for scheme, pool in manager.pool_classes_by_scheme.items()
                }

    def __enter__(self) -> Self:
        self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        self._cut()

    @property
    def remaining(self) -> float:
        return 0 if self._is_cut else max(0, self._ends_at - time.monotonic())

    def wait_for(self, call: Callable[[], T]) -> T:
        """Run a call that may hang before it has a socket, as a name lookup can. Raises TimeoutError."""
        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(call())
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return future.result(self.remaining)

    def _watched(self, pool: Any) -> type:
        watch = self._watch

        class Connection(pool.ConnectionCls):  # type: ignore[misc]
            def _new_conn(self) -> socket.socket:
                return watch(super()._new_conn())

        return type(pool.__name__, (pool,), {"ConnectionCls": Connection})

    def _watch(self, connection: socket.socket) -> socket.socket:
        with self._lock:
            if self._is_cut:
                connection.close()
                raise TimeoutError
            self._sockets.append(connection.dup())  # TLS takes over the original
        return connection

    def _cut(self) -> None:
        with self._lock:
            self._is_cut = True
            while self._sockets:
                with self._sockets.pop() as connection, suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
