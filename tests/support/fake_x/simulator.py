"""What every simulated network has: a server on loopback, the requests that it got, and faults."""

from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from .faults import QueuedFault
from .server import Server


class Simulator:
    """Goes before a network's `State`. A subclass sets `exchange_class` and `consent_path`."""

    def __enter__(self):
        self._server = Server(self._handle)
        self.url = "http://{}:{}".format(*self._server.address)
        self.authorize_url = self.url + self.consent_path
        return self

    def __exit__(self, *exception):
        self._server.stop()

    def reset(self):
        super().reset()
        self.fault_picker = self.on_request = None
        self.requests, self._faults = [], []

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

    def _handle(self, request, connection):
        exchange = self.exchange_class(self, request, connection)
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
