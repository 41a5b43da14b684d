import json

from asgiref.sync import async_to_sync
from django.urls import reverse

from social.contract.content import Content
from social.workflow import exports
from social.workflow.drafts import writing
from tests.support.staff import client_of


def test_drafts_download_as_a_file_that_excel_reads(client, make_user, reviewer, sandbox):
    writing.create(reviewer, sandbox, Content.of("=Grüße"))
    client_of(make_user("Author"), client)
    answer = client.get(reverse("admin:export_drafts"), {"account": sandbox.pk, "since": ""})
    text = b"".join(answer.streaming_content).decode()
    assert (text[0], '"\'=Grüße"' in text) == ("\ufeff", True)
    assert answer["Content-Disposition"].startswith('attachment; filename="postdesk-drafts-')


def test_the_audit_log_needs_its_permission_and_a_bad_filter_is_named(client, make_user):
    client_of(make_user("Author"), client)
    assert client.get(reverse("admin:export_audit")).status_code == 403
    answer = client.get(reverse("admin:export_drafts"), {"since": "soon"})
    assert (answer.status_code, answer["Content-Type"]) == (400, "text/html; charset=utf-8")
    assert "From (UTC): Enter a valid date, such as 2030-01-31." in answer.text


def test_under_asgi_rows_are_read_only_as_they_are_sent(
    async_client, make_user, author, sandbox, monkeypatch
):
    for text in "abc":
        writing.create(author, sandbox, Content.of(text))
    events, describe = [], exports._described
    monkeypatch.setattr(exports, "_BATCH", 1)
    monkeypatch.setattr(exports, "_described", lambda batch: events.append("read") or describe(batch))
    client_of(make_user("Reviewer"), async_client)

    async def download():
        answer = await async_client.get(reverse("admin:export_drafts"), {"format": "json"})
        return b"".join([events.append("sent") or chunk async for chunk in answer])

    assert len(json.loads(async_to_sync(download)())) == 3
    assert events == ["sent", *["read", "sent"] * 3, "sent"]
