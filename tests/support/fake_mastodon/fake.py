"""The object that tests hold: the simulated world, its server and its faults."""

import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from tests.support.fake_x import exchange
from tests.support.fake_x.faults import Answer, QueuedFault, Refusal
from tests.support.fake_x.limits import Window
from tests.support.fake_x.server import Server

from . import answers, endpoints  # noqa: F401  Importing the endpoints fills the table of routes.
from .routing import find_route
from .state import State

_USUAL_LIMIT = 300


class Exchange(exchange.Exchange):
    """The fake X's steps, with Mastodon's routes and tokens."""

    def __init__(self, server, request, connection):
        self.request, self.wait = request, connection.wait
        self._x, self._connection, self._answer = server, connection, None
        self._route, self._arguments = find_route(request.method, request.path)
        request.template = self._route and self._route.template
        if token := server.tokens.get(request.headers.get("authorization", "").removeprefix("Bearer ")):
            request.user, request.scopes = token.user, token.scopes

    def _call_endpoint(self, headers):
        server, request, route = self._x, self.request, self._route
        if route is None or route.template in server.missing:
            return answers.error(404, "Not found")
        if route.scope:
            if request.user is None:
                return answers.BAD_TOKEN
            if not route.allows(request.scopes):
                return answers.OUT_OF_SCOPE
            server.spend(request, headers)
        result = route.handler(server, request, *self._arguments)
        return result if isinstance(result, Answer) else Answer(200, result)


class FakeMastodon(State):
    def __init__(self, honours_key=True, latency=0.0):
        super().__init__()
        self._options = honours_key, latency
        self.reset()

    def __enter__(self):
        self._server = Server(self._handle)
        self.url = "http://{}:{}".format(*self._server.address)
        return self

    def __exit__(self, *exception):
        self._server.stop()

    def reset(self):
        with self.lock:
            super().reset()
            self.honours_key, self.latency = self._options
            self.fault_picker = self.on_request = None
            self.requests, self._faults, self._windows = [], [], []

    def consent(self, url, allow=True):
        address = urlsplit(url)
        if not url.startswith(f"{self.url}/oauth/authorize?"):
            raise ValueError(f"{url} is not this fake's consent page.")
        with closing(HTTPConnection(address.netloc, timeout=30)) as connection:
            form = "decision=allow" if allow else "decision=deny"
            headers = {"Content-Type": "application/x-www-form-urlencoded"}
            connection.request("POST", f"{address.path}?{address.query}", form, headers)
            response = connection.getresponse()
            if response.status != 302:
                raise ValueError(f"The consent page refused the request: {response.read().decode()}")
            return response.headers["location"]

    def calls(self, method, path):
        with self.lock:
            return [request for request in self.requests if request.matches(method, path)]

    def fail(self, method, path, fault, times=1, after=0):
        with self.lock:
            self._faults.append(QueuedFault(method, path, fault, times, after))
        return fault

    def limit(self, method, path, remaining, reset_in=300, user=None):
        with self.lock:
            self._windows.insert(0, Window(method, path, user, remaining, time.time() + reset_in))

    def spend(self, request, headers):
        window = next((window for window in self._windows if window.covers(request)), None)
        window = window or Window("", "", None, _USUAL_LIMIT, time.time() + 300)
        used_up, window.remaining = not window.remaining, max(0, window.remaining - 1)
        headers |= answers.window(_USUAL_LIMIT, window.remaining, window.resets_at + self.clock_offset)
        if used_up:
            raise Refusal(answers.error(429, "Too many requests"))

    def _handle(self, request, connection):
        call = Exchange(self, request, connection)
        with self.lock:
            self.requests.append(request)
        try:
            if self.on_request:
                self.on_request(request)
            (self._fault_for(request) or call.process()).play(call)
        finally:
            request.forget_uploads()
        return request.status is not None

    def _fault_for(self, request):
        with self.lock:
            for queued in self._faults:
                if queued.times > 0 and request.matches(queued.method, queued.path):
                    return queued.take()
        return self.fault_picker(request) if self.fault_picker else None
