"""Rate-limit headers, and the windows that tests make real."""

import math
import time
from dataclasses import dataclass

from . import answers
from .faults import Refusal

WINDOW_SECONDS = 900
USUAL_LIMIT = 900
DOCUMENTED_LIMITS = {
    ("POST", "/2/tweets"): 100,
    ("DELETE", "/2/tweets/{id}"): 50,
    ("GET", "/2/users/me"): 75,
    ("GET", "/2/users/{id}/mentions"): 300,
    ("GET", "/2/tweets/search/recent"): 300,
}


@dataclass
class Window:
    method: str
    path: str
    user: object
    remaining: int
    resets_at: int

    def covers(self, request):
        return (
            self.resets_at > time.time()
            and self.user in (None, request.user)
            and request.matches(self.method, self.path)
        )


class RateLimits:
    def __init__(self):
        self._windows = []

    def add(self, method, path, user, remaining, reset_in):
        self._windows.insert(0, Window(method, path, user, remaining, math.ceil(time.time() + reset_in)))

    def spend(self, request, headers):
        """Count the call and describe its window in `headers`; refuse it if the window is used up."""
        limit = DOCUMENTED_LIMITS.get((request.method, request.template), USUAL_LIMIT)
        window = next((window for window in self._windows if window.covers(request)), None)
        window = window or Window("", "", None, limit, int(time.time()) + WINDOW_SECONDS)
        used_up = window.remaining == 0
        window.remaining = max(0, window.remaining - 1)
        headers["x-rate-limit-limit"] = max(limit, window.remaining)
        headers["x-rate-limit-remaining"] = window.remaining
        headers["x-rate-limit-reset"] = window.resets_at
        if used_up:
            raise Refusal(answers.TOO_MANY_REQUESTS)
