"""Many agents wait for events over HTTP: what that costs other calls, and how soon they hear."""

import http.client
import json
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from urllib.parse import urlsplit

from benchmarks.joining import agent_tokens
from benchmarks.table import Row
from tests.support.processes import Installation

AGENTS, ROUNDS, CALLS = 200, 3, 60
SETTLE_SECONDS = 5  # for every wait to have begun


def measure():
    with Installation(database_server="") as desk, Installation(database_server="") as twin:
        (writer, *listeners), (undisturbed, loner) = _serve(desk, AGENTS + 1), _serve(twin, 2)
        alone, beside, delays, lone_delays = [], [], [], []
        with ThreadPoolExecutor(AGENTS) as pool:
            for number in range(ROUNDS):
                cursor = writer.call("get_events")["cursor"]
                waits = [pool.submit(_hear, listener, cursor) for listener in listeners]
                time.sleep(SETTLE_SECONDS)
                for _ in range(CALLS):  # in turns, so that a busy moment hits both alike
                    alone.append(_other_call(undisturbed))
                    beside.append(_other_call(writer))
                assert not any(wait.done() for wait in waits)
                draft = {"text": f"Round {number}", "sensitive": True, "submit": True}
                delays += _delays(writer, draft, waits)
                lone_wait = pool.submit(_hear, loner, undisturbed.call("get_events")["cursor"])
                time.sleep(1)
                lone_delays += _delays(undisturbed, draft, [lone_wait])
    yield Row(
        f"One event reaches {AGENTS} waiting HTTP agents",
        f"the last after {max(delays):.2f} s, median {median(delays):.2f} s",
        "all within 1 s",
        max(delays) < 1,
        f"one agent waiting alone: at most {max(lone_delays):.2f} s",
    )
    yield Row(
        "Another agent's call while they wait",
        f"{median(beside) * 1000:.1f} ms, {median(beside) / median(alone):.2f} times",
        "no slower, within the noise of a tenth",
        median(beside) <= 1.1 * median(alone),
        f"a second server with none waiting: {median(alone) * 1000:.1f} ms",
    )


class _Agent:
    """A bare client, since it shares the cores with the server."""

    def __init__(self, url, token):
        self.address = urlsplit(url).netloc
        self.headers = {
            "Authorization": f"Bearer {token}",
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
        }

    def call(self, tool, **arguments):
        params = {"name": tool, "arguments": arguments}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        connection = http.client.HTTPConnection(self.address, timeout=120)
        try:
            connection.request("POST", "/mcp", json.dumps(message), self.headers)
            result = json.load(connection.getresponse())["result"]["structuredContent"]
        finally:
            connection.close()
        assert result["success"], result
        return result["data"]


def _hear(agent, cursor):
    events = agent.call("get_events", cursor=cursor, wait_seconds=50)["events"]
    assert [event["type"] for event in events] == ["draft.submitted"]
    return time.perf_counter()


def _delays(writer, draft, waits):
    writer.call("create_draft", **draft)
    saved = time.perf_counter()
    return [wait.result() - saved for wait in waits]


def _other_call(agent):
    started = time.perf_counter()
    agent.call("list_drafts", limit=1)
    return time.perf_counter() - started


def _serve(desk, agents):
    desk.serve()
    return [_Agent(desk.url, token) for token in agent_tokens(desk, agents)]
