from datetime import UTC, datetime
from itertools import islice
from zoneinfo import ZoneInfo

import pytest

from social.contract.errors import Code
from social.kernel.recurrence import Recurrence, parse_rule, parse_start, parse_until
from tests.support.drafts import refused

NEW_YORK = ZoneInfo("America/New_York")
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


def recurrence(rule, start, until=""):
    return Recurrence(parse_rule(rule), parse_start(start, NEW_YORK), NEW_YORK, parse_until(until, NEW_YORK))


def first(count, *plan):
    return [f"{date.at:%Y-%m-%d %H:%M}" for date in islice(recurrence(*plan).after(LONG_AGO), count)]


def test_local_time_holds_through_a_clock_change():
    assert first(2, "FREQ=DAILY", "2031-03-08T09:00") == ["2031-03-08 14:00", "2031-03-09 13:00"]
    assert first(2, "FREQ=DAILY", "2031-03-08T14:00Z") == ["2031-03-08 14:00", "2031-03-09 13:00"]


def test_a_skipped_time_runs_once_an_hour_later():
    expected = ["2031-03-08 07:30", "2031-03-09 07:30", "2031-03-10 06:30"]
    assert first(3, "FREQ=DAILY", "2031-03-08T02:30") == expected
    assert first(2, "FREQ=DAILY", "2031-03-09T02:30") == expected[1:]


def test_a_repeated_time_runs_once():
    expected = ["2031-11-01 05:30", "2031-11-02 05:30", "2031-11-03 06:30"]
    assert first(3, "FREQ=DAILY", "2031-11-01T01:30") == expected
    assert first(2, "FREQ=DAILY", "2031-11-02T01:30") == expected[1:]


@pytest.mark.parametrize(
    ("rule", "start", "days", "words"),
    [
        ("rrule:freq=weekly;byday=th,mo;", "01-01", "01-02 01-06 01-09", "week on Monday and Thursday"),
        ("FREQ=WEEKLY;INTERVAL=2", "01-01", "01-01 01-15 01-29", "2 weeks on Wednesday"),
        ("FREQ=DAILY;BYDAY=FR,MO", "01-01", "01-03 01-06 01-10", "day on Monday and Friday"),
        ("FREQ=MONTHLY", "01-31", "01-31 02-28 03-31", "month on day 31 (or the last day"),
        ("FREQ=MONTHLY", "01-30", "01-30 02-28 03-30", "month on day 30 (or the last day"),
        ("FREQ=MONTHLY;BYMONTHDAY=31", "01-01", "01-31 03-31 05-31", "month on day 31 at"),
        ("FREQ=MONTHLY;BYMONTHDAY=-1", "01-01", "01-31 02-28 03-31", "month on the last day"),
        (
            "FREQ=MONTHLY;BYDAY=-1FR,1MO",
            "01-01",
            "01-06 01-31 02-03",
            "month on the first Monday and the last",
        ),
        (
            "FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13",
            "01-01",
            "06-13 02-13 08-13",
            "month on day 13, if it is a Fri",
        ),
        ("FREQ=DAILY;COUNT=2", "01-01", "01-01 01-02", "day at 09:00 (America/New_York), 2 times"),
    ],
)
def test_rules_and_their_words(rule, start, days, words):
    plan = rule, f"2031-{start}T09:00"
    assert [each[5:10] for each in first(3, *plan)] == days.split()
    assert recurrence(*plan).in_words().startswith(f"Every {words}")
    assert parse_rule(str(parse_rule(rule))) == parse_rule(rule)


def test_a_leap_day_comes_every_year():
    assert first(2, "FREQ=YEARLY", "2032-02-29T09:00") == ["2032-02-29 14:00", "2033-02-28 14:00"]


@pytest.mark.parametrize(
    ("until", "count"), [("2031-01-03", 3), ("2031-01-03T23:00", 3), ("2031-01-03T22:59", 2)]
)
def test_until_is_included(until, count):
    plan = "FREQ=DAILY", "2031-01-01T23:00", until
    assert (len(first(9, *plan)), recurrence(*plan).last_day.day) == (count, count)


@pytest.mark.parametrize(
    ("rule", "saying"),
    [
        ("", "needs a FREQ"),
        ("FREQ=HOURLY", "needs a FREQ"),
        ("FREQ=SECONDLY;BYSETPOS=2", "BYSETPOS"),
        ("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", "BYMONTH"),
        ("FREQ=DAILY;BYHOUR=1,2", "`start`"),
        ("FREQ=DAILY;UNTIL=20310101", "`until`"),
        ("FREQ=DAILY;FREQ=DAILY", "twice"),
        ("FREQ=DAILY;INTERVAL=0", "INTERVAL"),
        ("FREQ=DAILY;INTERVAL=²", "INTERVAL"),
        ("FREQ=DAILY;COUNT=0", "COUNT"),
        ("FREQ=DAILY;COUNT=99999", "COUNT"),
        ("FREQ=DAILY\nRRULE:FREQ=SECONDLY", "needs a FREQ"),
        ("FREQ=WEEKLY;BYDAY=", "BYDAY"),
        ("FREQ=WEEKLY;BYDAY=1MO", "FREQ=MONTHLY"),
        ("FREQ=MONTHLY;BYDAY=6MO", "BYDAY"),
        ("FREQ=MONTHLY;BYDAY=1MO,TU", "mixed"),
        ("FREQ=MONTHLY;BYDAY=1MO;BYMONTHDAY=20", "mixed"),
        ("FREQ=MONTHLY;BYMONTHDAY=0", "BYMONTHDAY"),
        ("FREQ=YEARLY;BYDAY=MO", "INTERVAL=12"),
        ("FREQ=MONTHLY;INTERVAL=12;BYMONTHDAY=30", "never has a date"),
        ("FREQ=MONTHLY;INTERVAL=48;BYDAY=5MO", "never has a date"),
        ("FREQ=DAILY;INTERVAL=7;BYDAY=MO", "never has a date"),
        pytest.param("FREQ=WEEKLY;BYDAY=" + "MO," * 200, "Shorten", id="long"),
    ],
)
def test_the_library_never_sees_an_unsafe_rule(rule, saying):
    with refused(Code.INVALID_INPUT, saying):
        recurrence(rule, "2031-02-01T09:00")


def test_a_start_needs_its_time_of_day():
    with refused(Code.INVALID_INPUT, "America/New_York"):
        parse_start("2031-02-01", NEW_YORK)
