"""What tweepy's client sends through, in place of its own session."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import requests

from social.contract.faults import Fault, ProviderError
from social.contract.records import AnswerHeaders
from social.provider.redaction import Redactor
from social.provider.x import transport
from social.provider.x.answer import Answer
from social.provider.x.headers import read_headers

logger = logging.getLogger(__name__)


class Session:
    def __init__(
        self,
        base_url: str,
        timeout: float,
        secrets: Sequence[str],
        observe: Callable[[AnswerHeaders], None] | None = None,
    ) -> None:
        self._base_url = base_url.rstrip("/")
        self._timeout = timeout
        self._observe = observe
        self._redact = Redactor(secrets)
        self._secrets_are_sendable = all(secret.isascii() and secret.isprintable() for secret in secrets)

    def request(self, method: str, url: str, **parts: Any) -> requests.Response:
        """A 2xx response. Any other is raised here, as tweepy's own handling trips over odd bodies."""
        response = transport.send(self._prepare(method, url, parts), self._timeout, self._report)
        if not 200 <= response.status_code < 300:
            raise self.read(response).refusal()
        return response

    def read(self, response: requests.Response) -> Answer:
        return Answer(response, self._redact)

    def _prepare(self, method: str, url: str, parts: dict[str, Any]) -> requests.PreparedRequest:
        if not self._secrets_are_sendable:
            raise ProviderError(
                Fault.UNAUTHORIZED,
                "A key or token holds a line break or another character that X never issues. Copy it again.",
            )
        # tweepy's host is fixed. It is replaced before signing, so that the signature covers ours.
        address = self._base_url + urlsplit(url).path
        # These errors can quote a header, so ours is not chained to them.
        with suppress(ValueError, TypeError, RecursionError, requests.RequestException):
            return requests.Request(method, address, **parts).prepare()
        raise ProviderError(
            Fault.INVALID,
            "The request could not be encoded, so nothing was sent. Check its values and X's base URL.",
        )

    def _report(self, headers: Mapping[str, str]) -> None:
        if self._observe is None:
            return
        try:
            self._observe(read_headers(headers))
        except Exception:
            # The answer may hold a new post's id, which matters more than the bookkeeping.
            logger.exception("Could not record X's rate limits")
