"""The official clients are given only the URL. A person signs in and consents in Chromium."""

import asyncio
import json
import os
import shutil
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import Queue

import pytest
import uvicorn
from django.db import connections
from django.utils import timezone
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from oauth2_provider.models import AccessToken, RefreshToken
from starlette.responses import HTMLResponse

from config.streaming import StreamingHandler
from mcp_bridge.http import mcp_app
from social.models import Agent, Connection
from tests.support.oauth_client import answer_in
from tests.support.processes import wait_for

pytestmark = pytest.mark.slow

TYPESCRIPT = Path(__file__).parents[1] / "support" / "typescript_client"
PARALLEL = 6


@pytest.fixture
def origin(transactional_db, monkeypatch):
    """The pages and /mcp as `serve` has them, and a client's /callback."""
    monkeypatch.setitem(connections.settings["default"], "CONN_MAX_AGE", 0)
    pages, mcp = StreamingHandler(), mcp_app()
    others = {"/mcp": mcp, "/callback": HTMLResponse('<link rel="icon" href="data:,">Connected')}

    async def app(scope, receive, send):
        await others.get(scope.get("path", "/mcp"), pages)(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, lifespan="on", log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        wait_for(lambda: server.started, "uvicorn")
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def consent(origin, open_page, administrator, sandbox):
    """Leaves the page as it is preselected, and returns the address at which the browser ends."""

    def consent(address):
        page = open_page(None, address)
        page.get_by_label("Username").fill(administrator.name)
        page.get_by_label("Password").fill("a password for tests")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Allow").click()
        page.wait_for_url(f"{origin}/callback?*")
        return page.url

    return consent


def lives_through_refreshes(name, call_at_once):
    assert call_at_once(1) == [True]
    for count in (1, PARALLEL, PARALLEL, 1):
        before = RefreshToken.objects.count()
        AccessToken.objects.update(expires=timezone.now())
        assert call_at_once(count) == [True] * count
        assert RefreshToken.objects.count() > before
    agent = Agent.objects.get(name=name)
    assert (agent.always_review, agent.toolsets, bool(agent.last_seen)) == (True, ["desk"], True)
    assert not Connection.objects.get(agent=agent).ended


class Memory:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


async def python_client(origin, heard, said):
    """Talks through two queues, as connect.js does through its pipes."""

    async def show(address):
        said.put(address)

    async def callback():
        return AuthorizationCodeResult(**answer_in(await asyncio.to_thread(heard.get)))

    description = OAuthClientMetadata(client_name="Python", redirect_uris=[f"{origin}/callback"])
    auth = OAuthClientProvider(f"{origin}/mcp", description, Memory(), show, callback)
    async with (
        create_mcp_http_client(auth=auth) as http,
        Client(streamable_http_client(f"{origin}/mcp", http_client=http)) as client,
    ):
        while count := await asyncio.to_thread(heard.get):
            results = await asyncio.gather(*(client.call_tool("get_capabilities") for _ in range(count)))
            said.put([not result.is_error for result in results])


def test_the_python_client(origin, consent):
    heard, said = Queue(), Queue()
    with ThreadPoolExecutor(1) as pool:  # Playwright's event loop has this thread
        running = pool.submit(asyncio.run, python_client(origin, heard, said))

        def answer():
            wait_for(lambda: running.result() if running.done() else not said.empty(), "the client")
            return said.get()

        try:
            heard.put(consent(answer()))
            lives_through_refreshes("python", lambda count: heard.put(count) or answer())
        finally:
            heard.put("")
        running.result()


@pytest.fixture
def node():
    if not (shutil.which("node") and (TYPESCRIPT / "node_modules").is_dir()):
        reason = "The TypeScript client needs Node.js, and `npm install` in tests/support/typescript_client"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return shutil.which("node")


def test_the_typescript_client(node, origin, consent):
    command = [node, TYPESCRIPT / "connect.js", f"{origin}/mcp", f"{origin}/callback"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as client:

        def call_at_once(count):
            print(count, file=client.stdin, flush=True)
            return json.loads(client.stdout.readline())

        print(consent(client.stdout.readline().strip()), file=client.stdin, flush=True)
        lives_through_refreshes("typescript", call_at_once)
    assert client.returncode == 0
