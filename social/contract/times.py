"""How times are written for agents, and read and typed by people."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

# Not as part of a link or a name.
_ISO_TIME = re.compile(
    r"(?<![\w/=-])\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?P<seconds>:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?", re.ASCII
)


def iso_utc(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def iso_local(moment: datetime, zone_name: str) -> str:
    return moment.astimezone(ZoneInfo(zone_name)).isoformat(timespec="seconds")


def repeated_moments(typed: str, zone: ZoneInfo) -> list[datetime]:
    """Both moments that a typed time names when the clocks go back over it. Otherwise none."""
    try:
        naive = datetime.fromisoformat(typed)
    except ValueError:
        return []
    first, second = (naive.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    repeated = first.timestamp() < second.timestamp()
    return [first, second] if repeated and naive.tzinfo is None else []


def as_typed(moment: datetime | None, zone: ZoneInfo) -> str:
    """To the minute, with an offset only where the clocks show that time twice."""
    if moment is None:
        return ""
    local = moment.astimezone(zone)
    plain = f"{local:%Y-%m-%dT%H:%M}"
    return local.isoformat(timespec="minutes") if repeated_moments(plain, zone) else plain


def time_of_day(moment: datetime, zone: ZoneInfo) -> str:
    local = moment.astimezone(zone)
    return f"{local:%H:%M %Z}" if repeated_moments(f"{local:%Y-%m-%dT%H:%M}", zone) else f"{local:%H:%M}"


def in_words(moment: datetime, zone: ZoneInfo) -> str:
    local = moment.astimezone(zone)
    return f"{local:%a} {local.day} {local:%b %Y} at {time_of_day(moment, zone)} ({zone.key})"


def times_in_words(text: str, zone: ZoneInfo | None = None, *, keep_examples: bool = False) -> str:
    """A sentence that was written for agents too, as people read it. With no zone, a time keeps its own.

    A time without seconds is an example of what to type.
    """

    def rewrite(found: re.Match[str]) -> str:
        if keep_examples and not found["seconds"]:
            return found[0]
        try:
            moment = datetime.fromisoformat(found[0])
            local = moment.astimezone(zone) if zone and moment.tzinfo else moment
        except (ValueError, OverflowError):
            return found[0]
        day = f"{local:%a} {local.day} {local:%b %Y}"
        if not (zone and moment.tzinfo):
            return f"{day} at {local:%H:%M %Z}".rstrip()
        return f"{day} at {time_of_day(moment, zone)}" if zone.key in text else in_words(moment, zone)

    return _ISO_TIME.sub(rewrite, text)
