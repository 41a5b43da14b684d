"""An agent that connected by URL, with what the consent page preselects, from its plan to its post."""

import json
import logging

import pytest
import requests

from mcp_bridge import draft_view
from social.contract.actors import system
from social.contract.content import Content
from social.models import Draft
from social.workflow.drafts import composing
from social.workflow.events import sending, webhooks
from tests.admin.editorial.pages import do
from tests.support import media_files
from tests.support.oauth_client import OAuthClient
from tests.support.receiver import receiver  # noqa: F401
from tests.support.served import served  # noqa: F401
from tests.support.staff import client_of
from tests.support.worker import work


class Hosted(requests.Session):
    def __init__(self, url, issued):
        super().__init__()
        self.url, self.issued, self.trust_env, self.cursor = url, issued, False, None
        self.headers.update(Authorization=f"Bearer {issued['access_token']}", Accept="application/json")

    def ask(self, method, **params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return self.post(f"{self.url}/mcp", json=message, timeout=60).json()["result"]

    def call(self, tool, /, **arguments):
        body = self.ask("tools/call", name=tool, arguments=arguments)["structuredContent"]
        assert body["success"], body
        return body["data"]

    def news(self):
        page = self.call("get_events", cursor=self.cursor)
        self.cursor = page["cursor"]
        return [(event["type"], event["draft_id"], event["actor"]) for event in page["events"]]


@pytest.fixture
def hosted(served, administrator, account, caplog):  # noqa: F811
    caplog.set_level(logging.DEBUG)
    issued = OAuthClient(administrator).connect(form={"always_review": "on"}, resource=None)
    with Hosted(served, issued) as session:
        yield session


def test_it_plans_hears_the_reviewer_mends_and_sees_the_post(hosted, receiver, reviewer, x, caplog):  # noqa: F811
    _, secret = webhooks.add(system("tests"), receiver.url, webhooks.Choices())
    desk, staff, me, heard = client_of(reviewer), "staff:reviewer", "agent:notes", hosted.news()
    link = hosted.call("request_upload", alt_text="A chart")["upload_url"]
    upload = hosted.put(link.replace("https://desk.example", hosted.url), media_files.png())
    picture = upload.json()["data"]["media_id"]
    plan = [{"text": "A very long hello", "media_ids": [picture], "note": "Too long?"}, {"text": "Later"}]
    saved = hosted.call("create_drafts", drafts=plan, submit=True, review=True)["drafts"]
    first, second = (draft["id"] for draft in saved)
    assert hosted.ask("resources/read", uri=draft_view.PAGE)["contents"]

    do(desk, Draft.objects.get(pk=first), "request_changes", note="Shorter, please")
    rows = hosted.call("list_drafts", brief=True)["drafts"]
    assert [row["id"] for row in rows if row.get("changes_requested")] == [first]
    assert hosted.call("get_draft", draft_id=first)["comments"][-1]["text"] == "Shorter, please"
    hosted.call("add_comment", draft_id=first, text="Will do")
    hosted.call("update_draft", draft_id=first, tweets=["Hello", "More"], thread_media_ids=[[], [picture]])
    hosted.call("submit_draft", draft_id=first)
    do(desk, Draft.objects.get(pk=first), "approve")
    composing.update(reviewer, second, composing.Composition(Content.of("Soon")), composing.Step.PUBLISH_NOW)
    work()

    heard += hosted.news()
    assert [(kind, actor) for kind, pk, actor in heard if pk == first] == [
        ("draft.commented", me),
        ("draft.submitted", me),
        ("draft.changes_requested", staff),
        ("draft.commented", me),
        ("draft.edited", me),
        ("draft.submitted", me),
        ("draft.approved", staff),
        ("draft.published", "system:worker"),
    ]
    assert [(kind, actor) for kind, pk, actor in heard if pk == second] == [
        ("draft.submitted", me),
        ("draft.edited", staff),
        ("draft.approved", staff),
        ("draft.published", "system:worker"),
    ]
    assert hosted.call("get_draft", draft_id=second)["submitted_parts"][0]["text"] == "Later"
    assert (sorted(post.text.split()[0] for post in x.posts), len(x.media)) == (["Hello", "More", "Soon"], 1)
    sending.send_due(*sending.webhooks_due())
    sent = [json.loads(body)["data"] for body, _ in receiver.requests]
    assert [(each["type"], each["draft_id"], each["actor"]) for each in sent] == heard

    apart = ("urllib3", "uvicorn.access")  # this test's own client, and a log that `serve` turns off
    ours = "\n".join(each.getMessage() for each in caplog.records if not each.name.startswith(apart))
    tokens = (hosted.issued["access_token"], hosted.issued["refresh_token"], link.partition("=")[2])
    assert [each for each in (*tokens, secret, receiver.url) if each in ours] == []


def test_its_token_is_good_at_mcp_alone(hosted):
    assert hosted.call("list_drafts")["drafts"] == []
    assert hosted.post(f"{hosted.url}/api/v1/list_drafts").status_code == 401
    assert hosted.get(f"{hosted.url}/api/v1/openapi.json").status_code == 401
    assert hosted.get(f"{hosted.url}/admin/review/", allow_redirects=False).status_code == 302
