"""Dates and times as people and spreadsheets spell them. Nothing that could mean two things is guessed."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from social.contract.errors import Code, PostdeskError, invalid
from social.contract.ids import quoted
from social.contract.plans import DateOrder
from social.kernel.characters import compose
from social.kernel.times import parse_time

_LONGEST = 80
_MONTHS = (
    "january januar janvier enero",
    "february februar février fevrier febrero",
    "march märz maerz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august août aout agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre decembre diciembre",
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_OTHER_WEEKDAYS = {
    *("montag", "dienstag", "mittwoch", "donnerstag", "freitag", "samstag", "sonntag"),
    *("lundi", "mardi", "mercredi", "jeudi", "vendredi", "samedi", "dimanche"),
    *("lunes", "martes", "miércoles", "jueves", "viernes", "sábado", "domingo"),
    *("miercoles", "sabado"),
}
_FILLERS = {
    "den",
    "el",
    "at",
    "of",
    "the",
    "de",
    "um",
    "uhr",
    "à",
    "le",
    "a",
    "las",
    "del",
    "st",
    "nd",
    "rd",
    "th",
    "er",
    "t",
    "年",
    "月",
    "日",
}
_OFFSET = r"(?:\s*(?P<utc>z|utc|gmt)?\s*(?:(?P<sign>[+-])(?P<ahead>\d\d?):?(?P<past>[0-5]\d)?)?)"
_CLOCK = re.compile(
    r"(?:^|(?<=[\s,@])|(?<=\dt))(?P<hour>\d\d?)"
    r"(?:[:.h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?|h|(?=\s*(?:[ap]\.?m|uhr)))"
    r"\s*(?:(?P<half>[ap])\.?m\.?|uhr)?" + _OFFSET + "$"
)
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")
_PART_OF_A_DAY = re.compile(r"0[.,](?:\d|25|75|\d{3,})")
_SERIAL_EPOCH = date(1899, 12, 30)
_WHOLE_HOURS = re.compile(r"\(?(?:utc|gmt)? ?([+-])(\d\d?)(?::?00)?\)?")
_ZONE = re.compile(
    r"\b(?:(?:africa|america|asia|australia|europe|pacific)/[\w/]+|(?:utc|gmt) ?[+-][\d:]+|utc|gmt|eastern|"
    r"central|mountain|pacific|[ecmp][sd]?t|[cew]es?t|mes?z|[bijk]st|ae[sd]t|[a-z]{2}t(?=\)))\b",
    re.IGNORECASE,
)
_DAY_AND_MONTH = re.compile(r"\b(?:\d\d?(?:st|nd|rd|th|\.)? (?:de )?([^\W\d]{3,})|([^\W\d]{3,})\.? \d\d?)\b")
_ANY_CLOCK = re.compile(r"\b\d\d?(?::\d\d(?!\d)|(?= ?[ap]m\b))", re.IGNORECASE)
_PATTERN = re.compile(r"(?P<day>(?:dd?|tt|jj)[./-]mm?[./-][yja]{2,4})|mm?[./-]dd?[./-]y{2,4}", re.IGNORECASE)
# CST and IST are not here, since each names zones on several continents.
_ABBREVIATED = {
    **dict.fromkeys(("est", "edt"), "America/New_York"),
    "cdt": "America/Chicago",
    **dict.fromkeys(("mst", "mdt"), "America/Denver"),
    **dict.fromkeys(("pst", "pdt"), "America/Los_Angeles"),
    **dict.fromkeys(("cet", "cest"), "Europe/Berlin"),
    "bst": "Europe/London",
}
_GERMAN_ZONES = {"mez": "cet", "mesz": "cest"}
_ENDS_IN_ZONE = re.compile(
    r"(?<=[\dmr.]) \(?([a-z]+/[a-z_/]+|[ecmp][sd]?t|[cew]es?t|mes?z|[bijk]st|ae[sd]t)\)?$", re.IGNORECASE
)
# Each is rewritten as `_CLOCK` reads it.
_SPELLINGS = (
    (_ENDS_IN_ZONE, ""),
    (re.compile(r"(?<=\d[:.]\d\d) ?h(?:rs?|s|oras)?\.?$"), ""),  # 17:30 hrs
    (re.compile(r"(?<=\d) ?h ?(?=\d\d$)"), ":"),  # 9 h 30
    (re.compile(r"(?<=[ap]\.) (?=m\.?$)|(?<=\d) (?=h$)"), ""),  # p. m. and 9 h
    (re.compile(r"\(((?:utc|gmt)[^()]*)\)$"), r"\1"),
    (re.compile(r"\b(\d{8})t(\d\d)(\d\d)(\d\d)"), r"\1 \2:\3:\4"),
    (re.compile(r"(?:12 ?)?noon"), "12:00"),
)


class NoTimeOfDay(PostdeskError):
    def __init__(self, value: str, day: date) -> None:
        super().__init__(
            Code.INVALID_INPUT, f"{quoted(value)} has no time of day. Add one, as in {day} 09:00."
        )
        self.day = day


class AmbiguousDate(PostdeskError):
    def __init__(self, value: str, day_first: date, month_first: date) -> None:
        one, other = (f"{day.day} {day:%B %Y}" for day in (day_first, month_first))
        message = f"The date {quoted(value)} is ambiguous: {one} (day-first) or {other} (month-first)."
        super().__init__(Code.INVALID_INPUT, f"{message} Say which, or write it as {day_first}.")


def is_day(cell: str) -> bool:
    """A bare number is not taken for one, though it may be a spreadsheet's serial number."""
    with suppress(ValueError):
        return not re.fullmatch(r"\d+(?:[.,]\d+)?", cell) and bool(_readings(_split(cell)[0]))
    return False


def is_clock(cell: str) -> bool:
    """9.30 is not taken for one, since it is as likely a price."""
    with suppress(PostdeskError):
        return not re.fullmatch(r"[\d.,]+", cell) and _time_of_day(cell) is not None
    return False


def is_weekday(cell: str) -> bool:
    word = cell.casefold().strip(". ")
    return len(word) > 1 and any(day.startswith(word) for day in (*_WEEKDAYS, *_OTHER_WEEKDAYS))


def are_partial(cells: Sequence[str]) -> bool:
    """Whether most are meant as times, though they cannot be read: "March 14", "Friday 9am EST"."""

    def is_partial(cell: str) -> bool:
        with suppress(ValueError):
            found = _DAY_AND_MONTH.search(cell.casefold())
            in_digits = _ANY_CLOCK.search(cell) or re.fullmatch(r"\d\d?\.\d\d?\.", cell)
            return bool(in_digits or (found and _month(found[1] or found[2])))
        return False

    return 2 * sum(len(cell) < 40 and is_partial(cell) for cell in cells) > len(cells)


def zone_in(name: str, *, hints_only: bool) -> str:
    """The zone in a column's name, as in "Time (UTC)"."""
    hint = re.search(r"[(\[].*|\s[-–—]\s.*", name)
    spaced = name if "/" in name else re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name)
    found = _ZONE.search((hint[0] if hint else "") if hints_only else spaced)
    return found[0] if found else ""


def order_in(name: str) -> tuple[DateOrder, str] | None:
    """The order in a column's name, as in "Date (dd/mm/yyyy)", with that pattern."""
    found = _PATTERN.search(name)
    return (DateOrder.DAY_FIRST if found["day"] else DateOrder.MONTH_FIRST, found[0]) if found else None


def evident_order(values: Iterable[str]) -> tuple[DateOrder, str] | None:
    """The order that a date such as 25/03/2027 proves, with that date, if no other contradicts it."""
    proofs: dict[DateOrder, str] = {}
    for value in values:
        with suppress(ValueError):
            readings = _readings(_split(value)[0])
            if len(readings) == 1 and (order := next(iter(readings))):
                proofs.setdefault(order, value)
    return proofs.popitem() if len(proofs) == 1 else None


def read_moment(day_cell: str, time_cell: str, zone: ZoneInfo, order: DateOrder | None) -> datetime:
    """The time of day is in either cell. One without an offset is in the zone."""
    if not day_cell:
        day_cell, time_cell = time_cell, ""
    try:
        day_text, clock = _split(day_cell)
        if not day_text:
            raise invalid(f"The time {quoted(day_cell)} has no date. Add one, as in 2030-01-31.")
        day = _choose(day_cell, _readings(day_text), order)
    except ValueError:
        raise invalid(f"{quoted(day_cell)} is not a date. Write it as 2030-01-31 09:00.") from None
    if time_cell:
        given = _time_of_day(time_cell)
        if clock not in (None, time(), given):
            raise invalid(f"{quoted(day_cell)} and {quoted(time_cell)} give two times of day. Remove one.")
        clock = given
    if clock is None:
        raise NoTimeOfDay(day_cell, day)
    moment = datetime.combine(day, clock)
    if named := _ENDS_IN_ZONE.search(time_cell) or _ENDS_IN_ZONE.search(day_cell):
        zone = _zone_at(named[1], moment)
    return parse_time(moment.isoformat(), zone)


def _zone_at(name: str, moment: datetime) -> ZoneInfo:
    """People write EST all year, so an abbreviation counts only on a day when it is in force."""
    if "/" in name:
        return read_zone(name)
    short = _GERMAN_ZONES.get(name.lower(), name.lower())
    if short in _ABBREVIATED and (zone := ZoneInfo(_ABBREVIATED[short])).tzname(moment) == short.upper():
        return zone
    raise invalid(
        f"The time zone {quoted(name)} may mean several times on {moment.date()}. "
        "Write an offset, as in (GMT-4), or a name, as in America/New_York."
    )


def read_zone(cell: str) -> ZoneInfo:
    if name := _zone_names().get(cell.casefold().replace(" ", "_")):
        return ZoneInfo(name)
    if offset := _WHOLE_HOURS.fullmatch(cell.casefold()):
        sign = "-" if offset[1] == "+" else "+"  # these zones are named the other way round
        if name := _zone_names().get(f"etc/gmt{sign}{int(offset[2])}"):
            return ZoneInfo(name)
    raise invalid(f"{quoted(cell)} is not a time zone's name. Write it as America/New_York or UTC.")


@cache
def _zone_names() -> dict[str, str]:
    """Without EST, GMT and their like: people write them all year, but they have no summer time."""
    return {name.casefold(): name for name in available_timezones() if "/" in name or name == "UTC"}


def _time_of_day(cell: str) -> time:
    with suppress(ValueError):
        if _PART_OF_A_DAY.fullmatch(cell):
            return _share_of_day(float(cell.replace(",", ".")))
        rest, clock = _split(cell)
        # Some spreadsheets put their first day before a bare time.
        if clock is not None and (not rest or rest.startswith(("1899-12-3", "1900-01-01"))):
            return clock
    raise invalid(f"{quoted(cell)} is not a time of day. Write it as 09:00, 2:30 pm or 09:00+01:00.")


def _split(value: str) -> tuple[str, time | None]:
    """The date's text, and the time of day that ends it."""
    if len(value) > _LONGEST:
        raise ValueError(value)
    text = compose(value, "NFKC").casefold().strip().replace("\N{MINUS SIGN}", "-")
    if text.islower():  # it has letters
        for spelling, plain in _SPELLINGS:
            text = spelling.sub(plain, text)
    if _SERIAL.fullmatch(text):
        days, share = divmod(float(text.replace(",", ".")), 1)
        return str(_SERIAL_EPOCH + timedelta(days)), None if text.isdigit() else _share_of_day(share)
    found = _CLOCK.search(text)
    return (text[: found.start()].strip(), _clock(found)) if found else (text, None)


def _share_of_day(share: float) -> time:
    return time(*divmod(round(share * 24 * 60), 60))


def _clock(found: re.Match[str]) -> time:
    hour = int(found["hour"])
    if found["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(hour)
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    offset = timedelta(hours=int(found["ahead"] or 0), minutes=int(found["past"] or 0))
    if offset > timedelta(hours=14) or (found["sign"] == "-" and _is_a_range(found)):
        raise ValueError(offset)
    zone = timezone(-offset if found["sign"] == "-" else offset) if found["utc"] or found["sign"] else None
    return time(hour, int(found["minute"] or 0), int(found["second"] or 0), tzinfo=zone)


def _is_a_range(found: re.Match[str]) -> bool:
    """09:00-10:00 is far more often a span of time than a time in Hawaii, unless it is written as ISO."""
    if found["utc"] or found["second"] or re.search(r"\dt$", found.string[: found.start()]):
        return False
    ends_later = (int(found["ahead"]), found["past"] or "") > (int(found["hour"]), found["minute"] or "")
    return found.start() == 0 or bool(found["half"]) or ends_later


def _readings(text: str) -> dict[DateOrder | None, date]:
    """What the text can mean, by the order that it takes. None where the order plays no part."""
    words = [word for word in re.findall(r"[^\W\d_]+", text) if not _says_nothing(word)]
    numbers = re.findall(r"\d+", text)
    # A short weekday may be a month too, as "mar" is, so it counts only before a whole date.
    if words and text.startswith(words[0]) and is_weekday(words[0]) and len(words) + len(numbers) == 4:
        del words[0]
    if len(numbers) == 1 and len(numbers[0]) == 8:
        numbers = [numbers[0][:4], numbers[0][4:6], numbers[0][6:]]
    if any(len(number) > 4 for number in numbers):
        raise ValueError(text)
    if words:
        (word,) = words
        day, year = reversed(numbers) if numbers and len(numbers[0]) == 4 else numbers
        return {None: _date(year, _month(word), day)}
    first, second, third = numbers
    if len(first) == 4:
        return {None: _date(first, second, third)}
    if int(first) == int(second):
        return {None: _date(third, second, first)}
    readings: dict[DateOrder | None, date] = {}
    with suppress(ValueError):
        readings[DateOrder.DAY_FIRST] = _date(third, second, first)
    with suppress(ValueError):
        readings[DateOrder.MONTH_FIRST] = _date(third, first, second)
    return readings


def _choose(value: str, readings: dict[DateOrder | None, date], order: DateOrder | None) -> date:
    if not readings:
        raise ValueError(value)
    if None in readings or order in readings:
        return readings.get(None) or readings[order]
    if order:
        raise invalid(f"{quoted(value)} is not a {order} date. Write it as {readings.popitem()[1]}.")
    if len(readings) > 1:
        raise AmbiguousDate(value, readings[DateOrder.DAY_FIRST], readings[DateOrder.MONTH_FIRST])
    return readings.popitem()[1]


def _says_nothing(word: str) -> bool:
    return (
        word in _FILLERS
        or word in _OTHER_WEEKDAYS
        or (len(word) >= 3 and any(day.startswith(word) for day in _WEEKDAYS))
    )


def _month(word: str) -> int:
    (month,) = (
        number
        for number, names in enumerate(_MONTHS, 1)
        if len(word) >= 3 and any(name.startswith(word) for name in names.split())
    )
    return month


def _date(year: str, month: str | int, day: str) -> date:
    if len(year) not in (2, 4):
        raise ValueError(year)
    return date(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day))
