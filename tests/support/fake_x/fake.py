"""The object that tests hold: the simulated world, its server and its faults."""

from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from . import endpoints  # noqa: F401  Importing it fills the table of routes.
from .exchange import Exchange
from .faults import QueuedFault
from .limits import RateLimits
from .server import Server
from .state import State


class FakeX(State):
    def __init__(self, accept_duplicates=False, latency=0.0):
        super().__init__()
        self._options = accept_duplicates, latency
        self.reset()

    def __enter__(self):
        self._server = Server(self._handle)
        self.url = "http://{}:{}".format(*self._server.address)
        self.authorize_url = f"{self.url}/i/oauth2/authorize"
        return self

    def __exit__(self, *exception):
        self._server.stop()

    def reset(self):
        with self.lock:
            super().reset()
            self.accept_duplicates, self.latency = self._options
            self.requests = []
            self.rate_limits = RateLimits()
            self.fault_picker = None
            self.on_request = None
            self._faults = []

    def env(self, user=None):
        keys = (user or self.user).keys
        return {
            "TWITTER_API_KEY": keys.api_key,
            "TWITTER_API_SECRET": keys.api_secret,
            "TWITTER_ACCESS_TOKEN": keys.access_token,
            "TWITTER_ACCESS_SECRET": keys.access_secret,
            "POSTDESK_X_API_URL": self.url,
            "POSTDESK_X_AUTHORIZE_URL": self.authorize_url,
        }

    def consent(self, url, allow=True):
        address = urlsplit(url)
        if not url.startswith(self.authorize_url):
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

    def limit(self, method, path, remaining, reset_in=900, user=None):
        """Allow `remaining` more calls (by `user`, or by everyone together) in the next `reset_in` s."""
        with self.lock:
            self.rate_limits.add(method, path, user, remaining, reset_in)

    def _handle(self, request, connection):
        exchange = Exchange(self, request, connection)
        with self.lock:
            self.requests.append(request)
        try:
            if self.on_request:
                self.on_request(request)
            (self._fault_for(request) or exchange.process()).play(exchange)
        finally:
            request.forget_uploads()
        return request.status is not None

    def _fault_for(self, request):
        with self.lock:
            for queued in self._faults:
                if queued.times > 0 and request.matches(queued.method, queued.path):
                    return queued.take()
        return self.fault_picker(request) if self.fault_picker else None
