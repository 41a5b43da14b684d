"""A call whose caller stops waiting: before its attempt it stops, and after it, it is finished."""

import base64
import http.client
import json
import signal
from contextlib import asynccontextmanager
from threading import Event
from urllib.parse import urlsplit

import anyio
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client

from mcp_bridge import dispatch, wire
from mcp_bridge.threads import MAX_THREADS
from social.models import ActionRequest, AuditLog, Draft
from social.workflow.accounts import identity
from tests.mcp_bridge.test_commands import connected, send
from tests.support import media_files
from tests.support.fake_x import FakeX, Gate
from tests.support.mcp import McpAgent
from tests.support.processes import PATIENCE, Installation, wait_for

STOPPED = "The call was cancelled"


def call_cancelled_by(cancelled, bot, tool, **arguments):
    return dispatch.call_tool(bot.caller, tool, arguments, cancelled=cancelled).body


def stopped_rows():
    return list(AuditLog.objects.filter(note__startswith=STOPPED).values_list("action", flat=True))


@pytest.mark.parametrize("tool", ["x_post_tweet", "create_draft"])
def test_a_call_that_is_cancelled_before_it_has_a_thread_leaves_only_a_row(account, x, tool):
    cancelled = Event()
    cancelled.set()
    error = call_cancelled_by(cancelled, McpAgent(), tool, text="Hi")["error"]
    assert (error["retryable"], stopped_rows(), Draft.objects.count(), x.requests) == (True, [tool], 0, [])


@pytest.mark.parametrize("kind", ["animated_gif", "png"])
def test_a_post_that_is_cancelled_during_its_upload_stops_and_frees_its_key(account, x, kind):
    bot, cancelled = McpAgent(), Event()
    x.check_after_secs = 0
    data = base64.b64encode(getattr(media_files, kind)()).decode()
    post = {"text": "Hi", "media_ids": [bot.data("x_upload_media", data_base64=data)["media_id"]]}
    account.uploads.update(expires_at="2001-01-01T00:00Z")
    x.on_request = lambda request: cancelled.set()
    assert not call_cancelled_by(cancelled, bot, "x_post_tweet", **post, idempotency_key="k")["success"]
    assert (x.posts, "x_post_tweet" in stopped_rows()) == ([], True)
    assert bot.data("x_post_tweet", **post, idempotency_key="k")["id"] == x.posts[0].id


def test_a_thread_that_has_begun_is_finished(account, x):
    cancelled = Event()
    x.on_request = lambda request: cancelled.set()
    result = call_cancelled_by(cancelled, McpAgent(), "x_post_thread", tweets=["One", "Two", "Three"])
    assert result["data"]["thread_tweet_ids"] == [post.id for post in x.posts]
    assert (len(x.posts), stopped_rows()) == (3, [])


def test_a_delete_stops_until_its_request_is_out(account, x, monkeypatch):
    bot, cancelled = McpAgent(), Event()
    tweet_id = bot.data("x_post_tweet", text="Hi")["id"]
    with monkeypatch.context() as patch:
        patch.setattr(identity, "identify", lambda *_, **more: more.get("tries") and cancelled.set())
        call_cancelled_by(cancelled, bot, "x_delete_tweet", tweet_id=tweet_id)
    assert (x.posts[0].deleted, stopped_rows()) == (False, ["x_delete_tweet"])
    assert ActionRequest.objects.get().state == "failed"

    cancelled.clear()
    x.on_request = lambda request: cancelled.set()
    assert call_cancelled_by(cancelled, bot, "x_delete_tweet", tweet_id=tweet_id)["data"]["deleted"]


class Desk:
    """Real processes, in which a first post is held at X so that others must wait for it."""

    def __init__(self, installation, x):
        self.installation, self.x = installation, x
        self.token, self.other_token = (
            installation.run("agent_token", name).stdout.strip() for name in ("remote", "other")
        )
        installation.serve("--no-worker")
        self.count = 0

    def hold(self):
        self.x.reset()
        self.gate = Gate()
        self.x.fail("POST", "/2/tweets", self.gate)
        self.first = self.post("first")
        self.holder = self.request("tools/call", self.first, id="first")
        assert self.gate.arrived.wait(PATIENCE)
        self.stopped_before = self.stopped()

    def release(self):
        """The texts that reached X after the first."""
        self.gate.release()
        assert json.load(self.holder.getresponse())["result"]["isError"] is False
        self.holder.close()
        return [post.text for post in self.x.posts[1:]]

    def post(self, word):
        self.count += 1
        text = f"{word} {self.count}"
        return {"name": "x_post_tweet", "arguments": {"text": text, "idempotency_key": text}}

    def request(self, method, params, token=None, **more):
        connection = http.client.HTTPConnection(urlsplit(self.installation.url).netloc, timeout=PATIENCE)
        headers = {"Authorization": f"Bearer {token or self.token}", "Content-Type": "application/json"}
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more})
        connection.request("POST", "/mcp", body, headers | {"Accept": "application/json, text/event-stream"})
        return connection

    def answer(self, *message, **more):
        connection = self.request(*message, **more)
        body = connection.getresponse().read()
        connection.close()
        return body

    def let_requests_arrive(self):
        for _ in range(5):
            self.answer("ping", {}, id="ping")

    def stopped(self):
        files = (self.installation.data_dir / "logs").glob("*.json")
        rows = [json.loads(line) for file in files for line in file.read_text().split("\n")[:-1]]
        return sum(row["result"]["error_code"] == "api_error" for row in rows)

    def wait_until_stopped(self, count=1):
        wait_for(lambda: self.stopped() == self.stopped_before + count, "the call to stop")


@pytest.fixture(scope="module")
def shared():
    with FakeX() as x, Installation(x, POSTDESK_X_TIMEOUT=PATIENCE) as installation:
        yield Desk(installation, x)


@pytest.fixture
def desk(shared):
    shared.hold()
    yield shared
    shared.gate.release()


@asynccontextmanager
async def sdk_client(desk, transport, mode):
    async with create_mcp_http_client({"Authorization": f"Bearer {desk.token}"}) as session:
        over_http = streamable_http_client(f"{desk.installation.url}/mcp", http_client=session)
        server = over_http if transport == "http" else desk.installation.mcp_parameters()
        async with Client(server, mode=mode) as client:
            yield client


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_client_that_gives_up_posts_nothing_and_can_use_its_key_again(desk, transport, mode):
    post = desk.post("second")

    async def talk():
        async with sdk_client(desk, transport, mode) as client:
            with anyio.move_on_after(1):
                await client.call_tool(**post)
            await anyio.to_thread.run_sync(desk.wait_until_stopped)
            assert desk.release() == []
            return await client.call_tool(**post)

    assert anyio.run(talk).structured_content["data"]["id"] == desk.x.posts[1].id


@pytest.mark.slow
@pytest.mark.parametrize("leaving", ["closes its input", "closes both pipes", "sends SIGTERM"])
def test_a_stdio_client_that_leaves_stops_the_calls_with_and_without_a_thread(desk, leaving):
    process = connected(desk.installation)
    for number in range(MAX_THREADS + 2):
        send(process, "tools/call", desk.post("waiting"), id=number)
    send(process, "ping", {}, id="ping")
    assert json.loads(process.stdout.readline())["id"] == "ping"
    if leaving == "closes both pipes":  # as when it is killed
        process.stdout.close()
    process.send_signal(signal.SIGTERM) if leaving == "sends SIGTERM" else process.stdin.close()
    assert process.wait(PATIENCE) == 0
    desk.wait_until_stopped(MAX_THREADS + 2)
    assert (desk.release(), "Traceback" in process.output) == ([], False)


@pytest.mark.slow
def test_closed_connections_stop_the_calls_with_and_without_a_thread(desk):
    waiting = [desk.request("tools/call", desk.post("waiting"), id=1) for _ in range(MAX_THREADS + 2)]
    desk.let_requests_arrive()
    for connection in waiting:
        connection.close()
    desk.wait_until_stopped(MAX_THREADS + 2)
    assert desk.release() == []


@pytest.mark.slow
def test_a_cancel_notice_stops_only_the_one_call_that_it_can_mean(desk):
    waiting = [desk.request("tools/call", desk.post(word), id=word) for word in ("a", "b", "c", "c")]
    desk.let_requests_arrive()
    for word, token in (("a", desk.token), ("b", desk.other_token), ("c", desk.token)):
        desk.answer("notifications/cancelled", {"requestId": word}, token)
    desk.wait_until_stopped()
    desk.release()
    assert [json.load(each.getresponse())["result"]["isError"] for each in waiting] == [True, *[False] * 3]
    for connection in waiting:
        connection.close()


@pytest.mark.slow
def test_a_large_call_waits_for_room_and_can_be_cancelled_meanwhile(desk):
    padding = {"_meta": {"data_base64": "A" * (wire.MAX_BYTES // 2)}}
    first, second = desk.post("large"), desk.post("larger")
    running = desk.request("tools/call", first | padding, id="running")
    desk.let_requests_arrive()
    waiting = desk.request("tools/call", second | padding, id="waiting")
    # Large requests are checked in order, so this one's refusal shows that the others are known.
    assert b"over the limit" in desk.answer("ping", {"text": "A" * (wire.MAX_BYTES * 2 // 3)}, id="late")
    desk.answer("notifications/cancelled", {"requestId": "waiting"})
    desk.let_requests_arrive()
    assert desk.stopped() == desk.stopped_before
    desk.release()
    assert [json.load(each.getresponse())["result"]["isError"] for each in (running, waiting)] == [
        False,
        True,
    ]
    assert [post.text for post in desk.x.posts[1:]] == [first["arguments"]["text"]]
    running.close(), waiting.close()
