import csv
import io
import json
from datetime import date

import pytest

from social.contract.content import Content, PartContent, Poll
from social.contract.errors import Code
from social.models import AuditLog, Draft, MediaFile
from social.workflow import exports
from social.workflow.core import audit
from social.workflow.drafts import storage, writing
from social.workflow.exports import Format, Scope
from social.workflow.imports.saving import import_file
from tests.support import media_files
from tests.support.drafts import configure, refused, submitted
from tests.support.media import stored
from tests.support.plans import stored_texts

pytestmark = pytest.mark.usefixtures("clock")

AWKWARD = [
    "=1+1",
    "+44",
    "- list",
    "@ann hi",
    "\tTab",
    "'Tis",
    "'=x",
    " =1 ",
    "\nLow",
    'a;"b",\nc',
    "e\u0301 🎉",
    "#N/A",
]


def exported(actor):
    return b"".join(exports.as_file(Format.CSV, exports.drafts(actor, Format.CSV, Scope())))


def test_awkward_text_stays_text_and_survives_a_round_trip(author, sandbox):
    configure(sandbox, time_zone="Europe/Berlin")
    for text in AWKWARD:
        writing.create(author, sandbox, Content.of(text))
    thread = writing.create(author, sandbox, Content.of(*AWKWARD), when="2027-10-31T02:30+01:00")
    data, before = exported(author), stored_texts()
    cells = [cell for row in csv.reader(io.StringIO(data.decode("utf-8-sig"))) for cell in row]
    assert [cell for cell in cells if cell.lstrip(" \n").startswith(tuple("=+-@\t\r"))] == []

    assert import_file(author, data, "export.csv").skipped == len(before)
    Draft.objects.all().delete()
    assert import_file(author, data, "export.csv").errors == []
    assert (stored_texts(), Draft.objects.latest("pk").scheduled_for) == (before, thread.scheduled_for)


def test_all_content_survives_a_round_trip_and_makes_no_copies(author, sandbox):
    plain = stored(sandbox, media_files.png(1))
    described = stored(sandbox, media_files.png(2), "Two\nlines")
    contents = [
        Content((PartContent("", (plain,)), PartContent("Both", (plain, described)))),
        Content((PartContent("Watch", (stored(sandbox, media_files.mp4(), '["x"]'),)),)),
        Content((PartContent("Which?", poll=Poll(("-1", "=2"), 90)),), made_with_ai=True),
        Content((PartContent("Thanks"),), reply_to="1436278513418522629", paid_partnership=True),
        Content((PartContent("Thanks"),), quote_of="20", sensitive=True, reply_settings="following"),
    ]
    for content in contents:
        writing.create(author, sandbox, content)
    data = exported(author)
    assert b'"https://x.com/i/status/1436278513418522629"' in data

    report = import_file(author, data, "export.csv")
    assert (report.errors, report.skipped, report.new) == ([], 5, [])
    Draft.objects.all().delete()
    assert import_file(author, data, "export.csv").errors == []
    assert [storage.load(draft) for draft in Draft.objects.order_by("pk")] == contents


def test_an_exported_post_does_not_come_back_without_its_file(author, sandbox):
    writing.create(author, sandbox, Content((PartContent("Look", (stored(sandbox, media_files.png()),)),)))
    data = exported(author)
    Draft.objects.all().delete()
    MediaFile.objects.all().delete()

    (error,) = import_file(author, data, "export.csv").errors
    assert (error.row, "not in the media library" in error.message, Draft.objects.count()) == (2, True, 0)
    stored(sandbox, media_files.png())
    assert len(import_file(author, data, "export.csv").new) == 1


def test_an_old_export_comes_back_without_its_past_times(author, sandbox, clock):
    writing.create(author, sandbox, Content.of("Old"), when="2027-06-08T09:00")
    data = exported(author)
    Draft.objects.all().delete()
    clock.shift(7 * 86400)
    assert "time has passed" in import_file(author, data, "export.csv").notes[-1]
    assert Draft.objects.get().scheduled_for is None


def test_filters_narrow_the_drafts(author, account, sandbox, clock, monkeypatch):
    monkeypatch.setattr(exports, "_BATCH", 2)
    writing.create(author, sandbox, Content.of("=Monday"))
    writing.create(author, account, Content.of("Real"))
    clock.shift(86400)
    submitted(author, sandbox, "Tuesday")

    def texts(state="", **scope):
        found = json.loads("".join(exports.drafts(author, Format.JSON, Scope(**scope), state)))
        return [draft["parts"][0]["text"] for draft in found]

    assert texts() == ["=Monday", "Real", "Tuesday"]
    assert texts(account=sandbox, until=date(2027, 6, 7)) == ["=Monday"]
    assert texts(since=date(2027, 6, 8)) == texts("scheduled") == ["Tuesday"]
    assert texts("failed") == []
    with refused(Code.INVALID_INPUT, "Swap"):
        texts(since=date(2027, 6, 8), until=date(2027, 6, 7))


def test_the_audit_log_is_read_a_batch_at_a_time(reviewer, monkeypatch, django_assert_num_queries):
    monkeypatch.setattr(exports, "_BATCH", 2)
    for _ in range(5):
        audit.record(reviewer, "reject", note="=cmd", parameters={"part_count": 1})
    audit.record(reviewer, "approve")
    pieces = exports.audit_log(reviewer, Format.CSV, Scope(), {"action": "reject"})
    with django_assert_num_queries(1):
        start = next(pieces) + next(pieces)
    rows = list(csv.DictReader(io.StringIO(start + "".join(pieces))))
    assert [int(row["id"]) for row in rows] == sorted(
        AuditLog.objects.filter(verb="reject").values_list("pk", flat=True)
    )
    assert (rows[0]["note"], json.loads(rows[0]["parameters"])) == ("'=cmd", {"part_count": 1})
