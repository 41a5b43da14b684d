"""One call from arrival to answer: the steps that a fault can reorder or leave out."""

import secrets
import time
from email.utils import formatdate

from . import answers, auth
from .faults import Refusal
from .routing import find_route


class Exchange:
    def __init__(self, x, request, connection):
        self.request = request
        self.wait = connection.wait
        self._x = x
        self._connection = connection
        self._answer = None
        self._route, self._arguments = find_route(request.method, request.path)
        if self._route:
            request.template = self._route.template
        auth.identify(x, request)

    def process(self):
        """Act on the request, once, and give X's own answer."""
        if self._answer is None:
            with self._x.lock:
                headers = {}
                try:
                    answer = self._call_endpoint(headers)
                except Refusal as refusal:
                    answer = refusal.answer
                self._answer = answer.with_headers(headers)
        return self._answer

    def send(self, answer, over=0.0):
        if self._x.latency:
            self.wait(self._x.latency)
        date = formatdate(time.time() + self._x.clock_offset, usegmt=True)
        head, body = answer.with_headers({"x-transaction-id": secrets.token_hex(8), "date": date}).encode()
        data = head + body
        if over:
            # The head goes at once when there is a body left to dribble.
            start = len(head) if body else 0
            self._connection.write(data[:start])
            self._connection.trickle(data[start:-1], over)
            data = data[-1:]
        self._connection.check_client_waits()
        # Recorded before the write, so that a client that has its answer never sees stale records.
        self.request.status = answer.status
        if self.request.created_post and answer is self._answer:
            self.request.created_post.answered = True
        self._connection.write(data)

    def _call_endpoint(self, headers):
        x, request, route = self._x, self.request, self._route
        if route is None:
            return answers.EMPTY_NOT_FOUND
        if route.auth:
            auth.authorize(request, route)
            if request.auth == auth.OAUTH1:
                headers["x-access-level"] = request.user.access_level
            x.rate_limits.spend(request, headers)
        return route.call(x, request, self._arguments)
