import pytest
from django.db import DatabaseError

from social.contract.errors import Code
from social.models import AuditLog, Draft, Part
from social.workflow.imports import staging
from social.workflow.imports.saving import import_file
from tests.support.drafts import refused

PLAN = b"text\nOne\nTwo\nThree\n"


@pytest.fixture
def run(author, sandbox, clock, monkeypatch):
    """Imports in batches of one, and calls `midway` before the last."""
    monkeypatch.setattr(staging, "_BATCH", 1)
    monkeypatch.setattr(staging, "_GAP_SECONDS", 0)

    def run(midway=lambda: None):
        def progress(step, done, total):
            if (step, done) == ("Saving drafts", 2):
                midway()

        return import_file(author, PLAN, "plan.csv", progress=progress)

    return run


def counts():
    """Shown drafts, stored drafts and their audit entries."""
    entries = AuditLog.objects.filter(verb="import", object_type="draft")
    return Draft.objects.count(), Draft.with_staged.count(), entries.count()


def crash(run, monkeypatch):
    def fail(*_):
        raise DatabaseError

    with monkeypatch.context() as patch:
        patch.setattr(staging, "_discard", fail)
        with pytest.raises(DatabaseError):
            run(fail)


def test_batches_are_shown_together_and_a_running_import_is_not_cleared(run, sandbox):
    seen = []
    run(lambda: (staging.clear_abandoned(), seen.extend([counts(), sandbox.drafts.count()])))
    assert (seen, counts()) == ([(0, 2, 0), 0], (3, 3, 3))


def test_a_failure_midway_leaves_nothing(run):
    with pytest.raises(ZeroDivisionError):
        run(lambda: 1 / 0)
    assert (counts(), Part.objects.count()) == ((0, 0, 0), 0)


def test_what_a_crash_left_is_hidden_and_is_cleared_by_the_next_import(run, monkeypatch):
    crash(run, monkeypatch)
    assert counts() == (0, 2, 0)
    run()
    assert counts() == (3, 3, 3)


def test_another_machines_import_is_cleared_by_its_age_and_is_then_not_shown_in_part(run, monkeypatch, clock):
    monkeypatch.setattr(staging, "_has_died", lambda token: False)
    with refused(Code.INVALID_INPUT, "given up"):
        run(lambda: (clock.shift(3600), staging.clear_abandoned()))
    assert counts() == (0, 0, 0)
