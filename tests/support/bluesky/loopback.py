"""What the proxy and the fake share: a small HTTP server on loopback."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


@dataclass
class Request:
    verb: str
    path: str
    headers: dict
    body: bytes

    @property
    def name(self):
        """`putRecord`, for /xrpc/com.atproto.repo.putRecord."""
        return urlsplit(self.path).path.rpartition(".")[2]

    @property
    def query(self):
        return parse_qs(urlsplit(self.path).query)

    def json(self):
        return json.loads(self.body)


@dataclass
class Answer:
    status: int = 200
    body: bytes | dict = field(default_factory=dict)
    headers: dict = field(default_factory=lambda: {"Content-Type": "application/json"})


def refusal(status, error, **headers):
    return Answer(status, {"error": error, "message": error}, {"Content-Type": "application/json", **headers})


class Loopback:
    """A context manager. `answer` returns an `Answer`, or None to hang up."""

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.answer = self.answer
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        size = int(self.headers.get("Content-Length", 0))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, self.rfile.read(size))
        answer = self.server.answer(request) if len(request.body) == size else None
        if answer is None:
            return
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        with suppress(ConnectionError):
            self.send_response_only(answer.status)
            for name, value in {**answer.headers, "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *args):
        pass
