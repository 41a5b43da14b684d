"""A small threaded HTTP/1.1 server that gives faults control of the connection."""

import select
import socket
import threading
import time
from contextlib import suppress
from http.client import HTTPException, parse_headers
from urllib.parse import parse_qsl

from .request import Request

TRICKLE_PAUSE = 0.05


class Connection:
    def __init__(self, client, stopping):
        self._socket = client
        self._stopping = stopping
        self._reader = client.makefile("rb")
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def read_request(self):
        if not self._reader.peek(1):
            return None
        arrived_at = time.time()
        words = self._reader.readline(65536).decode("latin-1").split()
        if len(words) != 3:
            return None
        path, _, query = words[1].partition("?")
        headers = parse_headers(self._reader)
        request = Request(words[0], path, parse_qsl(query, keep_blank_values=True), headers, arrived_at)
        if headers.get("transfer-encoding") == "chunked":
            request.parse_body(b"".join(self._chunks()))
        elif length := int(headers.get("content-length", 0)):
            request.parse_body(self._read(length))
        return request

    def wait(self, seconds):
        if self._stopping.wait(seconds):
            raise ConnectionAbortedError("The server is stopping.")

    def check_client_waits(self):
        poller = select.poll()
        poller.register(self._socket, select.POLLIN)
        if poller.poll(0) and not self._socket.recv(1, socket.MSG_PEEK):
            raise ConnectionResetError("The client has gone.")

    def write(self, data):
        self._socket.sendall(data)

    def trickle(self, data, seconds):
        steps = max(1, min(len(data), round(seconds / TRICKLE_PAUSE)))
        for step in range(steps):
            self.write(data[len(data) * step // steps : len(data) * (step + 1) // steps])
            self.wait(seconds / steps)

    def interrupt(self):
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.interrupt()
        self._reader.close()
        self._socket.close()

    def _read(self, length):
        data = self._reader.read(length)
        if len(data) < length:
            raise ConnectionResetError("The request was cut short.")
        return data

    def _chunks(self):
        while size := int(self._reader.readline().split(b";")[0].strip() or b"0", 16):
            yield self._read(size + 2)[:-2]
        self._read(2)


class Server:
    """Calls `handle(request, connection)` for each request; a false result closes the connection."""

    def __init__(self, handle):
        self._handle = handle
        self._stopping = threading.Event()
        self._connections = set()
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self.address = self._listener.getsockname()
        self._acceptor = threading.Thread(target=self._accept, name="fake-x", daemon=True)
        self._acceptor.start()

    def stop(self):
        if self._stopping.is_set():
            return
        self._stopping.set()
        with suppress(OSError):
            socket.create_connection(self.address).close()  # Wakes accept() on every platform.
        self._acceptor.join()
        self._listener.close()
        for connection in self._connections.copy():
            connection.interrupt()

    def _accept(self):
        while not self._stopping.is_set():
            with suppress(ConnectionError):
                connection = Connection(self._listener.accept()[0], self._stopping)
                self._connections.add(connection)
                threading.Thread(target=self._serve, args=[connection], name="fake-x", daemon=True).start()

    def _serve(self, connection):
        try:
            with suppress(OSError, HTTPException):
                while (request := connection.read_request()) and self._handle(request, connection):
                    if request.headers.get("connection", "").lower() == "close":
                        break
        finally:
            self._connections.discard(connection)
            connection.close()
