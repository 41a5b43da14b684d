"""How far the times in any network's headers are believed."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

# No rate limit's window is longer than a day. Believing a reset far beyond that would stall the account.
FURTHEST_RESET = timedelta(days=2)
_FURTHEST_DATE = timedelta(days=366)


def server_date(headers: Mapping[str, str]) -> datetime | None:
    try:
        date = parsedate_to_datetime(headers.get("date", ""))
    except (ValueError, OverflowError):
        return None
    date = date if date.tzinfo else date.replace(tzinfo=UTC)
    return date if abs(date - datetime.now(UTC)) < _FURTHEST_DATE else None
