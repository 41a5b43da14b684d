"""What X's answer headers say about rate limits and access."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from social.contract.records import AnswerHeaders, Window
from social.provider.x.values import as_count

_FAMILIES = {"15min": "x-rate-limit", "user_24h": "x-user-limit-24hour", "app_24h": "x-app-limit-24hour"}
_ACCESS_LEVELS = ("read", "read-write", "read-write-directmessages")
# No window is longer than a day. Believing a reset far beyond that would stall the account.
_FURTHEST_RESET = timedelta(days=2)
_FURTHEST_DATE = timedelta(days=366)
_LARGEST_COUNT = 2**31 - 1


def read_headers(headers: Mapping[str, str]) -> AnswerHeaders:
    windows = (_window(family, prefix, headers) for family, prefix in _FAMILIES.items())
    level = headers.get("x-access-level", "").strip().lower()
    level = level if level in _ACCESS_LEVELS else ""
    return AnswerHeaders(tuple(filter(None, windows)), level, _date(headers.get("date", "")))


def _date(header: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return None
    date = date if date.tzinfo else date.replace(tzinfo=UTC)
    return date if abs(date - datetime.now(UTC)) < _FURTHEST_DATE else None


def _window(family: str, prefix: str, headers: Mapping[str, str]) -> Window | None:
    limit, remaining, reset = (
        as_count(headers.get(f"{prefix}-{ending}", "").strip()) for ending in ("limit", "remaining", "reset")
    )
    if limit is None or remaining is None or reset is None:
        return None
    if max(limit, remaining) > _LARGEST_COUNT or reset > (datetime.now(UTC) + _FURTHEST_RESET).timestamp():
        return None
    return Window(family, limit, remaining, datetime.fromtimestamp(reset, UTC))
