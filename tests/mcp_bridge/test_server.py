import json
import threading

import anyio
import pytest
from django.db import connection
from mcp import MCPError

from mcp_bridge import registry
from mcp_bridge.threads import MAX_THREADS, DatabaseThreads
from mcp_bridge.tool import Argument, Prompt, Resource, Tool
from social.contract.actors import Profile
from social.models import Agent
from tests.support.mcp import McpAgent

pytestmark = pytest.mark.django_db(transaction=True)
both_modes = pytest.mark.parametrize("mode", ["auto", "legacy"])


@both_modes
def test_a_result_is_structured_and_the_same_as_text(mode):
    async def talk(client):
        assert "NEVER post it again" in client.instructions
        return [await client.call_tool("x_post_tweet_dry_run", {"text": text}) for text in ("Hé 🙂", "")]

    results = McpAgent().over_sdk(talk, mode=mode)
    assert [result.is_error for result in results] == [False, True]
    for result in results:
        assert json.loads(result.content[0].text) == result.structured_content


@both_modes
def test_progress_arrives_and_broken_characters_do_not_stop_a_result(mode, monkeypatch):
    def handler(call):
        call.progress(1, 2, "Half")
        return {"text": "a\ud800b"}

    monkeypatch.setitem(registry.tools_by_name(), "slow", Tool("slow", "core", Profile.WRITE, "", handler))

    async def talk(client):
        steps, heard = [], anyio.Event()

        async def note(*step):
            steps.append(step)
            heard.set()

        result = await client.call_tool("slow", {}, progress_callback=note)
        with anyio.fail_after(60):
            await heard.wait()
        return steps, result.structured_content["data"]

    assert McpAgent().over_sdk(talk, mode=mode) == ([(1, 2, "Half")], {"text": "a?b"})


@both_modes
def test_an_unknown_tool_is_a_protocol_error_and_a_forbidden_one_a_result(mode):
    async def talk(client):
        with pytest.raises(MCPError, match="The nearest is x_post_tweet") as unknown:
            await client.call_tool("x_post_twet", {})
        return unknown.value.code, (await client.call_tool("approve_draft", {})).structured_content

    code, forbidden = McpAgent().over_sdk(talk, mode=mode)
    assert (code, forbidden["error"]["code"]) == (-32602, "permission_denied")


def test_resources_and_prompts_follow_the_profile(monkeypatch):
    resources = (
        Resource("test://things/{id}", "thing", "", Profile.WRITE, lambda call: {"id": call["id"]}),
        Resource("test://secret", "secret", "", Profile.ADMIN, lambda call: "Hidden"),
    )
    prompt = Prompt("greet", "", Profile.WRITE, lambda call: f"Hi {call['who']}", (Argument("who"),))
    monkeypatch.setattr(registry, "all_resources", lambda: resources)
    monkeypatch.setattr(registry, "all_prompts", lambda: (prompt,))

    async def talk(client):
        assert (await client.list_resources()).resources == []
        assert [each.name for each in (await client.list_resource_templates()).resource_templates] == [
            "thing"
        ]
        assert (await client.read_resource("test://things/7")).contents[0].text == '{"id":"7"}'
        with pytest.raises(MCPError, match="needs the admin profile"):
            await client.read_resource("test://secret")
        with pytest.raises(MCPError, match="no resource"):
            await client.read_resource("test://nothing")
        return (await client.get_prompt("greet", {"who": "you"})).messages[0].content.text

    assert McpAgent().over_sdk(talk) == "Hi you"


def test_a_burst_of_calls_shares_a_bounded_set_of_connections_which_are_closed_at_the_end():
    used, together = set(), threading.Barrier(MAX_THREADS, timeout=60)

    def query():
        together.wait()
        Agent.objects.count()
        used.add(connection.connection)

    async def burst():
        async with anyio.create_task_group() as group:
            for _ in range(3 * MAX_THREADS):
                group.start_soon(threads.run, query)

    with DatabaseThreads() as threads:
        anyio.run(burst)
    assert len(used) == MAX_THREADS
    for raw in used:
        with pytest.raises(connection.Database.Error, match="closed"):
            raw.execute("SELECT 1")


@pytest.mark.postgresql
def test_a_connection_that_the_server_dropped_while_idle_is_replaced(monkeypatch):
    monkeypatch.setattr("mcp_bridge.threads._TRUSTED_IDLE_SECONDS", 0)
    monkeypatch.setattr("mcp_bridge.threads.MAX_THREADS", 1)

    def backend():
        Agent.objects.count()
        return connection.connection.info.backend_pid

    with DatabaseThreads() as threads, connection.cursor() as cursor:
        first = anyio.run(threads.run, backend)
        assert anyio.run(threads.run, backend) == first
        cursor.execute("SELECT pg_terminate_backend(%s, 60000)", [first])
        assert anyio.run(threads.run, backend) != first
