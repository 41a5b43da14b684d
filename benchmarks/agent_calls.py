"""What an agent waits for over stdio, against the floor. Both are driven by the SDK's own client."""

import asyncio
import os
import sys
import time
from statistics import median

from mcp import Client, StdioServerParameters

from benchmarks.table import Row
from tests.support.fake_x import FakeX
from tests.support.processes import ROOT, Installation

LAUNCHES, ROUNDS, CALLS_A_ROUND = 9, 10, 30
FLOOR = StdioServerParameters(command=sys.executable, args=[str(ROOT / "benchmarks" / "floor.py")])


def measure():
    limits = {"POSTDESK_DAILY_POST_LIMIT": 1000, "POSTDESK_MONTHLY_BUDGET_USD": 1000}
    with FakeX() as x, Installation(x, database_server="", **limits) as desk:
        ours = desk.mcp_parameters()
        asyncio.run(_launch(ours))  # the first start migrates
        launches = [[asyncio.run(_launch(server)) for server in (FLOOR, ours)] for _ in range(LAUNCHES)]
        floor_launch, launch = (median(times) for times in zip(*launches, strict=True))
        floor, dry_run, post = asyncio.run(_calls(ours))
        assert len(x.posts) == ROUNDS * CALLS_A_ROUND
        sync = _sync_time(desk.data_dir)
    yield Row(
        "`run_mcp` launch to tool list",
        f"{launch:.2f} s, {launch / floor_launch:.2f} times",
        "at most 1.47 times the floor",
        launch <= 1.47 * floor_launch,
        f"floor {floor_launch:.2f} s",
    )
    for what, seconds, most, note in (
        ("Dry run over stdio", dry_run, 4, ""),
        (
            "A post over stdio, with its policy, claim and audit",
            post,
            10,
            f"; disk sync {sync * 1000:.2f} ms",
        ),
    ):
        yield Row(
            what,
            f"{seconds * 1000:.1f} ms, {seconds / floor:.1f} times",
            f"at most {most} times the floor's call",
            seconds <= most * floor,
            f"floor {floor * 1000:.2f} ms{note}",
        )


async def _launch(server):
    started = time.perf_counter()
    async with Client(server) as client:
        await client.list_tools()
        return time.perf_counter() - started


async def _calls(server):
    """Medians. The three take turns, so that a busy moment on the machine hits them alike."""
    async with Client(FLOOR) as floor, Client(server) as ours:
        times = {"echo": [], "x_post_tweet_dry_run": [], "x_post_tweet": []}
        for _ in range(ROUNDS):
            for client, (tool, taken) in zip((floor, ours, ours), times.items(), strict=True):
                for _ in range(CALLS_A_ROUND):
                    text = (
                        f"An ordinary post of {tool}, number {len(taken)}, about what we shipped this week."
                    )
                    started = time.perf_counter()
                    result = await client.call_tool(tool, {"text": text})
                    taken.append(time.perf_counter() - started)
                    assert not result.is_error, result
        return [median(taken) for taken in times.values()]


def _sync_time(folder):
    times = []
    with (folder / "sync-probe").open("wb", buffering=0) as file:
        for _ in range(50):
            file.write(bytes(4096))
            started = time.perf_counter()
            os.fsync(file.fileno())
            times.append(time.perf_counter() - started)
    return median(times)
