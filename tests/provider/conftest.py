import socket
import threading
from contextlib import suppress

import pytest
import responses

from social.provider.x import XProvider
from tests.provider.support import API, KEYS
from tests.support.fake_x import FakeX


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    for scheme in ("http", "https", "all", "no"):
        monkeypatch.delenv(f"{scheme}_proxy", raising=False)
        monkeypatch.delenv(f"{scheme}_proxy".upper(), raising=False)


@pytest.fixture
def observed():
    return []


@pytest.fixture
def connect(observed):
    def build(base_url, auth=KEYS, timeout=20):
        return XProvider(auth, base_url=base_url, timeout=timeout, observe=observed.append)

    return build


@pytest.fixture
def http():
    with responses.RequestsMock() as mock:
        yield mock


@pytest.fixture
def mocked(connect, http):
    return connect(API)


@pytest.fixture
def serve():
    """Starts a loopback server that hands each connection to a function, and gives its host and port."""
    listeners = []

    def accept(listener, handle):
        while True:
            try:
                connection, _ = listener.accept()
            except OSError:
                return
            with connection, suppress(OSError):
                connection.settimeout(20)
                handle(connection)

    def start(handle):
        listener = socket.create_server(("127.0.0.1", 0))
        listeners.append(listener)
        threading.Thread(target=accept, args=(listener, handle), daemon=True).start()
        return f"127.0.0.1:{listener.getsockname()[1]}"

    yield start
    for listener in listeners:
        with listener, suppress(OSError):
            listener.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def fake():
    with FakeX() as server:
        yield server
