"""`run_mcp` and `agent_token` as real processes."""

import json
import signal
import sys

import anyio
import pytest
import requests
from mcp import Client

from mcp_bridge import schemas
from tests.support.fake_x import FakeX, Gate
from tests.support.processes import PATIENCE, ROOT, Installation

pytestmark = pytest.mark.slow

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
NOISY_START = f"""
import atexit, os, sys
sys.path.insert(0, {str(ROOT)!r})
class Noisy:
    def find_spec(self, name, *rest):
        if name in ("social.models", "mcp_bridge.server"):
            print("stray print")
        if name == "mcp_bridge.server":
            os.write(1, b"stray write\\n")
sys.meta_path.insert(0, Noisy())
atexit.register(lambda: print("heavy:", list(sys.modules.keys() & ["tweepy", "requests", "PIL", "emoji"])))
from config.console import main
main()
"""


@pytest.fixture(scope="module")
def shared():
    with FakeX(accept_duplicates=True) as x, Installation(x) as desk:
        desk.python("")
        yield desk, x


@pytest.fixture
def desk(shared):
    return shared[0]


@pytest.fixture
def x(shared):
    shared[1].reset()
    return shared[1]


def send(process, method, params, **more):
    print(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}), file=process.stdin)
    process.stdin.flush()


def ask(process, method, params):
    send(process, method, params, id=method)
    return json.loads(process.stdout.readline())["result"]


def connected(desk):
    process = desk.run_mcp()
    ask(process, "initialize", HELLO)
    send(process, "notifications/initialized", {})
    return process


def test_it_works_in_an_empty_data_folder_and_makes_no_sandbox():
    async def talk():
        async with Client(empty.mcp_parameters()) as client:
            tools = ("x_post_tweet_dry_run", "x_post_tweet")
            return [(await client.call_tool(tool, {"text": "Hi"})).structured_content for tool in tools]

    with Installation() as empty:
        dry_run, post = anyio.run(talk)
    assert (dry_run["data"]["valid"], post["error"]["code"]) == (True, "not_configured")


def test_two_processes_on_the_new_and_the_old_protocol_share_an_idempotency_key(desk, x):
    arguments = {"tweets": ["One", "Two"], "idempotency_key": "shared"}

    async def talk():
        async with Client(desk.mcp_parameters()) as new, Client(desk.mcp_parameters(), mode="legacy") as old:
            async with anyio.create_task_group() as group:
                for client in (new, old):
                    group.start_soon(client.call_tool, "x_post_thread", arguments)
            return [
                (await each.call_tool("x_post_thread", arguments)).structured_content for each in (new, old)
            ]

    results = anyio.run(talk)
    assert [post.text for post in x.posts] == ["One", "Two"]
    assert [result["data"]["thread_tweet_ids"] for result in results] == [[post.id for post in x.posts]] * 2


def test_stray_output_misses_the_protocol_and_listing_loads_no_heavy_library(desk, monkeypatch):
    monkeypatch.setattr(desk, "program", [sys.executable, "-c", NOISY_START])
    process = connected(desk)
    assert ask(process, "tools/list", {})["tools"]
    process.stdin.close()
    assert (process.stdout.read(), process.wait(PATIENCE)) == ("", 0)
    assert set(process.output.splitlines()) == {"stray print", "stray write", "heavy: []"}


def test_half_an_emoji_gets_the_error_of_the_tool(desk):
    call = {"name": "twitter_create_tweet", "arguments": {"text": "Cut \ud83d"}}
    assert ask(connected(desk), "tools/call", call)["structuredContent"]["error_code"] == "INVALID_INPUT"


def test_a_line_over_a_limit_is_answered_and_the_next_is_read(desk):
    process = connected(desk)
    for tweets in ([[]] * 60_000, ["a" * 2**25]):
        send(process, "tools/call", {"name": "x_post_thread", "arguments": {"tweets": tweets}}, id=7)
        answer = json.loads(process.stdout.readline())
        assert (answer["id"], "over the limit" in answer["error"]["message"]) == (7, True)
    assert ask(process, "ping", {}) == {}


def test_ctrl_c_lets_a_post_in_flight_finish_and_prints_no_traceback(desk, x):
    process = connected(desk)
    gate = Gate()
    x.fail("POST", "/2/tweets", gate)
    send(process, "tools/call", {"name": "x_post_tweet", "arguments": {"text": "In flight"}}, id=1)
    assert gate.arrived.wait(PATIENCE)
    process.send_signal(signal.SIGINT)
    gate.release()
    assert (process.wait(PATIENCE), process.output) == (0, "")
    assert desk.python("print(Part.objects.get(text='In flight').tweet_id)") == x.posts[0].id


@pytest.mark.parametrize(
    ("arguments", "env", "said"),
    [
        (["--profile", "root"], {}, "readonly, api-readonly, write, admin"),
        (["--toolsets", "drafts,likes"], {}, "no toolset 'likes'"),
        (["--agent", "stranger"], {"POSTDESK_OPEN_AGENTS": "false"}, "POSTDESK_OPEN_AGENTS"),
    ],
)
def test_a_bad_flag_gets_one_line(desk, monkeypatch, arguments, env, said):
    monkeypatch.setattr(desk, "env", desk.env | env)
    done = desk.run("run_mcp", *arguments, check=False)
    [line] = done.stderr.splitlines()
    assert (done.returncode, done.stdout, said in line) == (1, "", True)


def test_the_manifest_is_printed_on_standard_output(desk):
    assert json.loads(desk.run("run_mcp", "--manifest").stdout) == schemas.manifest()


def test_a_token_is_printed_alone_and_opens_the_mcp_of_serve(desk):
    [token] = desk.run("agent_token", "remote", "--profile", "api-readonly").stdout.splitlines()
    server = desk.serve("--no-worker")
    with requests.Session() as session:
        session.trust_env = False
        headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        answer = session.post(f"{desk.url}/mcp", json=body, headers=headers, timeout=PATIENCE)
        for path, status in (("/mcp", 421), ("/admin/", 400)):
            refused = session.get(desk.url + path, headers={"Host": "other.example"}, timeout=PATIENCE)
            assert (refused.status_code, "POSTDESK_PUBLIC_URL" in refused.text) == (status, True)
    listed = {tool["name"] for tool in answer.json()["result"]["tools"]}
    assert {"list_drafts", "create_draft"} & listed == {"list_drafts"}
    assert server.stop() == 0
    assert "Traceback" not in server.output
