"""An answer from X, and the errors that can be made of it."""

import json
from datetime import UTC, datetime, timedelta

import requests

from social.contract.faults import Fault, ProviderError
from social.provider.redaction import Redactor
from social.provider.values import Json, as_object, as_text
from social.provider.x.headers import read_headers
from social.provider.x.problems import classify, read_problem
from social.provider.x.remedies import REMEDIES

_MAX_TRANSACTION_ID = 64


class Answer:
    def __init__(self, response: requests.Response, redact: Redactor) -> None:
        self.status = response.status_code
        self.redact = redact
        self.is_empty = not response.content.strip()
        self._headers = response.headers
        self._json = _decode(response.content)
        self.body = as_object(self._json)

    @property
    def holds_only_errors(self) -> bool:
        return bool(self.body.get("errors")) and not self.body.get("data")

    def checked_body(self) -> Json:
        """The JSON object of a success that holds more than errors."""
        if not isinstance(self._json, dict):
            raise self.unreadable()
        if self.holds_only_errors:
            raise self.refusal()
        return self.body

    def refusal(self) -> ProviderError:
        problem = read_problem(self._json)
        return self.error(classify(self.status, problem), problem.words)

    def unreadable(self) -> ProviderError:
        words = read_problem(self._json).words
        return self.error(Fault.NO_ANSWER, words, remark="without the expected result")

    def error(self, fault: Fault, words: str = "", *, remark: str = "") -> ProviderError:
        said = f"X answered {self.status} {remark}".rstrip()
        if words := self.redact(words):
            said += f": {words}"
        if not said.endswith((".", "!", "?", "…")):
            said += "."
        if fault is Fault.SPEND_CAP and (day := self.redact(as_text(self.body.get("reset_date")), 30)):
            said += f" The limit resets on {day}."
        return ProviderError(
            fault,
            f"{said} {REMEDIES[fault]}",
            status=self.status,
            retry_at=self._retry_at(fault),
            transaction_id=self.redact(self._headers.get("x-transaction-id", ""), _MAX_TRANSACTION_ID),
        )

    def _retry_at(self, fault: Fault) -> datetime | None:
        if fault in (Fault.RATE_LIMITED, Fault.DAILY_LIMIT):
            windows = read_headers(self._headers).windows
            return max((window.resets_at for window in windows if not window.remaining), default=None)
        if fault is not Fault.USAGE_CAPPED:
            return None
        tomorrow = datetime.now(UTC) + timedelta(days=1)
        if as_text(self.body.get("period")).lower() == "daily":
            return tomorrow.replace(hour=0, minute=0, second=0, microsecond=0)
        # X does not say on which day a monthly cap resets, and the owner may raise it sooner.
        return tomorrow


def _decode(content: bytes) -> object:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return None
