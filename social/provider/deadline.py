"""A total deadline for HTTP. The timeouts of requests restart with every byte that arrives."""

import os
import socket
import struct
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from requests.adapters import HTTPAdapter

T = TypeVar("T")

# Closing with a linger of zero drops what the kernel has not sent yet.
_DISCARD_UNSENT = struct.pack("hh" if os.name == "nt" else "ii", 1, 0)


class Deadline:
    """Ends an adapter's connections from another thread, and knows whether a request may have left."""

    def __init__(self, seconds: float) -> None:
        self._ends_at = time.monotonic() + seconds
        self._lock = threading.Lock()
        self._sockets: list[socket.socket] = []
        self._closed = False
        self._watched = False
        self._connected = False

    @property
    def remaining(self) -> float:
        return 0.0 if self._closed else max(0.0, self._ends_at - time.monotonic())

    @property
    def nothing_sent(self) -> bool:
        """Final after `close`. It needs proof: a connection that we did not watch gives none."""
        return self._watched and not self._connected

    def watch(self, adapter: HTTPAdapter) -> None:
        """From now on, the adapter's connections carry a request only while there is time."""
        get_pool = adapter.get_connection_with_tls_context

        def get_watched_pool(*args: Any, **kwargs: Any) -> Any:
            self._watched = True
            pool: Any = get_pool(*args, **kwargs)
            pool.ConnectionCls = self._reporting(type(pool).ConnectionCls)
            return pool

        adapter.get_connection_with_tls_context = get_watched_pool  # type: ignore[method-assign]

    def wait_for(self, call: Callable[[], T]) -> T:
        """Run a call in a thread, as a name lookup has no socket to shut. Raises TimeoutError."""
        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(call())
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=run, name="http-request", daemon=True).start()
        return future.result(self.remaining)

    @contextmanager
    def closing_on_time(self) -> Iterator[None]:
        """For a caller that reads in its own thread, and so cannot call `close` when time is up."""
        timer = threading.Timer(self.remaining, self.close, kwargs={"abort": True})
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            self.close(abort=False)

    def close(self, *, abort: bool) -> None:
        """Shut the sockets, which ends any read that waits on them, and admit no more."""
        with self._lock:
            self._closed = True
            while self._sockets:
                with self._sockets.pop() as sock, suppress(OSError):
                    if abort:
                        sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _DISCARD_UNSENT)
                    sock.shutdown(socket.SHUT_RDWR)

    def _reporting(self, connection_class: Any) -> type:
        deadline = self

        class Connection(connection_class):  # type: ignore[misc]
            def connect(self) -> None:
                super().connect()  # includes a proxy's tunnel and the TLS handshake
                deadline._admit(self.sock.fileno())

            def send(self, data: Any) -> None:
                deadline._check()
                super().send(data)

        return Connection

    def _admit(self, descriptor: int) -> None:
        # Under the lock, a connection is either refused or counted before `close` returns.
        with self._lock:
            self._check()
            # A duplicate can shut the connection down without touching the other thread's TLS state.
            self._sockets.append(socket.socket(fileno=socket.dup(descriptor)))
            self._connected = True

    def _check(self) -> None:
        if not self.remaining:
            raise TimeoutError
