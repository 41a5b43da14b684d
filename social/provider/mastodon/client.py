"""Requests to one Mastodon server, and what its answers' statuses and headers mean."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from social.contract.faults import Fault, ProviderError
from social.contract.records import AnswerHeaders, Window
from social.provider import guarded
from social.provider.headers import FURTHEST_RESET, server_date
from social.provider.redaction import Redactor
from social.provider.servers import Server
from social.provider.values import LARGEST_COUNT, Json, as_count, as_object, as_objects, as_text, as_time

log = logging.getLogger(__name__)

_BY_STATUS = {
    400: Fault.INVALID,
    401: Fault.UNAUTHORIZED,
    403: Fault.FORBIDDEN,
    404: Fault.NOT_FOUND,
    408: Fault.NO_ANSWER,
    410: Fault.NOT_FOUND,
    413: Fault.INVALID,
    422: Fault.INVALID,
    429: Fault.RATE_LIMITED,
}
# Most refusals come in the user's language. These are always in English.
_BY_WORDS = {
    "invalid_grant": Fault.GRANT_DEAD,
    "invalid_client": Fault.BAD_CLIENT,
    "your login is": Fault.LOCKED,
    "requires an authenticated user": Fault.UNAUTHORIZED,
}
_REMEDIES = {
    Fault.NO_ANSWER: "It may have carried the request out: check before repeating a change.",
    Fault.BLOCKED: "That came from a gateway in front of the server, so nothing was done. Try again.",
    Fault.RATE_LIMITED: "Wait for the rate limit to reset.",
    Fault.UNAUTHORIZED: "The token is wrong or was revoked: reconnect the account.",
    Fault.GRANT_DEAD: "The authorization is spent or too old: connect the account again.",
    Fault.BAD_CLIENT: "The server no longer knows Postdesk's app: connect the account again.",
    Fault.LOCKED: "The owner must sign in at the server and have the restriction lifted.",
    Fault.FORBIDDEN: "Repeating it will not help. If the token lacks a scope, reconnect the account.",
    Fault.MEDIA_REFUSED: "Upload the media again.",
    Fault.TARGET_NOT_VISIBLE: "Check that the post still exists and that this account may see it.",
    Fault.TOO_LONG: "The server's limit may have changed: press “Check connection”, then shorten the text.",
    Fault.INVALID: "Correct it and try again.",
    Fault.NOT_FOUND: "Check the id or name: it may have been deleted.",
    Fault.REFUSED: "The server will not take the request as it is: change it before trying again.",
}


class Answer:
    def __init__(self, reply: guarded.Reply, host: str, redact: Redactor) -> None:
        self.status = reply.status
        self.headers = reply.headers
        self._json = reply.json()
        self.body = as_object(self._json)
        self._host = host
        self._redact = redact

    @property
    def reason(self) -> str:
        """The server's words for a refusal, fit to show."""
        return self._redact(" ".join(as_text(self.body.get(key)) for key in ("error", "error_description")))

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    def one(self) -> Json:
        if not isinstance(self._json, dict):
            raise self.unreadable()
        return self.body

    def several(self) -> list[Json]:
        if not isinstance(self._json, list):
            raise self.unreadable()
        return as_objects(self._json)

    def fault(self) -> Fault:
        if not 400 <= self.status < 500:  # after a redirect too, it may have been done
            return Fault.NO_ANSWER
        words = self.reason.lower()
        if self.status == 403 and not words:
            return Fault.BLOCKED
        named = (fault for phrase, fault in _BY_WORDS.items() if phrase in words)
        return next(named, _BY_STATUS.get(self.status, Fault.REFUSED))

    def unreadable(self) -> ProviderError:
        return self.error(Fault.NO_ANSWER, "without the expected result")

    def error(self, fault: Fault, remark: str = "") -> ProviderError:
        said = f"{self._host} answered {self.status} {remark}".rstrip()
        if self.reason:
            said += f": {self.reason}"
        said += "" if said.endswith((".", "!", "?", "…")) else "."
        window = _window(self.headers) if fault is Fault.RATE_LIMITED else None
        retry_at = window.resets_at if window else None
        return ProviderError(fault, f"{said} {_REMEDIES[fault]}", status=self.status, retry_at=retry_at)


class Client:
    def __init__(
        self,
        server: Server,
        token: str = "",
        *,
        secrets: Sequence[str] = (),
        observe: Callable[[AnswerHeaders], None] = lambda _: None,
    ) -> None:
        """`secrets` are kept out of messages, as the token is."""
        self.server = server
        self._headers = {
            "Accept": "application/json",
            **({"Authorization": f"Bearer {token}"} if token else {}),
        }
        self._redact = Redactor([token, *secrets])
        self._observe = observe

    def within(self, share: float) -> "Client":
        """One that has only that share of the time for a request."""
        twin = copy(self)
        twin.server = replace(self.server, timeout=self.server.timeout * share)
        return twin

    def get(self, path: str, **query: Any) -> Answer:
        return self.request("GET", path, params=query)

    def request(self, method: str, path: str, **parts: Any) -> Answer:
        """A 2xx answer. Any other is raised."""
        answer = self.send(method, path, **parts)
        if not answer.is_success:
            raise answer.error(answer.fault())
        return answer

    def send(self, method: str, path: str, headers: Mapping[str, str] | None = None, **parts: Any) -> Answer:
        reply = self.server.send(method, path, headers={**self._headers, **(headers or {})}, **parts)
        try:
            window = _window(reply.headers)
            self._observe(AnswerHeaders((window,) if window else (), date=server_date(reply.headers)))
        except Exception:
            # The answer may hold a new post's id, which matters more than the bookkeeping.
            log.exception("Could not record the rate limits of %s", self.server.host)
        return Answer(reply, self.server.host, self._redact)


def _window(headers: Mapping[str, str]) -> Window | None:
    """The headers tell of whichever limit is nearest, and give its end by the server's clock."""
    limit, remaining = (as_count(headers.get(f"x-ratelimit-{name}", "")) for name in ("limit", "remaining"))
    reset, now = as_time(headers.get("x-ratelimit-reset")), datetime.now(UTC)
    if limit is None or remaining is None or reset is None or max(limit, remaining) > LARGEST_COUNT:
        return None
    with suppress(OverflowError):
        wait = reset - (server_date(headers) or now)
        if abs(wait) < FURTHEST_RESET:
            return Window("nearest", limit, remaining, now + wait)
    return None
