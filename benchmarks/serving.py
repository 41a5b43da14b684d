"""`serve` at rest and under a steady load."""

import json
import random
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from statistics import median
from subprocess import PIPE

import psutil
import requests

from benchmarks.agent_calls import FLOOR
from benchmarks.joining import agent_tokens
from benchmarks.table import Row, percentile
from tests.support.fake_x import FakeX
from tests.support.processes import Installation, wait_for

IDLE_SECONDS, QUIET_SECONDS, SOAK_SECONDS = 60, 20, 300
AGENTS, STAFF = 20, 5
PERIOD = 0.55  # from one of a caller's requests to its next, which makes 45 a second in all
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
        f"a one-tool server on the same MCP SDK: {_floor_megabytes():.0f} MB",
    )


def soak():
    limits = {"POSTDESK_DAILY_POST_LIMIT": 0, "POSTDESK_MONTHLY_BUDGET_USD": 0}
    with FakeX() as x, Installation(x, database_server="", **limits) as desk:
        server = desk.serve()
        start_up = len(server.output)  # /healthz answers 503 until the first heartbeat
        planner, loner, *agents = _agents(desk, AGENTS + 2)
        callers = agents + [_Staff(desk) for _ in range(STAFF)]
        lone_call = _lone_call(loner, callers[-1])
        quiet_due, start = _schedule(planner, "Quiet", QUIET_SECONDS)
        time.sleep(start + QUIET_SECONDS - time.time())
        due, start = _schedule(planner, "Busy", SOAK_SECONDS)
        calls, samples, cores = _load(server, callers, start)
        wait_for(lambda: due.keys() <= {post.text for post in x.posts}, "every scheduled post")
        quiet_late, late = (_lateness(x, each) for each in (quiet_due, due))
        errors = Counter(error for _, error in calls if error)
        served = len(calls) - errors.total()
        errors.update(
            re.findall(r"(?m)^.*(?:ERROR|CRITICAL|database is locked).*$", server.output[start_up:])
        )
        errors["a duplicate post"] += len(x.posts) - len({post.text for post in x.posts})
    seconds = [taken for taken, _ in calls]
    p99, offered = percentile(seconds, 0.99), len(callers) * int(SOAK_SECONDS / PERIOD)
    yield Row(
        f"{AGENTS} HTTP agents and {STAFF} staff for 5 minutes on SQLite, slowest 1% of requests",
        f"p99 {p99:.2f} s, {p99 / lone_call:.0f} times (median {median(seconds):.3f} s)",
        "under 1 s, and under 30 times a lone call",
        p99 < min(1, 30 * lone_call),
        f"a lone call: {lone_call * 1000:.1f} ms",
    )
    yield Row(
        "The same, requests served",
        f"{served:,}, or {served / SOAK_SECONDS:.1f} a second, on {cores:.2f} cores",
        "all that are offered",
        served == offered,
        f"offered: {offered:,}, or {offered / SOAK_SECONDS:.1f} a second",
    )
    yield Row(
        f"Lateness of {len(late)} posts scheduled on the same account during that load",
        f"p99 {percentile(late, 0.99):.3f} s (median {median(late):.3f} s)",
        "p99 under 0.5 s",
        percentile(late, 0.99) < 0.5,
        f"before the load: at most {max(quiet_late):.3f} s (median {median(quiet_late):.3f} s)",
    )
    yield _soundness(errors, samples, len(x.posts))


def _soundness(errors, samples, posts):
    minute = len(samples) // 5
    (early_mb, early_open), (late_mb, late_open) = (
        map(median, zip(*part, strict=True)) for part in (samples[minute : 2 * minute], samples[-minute:])
    )
    problems = "".join(f"; {times} × {error[:200]}" for error, times in (+errors).most_common(3))
    return Row(
        "Errors and growth during that load",
        f"{posts:,} posts, {errors.total()} errors{problems}; "
        f"last minute: {late_mb:.0f} MB, {late_open:.0f} connections",
        "no error, no lock failure, no growth",
        not errors.total()
        and late_mb <= early_mb * MEMORY_SLACK
        and late_open <= early_open + CONNECTION_SLACK,
        f"second minute: {early_mb:.0f} MB, {early_open:.0f} connections",
    )


def _lone_call(agent, staff):
    """The median of the load's own mix, one request at a time. The first round loads the code."""
    calls = []
    for number in range(30):
        calls += [_timed(agent, 4 * number + step) for step in range(AGENTS // STAFF)]
        calls.append(_timed(staff, number))
        time.sleep(0.1)
    assert not any(error for _, error in calls), calls
    return median(taken for taken, _ in calls[25:])


def _schedule(agent, name, seconds):
    """About one post a second. Returns each one's due time by its text, and when that period starts."""
    start, chance = time.time() + 3 + seconds / 10, random.Random(1)
    due = {f"{name} post {second}": start + second + chance.random() for second in range(seconds)}
    for text, at in due.items():
        when = datetime.fromtimestamp(at, UTC).isoformat()
        assert not (error := agent.use("create_draft", text=text, scheduled_for=when, submit=True)), error
    assert time.time() < start, "Scheduling took too long. Is the machine busy?"
    return due, start


def _lateness(x, due):
    arrivals = {call.json["text"]: call.arrived_at for call in x.calls("POST", "/2/tweets")}
    return [arrivals[text] - at for text, at in due.items()]


def _load(server, callers, start):
    """Returns the calls, samples of memory and connections, and how many cores the server used."""
    time.sleep(max(0, start - time.time()))
    samples, chance, before = [], random.Random(1), _cpu_seconds(_processes(server))
    with ThreadPoolExecutor(len(callers)) as pool:
        running = [
            pool.submit(_keep_calling, caller, index, start + chance.uniform(0, PERIOD))
            for index, caller in enumerate(callers)
        ]
        while time.time() < start + SOAK_SECONDS - 2:
            processes = _processes(server)
            samples.append((_megabytes(processes), _connections(processes)))
            time.sleep(2)
        calls = [call for future in running for call in future.result()]
    return calls, samples, (_cpu_seconds(_processes(server)) - before) / (time.time() - start)


def _keep_calling(caller, first_step, start):
    """Keeps to a timetable, so a slow server is offered no less. A caller that is behind does not pause."""
    calls = []
    for number in range(int(SOAK_SECONDS / PERIOD)):
        time.sleep(max(0, start + number * PERIOD - time.time()))
        if time.time() > start + SOAK_SECONDS:
            break
        calls.append(_timed(caller, first_step + number))
    return calls


def _timed(caller, number):
    started = time.perf_counter()
    try:
        error = caller.call(number)
    except (requests.RequestException, KeyError, ValueError) as problem:
        error = repr(problem)
    return time.perf_counter() - started, error


def _agents(desk, number):
    return [_Agent(desk, f"agent{index}", token) for index, token in enumerate(agent_tokens(desk, number))]


class _Agent:
    def __init__(self, desk, name, token):
        self.url, self.name, self.session = f"{desk.url}/mcp", name, requests.Session()
        self.session.trust_env = False
        self.session.headers["Authorization"] = f"Bearer {token}"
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
        return self.use(tool, **arguments)

    def use(self, tool, **arguments):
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


def _warm_up(desk):
    """Idle after use, not idle before anything has been loaded."""
    (agent,), staff = _agents(desk, 1), _Staff(desk)
    for number in range(30):
        assert (agent.call(number), staff.call(number)) == (None, None)


def _floor_megabytes():
    ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
    with psutil.Popen([FLOOR.command, *FLOOR.args], stdin=PIPE, stdout=PIPE, text=True) as floor:
        print(ping, file=floor.stdin, flush=True)
        floor.stdout.readline()
        return _megabytes([floor])


def _processes(server):
    return [psutil.Process(server.pid), *server.children()]


def _cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def _megabytes(processes):
    return sum(process.memory_full_info().pss for process in processes) / 2**20


def _connections(processes):
    """Each SQLite connection holds the write-ahead log open."""
    return sum(file.path.endswith("sqlite3-wal") for process in processes for file in process.open_files())
