"""Calls to one of Bluesky's servers, and what their refusals and headers mean."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from social.contract.faults import Fault, ProviderError
from social.contract.records import AnswerHeaders, Window
from social.provider import guarded
from social.provider.headers import FURTHEST_RESET
from social.provider.redaction import Redactor
from social.provider.servers import Server
from social.provider.values import LARGEST_COUNT, Json, as_count, as_object, as_text

_PERIOD = re.compile(r"w=([0-9]+)")
_FAMILIES = {"300": "5min", "3600": "1h", "86400": "24h"}
_BY_NAME = {
    "ExpiredToken": Fault.UNAUTHORIZED,  # it comes as a 400
    "InvalidToken": Fault.UNAUTHORIZED,
    "AccountTakedown": Fault.LOCKED,
    "AccountDeactivated": Fault.LOCKED,
    "RepoTakendown": Fault.LOCKED,
    "RepoSuspended": Fault.LOCKED,
    "RepoDeactivated": Fault.LOCKED,
    "InvalidSwap": Fault.OVERTAKEN,
    "BlobNotFound": Fault.MEDIA_REFUSED,
    "RecordNotFound": Fault.NOT_FOUND,
    "HandleNotFound": Fault.NOT_FOUND,
    "NotFound": Fault.NOT_FOUND,
}
_BY_STATUS = {
    400: Fault.INVALID,
    401: Fault.UNAUTHORIZED,
    403: Fault.FORBIDDEN,
    408: Fault.NO_ANSWER,
    413: Fault.INVALID,
    429: Fault.RATE_LIMITED,
}
_REMEDIES = {
    Fault.NO_ANSWER: "It may have carried the request out.",
    Fault.BLOCKED: "That came from a gateway in front of the server, so nothing was done. Try again.",
    Fault.RATE_LIMITED: "Wait for the rate limit to reset.",
    Fault.UNAUTHORIZED: "The session has ended: reconnect the account.",
    Fault.LOCKED: "The account is deactivated or suspended: its owner must sign in to Bluesky.",
    Fault.OVERTAKEN: "Something else wrote to the account at that moment, so nothing was stored. Try again.",
    Fault.MEDIA_REFUSED: "Upload the media again.",
    Fault.NOT_FOUND: "Check the link or handle: it may have been deleted.",
}


class Refusal(ProviderError):
    """An answer that is no success. `name` is the server's own for the error, such as RecordNotFound."""

    name = ""
    body: Json = {}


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
        self.redact = Redactor([token, *secrets])
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._observe = observe

    def get(self, method: str, **query: Any) -> Json:
        return self.request("GET", f"/xrpc/{method}", params=query)

    def post(self, method: str, body: Json | None = None, **parts: Any) -> Json:
        return self.request("POST", f"/xrpc/{method}", json=body, **parts)

    def request(self, verb: str, path: str, *, mime: str = "", **parts: Any) -> Json:
        headers = self._headers | ({"Content-Type": mime} if mime else {})
        reply = self.server.send(verb, path, headers=headers, **parts)
        if window := _window(reply.headers):
            # Without the server's date: a post bears our own time, so its clock does not matter.
            self._observe(AnswerHeaders((window,)))
        if not 200 <= reply.status < 300:
            raise self._refusal(reply)
        body = reply.json() if reply.content else {}
        if not isinstance(body, dict):
            raise self.unreadable()
        return body

    def unreadable(self) -> ProviderError:
        message = f"{self.server.host} answered without the expected result. {_REMEDIES[Fault.NO_ANSWER]}"
        return ProviderError(Fault.NO_ANSWER, message)

    def _refusal(self, reply: guarded.Reply) -> Refusal:
        body = as_object(reply.json())
        name = as_text(body.get("error"))
        fault = _fault(reply.status, name)
        words = self.redact(as_text(body.get("message")) or name).rstrip(".")
        said = f"{self.server.host} answered {reply.status}{words and f': {words}'}."
        remedy = _REMEDIES.get(fault, "It will not take the request as it is.")
        retry_at = _retry_at(reply.headers) if fault is Fault.RATE_LIMITED else None
        refusal = Refusal(fault, f"{said} {remedy}", status=reply.status, retry_at=retry_at)
        refusal.name, refusal.body = name, body
        return refusal


def _fault(status: int, name: str) -> Fault:
    if not 400 <= status < 500:  # after a redirect too, it may have been done
        return Fault.NO_ANSWER
    if not name and status in (401, 403, 404):
        return Fault.BLOCKED
    return _BY_NAME.get(name) or _BY_STATUS.get(status, Fault.REFUSED)


def _window(headers: Mapping[str, str]) -> Window | None:
    """The headers tell of whichever limit is nearest."""
    limit, remaining, reset = (
        as_count(headers.get(f"ratelimit-{name}")) for name in ("limit", "remaining", "reset")
    )
    if limit is None or remaining is None or reset is None or max(limit, remaining) > LARGEST_COUNT:
        return None
    if reset > (datetime.now(UTC) + FURTHEST_RESET).timestamp():
        return None
    period = _PERIOD.search(headers.get("ratelimit-policy", ""))
    family = _FAMILIES.get(period[1] if period else "", "nearest")
    return Window(family, limit, remaining, datetime.fromtimestamp(reset, UTC))


def _retry_at(headers: Mapping[str, str]) -> datetime | None:
    if seconds := as_count(headers.get("retry-after")):
        return datetime.now(UTC) + timedelta(seconds=min(seconds, FURTHEST_RESET.total_seconds()))
    window = _window(headers)
    return window.resets_at if window else None
