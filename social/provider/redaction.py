"""Keeps secrets out of messages and logs."""

import logging
from collections.abc import Iterable
from urllib.parse import quote, unquote

from social.provider.values import storable

MAX_WORDS_LENGTH = 500
# No real credential is shorter, and hiding shorter strings would shred ordinary words.
_SHORTEST_SECRET = 6
# These log tokens, signing keys or raw answers.
_TALKATIVE = ("tweepy", "oauthlib", "requests_oauthlib", "urllib3.connection")

Reasons = Iterable[tuple[type[Exception], str]]


class Redactor:
    """Makes a server's words fit to show and store: one bounded line with none of our secrets in it."""

    def __init__(self, secrets: Iterable[str]) -> None:
        spellings = {
            spelling
            for secret in map(storable, secrets)
            if len(secret) >= _SHORTEST_SECRET
            for spelling in (secret, quote(secret, safe=""), unquote(secret))
        }
        self._spellings = sorted(spellings, key=len, reverse=True)

    def __call__(self, words: str, limit: int = MAX_WORDS_LENGTH) -> str:
        words = storable(words)
        for spelling in self._spellings:
            words = words.replace(spelling, "[hidden]")
        words = " ".join(words.split())
        return words if len(words) <= limit else words[: limit - 1] + "…"


def reason_for(error: BaseException, reasons: Reasons) -> str:
    """The first that fits it or a cause of it. An exception's own text can quote headers or the answer."""
    causes = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    for kind, reason in reasons:
        if any(isinstance(each, kind) for each in causes):
            return reason
    return f"the connection failed ({type(causes[-1]).__name__})"


def silence_libraries() -> None:
    """A filter, unlike a level, outlasts any later logging configuration."""
    for name in list(logging.root.manager.loggerDict):
        if any(name == library or name.startswith(f"{library}.") for library in _TALKATIVE):
            logging.getLogger(name).addFilter(lambda record: False)
