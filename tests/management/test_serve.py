"""The real `serve` and `qcluster`, as processes."""

import http.client
import os
import re
import signal
import socket
from contextlib import closing
from urllib.parse import urlsplit

import psycopg
import pytest
import requests

from tests.support.drafts import CREATE
from tests.support.fake_x import FakeX, Gate
from tests.support.installed import act, approving, refusal, wait_for_posts
from tests.support.processes import PATIENCE, Installation, is_running, wait_for

pytestmark = pytest.mark.slow
MB = 1024 * 1024


@pytest.fixture
def desk():
    with Installation(POSTDESK_WORKERS=1) as desk:
        yield desk


@pytest.fixture
def keyed(desk):
    """The fake X, whose keys `desk` then has."""
    with FakeX() as x:
        desk.env |= x.env()
        yield x


@pytest.fixture(scope="module")
def running():
    with Installation(POSTDESK_WORKERS=1, POSTDESK_LOG_LEVEL="info") as desk:
        desk.serve()
        yield desk


def all_end(processes):
    assert len(processes) >= 4
    wait_for(lambda: not any(map(is_running, processes)), "the worker's processes to end")


def announce_body(desk, headers):
    """Sends only the headers, so an answer shows that no body was waited for."""
    with closing(http.client.HTTPConnection(urlsplit(desk.url).netloc, timeout=PATIENCE)) as connection:
        connection.request("POST", "/admin/login/", headers=headers)
        return connection.getresponse().status


def test_the_first_start_says_where_and_how_and_serves_styled_pages(running):
    output = running.processes[0].output
    for expected in (
        f"{running.url}/admin/",
        "standard",
        "sandbox",
        "Username: admin",
        "manage.py changepassword admin",
    ):
        assert expected in output
    session = running.sign_in()
    page = session.get(f"{running.url}/admin/").text
    sheets = re.findall(r'href="(/static/[^"]+\.css)"', page)
    assert {session.get(running.url + sheet).status_code for sheet in sheets} == {200}
    assert "Warning" not in running.processes[0].output


def test_mcp_is_served_and_asks_for_a_token(running):
    answer = requests.post(f"{running.url}/mcp", json={})
    assert (answer.status_code, answer.headers["WWW-Authenticate"][:6]) == (401, "Bearer")


def test_query_strings_reach_no_log(running):
    requests.get(f"{running.url}/missing?code=an-oauth-code")
    running.processes[0].wait_for_output("/missing")
    assert "an-oauth-code" not in running.processes[0].output


def test_only_staff_may_send_a_large_body(running):
    session = running.sign_in()
    cookie = {"Cookie": f"sessionid={session.cookies['sessionid']}"}
    assert announce_body(running, {"Content-Length": str(2 * MB)}) == 413
    assert announce_body(running, {"Content-Length": str(2 * MB), "Cookie": "sessionid=expired123"}) == 413
    assert announce_body(running, {"Transfer-Encoding": "chunked"}) == 411
    assert announce_body(running, {"Content-Length": str(4101 * MB)} | cookie) == 413
    answer = session.post(f"{running.url}/admin/social/mediafile/add/", files={"files": bytes(3 * MB)})
    assert answer.status_code == 200


def test_requests_leave_no_database_connection_behind(running):
    def connections():
        if not running.database_url:
            files = running.processes[0].children(recursive=False)[0].parent().open_files()
            return sum(file.path.endswith(".sqlite3-wal") for file in files)
        with psycopg.connect(running.database_url) as connection:
            query = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
            return connection.execute(query).fetchone()[0]

    before = connections()
    for _ in range(30):
        assert running.health().ok
    wait_for(lambda: connections() <= before + 1, "connections to close")


def test_a_failed_start_changes_nothing_and_the_password_is_shown_exactly_once(desk):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in refusal(desk, "serve", "--port", taken.getsockname()[1])
    assert "no port" in refusal(desk, "serve", "--port", 70000)
    assert "POSTDESK_PUBLIC_URL" in refusal(desk, "serve", "--host", "127.0.0.2", "--port", 0)
    assert not (desk.data_dir / "postdesk.sqlite3").exists()
    first = desk.serve("--no-worker", "--no-sandbox")
    assert (desk.health().status_code, first.children(), first.stop()) == (503, [], 0)
    assert desk.python("print(Account.objects.count())") == "0"
    desk.env["TWITTER_API_KEY"] = "only-one"
    desk.env["POSTDESK_REVIEWMODE"] = "all"
    second = desk.serve("--no-worker")
    assert "Password" not in second.output
    assert "Also set TWITTER_API_SECRET" in second.output
    assert "Rename it to POSTDESK_REVIEW_MODE" in second.output
    desk.sign_in()


@pytest.mark.parametrize("command", [("serve", "--port", 0), ("qcluster",)])
def test_an_unreachable_database_is_one_line_without_its_password(desk, command):
    desk.env["DATABASE_URL"] = "postgres://desk:hunter2@127.0.0.1:1/desk"
    message = refusal(desk, *command)
    assert "DATABASE_URL" in message
    assert "hunter2" not in message


def test_processes_that_start_together_in_an_empty_folder_share_one_set_up(desk):
    servers = [desk.start("serve", "--port", 0, "--no-worker") for _ in range(2)]
    for process in [desk.qcluster(wait=False), *servers]:
        process.wait_for_output("Ctrl-C")
    assert sum("Password:" in server.output for server in servers) == 1
    counts = "from django_q.models import Schedule; print(Account.objects.count(), Schedule.objects.count())"
    assert desk.python(counts) == "1 2"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_send_in_flight_finishes_before_it_stops(desk, keyed, number):
    gate = Gate()
    keyed.fail(*CREATE, gate)
    act(desk, approving("In flight"))
    server = desk.start("serve", "--port", 0)
    assert gate.arrived.wait(PATIENCE), server.output
    workers = server.children()
    os.killpg(server.pid, number)  # as a terminal does
    server.wait_for_output("Stopping")
    gate.release()
    assert server.wait(PATIENCE) == 0
    all_end(workers)
    assert desk.python("print(Draft.objects.get().state)") == "published"
    assert "Traceback" not in server.output


def test_a_killed_worker_is_replaced_and_a_killed_serve_leaves_nothing_running(desk, keyed):
    server = desk.serve()
    workers = server.children()
    server.children(recursive=False)[0].kill()
    all_end(workers)
    act(desk, approving("After the restart"))
    wait_for_posts(keyed, "After the restart")
    workers = server.children()
    server.kill()
    all_end(workers)


@pytest.mark.postgresql
def test_connections_that_postgresql_dropped_fail_no_task(desk, keyed):
    server = desk.serve()
    with psycopg.connect(desk.database_url) as connection:
        connection.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
    act(desk, approving("After the outage"))
    wait_for_posts(keyed, "After the outage")
    assert "tasks.send" not in server.output


def test_a_lone_worker_ends_even_if_its_whole_group_is_signalled(desk):
    worker = desk.qcluster()
    wait_for(lambda: desk.python("print(Heartbeat.objects.count())") == "1", "the first heartbeat")
    forks = worker.children()
    os.killpg(worker.pid, signal.SIGTERM)
    assert worker.wait(PATIENCE) == 0, worker.output
    all_end(forks)


def test_a_worker_that_hangs_is_replaced(desk):
    desk.env |= {"POSTDESK_HEARTBEAT_SECONDS": "1", "POSTDESK_X_TIMEOUT": "2"}
    server = desk.serve()
    workers = server.children()
    # Its main process cannot give up by itself, and its one task runner takes no task.
    main = server.children(recursive=False)[0]
    for process in (main, main.children()[0].children()[0]):
        process.suspend()
    server.wait_for_output("Starting another")
    all_end(workers)  # a frozen one would keep any lock that it holds
    wait_for(lambda: desk.health().ok, "the new worker's heartbeat")
