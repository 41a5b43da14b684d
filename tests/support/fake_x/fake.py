"""The object that tests hold: the simulated world, its server and its faults."""

from . import endpoints  # noqa: F401  Importing it fills the table of routes.
from .exchange import Exchange
from .limits import RateLimits
from .simulator import Simulator
from .state import State


class FakeX(Simulator, State):
    exchange_class = Exchange
    consent_path = "/i/oauth2/authorize"

    def __init__(self, accept_duplicates=False, latency=0.0):
        super().__init__()
        self._options = accept_duplicates, latency
        self.reset()

    def reset(self):
        with self.lock:
            super().reset()
            self.accept_duplicates, self.latency = self._options
            self.rate_limits = RateLimits()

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

    def limit(self, method, path, remaining, reset_in=900, user=None):
        """Allow `remaining` more calls (by `user`, or by everyone together) in the next `reset_in` s."""
        with self.lock:
            self.rate_limits.add(method, path, user, remaining, reset_in)
