from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from social.contract.errors import Code, PostdeskError
from social.kernel.times import next_slot, parse_time, slots_between

BERLIN = ZoneInfo("Europe/Berlin")
SATURDAY, SUNDAY = 5, 6


def utc(text):
    return datetime.fromisoformat(text + "Z")


@pytest.mark.parametrize(
    "value",
    ["2027-01-05T14:55", " 2027-01-05 14:55:00 ", "2027-01-05t09:25:00.000z", "2027-01-05T10:25+01:00"],
)
def test_a_time_without_an_offset_is_in_the_accounts_zone(value):
    moment = parse_time(value, ZoneInfo("Asia/Kolkata"))
    assert (moment, moment.tzinfo) == (utc("2027-01-05T09:25"), UTC)


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("2027-03-28T02:30", "does not exist in Europe/Berlin.*2027-03-28T03:30"),
        ("2027-10-31T02:30", r"twice.*02:30\+02:00.*02:30\+01:00"),
        ("2027-03-04", "no time of day"),
        ("2027-03-04+02:00", "not a date and time"),
        ("03/04/2027 10:00", "not a date and time"),
        ("2027-02-30T10:00", "not a date and time"),
        ("2027-02-03T10:00+99:00", "not a date and time"),
        ("", "not a date and time"),
        ("0001-01-01T00:00+14:00", "out of range"),
        ("9999-12-31T23:59", "out of range"),
    ],
)
def test_an_unclear_time_is_queried(value, words):
    with pytest.raises(PostdeskError, match=words) as caught:
        parse_time(value, BERLIN)
    assert caught.value.code is Code.INVALID_INPUT


@pytest.mark.parametrize(
    ("slots", "start", "moments"),
    [
        ([(SUNDAY, time(6)), (SATURDAY, time(6))], "2027-10-29", ["2027-10-30T04:00", "2027-10-31T05:00"]),
        ([(SUNDAY, time(2, 30))], "2027-10-29", ["2027-10-31T00:30"]),
        ([(SUNDAY, time(2, 30))], "2027-03-26", ["2027-03-28T01:30"]),
        ([(SUNDAY, time(2, 30)), (SUNDAY, time(3, 30))], "2027-03-26", ["2027-03-28T01:30"]),
    ],
)
def test_slots_follow_the_clock_when_it_changes(slots, start, moments):
    start = utc(start + "T00:00")
    assert slots_between(slots, BERLIN, start, start + timedelta(days=4)) == list(map(utc, moments))


def test_a_range_includes_its_start_and_not_its_end():
    start = utc("2027-01-03T05:00")
    assert slots_between([(SUNDAY, time(6))], BERLIN, start, start + timedelta(days=7)) == [start]


def test_the_next_slot_is_later_and_free():
    slots = iter([(SUNDAY, time(6))])
    assert next_slot(slots, BERLIN, utc("2027-10-17T04:00"), {utc("2027-10-24T04:00")}) == utc(
        "2027-10-31T05:00"
    )


def test_there_is_no_next_slot_without_slots_or_when_two_years_are_full():
    now, slots = utc("2027-01-01T00:00"), [(SUNDAY, time(6))]
    every = slots_between(slots, BERLIN, now, utc("2029-01-01T00:00"))
    assert next_slot([], BERLIN, now, ()) is None
    assert next_slot(slots, BERLIN, now, every) is None
    assert next_slot(slots, BERLIN, now, every[:-1]) == every[-1]
