"""A safe part of RFC 5545's RRULE, and its dates.

dateutil searches for seconds on a rule that has no dates, so it gets only numbers that were checked here.
"""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from enum import StrEnum
from typing import Any
from zoneinfo import ZoneInfo

from social.contract.errors import PostdeskError, invalid
from social.contract.ids import quoted
from social.kernel.times import LAST_YEAR, parse_time

MAX_RULE = 300
MAX_INTERVAL = 366
MAX_COUNT = 10_000
DAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")

_DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_PLACES = ("first", "second", "third", "fourth", "fifth")
_PARTS = ("FREQ", "INTERVAL", "BYDAY", "BYMONTHDAY", "COUNT")
_EXAMPLE = "FREQ=WEEKLY;BYDAY=MO,TH"
_INSTEAD = {
    "UNTIL": "Give the last day as `until`.",
    **dict.fromkeys(("DTSTART", "BYHOUR", "BYMINUTE", "BYSECOND"), "The time of day is that of `start`."),
}
_SHORTEST_MONTH = 28


class Frequency(StrEnum):
    DAILY = "DAILY"
    WEEKLY = "WEEKLY"
    MONTHLY = "MONTHLY"
    YEARLY = "YEARLY"


_UNITS = dict(zip(Frequency, ("day", "week", "month", "year"), strict=True))


@dataclass(frozen=True)
class Rule:
    frequency: Frequency
    interval: int = 1
    # Monday is 0. The second number is its place in the month: -1 is the last, and 0 every one.
    weekdays: tuple[tuple[int, int], ...] = ()
    month_days: tuple[int, ...] = ()
    count: int | None = None

    def __str__(self) -> str:
        """One spelling for each rule."""
        values = (
            self.frequency,
            self.interval if self.interval > 1 else "",
            ",".join(f"{place or ''}{DAY_CODES[day]}" for day, place in self.weekdays),
            ",".join(map(str, self.month_days)),
            self.count,
        )
        return ";".join(f"{name}={value}" for name, value in zip(_PARTS, values, strict=True) if value)


def parse_rule(text: str) -> Rule:
    parts = _parts(text)
    if parts.get("FREQ") not in list(Frequency):
        raise invalid(f"The rule needs a FREQ of DAILY, WEEKLY, MONTHLY or YEARLY, as in {_EXAMPLE}.")
    rule = Rule(
        Frequency(parts["FREQ"]),
        _number("INTERVAL", parts.get("INTERVAL", "1"), MAX_INTERVAL),
        tuple(sorted(set(map(_weekday, parts["BYDAY"].split(","))))) if "BYDAY" in parts else (),
        tuple(sorted(set(map(_month_day, parts["BYMONTHDAY"].split(","))))) if "BYMONTHDAY" in parts else (),
        _number("COUNT", parts["COUNT"], MAX_COUNT) if "COUNT" in parts else None,
    )
    _check_together(rule)
    return rule


def _parts(text: str) -> dict[str, str]:
    if len(text) > MAX_RULE:
        raise invalid(f"The rule has {len(text):,} characters. Shorten it to {MAX_RULE}.")
    parts: dict[str, str] = {}
    for part in filter(None, text.upper().replace(" ", "").strip().removeprefix("RRULE:").split(";")):
        name, _, value = part.partition("=")
        if name not in _PARTS:
            fix = _INSTEAD.get(name.partition(":")[0], f"Use only {', '.join(_PARTS)}, as in {_EXAMPLE}.")
            raise invalid(f"The rule cannot have {quoted(name)}. {fix}")
        if name in parts:
            raise invalid(f"The rule has {name} twice. Give it once.")
        parts[name] = value
    return parts


def _number(name: str, text: str, most: int) -> int:
    if not (re.fullmatch("[0-9]{1,6}", text) and 1 <= int(text) <= most):
        raise invalid(f"{name} cannot be {quoted(text)}. Give a whole number from 1 to {most:,}.")
    return int(text)


def _weekday(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(f"([+-]?[1-5])?({'|'.join(DAY_CODES)})", text)):
        raise invalid(
            f"BYDAY cannot have {quoted(text)}. Use {', '.join(DAY_CODES)}, "
            "or 1MO for a month's first Monday and -1FR for its last Friday."
        )
    return DAY_CODES.index(found[2]), int(found[1] or 0)


def _month_day(text: str) -> int:
    if not (re.fullmatch("[+-]?[0-9]{1,2}", text) and 1 <= abs(int(text)) <= 31):
        raise invalid(f"BYMONTHDAY cannot have {quoted(text)}. Use 1 to 31, or -1 for a month's last day.")
    return int(text)


def _check_together(rule: Rule) -> None:
    placed = [place for _, place in rule.weekdays if place]
    if rule.frequency is Frequency.YEARLY and (rule.weekdays or rule.month_days):
        raise invalid(
            "A yearly rule keeps the date of `start`. For BYDAY or BYMONTHDAY, use FREQ=MONTHLY;INTERVAL=12."
        )
    if (placed or rule.month_days) and rule.frequency is not Frequency.MONTHLY:
        raise invalid("BYMONTHDAY and numbered days such as 1MO need FREQ=MONTHLY.")
    if placed and (rule.month_days or len(placed) < len(rule.weekdays)):
        raise invalid("Numbered days such as 1MO cannot be mixed with other days. Make a series for each.")


def parse_start(text: str, zone: ZoneInfo) -> datetime:
    """What the zone's clocks show. It may be a time that they skip or repeat on that one day."""
    try:
        moment = parse_time(text, zone).astimezone(zone)
    except PostdeskError as error:
        try:
            moment = parse_time(text, ZoneInfo("UTC"))
        except PostdeskError:
            raise error from None
    return moment.replace(tzinfo=None, microsecond=0, fold=0)


def parse_until(text: str, zone: ZoneInfo) -> datetime | None:
    """A date alone includes the whole of that day."""
    if not (text := text.strip()):
        return None
    is_day = re.fullmatch("[0-9]{4}-?[0-9]{2}-?[0-9]{2}", text)
    if is_day:
        return parse_start(f"{text}T23:59:59", zone).replace(tzinfo=zone, fold=1).astimezone(UTC)
    return parse_time(text, zone)


@dataclass(frozen=True)
class Date:
    day: date  # as the rule names it. No rule names a day twice
    at: datetime  # in UTC


@dataclass(frozen=True)
class Recurrence:
    rule: Rule
    start: datetime  # naive: what the zone's clocks show
    zone: ZoneInfo
    until: datetime | None = None

    def __post_init__(self) -> None:
        if not self._ever_falls():
            raise invalid(f"From {self.start:%Y-%m-%d}, {self.rule} never has a date. Change one of the two.")

    def after(self, moment: datetime) -> Iterator[Date]:
        """Its dates that are later than the moment, in order."""
        for wall in self._expanded():
            if wall.year > LAST_YEAR:
                return
            # Fold 0 moves a skipped time forward by the gap and takes the first of a repeated one.
            at = wall.replace(tzinfo=self.zone).astimezone(UTC)
            if self.until and at > self.until:
                return
            if at > moment:
                yield Date(wall.date(), at)

    def in_words(self) -> str:
        rule, unit = self.rule, _UNITS[self.rule.frequency]
        words = f"Every {rule.interval} {unit}s" if rule.interval > 1 else f"Every {unit}"
        words += f" on {days}" if (days := self._days_in_words()) else ""
        words += f" at {self.start:%H:%M} ({self.zone.key})"
        if rule.count:
            words += f", {rule.count:,} times" if rule.count > 1 else ", once"
        if self.until:
            last = self.last_day
            words += f", until {last.day} {last:%b %Y}"
        return words

    @property
    def last_day(self) -> date:
        """The last on which its time of day is not past `until`."""
        if self.until is None:
            return date(LAST_YEAR, 12, 31)
        end = self.until.astimezone(self.zone).replace(tzinfo=None)
        return (end - (self.start - datetime.combine(self.start, time.min))).date()

    @property
    def skips_short_months(self) -> bool:
        return self._days_needed() > _SHORTEST_MONTH

    def _expanded(self) -> Iterator[datetime]:
        from dateutil import rrule  # few processes need it

        rule, start = self.rule, self.start
        days: dict[str, Any] = {
            "byweekday": [rrule.weekday(day, place or None) for day, place in rule.weekdays] or None,
            "bymonthday": rule.month_days or None,
        }
        by_date = rule.frequency in (Frequency.MONTHLY, Frequency.YEARLY) and not any(days.values())
        if by_date and start.day > _SHORTEST_MONTH:  # a month without that day takes its last
            days = {"bymonthday": range(_SHORTEST_MONTH, start.day + 1), "bysetpos": -1}
            days["bymonth"] = start.month if rule.frequency is Frequency.YEARLY else None
        frequency = getattr(rrule, rule.frequency)
        return iter(rrule.rrule(frequency, start, rule.interval, rrule.MO, rule.count, **days))

    def _days_needed(self) -> int:
        """How long a month must be to have a date."""
        placed = [7 * abs(place) - 6 for _, place in self.rule.weekdays if place]
        return min([*map(abs, self.rule.month_days), *placed], default=1)

    def _ever_falls(self) -> bool:
        rule, start = self.rule, self.start
        if rule.frequency is Frequency.DAILY and rule.weekdays and rule.interval % 7 == 0:
            return (start.weekday(), 0) in rule.weekdays
        months = ((start.month - 1 + turn * rule.interval) % 12 + 1 for turn in range(12))
        return any(calendar.monthrange(start.year, month)[1] >= self._days_needed() for month in months)

    def _days_in_words(self) -> str:
        rule, start = self.rule, self.start
        names = [
            f"the {_place(place)} {_DAY_NAMES[day]}" if place else _DAY_NAMES[day]
            for day, place in rule.weekdays
        ]
        numbers = [f"day {day}" if day > 0 else f"the {_place(day)} day" for day in rule.month_days]
        if names or numbers:
            return ", if it is a ".join(filter(None, (_joined(numbers), _joined(names, bool(numbers)))))
        or_last = " (or the last day of a shorter month)" if start.day > _SHORTEST_MONTH else ""
        return {
            Frequency.WEEKLY: _DAY_NAMES[start.weekday()],
            Frequency.MONTHLY: f"day {start.day}{or_last}",
            Frequency.YEARLY: f"{start.day} {start:%B}",
        }.get(rule.frequency, "")


def _place(number: int) -> str:
    if number == -1:
        return "last"
    size = abs(number)
    suffix = {21: "st", 22: "nd", 23: "rd", 31: "st"}.get(size, "th")
    word = _PLACES[size - 1] if size <= len(_PLACES) else f"{size}{suffix}"
    return word if number > 0 else f"{word}-last"


def _joined(words: list[str], any_one: bool = False) -> str:
    return (" or " if any_one else " and ").join(filter(None, (", ".join(words[:-1]), *words[-1:])))
