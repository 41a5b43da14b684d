"""One request to a server that a user named, and so trusts neither the address nor the answer.

It follows no redirect, keeps no cookie and repeats nothing.
"""

import json
import os
import socket
import ssl
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from requests.utils import get_environ_proxies
from requests_hardened.ip_filter import InvalidIPAddress  # type: ignore[import-untyped]
from requests_hardened.ip_filter_adapter import IPFilterAdapter  # type: ignore[import-untyped]

from social.contract.errors import PostdeskError
from social.contract.faults import Fault, ProviderError
from social.provider.adapter import SingleRequestAdapter
from social.provider.deadline import Deadline
from social.provider.redaction import Reasons, reason_for, silence_libraries

MAX_ANSWER_BYTES = 8 * 1024 * 1024
_CHUNK_BYTES = 64 * 1024
_TICK_SECONDS = 1.0
_SLOWEST_BYTES_PER_SECOND = 200_000

silence_libraries()


class _AnswerTooLarge(Exception):
    pass


_REASONS: Reasons = (
    (_AnswerTooLarge, f"the answer is larger than {MAX_ANSWER_BYTES // 2**20} MB"),
    (socket.gaierror, "the name could not be resolved"),
    (ConnectionRefusedError, "the connection was refused"),
    (ssl.SSLCertVerificationError, "its TLS certificate is not trusted (see REQUESTS_CA_BUNDLE)"),
    (ssl.SSLError, "TLS failed"),
    (TimeoutError, "the time ran out"),
    (requests.exceptions.ProxyError, "the proxy failed (see HTTPS_PROXY)"),
)


@dataclass(frozen=True, repr=False)
class Reply:
    status: int
    headers: Mapping[str, str]  # whatever the case of a name
    content: bytes

    def json(self) -> object:
        """None if it is not JSON."""
        try:
            return json.loads(self.content)
        except (ValueError, RecursionError):
            return None


@dataclass(frozen=True)
class Streamed:
    """A body of known size that is never whole in memory. It is read in another thread, with more time."""

    pieces: Iterable[bytes]
    size: int

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.pieces)

    def __len__(self) -> int:
        return self.size


def send(
    method: str,
    url: str,
    *,
    timeout: float,
    allow_private: bool,
    headers: Mapping[str, str] | None = None,
    tick: Callable[[], None] = lambda: None,
    **parts: Any,
) -> Reply:
    """The answer, whatever its status. `parts` are `params`, `json` and `data`, as requests takes them.

    `tick` runs in the caller's thread every second. The fault is NO_ANSWER unless nothing can have left.
    """
    request = _prepare(method, url, {"User-Agent": "Postdesk", **(headers or {})}, parts)
    address = urlsplit(request.url or "")
    host = address.hostname
    if address.scheme != "https" and not allow_private:
        raise _private(f"{host} is named with http://, which is not encrypted. Use https://")
    size = len(request.body) if isinstance(request.body, Streamed) else 0
    deadline = Deadline(timeout + size / _SLOWEST_BYTES_PER_SECOND)
    transfer = _Transfer(request, deadline, allow_private)
    thread = threading.Thread(target=transfer.run, name="http-request", daemon=True)
    try:
        thread.start()
    except RuntimeError:
        message = "This machine could not start a thread, so nothing was sent. Try again."
        raise ProviderError(Fault.NOT_CONNECTED, message) from None
    try:
        thread.join(min(deadline.remaining, _TICK_SECONDS))
        while thread.is_alive() and deadline.remaining:
            tick()
            thread.join(min(deadline.remaining, _TICK_SECONDS))
    finally:
        reply, error = transfer.reply, transfer.error
        deadline.close(abort=reply is None)
    if reply is not None:
        return reply
    if isinstance(error, PostdeskError):  # from reading the body to send
        raise error
    if isinstance(error, InvalidIPAddress):
        raise _private(f"{host} is a private or local address. Use a public one")
    reason = reason_for(error or TimeoutError(), _REASONS)
    if deadline.nothing_sent:
        message = f"Could not connect to {host}: {reason}. Nothing was sent. Check the address and try again."
        raise ProviderError(Fault.NOT_CONNECTED, message)
    message = f"{host} gave no complete answer: {reason}. It may have carried the request out."
    raise ProviderError(Fault.NO_ANSWER, message)


def _prepare(
    method: str, url: str, headers: dict[str, str], parts: dict[str, Any]
) -> requests.PreparedRequest:
    try:
        if all(value.isascii() and value.isprintable() for value in headers.values()):
            return requests.Request(method, url, headers, **parts).prepare()
    except (ValueError, TypeError, RecursionError, requests.RequestException):
        pass  # these errors can quote a header, so ours is not chained to them
    message = "The request could not be encoded, so nothing was sent. Check the address and the token."
    raise ProviderError(Fault.INVALID, message)


def _private(problem: str) -> ProviderError:
    message = f"{problem}, or set POSTDESK_ALLOW_PRIVATE_URLS=true to allow it. Nothing was sent."
    return ProviderError(Fault.REFUSED, message)


class _Transfer:
    def __init__(self, request: requests.PreparedRequest, deadline: Deadline, allow_private: bool) -> None:
        self._request = request
        self._deadline = deadline
        self._allow_private = allow_private
        self.reply: Reply | None = None
        self.error: Exception | None = None

    def run(self) -> None:
        url = self._request.url or ""
        adapter: HTTPAdapter = (
            SingleRequestAdapter() if self._allow_private else IPFilterAdapter(is_https_proto=True)
        )
        self._deadline.watch(adapter)
        try:
            response = adapter.send(
                self._request,
                stream=True,
                timeout=self._deadline.remaining + 1,  # the deadline comes first
                verify=os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE") or True,
                # A proxy would get round the address check.
                proxies=get_environ_proxies(url) if self._allow_private else {},
            )
            with response:
                reply = Reply(response.status_code, response.headers, _read(response))
            if self._deadline.remaining:  # without a declared length, being cut off looks like the end
                self.reply = reply
        except Exception as error:
            self.error = error
        finally:
            adapter.close()


def _read(response: requests.Response) -> bytes:
    body = bytearray()
    for chunk in response.iter_content(_CHUNK_BYTES):
        body += chunk
        if len(body) > MAX_ANSWER_BYTES:
            raise _AnswerTooLarge
    return bytes(body)
