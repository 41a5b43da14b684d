"""A proxy before the PDS that loses requests and answers when told to."""

import threading
from collections import defaultdict, deque

from tests.support.bluesky.loopback import Answer, Loopback, refusal
from tests.support.bluesky.pds import UNLIMITED, http

_PER_CONNECTION = {
    "host",
    "connection",
    "keep-alive",
    "content-length",
    "content-encoding",
    "transfer-encoding",
}


def drop_before(proxy, request):
    """The PDS never sees it."""


def drop_after(proxy, request):
    """The PDS does it, and the answer is lost."""
    proxy.forward(request)


def error_after(proxy, request):
    """The PDS does it, and a gateway answers 502."""
    proxy.forward(request)
    return Answer(502, b"Bad gateway", {})


def delay(proxy, request):
    """The caller is cut off, and the PDS sees the request only at `deliver_delayed`."""
    proxy.delayed.append(request)


def refuse(status, error, **headers):
    return lambda proxy, request: refusal(status, error, **headers)


class Proxy(Loopback):
    def __init__(self, pds, *, rate_limits=True):
        self.pds = pds
        self.requests = []
        self.delayed = deque()
        # Asked about each request that has no planned fault. It returns a fault, or None.
        self.choose = lambda request: None
        self.rate_limits = rate_limits
        self._planned = defaultdict(deque)
        self._lock = threading.Lock()

    def fail(self, name, *faults):
        """The next calls of that name, such as `putRecord`, meet these faults in turn. None passes."""
        self._planned[name].extend(faults)

    def named(self, name):
        return [request for request in self.requests if request.name == name]

    def deliver_delayed(self):
        """The PDS's answers."""
        return [self.forward(self.delayed.popleft()) for _ in range(len(self.delayed))]

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            planned = self._planned[request.name]
            fault = planned.popleft() if planned else self.choose(request)
        return fault(self, request) if fault else self.forward(request)

    def forward(self, request):
        headers = _passed_on(request.headers) | ({} if self.rate_limits else UNLIMITED)
        with http() as session:
            url = self.pds.url + request.path
            answer = session.request(request.verb, url, headers=headers, data=request.body, timeout=60)
        return Answer(answer.status_code, answer.content, _passed_on(answer.headers))


def _passed_on(headers):
    return {name: value for name, value in headers.items() if name.lower() not in _PER_CONNECTION}
