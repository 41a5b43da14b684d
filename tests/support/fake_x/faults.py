"""Ways for a call to go wrong. `stored` says whether X acted on the request all the same."""

import json
import threading
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from typing import Any


@dataclass(frozen=True)
class Answer:
    """A response. A dict or list is sent as JSON, text as HTML and None as an empty body."""

    status: int
    body: Any = None
    headers: dict | None = None
    stored: bool = False

    def after_storing(self):
        """The same answer, given although X did act on the request."""
        return replace(self, stored=True)

    def with_headers(self, defaults):
        return replace(self, headers={**defaults, **self._own_headers()})

    def play(self, exchange):
        if self.stored:
            exchange.process()
        exchange.send(self)

    def encode(self):
        """The head and the body, as they go on the wire."""
        headers = {}
        body = self.body or b""
        if isinstance(self.body, dict | list):
            body = json.dumps(self.body, ensure_ascii=False).encode(errors="backslashreplace")
            headers["content-type"] = "application/json; charset=utf-8"
        elif isinstance(body, str):
            body = body.encode()
            headers["content-type"] = "text/html; charset=utf-8"
        headers |= {"content-length": len(body), **self._own_headers()}
        phrase = next((known.phrase for known in HTTPStatus if known == self.status), "Unknown")
        lines = [f"HTTP/1.1 {self.status} {phrase}", *(f"{name}: {value}" for name, value in headers.items())]
        return "\r\n".join([*lines, "", ""]).encode(), body

    def _own_headers(self):
        return {name.lower(): value for name, value in (self.headers or {}).items()}


class Refusal(Exception):
    """Raised by an endpoint to end the call with an answer."""

    def __init__(self, answer):
        super().__init__(answer)
        self.answer = answer


@dataclass(frozen=True)
class Drop:
    """Close the connection without a word."""

    stored: bool = False

    def play(self, exchange):
        if self.stored:
            exchange.process()


@dataclass(frozen=True)
class Hang:
    """Stay silent; then answer if the request was stored and the client still waits, or else close."""

    seconds: float
    stored: bool = False

    def play(self, exchange):
        answer = exchange.process() if self.stored else None
        exchange.wait(self.seconds)
        if answer:
            exchange.send(answer)


@dataclass(frozen=True)
class Trickle:
    """Store, then spread the answer over `seconds`, so that only a total deadline catches it."""

    seconds: float

    def play(self, exchange):
        exchange.send(exchange.process(), over=self.seconds)


@dataclass(frozen=True)
class Late:
    """Store a post but keep it off timelines and search for `seconds`; `then` decides the answer."""

    seconds: float
    then: Any = None

    def play(self, exchange):
        exchange.request.timeline_delay = self.seconds
        answer = exchange.process()
        (self.then or answer).play(exchange)


@dataclass(eq=False)
class Gate:
    """Hold the request until `release()`, then answer it (or play `then`).

    `arrived` is set once it is held. With `stored=True` X has acted by then; otherwise it acts on release.
    """

    stored: bool = False
    then: Any = None
    arrived: threading.Event = field(default_factory=threading.Event)
    _released: threading.Event = field(default_factory=threading.Event)

    def release(self):
        self._released.set()

    def play(self, exchange):
        if self.stored:
            exchange.process()
        self.arrived.set()
        while not self._released.wait(0.05):
            exchange.wait(0)
        (self.then or exchange.process()).play(exchange)


@dataclass
class QueuedFault:
    method: str
    path: str
    fault: Any
    times: int
    after: int

    def take(self):
        """Count one matching call, and give the fault if its turn has come."""
        if self.after:
            self.after -= 1
            return None
        self.times -= 1
        return self.fault
