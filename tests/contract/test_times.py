from datetime import datetime

from social.contract.times import iso_local, iso_utc


def test_times_are_written_to_the_second():
    moment = datetime.fromisoformat("2027-01-05T10:25:07.9+01:00")
    assert iso_utc(moment) == "2027-01-05T09:25:07Z"
    assert iso_local(moment, "Asia/Kolkata") == "2027-01-05T14:55:07+05:30"
