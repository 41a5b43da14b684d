"""The object that tests hold: the simulated world, its server and its faults."""

import time

from tests.support.fake_x import exchange
from tests.support.fake_x.faults import Answer, Refusal
from tests.support.fake_x.limits import Window
from tests.support.fake_x.simulator import Simulator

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


class FakeMastodon(Simulator, State):
    exchange_class = Exchange
    consent_path = "/oauth/authorize"

    def __init__(self, honours_key=True, latency=0.0):
        super().__init__()
        self._options = honours_key, latency
        self.reset()

    def reset(self):
        with self.lock:
            super().reset()
            self.honours_key, self.latency = self._options
            self._windows = []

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
