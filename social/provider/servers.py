"""One request to a server that a user named, so neither its address nor its answer is trusted.

It goes on a fresh connection under a total deadline, follows no redirect, and reads a bounded answer.
"""

import json
import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from threading import Thread
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from requests_hardened.ip_filter import InvalidIPAddress  # type: ignore[import-untyped]
from requests_hardened.ip_filter_adapter import IPFilterAdapter  # type: ignore[import-untyped]

from social.contract.errors import invalid
from social.contract.faults import Fault, ProviderError
from social.provider.deadline import Deadline

MAX_ANSWER_BYTES = 8 * 1024 * 1024
_MAX_ADDRESS = 255
_CHUNK_BYTES = 64 * 1024
_ALLOW = "set POSTDESK_ALLOW_PRIVATE_URLS=true"


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes
    is_whole: bool = True

    def json(self) -> Any:
        """None if it is not JSON."""
        with suppress(ValueError, RecursionError):
            return json.loads(self.body)
        return None


@dataclass(frozen=True)
class Servers:
    timeout: float
    allow_private: bool

    def origin(self, address: str) -> str:
        """A server's name or address as `https://host`. Whether it is private shows only on connecting."""
        address = address.strip()
        with suppress(ValueError):
            parts = urlsplit(address if "://" in address else f"https://{address}")
            extras = parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc
            if parts.scheme in ("http", "https") and parts.port != 0 and parts.hostname and not extras:
                if parts.scheme == "http" and not self.allow_private:
                    raise invalid(
                        f"The server's address must begin with https://. For a local one, {_ALLOW}."
                    )
                prepared = requests.Request("GET", f"{parts.scheme}://{parts.netloc}").prepare()
                origin = str(prepared.url).rstrip("/").removesuffix(":443" if parts.scheme == "https" else "")
                if len(origin) <= _MAX_ADDRESS and "%" not in origin:
                    return origin
        raise invalid("That is not a server's address. Give its name alone, such as example.social.")

    def send(
        self,
        request: requests.Request,
        *,
        max_bytes: int = MAX_ANSWER_BYTES,
        cut: bool = False,
        extra_seconds: float = 0,
        keep_alive: Callable[[], None] = lambda: None,
    ) -> Reply:
        """The answer, whatever its status. With `cut`, one over `max_bytes` is cut short, and no fault.

        A long upload gets `extra_seconds`, during which `keep_alive` is called in the caller's thread.
        """
        deadline = Deadline(self.timeout + extra_seconds)
        transfer = _Transfer(_prepared(request), deadline, self.allow_private, max_bytes)
        thread = Thread(target=transfer.run, name="http-request", daemon=True)
        try:
            thread.start()
        except RuntimeError:
            message = "This machine could not start a thread, so nothing was sent. Try again."
            raise ProviderError(Fault.NOT_CONNECTED, message) from None
        try:
            began = time.monotonic()
            while thread.is_alive() and deadline.remaining:
                if extra_seconds and time.monotonic() - began >= self.timeout / 4:
                    keep_alive()
                thread.join(min(deadline.remaining, self.timeout / 2))
        finally:
            reply, error = transfer.reply, transfer.error
            deadline.close(abort=reply is None)
        if reply and (reply.is_whole or cut):
            return reply
        raise _fault(urlsplit(request.url).hostname or "", error, deadline, too_large=reply is not None)


def _prepared(request: requests.Request) -> requests.PreparedRequest:
    # These errors can quote a header, so ours is not chained to them.
    with suppress(ValueError, TypeError, RecursionError, requests.RequestException):
        prepared = request.prepare()
        prepared.headers.update({"User-Agent": "Postdesk", "Accept-Encoding": "identity"})
        if urlsplit(prepared.url or "").scheme in ("http", "https"):
            return prepared
    raise ProviderError(
        Fault.INVALID, "The request could not be encoded, so nothing was sent. Check its values."
    )


class _Transfer:
    def __init__(
        self, request: requests.PreparedRequest, deadline: Deadline, allow_private: bool, max_bytes: int
    ) -> None:
        self._request = request
        self._deadline = deadline
        self._max_bytes = max_bytes
        is_secure = str(request.url).startswith("https:")
        # An adapter, unlike a session, reads no .netrc and uses no proxy, which would get round the check.
        self._adapter: HTTPAdapter = HTTPAdapter() if allow_private else IPFilterAdapter(is_secure)
        deadline.watch(self._adapter)
        self.reply: Reply | None = None
        self.error: Exception | None = None

    def run(self) -> None:
        bundle = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")
        try:
            with self._adapter.send(
                self._request, stream=True, timeout=self._deadline.remaining + 1, verify=bundle or True
            ) as response:
                body = bytearray()
                for chunk in response.iter_content(_CHUNK_BYTES):
                    body += chunk
                    if len(body) > self._max_bytes:
                        break
            if self._deadline.remaining:  # without a declared length, being cut off looks like the end
                is_whole = len(body) <= self._max_bytes
                self.reply = Reply(response.status_code, response.headers, bytes(body), is_whole)
        except Exception as error:
            self.error = error
        finally:
            self._adapter.close()


def _fault(host: str, error: Exception | None, deadline: Deadline, *, too_large: bool) -> ProviderError:
    """An exception's own text can quote headers or the answer, so only its kind is told."""
    if isinstance(error, InvalidIPAddress):
        message = f"{host} is a private or local address. Use a public one, or {_ALLOW} to allow it."
        return ProviderError(Fault.INVALID, message)
    if too_large:
        reason = "the answer is too large"
    elif error is None or isinstance(error, requests.Timeout):
        reason = "the time ran out"
    elif isinstance(error, requests.exceptions.SSLError):
        reason = "TLS failed (see REQUESTS_CA_BUNDLE)"
    else:
        reason = "the connection failed"
    if deadline.nothing_sent:
        message = f"Could not connect to {host}: {reason}. Nothing was sent. Check the address, or try again."
        return ProviderError(Fault.NOT_CONNECTED, message)
    return ProviderError(Fault.NO_ANSWER, f"{host} gave no complete answer: {reason}.")
