"""Fetches a feed. Its address may hold a token, so messages name the host alone."""

from dataclasses import dataclass
from functools import partial
from urllib.parse import urljoin, urlsplit

import requests
import urllib3
from requests_hardened.ip_filter import InvalidIPAddress  # type: ignore[import-untyped]

from social.contract.errors import PostdeskError, invalid
from social.contract.feeds import MAX_BYTES
from social.provider.deadline import Deadline
from social.provider.download import MAX_REDIRECTS, GuardedSession

_CHUNK_BYTES = 256 * 1024
_MAX_VALIDATOR = 500
_ACCEPT = "application/rss+xml, application/atom+xml, application/xml;q=0.9, text/xml;q=0.9, */*;q=0.5"


@dataclass(frozen=True)
class Version:
    """What lets a server answer that nothing has changed."""

    etag: str = ""
    last_modified: str = ""


@dataclass(frozen=True)
class Answer:
    url: str  # after any redirects
    body: bytes
    version: Version


def fetch(url: str, known: Version, *, allow_private: bool, seconds: float) -> Answer | None:
    """None if it is still the `known` version."""
    conditions = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
    conditions = {name: value for name, value in conditions.items() if value}
    headers = {"Accept": _ACCEPT, "Accept-Encoding": "gzip, deflate"} | conditions
    deadline, host = Deadline(seconds), ""
    with GuardedSession(deadline, allow_private=allow_private) as session, deadline.closing_on_time():
        try:
            for _ in range(MAX_REDIRECTS + 1):
                host = host_of(url)
                with deadline.wait_for(partial(session.get, url, headers=headers, stream=True)) as response:
                    if response.status_code == 304 and conditions:
                        return None
                    if response.status_code in (200, 203):
                        return _answer(url, response, deadline)
                    if not (target := requests.Session.get_redirect_target(session, response)):
                        raise _refused(host, response.status_code)
                url = urljoin(url, target)
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            raise _explained(error, host, deadline) from None
    raise invalid(f"The address redirects more than {MAX_REDIRECTS} times. Use the feed's final address.")


def host_of(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.hostname[:255]
    except ValueError:
        pass
    raise _bad_address()


def _answer(url: str, response: requests.Response, deadline: Deadline) -> Answer:
    body = bytearray()
    while chunk := response.raw.read1(_CHUNK_BYTES, decode_content=True):
        body += chunk
        if len(body) > MAX_BYTES:
            raise invalid(f"The feed is larger than {MAX_BYTES >> 20} MB. Have the site list fewer items.")
    if not deadline.remaining:  # without a declared length, being cut off looks like the end
        raise TimeoutError
    version = Version(*(_validator(response.headers.get(name, "")) for name in ("ETag", "Last-Modified")))
    return Answer(url, bytes(body), version)


def _validator(value: str) -> str:
    return value.strip() if len(value) <= _MAX_VALIDATOR and value.isascii() and value.isprintable() else ""


def _refused(host: str, status: int) -> PostdeskError:
    if status in (401, 403):
        fix = "Check that the feed opens without signing in, and that the site lets programs read it."
    elif status == 429 or status >= 500:
        fix = "That is usually passing, so try again later."
    else:
        fix = "Check the address: the feed may have moved."
    return invalid(f"{host} answered with HTTP {status}. {fix}")


def _explained(error: Exception, host: str, deadline: Deadline) -> PostdeskError:
    if isinstance(error, InvalidIPAddress):
        return invalid(
            f"{host} is a private or local address. "
            "Use a public one, or set POSTDESK_ALLOW_PRIVATE_URLS=true to allow it."
        )
    if not deadline.remaining or isinstance(error, (TimeoutError, requests.Timeout)):
        return invalid(f"{host} took too long to send the feed. Try again later.")
    if isinstance(error, requests.exceptions.SSLError):
        return invalid(f"No secure connection to {host} could be made. Check its TLS certificate.")
    if isinstance(error, ValueError):
        return _bad_address()
    if isinstance(error, requests.ConnectionError):
        return invalid(f"{host} could not be reached. Check the address, or try again later.")
    return invalid(f"The answer from {host} was cut off or garbled. Try again later.")


def _bad_address() -> PostdeskError:
    return invalid(
        "The feed's address, and any that it redirects to, must be a full http:// or https:// one."
    )
