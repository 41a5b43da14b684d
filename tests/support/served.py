"""The application that `serve` runs, on a loopback port in this process."""

import runpy
import socket
import threading

import pytest
import uvicorn
from django.db import connections

from tests.support.processes import ROOT, wait_for


@pytest.fixture
def served(transactional_db, settings, monkeypatch):
    """Its local address. It is made anew for each test, because it cannot start twice."""
    settings.POSTDESK_PUBLIC_URL = "https://desk.example"
    settings.ALLOWED_HOSTS = ["127.0.0.1", "desk.example", "testserver"]
    monkeypatch.setitem(connections.settings["default"], "CONN_MAX_AGE", 0)
    application = runpy.run_path(str(ROOT / "config/asgi.py"))["application"]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(application, lifespan="on", log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        wait_for(lambda: server.started, "uvicorn")
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()
