"""Typed times and weekly slots in an account's zone. Every result is in UTC."""

import re
from collections.abc import Container, Iterable
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from social.contract.errors import invalid
from social.contract.ids import quoted

FIRST_YEAR = 2000
LAST_YEAR = 2100
SLOT_HORIZON = timedelta(days=731)

_DATE = r"[0-9]{4}-?[0-9]{2}-?[0-9]{2}"
# fromisoformat alone takes any separator, and would read the offset in "2027-03-04+02:00" as a time.
_DATE_AND_TIME = re.compile(
    _DATE + r"[T ][0-9]{2}:?[0-9]{2}(?::?[0-9]{2}(?:[.,][0-9]{1,9})?)?(?:Z|[+-][0-9]{2}(?::?[0-5][0-9])?)?"
)
_DAY = timedelta(days=1)
_WEEK = timedelta(days=7)


def parse_time(value: str, zone: ZoneInfo) -> datetime:
    """Read an ISO 8601 time. One without an offset is in the zone."""
    text = value.strip().upper()
    if re.fullmatch(_DATE, text):
        raise invalid(f"{text} has no time of day. Add one, as in 2030-01-31T09:00 ({zone.key}).")
    unreadable = invalid(
        f"{quoted(value)} is not a date and time. Write it as 2030-01-31T09:00 ({zone.key}), "
        "or with an offset, as 2030-01-31T09:00+01:00 or 2030-01-31T08:00Z."
    )
    if not _DATE_AND_TIME.fullmatch(text):
        raise unreadable
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise unreadable from None
    if moment.tzinfo is None:
        return localise(moment, zone)
    _check_year(moment)
    return moment.astimezone(UTC)


def localise(naive: datetime, zone: ZoneInfo) -> datetime:
    """The moment when the zone's clocks show this time. Refuses to guess at a clock change."""
    _check_year(naive)
    first, second = (naive.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    moment = first.astimezone(UTC)
    if moment == second.astimezone(UTC):
        return moment
    typed = f"{naive:%H:%M} on {naive:%Y-%m-%d}"
    if moment > second.astimezone(UTC):
        raise invalid(
            f"{typed} does not exist in {zone.key}: the clocks go forward past it. "
            f"Choose another time, such as {moment.astimezone(zone):%Y-%m-%dT%H:%M}."
        )
    raise invalid(
        f"{typed} happens twice in {zone.key}: the clocks go back. Choose another time, or give "
        f"{first.isoformat(timespec='minutes')} for the first "
        f"or {second.isoformat(timespec='minutes')} for the second."
    )


def _check_year(moment: datetime) -> None:
    if not FIRST_YEAR <= moment.year <= LAST_YEAR:
        raise invalid(f"The year {moment.year} is out of range. Give one from {FIRST_YEAR} to {LAST_YEAR}.")


def slots_between(
    slots: Iterable[tuple[int, time]], zone: ZoneInfo, start: datetime, end: datetime
) -> list[datetime]:
    """Each (weekday, time) slot from `start` up to but not including `end`, in order. Monday is 0."""
    # A slot skipped late in the day before can move forward into the range.
    first_day = start.astimezone(zone).date() - _DAY
    last_day = end.astimezone(zone).date() + _DAY
    moments = set()
    for weekday, clock in slots:
        day = first_day + (weekday - first_day.weekday()) % 7 * _DAY
        while day <= last_day:
            # Fold 0 moves a skipped time forward by the gap and takes the first of a repeated one.
            moments.add(datetime.combine(day, clock.replace(fold=0), zone).astimezone(UTC))
            day += _WEEK
    return sorted(moment for moment in moments if start <= moment < end)


def next_slot(
    slots: Iterable[tuple[int, time]], zone: ZoneInfo, after: datetime, taken: Container[datetime]
) -> datetime | None:
    """The first free slot later than `after`, or None if there is none within two years."""
    weekly = list(slots)
    start = after.astimezone(UTC)
    horizon = start + SLOT_HORIZON
    while start < horizon:
        for moment in slots_between(weekly, zone, start, min(start + _WEEK, horizon)):
            if moment > after and moment not in taken:
                return moment
        start += _WEEK
    return None
