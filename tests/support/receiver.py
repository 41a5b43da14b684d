"""A loopback server that receives webhooks."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.loopback import running


class Receiver(ThreadingHTTPServer):
    """Answers with `statuses` in turn, then with 204. While `open` is clear, it keeps callers waiting."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook/a-token"
        self.statuses, self.requests, self.open = [], [], threading.Event()
        self.open.set()

    def types(self):
        return [json.loads(body)["type"] for body, _ in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(
            (self.rfile.read(int(self.headers["Content-Length"])), dict(self.headers))
        )
        self.server.open.wait()
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 204)
        self.send_header("Location", self.server.url)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def receiver(settings):
    settings.POSTDESK_ALLOW_PRIVATE_URLS = True
    with running(Receiver()) as server:
        yield server
        server.open.set()
