import json
import re

import pytest

from social.contract.content import Content
from social.kernel.fingerprint import text_hash
from social.models import AuditLog, Draft, PolicyRule
from social.workflow.core import audit
from social.workflow.drafts import review, writing
from tests.support.drafts import fresh, refused, submitted
from tests.support.worker import work


def journal_text(settings):
    [file] = settings.POSTDESK_JOURNAL_DIR.iterdir()
    assert re.fullmatch(r"\d{4}-\d\d-\d\d\.json", file.name)
    return file.read_text()


def test_every_step_has_a_row_and_a_journal_line_without_the_text(
    transactional_db, clock, agent, reviewer, account, x, settings
):
    draft = submitted(agent, account, "Private words", sensitive=True)
    review.approve(reviewer, draft.pk)
    work()
    rows = AuditLog.objects.filter(object_type="draft").order_by("pk")
    assert list(rows.values_list("actor", "action", "approval_status")) == [
        ("agent:writer", "create", "not_required"),
        ("agent:writer", "submit", "pending"),
        ("staff:reviewer", "approve", "approved"),
        ("system:worker", "publish", "approved"),
    ]
    lines = [json.loads(line) for line in journal_text(settings).splitlines()]
    assert (len(lines), "Private" in journal_text(settings)) == (AuditLog.objects.count(), False)
    assert re.fullmatch(r"2027-06-07T12:\d\d:\d\d\.\d{3}Z", lines[-1]["timestamp"])
    assert lines[-1]["parameters"]["text_hash"] == text_hash("Private words")
    assert lines[-1]["result"] == {
        "status": "success",
        "tweet_id": x.posts[0].id,
        "tweet_url": f"https://x.com/example/status/{x.posts[0].id}",
        "error_code": None,
    }


def test_a_change_whose_row_cannot_be_written_is_not_made(agent, sandbox, monkeypatch):
    draft = writing.create(agent, sandbox, Content.of("Hello"))
    monkeypatch.setattr(audit, "record", None)
    with pytest.raises(TypeError):
        review.submit(agent, draft.pk)
    assert fresh(draft).state == "draft"


def test_a_refusal_is_on_record_although_its_change_is_rolled_back(agent, sandbox):
    PolicyRule.objects.create(name="No", effect="deny")
    with refused("policy_error"):
        submitted(agent, sandbox, "Hello")
    rows = AuditLog.objects.filter(actor=agent.label).values_list("error_code", "approval_status")
    assert (list(rows), Draft.objects.count()) == ([("policy_error", "denied")], 0)


def test_the_log_is_append_only(sandbox):
    row = AuditLog.objects.get()
    for change in (
        row.save,
        row.delete,
        AuditLog.objects.all().delete,
        lambda: AuditLog.objects.update(note=""),
    ):
        with pytest.raises(TypeError, match="append-only"):
            change()


def test_a_journal_folder_that_cannot_be_written_stops_nothing(
    transactional_db, agent, sandbox, settings, caplog
):
    settings.POSTDESK_JOURNAL_DIR = settings.POSTDESK_DATA_DIR / "a file"
    settings.POSTDESK_JOURNAL_DIR.touch()
    assert submitted(agent, sandbox, "Hello").state == "scheduled"
    assert "Check POSTDESK_JOURNAL_DIR" in caplog.text
