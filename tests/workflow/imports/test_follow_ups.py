"""Exports of follow-ups, reposts and occurrences, imported again."""

import pytest

from social.models import Draft
from social.workflow.imports.saving import import_file
from tests.support.drafts import later, submitted
from tests.support.follow_ups import follow
from tests.support.series import make_series
from tests.workflow.test_exports import exported

pytestmark = pytest.mark.usefixtures("clock")


def test_a_follow_up_never_comes_back_as_a_post_of_its_own(author, sandbox):
    draft = follow(author, submitted(author, sandbox, "First", when=later(hours=1), repost_after_minutes=60))
    data = exported(author)
    report = import_file(author, data, "export.csv")
    assert (report.errors, report.new, Draft.objects.count()) == ([], [], 2)
    draft.delete()
    Draft.objects.all().delete()
    report = import_file(author, data, "export.csv")
    assert list(Draft.objects.values_list("parts__text", "repost_after_minutes")) == [("First", 60)]
    assert any(note.startswith("Follow-ups were left out: 3.") for note in report.notes)


def test_a_repost_that_is_no_number_is_an_error(author, sandbox):
    submitted(author, sandbox, "First", when=later(hours=1), repost_after_minutes=60)
    (error,) = import_file(author, exported(author).replace(b'"60"', b'"soon"'), "export.csv").errors
    assert "whole number" in error.message


def test_occurrences_are_not_made_a_second_time(author, sandbox):
    make_series(author, sandbox, "Same", rule="FREQ=WEEKLY")
    report = import_file(author, exported(author), "export.csv")
    assert (report.errors, report.skipped, Draft.objects.count()) == ([], 2, 2)
