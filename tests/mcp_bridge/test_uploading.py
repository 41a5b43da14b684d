"""`request_upload`, and the PUT to its URL."""

import asyncio
import json
from urllib.parse import urlsplit

import pytest

from mcp_bridge import uploading
from social.contract.media import MB
from social.models import Agent, AuditLog, MediaFile, UploadLink
from social.workflow.media import upload_links
from tests.support import media, media_files
from tests.support.mcp import McpAgent

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def bot(sandbox):
    return McpAgent(toolsets="desk", local=False)


@pytest.fixture
def url(bot):
    return bot.data("request_upload", name="chart.png", alt_text="A chart")["upload_url"]


def put(url, pieces, *, method="PUT", ends=True, **headers):
    """The status and the body. The pieces that were read leave the list."""
    scope = {
        "type": "http",
        "method": method,
        "path": urlsplit(url).path,
        "query_string": urlsplit(url).query.encode(),
        "headers": [
            (name.replace("_", "-").encode(), str(value).encode()) for name, value in headers.items()
        ],
    }
    sent = []

    async def receive():
        if not pieces:
            return {"type": "http.disconnect"}
        return {"type": "http.request", "body": pieces.pop(0), "more_body": bool(pieces) or not ends}

    async def send(message):
        sent.append(message)

    async def call():
        await uploading.upload_app()(scope, receive, send)

    assert uploading.is_upload(scope)
    asyncio.run(call())
    return sent[0]["status"], json.loads(sent[1]["body"])


def test_one_put_adds_the_file_as_add_media_would(bot, url):
    data = media_files.png()
    status, body = put(url, [data[:10], data[10:]])
    assert (status, body["data"]["name"], body["data"]["alt_text"]) == (200, "chart.png", "A chart")
    assert bot.data("create_draft", text="A", media_ids=[body["data"]["media_id"]])["parts"][0]["media"]
    assert AuditLog.objects.get(verb="add_media").actor == "agent:writer"
    unread = [data]
    assert (put(url, unread)[0], unread) == (404, [data])


def test_the_token_is_stored_nowhere(url):
    assert url.partition("token=")[2] not in str([*UploadLink.objects.values(), *AuditLog.objects.values()])


def test_a_mistake_that_is_seen_before_the_body_does_not_spend_the_url(url):
    pieces = [media_files.png()]
    assert put(url + "x", pieces)[0] == 404
    assert put(url, pieces, method="POST")[0] == 405
    assert put(url, pieces, content_type="multipart/form-data")[0] == 422
    assert put(url, pieces, content_length=5000 * MB)[0] == 413
    assert put(url, pieces)[0] == 200


def test_it_expires(clock, url):
    clock.shift(upload_links.LIFE.total_seconds())
    assert put(url, [media_files.png()])[0] == 404


@pytest.mark.parametrize("change", [{"disabled": True}, {"profile": "api-readonly"}, {"all_accounts": False}])
def test_the_agent_must_still_have_the_right(url, change):
    Agent.objects.update(**change)
    assert put(url, [media_files.png()])[0] == 403


def test_a_body_of_unknown_length_is_cut_off_at_the_limit(sandbox, url):
    sandbox.max_video_megabytes = 1
    sandbox.save()
    pieces = [bytes(10 * MB)] * 8
    assert (put(url, pieces)[0], len(pieces), media.files_on_disk()) == (413, 2, [])


def test_a_video_that_the_library_has_no_room_for_is_refused_at_its_start(settings, url):
    settings.POSTDESK_MEDIA_QUOTA_GB = 0.001
    pieces = [media_files.mp4(), b"more"]
    status, body = put(url, pieces, content_length=100 * MB)
    assert (status, "no room" in body["error"]["message"], pieces) == (422, True, [b"more"])


def test_an_upload_that_breaks_off_leaves_nothing(url):
    assert "broke off" in put(url, [media_files.png()], ends=False)[1]["error"]["message"]
    assert (MediaFile.objects.count(), media.files_on_disk()) == (0, [])


def test_unused_urls_are_limited_until_they_expire(clock, bot, url, monkeypatch):
    monkeypatch.setattr(upload_links, "MAX_OPEN", 1)
    clock.shift(bot.error("request_upload")["retry_after_ms"] / 1000 + 1)
    bot.data("request_upload")
    assert UploadLink.objects.count() == 1


def test_over_stdio_there_is_no_url_until_a_server_runs(sandbox):
    bot = McpAgent(toolsets="desk")
    refusal = bot.error("request_upload")["message"]
    assert "add_media as `file_path`" in refusal
    assert bot.data("get_capabilities", brief=True)["unavailable"] == [
        {"tools": ["request_upload"], "reason": refusal}
    ]
    uploading.upload_app()
    assert bot.data("request_upload")["upload_url"]
