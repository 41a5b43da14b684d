import socket
import threading

import anyio
import pytest
import requests
import uvicorn
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client

from mcp_bridge import http, wire
from social.contract.actors import system
from social.models import Agent, Draft
from social.workflow.accounts import agents
from tests.support.processes import wait_for

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def url(settings):
    settings.POSTDESK_PUBLIC_URL = "https://desk.example"
    settings.ALLOWED_HOSTS = ["127.0.0.1", "desk.example"]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(http.mcp_app(), lifespan="on", log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        wait_for(lambda: server.started, "uvicorn")
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        server.should_exit = True
        thread.join()


def token_for(name, profile=None):
    return agents.issue_token(system("tests"), name, profile)


def ask(url, token, method="tools/list", params=None, **headers):
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream", **headers}
    with requests.Session() as session:
        session.trust_env = False
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
        return session.post(url, json=body, headers=headers, timeout=60)


def names(answer):
    return {tool["name"] for tool in answer.json()["result"]["tools"]}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdk_client_posts_as_the_holder_of_its_token(url, account, x, mode):
    token = token_for("remote")

    async def talk():
        async with (
            create_mcp_http_client({"Authorization": f"Bearer {token}"}) as session,
            Client(streamable_http_client(url, http_client=session), mode=mode) as client,
        ):
            posted = await client.call_tool("x_post_tweet", {"text": "Hello"})
            return posted, await client.call_tool("x_upload_media", {"file_path": __file__})

    posted, uploaded = anyio.run(talk)
    assert posted.structured_content["data"]["id"] == x.posts[0].id
    assert Draft.objects.get().author == "agent:remote"
    assert "HTTP" in uploaded.structured_content["error"]["message"]


def test_only_the_current_token_is_let_in(url):
    old, new = token_for("remote"), token_for("remote")
    Agent.objects.create(name="without-token")
    for wrong in ("", "é", old, Agent.objects.get(name="remote").token_hash):
        answer = ask(url, wrong)
        assert (answer.status_code, answer.headers["WWW-Authenticate"].split()[0]) == (401, "Bearer")
    answer = ask(url, new)
    assert answer.ok
    assert "mcp-session-id" not in answer.headers


def test_the_row_alone_decides_and_an_empty_profile_is_write(url):
    Agent.objects.create(name="plain")
    plain, admin = token_for("plain"), token_for("chief", "admin")
    assert {"x_post_tweet", "approve_draft"} & names(ask(url, plain)) == {"x_post_tweet"}
    assert "approve_draft" in names(ask(url, admin))
    Agent.objects.filter(name="chief").update(disabled=True)
    assert names(ask(url, admin)) == set()
    result = ask(url, admin, "tools/call", {"name": "list_drafts"}).json()["result"]
    assert result["structuredContent"]["error"]["code"] == "permission_denied"


def test_hosts_and_origins_are_the_public_address_and_loopback(url):
    token = token_for("remote")
    assert ask(url, token, Host="desk.example", Origin="https://desk.example").ok
    assert ask(url, token, Origin="http://localhost:6274").ok
    assert ask(url, token, Host="other.example").status_code == 421
    assert ask(url, token, Origin="https://other.example").status_code == 403


def test_a_body_over_the_limit_is_refused(url, monkeypatch):
    monkeypatch.setattr(wire, "MAX_BYTES", 1000)
    answer = ask(url, token_for("remote"), params={"padding": "a" * 1000})
    assert (answer.status_code, answer.json()["id"], "media_url" in answer.text) == (413, 1, True)


def test_half_an_emoji_gets_the_error_of_the_tool(url):
    call = {"name": "x_post_tweet", "arguments": {"text": "a" * 200_000 + "\ud83d"}}
    result = ask(url, token_for("remote"), "tools/call", call).json()["result"]
    assert "`text` holds" in result["structuredContent"]["error"]["message"]
