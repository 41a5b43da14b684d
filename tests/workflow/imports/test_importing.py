import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from social.contract.content import Content
from social.contract.errors import Code
from social.contract.plans import Choices, DateOrder
from social.contract.times import iso_utc
from social.kernel.fingerprint import approval_hash
from social.models import AuditLog, Draft, MediaFile
from social.workflow.accounts import creation
from social.workflow.drafts import review, storage, writing
from social.workflow.imports.preview import check
from social.workflow.imports.saving import import_file
from tests.support import media_files
from tests.support.drafts import configure, refused, together
from tests.support.file_site import serving
from tests.support.media import files_on_disk
from tests.support.plans import as_csv, as_xlsx, stored_texts

pytestmark = pytest.mark.usefixtures("clock")

PLAN = [
    ["text", "scheduled_for", "thread"],
    ["First", "2027-07-25 09:00", "a"],
    ["Alone 日本語", "", ""],
    ["Second", "", "a"],
]


@pytest.fixture
def run(author):
    return lambda rows, **options: import_file(author, as_csv(rows), "plan.csv", **options)


@pytest.fixture
def site(tmp_path, settings):
    settings.POSTDESK_ALLOW_PRIVATE_URLS = True
    (tmp_path / "a.png").write_bytes(media_files.png(1))
    (tmp_path / "b.png").write_bytes(media_files.png(2))
    (tmp_path / "c.gif").write_bytes(media_files.animated_gif())
    with serving(tmp_path) as address:
        yield address


def test_rows_arrive_as_drafts_in_the_accounts_zone(run, account, x):
    configure(account, time_zone="Asia/Tokyo")
    run(PLAN)
    thread, alone = Draft.objects.order_by("pk")
    assert stored_texts() == [["First", "Second"], ["Alone 日本語"]]
    assert (iso_utc(thread.scheduled_for), alone.scheduled_for) == ("2027-07-25T00:00:00Z", None)
    assert (thread.state, thread.wake_at, x.requests) == ("draft", None, [])


def test_an_imported_draft_is_stored_as_a_written_one_is(run, author, sandbox):
    run(PLAN)
    written = writing.create(author, sandbox, Content.of("First", "Second"), when="2027-07-25T09:00")
    rows = Draft.objects.filter(content_hash=written.content_hash).order_by("pk").values()
    assert {name for name in rows[0] if rows[0][name] != rows[1][name]} == {
        *("id", "import_key", "import_zone", "created_at", "updated_at")
    }


def test_each_draft_is_in_the_audit_log_and_the_journal(transactional_db, run, sandbox, settings):
    run(PLAN)
    first, second = (str(pk) for pk in Draft.objects.order_by("pk").values_list("pk", flat=True))
    entries = AuditLog.objects.filter(verb="import", actor="staff:author").order_by("pk")
    assert list(entries.values_list("object_id", "note")) == [
        (first, "Row 2 of plan.csv"),
        (second, "Row 3 of plan.csv"),
    ]
    lines = map(json.loads, (settings.POSTDESK_JOURNAL_DIR / "2027-06-07.json").read_text().splitlines())
    assert [line["object"] for line in lines if line["verb"] == "import"] == [
        f"draft:{first}",
        f"draft:{second}",
    ]


def test_one_bad_row_stops_all_and_every_error_has_its_row(run, sandbox):
    report = run(
        [
            ["text", "scheduled_for", "account", "thread", "media_url", "alt_text"],
            ["Fine", "2027-07-01 09:00", "", "a"],
            ["x" * 281, "", "", "a"],
            ["Late", "2020-01-01 09:00"],
            ["Lost", "", "nobody"],
            ["Other day", "2027-07-02 09:00", "", "a"],
            ["Picture", "", "", "", "photo.png"],
            ["No picture", "", "", "", "", "A cat"],
            ["", "2027-07-01 09:00"],
        ]
    )
    sayings = [
        "1 over",
        "in the past",
        "no account",
        "thread goes out",
        "web address",
        "no media_url",
        "blank",
    ]
    assert [error.row for error in report.errors] == list(range(3, 10))
    assert [
        saying for saying, error in zip(sayings, report.errors, strict=True) if saying not in error.message
    ] == []
    assert not Draft.objects.exists()


def test_importing_again_in_another_form_adds_only_new_rows(run, author, sandbox, clock):
    run(PLAN)
    thread, alone = Draft.objects.order_by("pk")
    writing.edit(author, thread.pk, Content.of("Rewritten"))
    review.cancel(author, alone.pk)
    clock.shift(100 * 86400)
    rows = [["Thread", "Post", "Date", "Time"], [None, "New"], [None, "Alone 日本語"]]
    rows += [[7, "First", "25/07/2027", "9am"], [7, "Second"]]
    report = import_file(author, as_xlsx(rows), "plan.xlsx")
    assert (report.errors, report.skipped) == ([], 2)
    assert stored_texts() == [["Rewritten"], ["Alone 日本語"], ["New"]]


def test_two_imports_at_once_make_no_copies(transactional_db, run, sandbox):
    reports = together(lambda: run(PLAN), lambda: run(PLAN))
    assert (sorted(len(report.new) for report in reports), Draft.objects.count()) == ([0, 2], 2)


def test_the_same_text_at_another_time_is_not_a_copy(run, sandbox):
    report = run([PLAN[0], *(["Hi", f"2027-07-0{day} 09:00"] for day in (1, 2, 2))])
    assert (Draft.objects.count(), report.notes) == (2, ["Rows that repeat an earlier row were left out: 4."])


def test_a_rows_account_wins_and_a_thread_keeps_to_one(run, account, sandbox):
    header = ["text", "account", "thread"]
    assert run([header, ["One", "sandbox", "a"], ["Two", account.handle, "a"]]).errors[0].row == 3
    run([header, ["Real", f"@{account.handle.upper()}"], ["Pretend"]], handle="sandbox")
    assert [draft.account for draft in Draft.objects.order_by("pk")] == [account, sandbox]


def test_a_handle_that_only_x_can_confirm_is_asked_for_by_the_import_alone(run, author, keys, x):
    creation.create_accounts_for_environment()
    rows = [["text", "account"], ["Hi", x.user.username]]
    assert ("will ask X" in check(author, as_csv(rows)).notes[0], x.requests) == (True, [])
    assert [error.row for error in run([*rows, ["Lost", "nobody"]]).errors] == [3]
    run(rows)
    assert (Draft.objects.get().account.handle, len(x.requests)) == (x.user.username, 1)


def test_an_ambiguous_date_waits_for_an_answer(run, sandbox):
    rows = [PLAN[0], ["Hi", "08/09/2027 09:00"]]
    assert (run(rows).needs_date_order, Draft.objects.exists()) == (True, False)
    run(rows, order=DateOrder.MONTH_FIRST)
    assert Draft.objects.get().scheduled_for.month == 8


def test_another_date_in_the_file_settles_the_order_and_a_note_says_so(run, sandbox):
    report = run([PLAN[0], ["Hi", "08/09/2027 09:00"], ["Bye", "25/09/2027 09:00"]])
    assert [draft.scheduled_for.month for draft in Draft.objects.all()] == [9, 9]
    assert "day-first, since '25/09/2027 09:00'" in report.notes[0]


def test_media_is_fetched_once_and_only_for_real(run, author, sandbox, site):
    rows = [["text", "media_url", "alt_text"], ["Plain"], ["Two", f"{site}/a.png, {site}/b.png", "A\nB"]]
    rows += [["", f"{site}/a.png"]]
    assert (len(check(author, as_csv(rows)).new), MediaFile.objects.exists()) == (3, False)
    run(rows)
    run(rows)
    contents = [storage.load(draft) for draft in Draft.objects.order_by("pk")]
    assert [[each.alt_text for each in content.parts[0].media] for content in contents] == [
        [],
        ["A", "B"],
        [""],
    ]
    assert Draft.objects.latest("pk").content_hash == approval_hash(sandbox.pk, contents[2])
    assert AuditLog.objects.filter(verb="add_media").count() == 2


def test_media_that_cannot_be_had_or_combined_is_an_error_of_its_row(run, sandbox, site):
    rows = [["text", "media_url", "thread"], ["One", "", "a"], ["Two", f"{site}/gone.png", "a"]]
    report = run([*rows, ["Mixed", f"{site}/a.png {site}/c.gif"]])
    assert ([error.row for error in report.errors], Draft.objects.exists()) == ([3, 4], False)
    assert not MediaFile.objects.exists()


def test_the_good_rows_keep_their_files_and_the_others_leave_none(run, sandbox, site):
    rows = [["text", "media_url"], ["Good", f"{site}/a.png"]]
    rows += [["Bad", f"{site}/a.png {site}/b.png {site}/gone.png"]]
    report = run(rows, choices=Choices(good_rows_only=True))
    (kept,) = storage.load(Draft.objects.get()).parts[0].media
    assert ([error.row for error in report.errors], stored_texts()) == ([3], [["Good"]])
    assert ([file.pk for file in MediaFile.objects.all()], len(files_on_disk())) == ([kept.sha256], 1)


@pytest.mark.parametrize(
    ("name", "other", "month"),
    [("Date (dd/mm/yyyy)", "", 9), ("Date MM/DD/YY", "", 8), ("Datum (TT.MM.JJJJ)", "09/25/2027 09:00", 8)],
)
def test_a_columns_name_gives_the_order_unless_a_date_disproves_it(run, sandbox, name, other, month):
    report = run([["text", name], ["Hi", "08/09/2027 09:00"], ["Bye", other]])
    assert report.new[0].scheduled_for.month == month


def test_rows_are_saved_in_batches_and_progress_is_told(run, sandbox):
    counts, steps = [], set()
    for size in (2, 300):
        with CaptureQueriesContext(connection) as queries:
            run(
                [["text"], *([f"{size} {n}"] for n in range(size))], progress=lambda step, *_: steps.add(step)
            )
        counts.append(len(queries))
    assert (counts[1] < counts[0] + 30, Draft.objects.count()) == (True, 302)
    assert steps == {"Reading the file", "Checking rows", "Saving drafts"}


def test_importing_needs_the_right_to_write(make_agent, sandbox):
    with refused(Code.PERMISSION_DENIED):
        import_file(make_agent(profile="api-readonly"), as_csv(PLAN), "plan.csv")


def test_a_time_zone_column_is_heeded(run, sandbox):
    header = ["Text", "Posting Time", "Time Zone"]
    assert "America/New_York" in run([header, ["Hi", "2027-07-01 09:00", "EST"]]).errors[0].message
    run([header, ["Hi", "2027-07-01 09:00", "america/new york"], ["Here", "2027-07-01 09:00", ""]])
    times = [iso_utc(draft.scheduled_for) for draft in Draft.objects.order_by("pk")]
    assert times == ["2027-07-01T13:00:00Z", "2027-07-01T09:00:00Z"]
