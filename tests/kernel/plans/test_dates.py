from zoneinfo import ZoneInfo

import pytest

from social.contract.errors import PostdeskError
from social.contract.plans import DateOrder
from social.contract.times import iso_utc
from social.kernel.plans.dates import AmbiguousDate, evident_order, read_moment


def read(day, time="", order=None):
    return iso_utc(read_moment(day, time, ZoneInfo("Europe/Berlin"), order))


@pytest.mark.parametrize(
    "cell",
    [
        "2027-03-25 14:30",
        "2027-03-25T14:30:00",
        "2027-03-25T13:30:00.000Z",
        "2027-03-25T08:30-05:00",
        "2027-03-25 19:00 +0530",
        "2027-03-25 13:30 UTC",
        "2027-03-25 14:30 GMT+1",
        "20270325T143000",
        "2027/3/25 2:30 PM",
        "25/03/2027 14:30",
        "3/25/27, 2:30\u202fp.m.",
        "25.03.2027 14.30",
        "25-Mar-27 14:30",
        "Thursday, March 25th, 2027 at 2:30pm",
        "25. März 2027 um 14:30 Uhr",
        "25 mars 2027 à 14h30",
        "Donnerstag, 25. März 2027 14:30",
        "2027-03-25T03:30-10:00",
        "2027-03-25 08:30-05:00",
        "２０２７年３月２５日 14:30",
        "Do., 25.03.2027 14:30 (MEZ)",
        "jeu. 25 mars 2027 14 h 30",
        "jue, 25 de marzo de 2027, 2:30 p. m.",
        "25/03/2027 14:30 hrs",
        "Mar 25, 2027 9:30 AM (EDT)",
        "2027-03-25 13:30 Europe/London",
        "46471.6041666667",
        "46471,60417",
    ],
)
def test_spellings_of_one_moment(cell):
    assert read(cell) == "2027-03-25T13:30:00Z"


@pytest.mark.parametrize(
    ("cell", "utc"),
    [
        ("9am", "08:00"),
        ("12 PM", "11:00"),
        ("noon", "11:00"),
        ("0.375", "08:00"),
        ("1899-12-30 09:00:00", "08:00"),
    ],
)
def test_the_time_may_have_its_own_cell(cell, utc):
    assert read("2027-03-25", cell) == read("2027-03-25 00:00:00", cell) == f"2027-03-25T{utc}:00Z"


def test_an_ambiguous_date_is_named_with_both_readings():
    with pytest.raises(AmbiguousDate, match=r"'03/04/2027'.*3 April 2027.*4 March 2027"):
        read("03/04/2027")
    assert read("03/04/2027", "12:00", DateOrder.DAY_FIRST) == "2027-04-03T10:00:00Z"
    assert read("03/04/2027", "12:00", DateOrder.MONTH_FIRST) == "2027-03-04T11:00:00Z"
    assert read("03/03/2027", "12:00") == "2027-03-03T11:00:00Z"


def test_a_file_proves_its_order_only_if_its_dates_agree():
    assert evident_order(["03/04/2027", "25/03/2027", "soon", ""]) == (DateOrder.DAY_FIRST, "25/03/2027")
    assert evident_order(["03/04/2027", "2027-03-25", "25 March 2027"]) is None
    assert evident_order(["03/25/2027", "25/03/2027"]) is None


@pytest.mark.parametrize(
    ("day", "time", "saying"),
    [
        ("2027-03-25", "", "no time of day"),
        ("46471", "", "no time of day"),
        ("", "09:00", "has no date"),
        ("2027-02-30 09:00", "", "not a date"),
        ("31/31/2027", "09:00", "not a date"),
        ("25 March", "09:00", "not a date"),
        ("2027-03-25 09:00 EST", "", "'EST' may mean several"),
        ("2027-01-25", "09:00 (CST)", "'CST' may mean several"),
        ("2027-03-25", "25:00", "not a time"),
        ("2027-03-25", "13:00 pm", "not a time"),
        ("2027-03-25", "09:00-10:00", "not a time"),
        ("2027-03-25 09:00-10:00", "", "not a date"),
        ("25 March 2027 at 9:00-9:30", "", "not a date"),
        ("2027-03-25 08:00", "09:00", "two times"),
        ("2027-03-28 02:30", "", "does not exist"),
        ("2027-10-31 02:30", "", "happens twice"),
        ("03/25/2027", "09:00", "not a day-first date"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused(day, time, saying):
    with pytest.raises(PostdeskError, match=saying):
        read(day, time, DateOrder.DAY_FIRST)
