from zoneinfo import ZoneInfo

import pytest

from social.contract.times import times_in_words

BERLIN = ZoneInfo("Europe/Berlin")


@pytest.mark.parametrize(
    ("text", "zone", "shown"),
    [
        ("Until 2030-01-31T08:00:00Z.", BERLIN, "Until Thu 31 Jan 2030 at 09:00 (Europe/Berlin)."),
        ("2030-01-31T08:00:00Z (Europe/Berlin)", BERLIN, "Thu 31 Jan 2030 at 09:00 (Europe/Berlin)"),
        ("For 2030-01-31T09:00:00.5+01:00", None, "For Thu 31 Jan 2030 at 09:00 UTC+01:00"),
        ("such as 2030-03-31T03:30.", BERLIN, "such as Sun 31 Mar 2030 at 03:30."),
    ],
)
def test_times_are_rewritten(text, zone, shown):
    assert times_in_words(text, zone) == shown


@pytest.mark.parametrize(
    "text", ["2030-13-45T99:00:00Z", "9999-12-31T23:59:59Z", "/?at=2030-01-31T08:00:00Z", "2030-01-31T08:00Z"]
)
def test_nonsense_links_and_examples_stay(text):
    assert times_in_words(text, BERLIN, keep_examples=True) == text
