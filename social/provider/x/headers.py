"""What X's answer headers say about rate limits and access."""

from collections.abc import Mapping
from datetime import UTC, datetime

from social.contract.records import AnswerHeaders, Window
from social.provider.headers import FURTHEST_RESET, server_date
from social.provider.values import LARGEST_COUNT, as_count

_FAMILIES = {"15min": "x-rate-limit", "user_24h": "x-user-limit-24hour", "app_24h": "x-app-limit-24hour"}
_ACCESS_LEVELS = ("read", "read-write", "read-write-directmessages")


def read_headers(headers: Mapping[str, str]) -> AnswerHeaders:
    windows = (_window(family, prefix, headers) for family, prefix in _FAMILIES.items())
    level = headers.get("x-access-level", "").strip().lower()
    level = level if level in _ACCESS_LEVELS else ""
    return AnswerHeaders(tuple(filter(None, windows)), level, server_date(headers))


def _window(family: str, prefix: str, headers: Mapping[str, str]) -> Window | None:
    limit, remaining, reset = (
        as_count(headers.get(f"{prefix}-{ending}", "").strip()) for ending in ("limit", "remaining", "reset")
    )
    if limit is None or remaining is None or reset is None:
        return None
    if max(limit, remaining) > LARGEST_COUNT or reset > (datetime.now(UTC) + FURTHEST_RESET).timestamp():
        return None
    return Window(family, limit, remaining, datetime.fromtimestamp(reset, UTC))
