"""Corrected files, rows with only a date, the good rows alone, remembered columns and tags."""

from datetime import time

import pytest

from social.contract.content import Content
from social.contract.plans import Choices, Column, NeedsMapping, Similar
from social.models import Draft
from social.workflow import exports
from social.workflow.drafts import describing, review, writing
from social.workflow.imports.saving import import_file
from tests.support.drafts import configure
from tests.support.plans import stored_texts

pytestmark = pytest.mark.usefixtures("clock", "sandbox")

PLAN = "text,date\nFresh rye at teh counter.,2027-07-01 09:00\nWe close early on Friday.,2027-07-02 09:00\n"
CORRECTED = PLAN.replace("teh", "the").replace("02 09:00", "03 10:00") + "Something else.,2027-07-01 09:00\n"


@pytest.fixture
def run(author):
    return lambda text, **choices: import_file(author, text.encode(), "plan.csv", choices=Choices(**choices))


def times():
    return [
        draft.scheduled_for and f"{draft.scheduled_for:%m-%d %H:%M}" for draft in Draft.objects.order_by("pk")
    ]


def test_corrected_rows_are_named_with_their_drafts(run):
    one, two = (entry.draft_id for entry in run(PLAN).new)
    report = run(CORRECTED)
    assert (len(report.new), f"2 (draft {one}), 3 (draft {two})." in report.notes[-1]) == (3, True)


def test_an_update_changes_only_unsubmitted_drafts_and_makes_no_copy(run, author):
    review.submit(author, run(PLAN).new[0].draft_id)
    for counts in ((1, 1, 1), (0, 0, 3)):
        report = run(CORRECTED, similar=Similar.UPDATE)
        assert (len(report.new), len(report.updated), report.skipped) == counts
    assert stored_texts() == [
        ["Fresh rye at teh counter."],
        ["We close early on Friday."],
        ["Something else."],
    ]
    assert times() == ["07-01 09:00", "07-03 10:00", "07-01 09:00"]


def test_a_draft_whose_own_row_is_still_in_the_file_is_never_replaced(run):
    run(PLAN)
    assert run(PLAN + "We close early on Friday.,2027-07-09 09:00\n", similar=Similar.UPDATE).similar == []
    assert len(times()) == 3


def test_a_change_of_zone_makes_no_copies(run, sandbox):
    run(PLAN)
    configure(sandbox, time_zone="Europe/Berlin")
    assert (run(PLAN).skipped, times()) == (2, ["07-01 09:00", "07-02 09:00"])
    run(PLAN, similar=Similar.UPDATE)
    assert times() == ["07-01 07:00", "07-02 07:00"]


def test_a_file_that_the_first_release_read_less_of_is_recognised(run):
    run("content\nRye today.\n")  # all that it read of the file below
    Draft.objects.update(import_zone="")
    plan = "content,link,postAtSpecificTime\nRye today.,https://example.com/rye,2027-07-01 09:00\n"
    assert (run(plan).skipped, times()) == (1, [None])
    run(plan, similar=Similar.UPDATE)
    assert (stored_texts(), times()) == ([["Rye today. https://example.com/rye"]], ["07-01 09:00"])


def test_rows_with_only_a_date_take_the_default_time(run):
    plan = "text,date\nOne,2027-07-01\nTwo,2027-07-01 15:00\nThree,\n"
    assert [error.needs_time for error in run(plan).errors] == [True]
    run(plan, default_time=time(8, 30))
    assert times() == ["07-01 08:30", "07-01 15:00", None]


def test_or_the_free_slots_from_their_day_on_and_only_once(run, sandbox):
    plan = "text,date\nOne,2027-07-08\nTwo,2027-07-01\nThree,2027-07-01 09:00\n"
    assert "no weekly slots" in run(plan, use_slots=True).errors[0].message
    sandbox.slots.create(weekday=3, time=time(9))
    for _ in range(2):
        run(plan, use_slots=True)
        assert times() == ["07-15 09:00", "07-08 09:00", "07-01 09:00"]


def test_the_good_rows_go_in_and_the_rest_come_back_in_whole_threads(run):
    plan = "text,thread,media_url\nFine,,\n=One,a,\nTwo,a,oops\nUno,b,\nDos, tres,b,,x\n"
    rest = run(plan, good_rows_only=True).refused_rows().decode()
    assert (stored_texts(), '"\'=One"' in rest, rest.count("\n")) == ([["Fine"]], True, 5)
    run(rest.replace("oops", "").replace('"Dos","tres","b","","x"', "Dos,b"))
    assert stored_texts() == [["Fine"], ["=One", "Two"], ["Uno", "Dos"]]


def test_choices_are_remembered_for_the_same_columns_only(run):
    run("text,Go live\nOne,2027-07-01 09:00", columns={"Go live": Column.DATE})
    assert "'GO LIVE' as date" in run("Text,GO LIVE\nTwo,2027-07-02 09:00").notes[0]
    assert times() == ["07-01 09:00", "07-02 09:00"]
    with pytest.raises(NeedsMapping):
        run("text,Go live,notes\nThree,2027-07-03 09:00,")


def test_tags_are_no_part_of_the_approval_and_survive_an_export(run, author, sandbox):
    run('text,tags\nHello,"=Größe, new in"')
    imported, written = Draft.objects.get(), writing.create(author, sandbox, Content.of("Hello"))
    assert imported.content_hash == written.content_hash
    written.delete()
    exported = "".join(exports.drafts(author, exports.Format.CSV, exports.Scope()))
    imported.delete()
    run(exported)
    assert describing.describe(Draft.objects.get())["tags"] == ["=Größe", "new in"]


def test_new_tags_alone_keep_later_edits(run, author):
    writing.edit(author, run("text\nHello").new[0].draft_id, Content.of("Edited"))
    run("text,tags\nHello,rye", similar=Similar.UPDATE)
    assert (stored_texts(), Draft.objects.get().tags) == ([["Edited"]], ["rye"])
