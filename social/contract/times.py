"""How times are written for agents, and read and typed by people."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo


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
