"""`serve` at rest and under a steady load."""

import itertools
import json
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import psutil
import requests

from benchmarks.table import Row, percentile
from tests.support.fake_x import FakeX
from tests.support.processes import Installation

IDLE_SECONDS, SOAK_SECONDS = 60, 300
AGENTS, STAFF = 20, 5
PAUSE = 0.5  # between one caller's requests
# What counts as no growth between the second minute and the last: allocators and caches are never exact.
MEMORY_SLACK, CONNECTION_SLACK = 1.05, 2
PAGES = ("", "review/", "calendar/", "social/draft/", "social/auditlog/")


def idle():
    with FakeX() as x, Installation(x, database_server="") as desk:
        desk.run("migrate")  # an ordinary start, not the first, which also holds the migrations in memory
        server = desk.serve()
        _warm_up(desk)
        time.sleep(10)
        processes = _processes(server)
        before = _cpu_seconds(processes)
        time.sleep(IDLE_SECONDS)
        share, memory = (_cpu_seconds(processes) - before) / IDLE_SECONDS, _megabytes(processes)
    yield Row(
        "`serve`, idle",
        f"{memory:.0f} MB in {len(processes)} processes, {share:.1%} of a core",
        "under 250 MB proportional memory, under 2%",
        memory < 250 and share < 0.02,
    )


def soak():
    limits = {"POSTDESK_DAILY_POST_LIMIT": 0, "POSTDESK_MONTHLY_BUDGET_USD": 0}
    with FakeX() as x, Installation(x, database_server="", **limits) as desk:
        server = desk.serve()
        start_up = len(server.output)  # /healthz answers 503 until the first heartbeat
        callers = [_Agent(desk, f"agent{number}") for number in range(AGENTS)]
        callers += [_Staff(desk) for _ in range(STAFF)]
        end, samples = time.monotonic() + SOAK_SECONDS, []
        with ThreadPoolExecutor(len(callers)) as pool:
            running = [pool.submit(_keep_calling, caller, end) for caller in callers]
            while time.monotonic() < end - 2:
                processes = _processes(server)
                samples.append((_megabytes(processes), _connections(processes)))
                time.sleep(2)
            calls = [call for future in running for call in future.result()]
        errors = Counter(error for _, error in calls if error)
        errors.update(
            re.findall(r"(?m)^.*(?:ERROR|CRITICAL|database is locked).*$", server.output[start_up:])
        )
        errors["a duplicate post"] += len(x.posts) - len({post.text for post in x.posts})
    minute = len(samples) // 5
    (early_mb, early_open), (late_mb, late_open) = (
        map(median, zip(*part, strict=True)) for part in (samples[minute : 2 * minute], samples[-minute:])
    )
    problems = "".join(f"; {times} × {error[:200]}" for error, times in (+errors).most_common(3))
    yield Row(
        f"{AGENTS} HTTP agents and {STAFF} staff for 5 minutes on SQLite",
        f"{len(calls):,} requests (p99 {percentile([s for s, _ in calls], 0.99):.2f} s), "
        f"{len(x.posts):,} posts, {errors.total()} errors{problems}; "
        f"last minute: {late_mb:.0f} MB, {late_open:.0f} connections",
        "no error, no lock failure, no growth",
        not errors.total()
        and late_mb <= early_mb * MEMORY_SLACK
        and late_open <= early_open + CONNECTION_SLACK,
        f"second minute: {early_mb:.0f} MB, {early_open:.0f} connections",
    )


class _Agent:
    def __init__(self, desk, name):
        self.url, self.name, self.session = f"{desk.url}/mcp", name, requests.Session()
        self.session.trust_env = False
        self.session.headers["Authorization"] = f"Bearer {desk.run('agent_token', name).stdout.strip()}"
        self.session.headers["Accept"] = "application/json, text/event-stream"

    def call(self, number):
        text = f"Post {number} by {self.name}"
        tool, arguments = [
            ("x_post_tweet_dry_run", {"text": text}),
            ("create_draft", {"text": text, "submit": True}),
            ("list_drafts", {"limit": 10}),
            ("x_post_tweet", {"text": text}),
            ("get_capabilities", {}),
            ("create_draft", {"text": text, "submit": True, "sensitive": True}),
        ][number % 6]
        message = {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {"name": tool, "arguments": arguments},
        }
        answer = self.session.post(self.url, json=message, timeout=120)
        answer.raise_for_status()
        result = json.loads(answer.text.rpartition("data: ")[2])["result"]["structuredContent"]
        return None if result["success"] else f"{tool}: {result['error']['code']}"


class _Staff:
    def __init__(self, desk):
        self.url, self.session = f"{desk.url}/admin/", desk.sign_in()

    def call(self, number):
        self.session.get(self.url + PAGES[number % len(PAGES)], timeout=120).raise_for_status()


def _keep_calling(caller, end):
    calls = []
    for number in itertools.count():
        if (started := time.monotonic()) > end:
            break
        try:
            error = caller.call(number)
        except (requests.RequestException, KeyError, ValueError) as problem:
            error = repr(problem)
        calls.append((time.monotonic() - started, error))
        time.sleep(PAUSE)
    return calls


def _warm_up(desk):
    """Idle after use, not idle before anything has been loaded."""
    agent, staff = _Agent(desk, "agent"), _Staff(desk)
    for number in range(30):
        assert (agent.call(number), staff.call(number)) == (None, None)


def _processes(server):
    return [psutil.Process(server.pid), *server.children()]


def _cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def _megabytes(processes):
    return sum(process.memory_full_info().pss for process in processes) / 2**20


def _connections(processes):
    """Each SQLite connection holds the write-ahead log open."""
    return sum(file.path.endswith("sqlite3-wal") for process in processes for file in process.open_files())
