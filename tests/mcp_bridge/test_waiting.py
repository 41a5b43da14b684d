import asyncio
import threading

import pytest

from mcp_bridge import dispatch, waiting
from mcp_bridge.threads import DatabaseThreads
from social.contract.actors import system
from social.models import Agent
from social.workflow.accounts import creation
from social.workflow.core import cancellation
from social.workflow.events import feed
from tests.support.drafts import submitted
from tests.support.mcp import McpAgent


@pytest.fixture
def bot(transactional_db, sandbox, monkeypatch):
    monkeypatch.setattr(waiting, "POLL_SECONDS", 0.01)
    return McpAgent(account="sandbox")


def on_one_thread(conversation):
    with DatabaseThreads(1) as threads:
        return asyncio.run(asyncio.wait_for(conversation(threads), 30))


async def begin(threads, bot, cancelled=None, seconds=50):
    """Returns once its first look, which shares the one thread, has found nothing."""
    arguments = {"wait_seconds": seconds}
    call = asyncio.create_task(
        dispatch.call(threads, bot.caller, "get_events", arguments, cancelled=cancelled)
    )
    await asyncio.sleep(0)
    await threads.run(lambda: None)
    return call


def test_many_wait_without_a_thread_and_wake_only_for_their_accounts(bot, sandbox, agent, monkeypatch):
    other, polled, news_after = creation.create_sandbox(system("tests"), "other"), [], feed.news_after
    monkeypatch.setattr(feed, "news_after", lambda position: polled.append(position) or news_after(position))

    async def conversation(threads):
        calls = [await begin(threads, bot) for _ in range(20)]
        await threads.run(lambda: submitted(agent, other, "Elsewhere"))
        while not any(polled):  # until the poller has gone past it
            await asyncio.sleep(0.01)
        assert not any(call.done() for call in calls)
        await threads.run(lambda: submitted(agent, sandbox, "Here", sensitive=True))
        return await asyncio.gather(*calls)

    heard = [result.body["data"]["events"] for result in on_one_thread(conversation)]
    assert [[(each["type"], each["account"]) for each in events] for events in heard] == [
        [("draft.submitted", "sandbox")]
    ] * 20


def test_a_quiet_wait_ends_with_a_cursor_over_the_sdk(bot):
    result = bot.over_sdk(
        lambda client: client.call_tool("get_events", {"wait_seconds": 1})
    ).structured_content
    assert result["data"] == bot.data("get_events")
    assert result["meta"]["elapsed_ms"] >= 1000


@pytest.mark.parametrize("how", ["left", "cancelled", "stopping"])
def test_a_wait_and_its_poller_end_with_the_client_or_the_server(bot, monkeypatch, how):
    monkeypatch.setattr(cancellation, "stopping", threading.Event())

    async def conversation(threads):
        left, before = threading.Event(), asyncio.all_tasks()
        call = await begin(threads, bot, left)
        while len(asyncio.all_tasks() - before) < 2:
            await asyncio.sleep(0)
        {"left": left.set, "cancelled": call.cancel, "stopping": cancellation.stopping.set}[how]()
        await asyncio.wait(asyncio.all_tasks() - before)
        return call

    call = on_one_thread(conversation)
    assert call.cancelled() if how == "cancelled" else call.result().body["data"]["events"] == []


def test_an_agent_that_is_disabled_while_it_waits_hears_nothing(bot, sandbox, author):
    async def conversation(threads):
        call = await begin(threads, bot)
        await threads.run(lambda: (Agent.objects.update(disabled=True), submitted(author, sandbox, "Hi")))
        return await call

    assert on_one_thread(conversation).body["error"]["code"] == "permission_denied"


def test_waits_are_limited_in_number_and_length(bot, monkeypatch):
    monkeypatch.setattr(waiting, "MAX_WAITING", 1)

    async def conversation(threads):
        first = await begin(threads, bot)
        second = await (await begin(threads, bot))
        assert not first.done()
        return second

    assert on_one_thread(conversation).body["error"]["code"] == "rate_limited"
    assert "50" in bot.error("get_events", wait_seconds=51)["message"]
