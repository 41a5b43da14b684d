"""One connection that another thread can cut, and that knows whether a request may have crossed it."""

import os
import socket
import ssl
import struct
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from requests.adapters import HTTPAdapter
from requests.utils import DEFAULT_CA_BUNDLE_PATH
from urllib3.util import create_urllib3_context

# Closing with a linger of zero drops what the kernel has not sent yet.
_DISCARD_UNSENT = struct.pack("hh" if os.name == "nt" else "ii", 1, 0)


class Line:
    def __init__(self, timeout: float) -> None:
        self._deadline = time.monotonic() + timeout
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None
        self._closed = False
        self._watched = False
        self._connected = False

    @property
    def nothing_sent(self) -> bool:
        """Final once the line is closed. It needs proof: a connection that we did not watch gives none."""
        return self._watched and not self._connected

    def seconds_left(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    def check_open(self) -> None:
        if self._closed or not self.seconds_left():
            raise TimeoutError

    def watch(self) -> None:
        self._watched = True

    def hold(self, sock: socket.socket) -> None:
        with self._lock:
            self.check_open()
            # TLS takes the original over; a duplicate can still shut the connection down.
            self._socket = sock.dup()

    def mark_connected(self) -> None:
        with self._lock:
            self.check_open()
            self._connected = True

    def close(self, *, abort: bool) -> None:
        with self._lock:
            self._closed = True
            if self._socket is None:
                return
            with self._socket, suppress(OSError):
                if abort:
                    self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _DISCARD_UNSENT)
                self._socket.shutdown(socket.SHUT_RDWR)


class LineAdapter(HTTPAdapter):
    """Sends one request over `line`."""

    def __init__(self, line: Line) -> None:
        super().__init__(pool_connections=1, pool_maxsize=1, max_retries=0)
        self._line = line

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        self._line.watch()
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
        pool.ConnectionCls = _reporting_to(self._line, pool.ConnectionCls)
        return pool

    def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> Any:
        host, options = super().build_connection_pool_key_attributes(*args, **kwargs)
        if host["scheme"] != "https":
            return host, options
        bundle = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")
        return host, {**options, "ssl_context": _tls_context(bundle or DEFAULT_CA_BUNDLE_PATH)}

    def cert_verify(self, *args: Any, **kwargs: Any) -> None:
        """The shared context verifies. The inherited method would load every certificate into it again."""


@cache
def _tls_context(bundle: str) -> ssl.SSLContext:
    context = create_urllib3_context(cert_reqs=ssl.CERT_REQUIRED)
    if Path(bundle).is_dir():
        context.load_verify_locations(capath=bundle)
    else:
        context.load_verify_locations(cafile=bundle)
    return context


def _reporting_to(line: Line, connection_class: Any) -> type:
    class Connection(connection_class):  # type: ignore[misc]
        def _new_conn(self) -> socket.socket:
            sock: socket.socket = super()._new_conn()
            try:
                line.hold(sock)
            except OSError:
                sock.close()
                raise
            return sock

        def connect(self) -> None:
            super().connect()  # includes a proxy's tunnel and the TLS handshake
            line.mark_connected()

        def send(self, data: Any) -> None:
            line.check_open()
            super().send(data)

    return Connection
