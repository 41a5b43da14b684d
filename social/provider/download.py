"""Fetches media from a URL that a caller chose, and so trusts neither the address nor the answer.

URLs carry passwords and signed tokens. Messages name the host alone, and drop the library's error.
"""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

import requests
import urllib3
from requests_hardened import Config, HTTPSession  # type: ignore[import-untyped]
from requests_hardened.ip_filter import InvalidIPAddress  # type: ignore[import-untyped]

from social.contract.errors import Code, PostdeskError
from social.contract.media import MAX_PHOTO_SOURCE_BYTES, SNIFF_BYTES, VIDEO_TYPES, sniff
from social.contract.scratch import write_scratch_file
from social.provider.deadline import Deadline
from social.provider.sources import Admit, admitted, check_size

MAX_REDIRECTS = 5
_CONNECT_SECONDS = 10
_SILENCE_SECONDS = 60
_CHUNK_BYTES = 256 * 1024

Progress = Callable[[int, int | None], None]


class GuardedSession(HTTPSession):  # type: ignore[misc]
    def __init__(self, deadline: Deadline, *, allow_private: bool) -> None:
        super().__init__(
            Config(
                ip_filter_enable=not allow_private,
                ip_filter_allow_loopback_ips=False,
                never_redirect=True,
                default_timeout=(_CONNECT_SECONDS, _SILENCE_SECONDS),
                user_agent_override="Postdesk",
            )
        )
        self.trust_env = False  # a proxy would get round the address check, and .netrc would leak
        self.headers["Accept-Encoding"] = "identity"
        for adapter in self.adapters.values():
            deadline.watch(adapter)

    def get_redirect_target(self, resp: requests.Response) -> None:
        """Hide redirects from requests, which reads their whole body even when told not to follow."""


def from_url(
    url: str,
    scratch: Path,
    *,
    max_bytes: int,
    allow_private: bool,
    deadline_seconds: float,
    progress: Progress | None = None,
    admit: Admit | None = None,
    bytes_per_second: float = math.inf,
) -> Path:
    """`progress` is called in the caller's thread with the bytes so far and the total, if that is known.

    Each `bytes_per_second` bytes that arrive add a second to the deadline.
    """
    due, until_answered = time.monotonic() + deadline_seconds, Deadline(deadline_seconds)
    deadline = Deadline(deadline_seconds + max_bytes / bytes_per_second)
    with (
        GuardedSession(deadline, allow_private=allow_private) as session,
        deadline.closing_on_time(),
        _follow(session, url.strip(), until_answered) as response,
    ):
        body = _paced(
            _body(response, deadline, max_bytes, progress), due, bytes_per_second, _host(response.url)
        )
        return write_scratch_file(admitted(body, _total(response), admit), scratch)


class Start(NamedTuple):
    url: str  # after any redirects
    content_type: str
    body: bytes


def start_of(url: str, max_bytes: int, *, allow_private: bool, deadline_seconds: float) -> Start:
    """The first bytes of whatever is at the address."""
    deadline, body = Deadline(deadline_seconds), bytearray()
    with (
        GuardedSession(deadline, allow_private=allow_private) as session,
        deadline.closing_on_time(),
        _follow(session, url, deadline) as response,
    ):
        while len(body) < max_bytes and (chunk := _read(response, deadline)):
            body += chunk
        return Start(response.url, response.headers.get("Content-Type", ""), bytes(body[:max_bytes]))


def _paced(chunks: Iterator[bytes], due: float, bytes_per_second: float, host: str) -> Iterator[bytes]:
    for chunk in chunks:
        due += len(chunk) / bytes_per_second
        if time.monotonic() > due:
            raise _too_slow(host)
        yield chunk


def _total(response: requests.Response) -> int | None:
    """The file's size, if the answer states it. Ask before reading."""
    is_plain = response.headers.get("Content-Encoding", "identity") == "identity"
    return response.raw.length_remaining if is_plain else None


def _follow(session: GuardedSession, url: str, deadline: Deadline) -> requests.Response:
    host = _host(url)
    try:
        for _ in range(MAX_REDIRECTS + 1):
            response: requests.Response = deadline.wait_for(partial(session.get, url, stream=True))
            if not deadline.remaining:  # headers that were cut short still parse
                raise TimeoutError
            if response.status_code == 200:
                return response
            response.close()
            target = requests.Session.get_redirect_target(session, response)
            if not target:
                raise _failed(
                    f"{host} answered with HTTP {response.status_code}. "
                    "Check that the link opens the file without signing in.",
                    retryable=response.status_code == 429 or response.status_code >= 500,
                )
            url = urljoin(url, target)
            host = _host(url)
    except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
        raise _explained(error, host, deadline) from None
    raise _failed(f"the link redirects more than {MAX_REDIRECTS} times. Use the file's final address.")


def _body(
    response: requests.Response, deadline: Deadline, max_bytes: int, progress: Progress | None
) -> Iterator[bytes]:
    declared = response.raw.length_remaining
    check_size(declared or 0, max_bytes)
    total = _total(response)
    head, size = b"", 0
    while chunk := _read(response, deadline):
        if len(head) < SNIFF_BYTES:
            head += chunk[: SNIFF_BYTES - len(head)]
            mime = sniff(head)
            if mime == "text/html":
                raise _failed("the link opens a web page. Use the address of the image or video itself.")
            if len(head) == SNIFF_BYTES and mime not in VIDEO_TYPES:
                max_bytes = min(max_bytes, MAX_PHOTO_SOURCE_BYTES)
        size += len(chunk)
        check_size(max(size, declared or 0), max_bytes)
        yield chunk
        if progress:
            progress(size, total)


def _read(response: requests.Response, deadline: Deadline) -> bytes:
    try:
        chunk: bytes = response.raw.read1(_CHUNK_BYTES, decode_content=True)
        if not deadline.remaining:  # without a declared length, being cut off looks like the end
            raise TimeoutError
    except (OSError, urllib3.exceptions.HTTPError) as error:
        raise _explained(error, _host(response.url), deadline) from None
    return chunk


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        # Reading the port checks it. A password with a slash in it would otherwise pass for a host.
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.hostname[:255]
    except ValueError:
        pass
    raise _bad_address()


def _explained(error: Exception, host: str, deadline: Deadline) -> PostdeskError:
    if isinstance(error, InvalidIPAddress):
        return _failed(
            f"{host} is a private or local address. "
            "Use a public one, or set POSTDESK_ALLOW_PRIVATE_URLS=true to allow it."
        )
    if not deadline.remaining or isinstance(error, (TimeoutError, requests.Timeout)):
        return _too_slow(host)
    if isinstance(error, requests.exceptions.SSLError):
        return _failed(f"no secure connection to {host} could be made. Check its TLS certificate.")
    if isinstance(error, ValueError):
        return _bad_address()
    if isinstance(error, requests.ConnectionError):
        return _failed(f"{host} could not be reached. Check the address and try again.", retryable=True)
    return _failed(f"the answer from {host} was cut off or garbled. Try again.", retryable=True)


def _too_slow(host: str) -> PostdeskError:
    return _failed(f"{host} took too long. Try again, or use a faster host.", retryable=True)


def _bad_address() -> PostdeskError:
    return _failed("the link, and any that it redirects to, must be a full http:// or https:// address.")


def _failed(reason: str, *, retryable: bool = False) -> PostdeskError:
    return PostdeskError(
        Code.MEDIA_DOWNLOAD_FAILED, f"The file could not be downloaded: {reason}", retryable=retryable
    )
