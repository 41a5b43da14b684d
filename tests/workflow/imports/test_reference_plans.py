"""Files with the column names and spellings of other tools, and what each must give."""

import pytest

from social.contract.errors import Code
from social.workflow.imports.preview import check
from tests.support.drafts import refused
from tests.support.reference import reference_file

# Each draft's time in 2031, with L for a link, M for a file, A for an alt text and P for a poll.
RESULTS = {
    "publer": "03-14 09:30 L, 03-15 12:00 MMAA, none",
    "highlevel-basic": "03-17 11:23 L, 03-18 20:00 MM, 03-19 13:00 M",
    "socialbee": "03-20 10:00 L, 03-21 15:30 M, none L",
    "metricool": "03-22 09:00 MMAA, 03-24 18:00 P",
    "hootsuite": "03-25 08:30, 03-26 08:30 L, 03-27 17:00",
    "row-as-header": "03-14 10:00, 03-15 10:00, 03-16 16:00",
    "label-beside-caption": "03-28 08:00 L, 03-29 09:00",
    "platform-column": "04-14 09:00, 04-16 09:00",
    "message-header": "04-18 10:00, 04-19 10:00 M",
    "due-date-time-slot": "04-21 12:00, 04-22 17:30",
    "german": "04-24 18:00 L, 04-26 09:30 M",
    "french": "04-28 14:30, 04-30 08:00",
    "notion": "03-14 08:00, 06-20 15:30, none",
    "airtable": "05-13 09:30 M, 05-14 16:00 MM",
    "two-urls-in-a-cell": "05-16 09:00 MM, 05-17 09:00 M",
}


def summary(entry):
    (part,) = entry.content.parts
    assert not part.text or len(part.text.split()) > 2  # never a label or a number
    marks = "L" * part.text.count("https://") + "M" * len(part.media)
    marks += "A" * sum(bool(each.alt_text) for each in part.media) + "P" * bool(part.poll)
    return f"{f'{entry.scheduled_for:%m-%d %H:%M}' if entry.scheduled_for else 'none'} {marks}".strip()


@pytest.mark.parametrize("name", RESULTS)
def test_each_gives_its_drafts(name, author, sandbox, clock):
    report = check(author, reference_file(f"plans/{name}.csv").read_bytes())
    assert (report.errors, ", ".join(map(summary, report.new))) == ([], RESULTS[name])


def test_the_archive_is_refused(author, sandbox):
    with refused(Code.INVALID_INPUT, "archive of posts that are already published"):
        check(author, reference_file("plans/tweets.js").read_bytes())
