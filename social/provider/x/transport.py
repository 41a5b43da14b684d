"""One request on a fresh connection, under a total deadline and a cap on the answer's size."""

import io
import os
import socket
import ssl
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from urllib.parse import urlsplit

import requests
import urllib3
from requests.utils import get_environ_proxies

from social.contract.faults import Fault, ProviderError
from social.provider.adapter import SingleRequestAdapter
from social.provider.deadline import Deadline
from social.provider.redaction import Reasons, reason_for
from social.provider.x.remedies import REMEDIES

MAX_ANSWER_BYTES = 16 * 1024 * 1024
_CHUNK_BYTES = 64 * 1024
_PROXY_VARIABLES = tuple(
    spell(f"{scheme}_proxy") for scheme in ("http", "https", "all", "no") for spell in (str.lower, str.upper)
)


class AnswerTooLarge(Exception):
    pass


_REASONS: Reasons = (
    (AnswerTooLarge, f"the answer is larger than {MAX_ANSWER_BYTES // 2**20} MB"),
    (socket.gaierror, "the host name could not be resolved"),
    (ConnectionRefusedError, "the connection was refused"),
    (ssl.SSLCertVerificationError, "the TLS certificate is not trusted (see REQUESTS_CA_BUNDLE)"),
    (urllib3.exceptions.SSLError, "TLS failed"),
    (FileNotFoundError, "the CA bundle is missing (see REQUESTS_CA_BUNDLE)"),
    (TimeoutError, "the time ran out"),
    (requests.exceptions.ProxyError, "the proxy failed (see HTTPS_PROXY)"),
)


def send(
    request: requests.PreparedRequest, timeout: float, on_headers: Callable[[Mapping[str, str]], None]
) -> requests.Response:
    """The answer, read whole, whatever its status. `on_headers` runs in the calling thread."""
    deadline = Deadline(timeout)
    transfer = _Transfer(request, deadline)
    try:
        with suppress(TimeoutError):
            deadline.wait_for(transfer.run)
    except RuntimeError:
        raise ProviderError(
            Fault.NOT_CONNECTED, "This machine could not start a thread, so nothing was sent. Try again."
        ) from None
    finally:
        complete, error = transfer.complete, transfer.error
        deadline.close(abort=not complete)

    response = transfer.response
    if response is not None:
        on_headers(response.headers)
        if complete:
            return response
    reason = reason_for(error or TimeoutError(), _REASONS)
    if deadline.nothing_sent:
        fault, summary = Fault.NOT_CONNECTED, "Could not connect to X"
    else:
        fault, summary = Fault.NO_ANSWER, "X gave no complete answer"
    status = None if response is None else response.status_code
    raise ProviderError(fault, f"{summary}: {reason}. {REMEDIES[fault]}", status=status)


class _Transfer:
    """Keeps its error and does not raise it, so that none can pass for a thread that never started."""

    def __init__(self, request: requests.PreparedRequest, deadline: Deadline) -> None:
        self._request = request
        self._deadline = deadline
        self.response: requests.Response | None = None
        self.complete = False
        self.error: Exception | None = None

    def run(self) -> None:
        # An adapter, unlike a session, reads no .netrc, keeps no cookies and follows no redirects.
        adapter = SingleRequestAdapter()
        self._deadline.watch(adapter)
        try:
            self.response = adapter.send(
                self._request,
                stream=True,
                timeout=self._deadline.remaining + 1,  # the deadline comes first
                proxies=_proxies_for(self._request.url or ""),
            )
            with self.response as streamed:
                self.response = _read_whole(streamed)
            self.complete = True
        except Exception as error:
            self.error = error
        finally:
            adapter.close()


def _read_whole(streamed: requests.Response) -> requests.Response:
    """A copy that holds its body, as tweepy expects. The original's `content` would read without a cap."""
    body = io.BytesIO()
    for chunk in streamed.iter_content(_CHUNK_BYTES):
        body.write(chunk)
        if body.tell() > MAX_ANSWER_BYTES:
            raise AnswerTooLarge
    body.seek(0)
    whole = requests.Response()
    whole.status_code, whole.reason, whole.headers = streamed.status_code, streamed.reason, streamed.headers
    whole.raw = body
    _ = whole.content  # read now, so that it outlasts `close`
    return whole


def _proxies_for(url: str) -> dict[str, str]:
    parts = urlsplit(url)
    return _scan_proxies(f"{parts.scheme}://{parts.netloc}", tuple(map(os.environ.get, _PROXY_VARIABLES)))


@lru_cache(maxsize=16)
def _scan_proxies(origin: str, _environment: tuple[str | None, ...]) -> dict[str, str]:
    """The scan is slow, so it is repeated only when a proxy variable changes."""
    return dict(get_environ_proxies(origin))
