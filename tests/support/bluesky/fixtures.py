"""A pytest plugin. A test that uses these fixtures gets the mark `pds`, and all share one server."""

import json
import os
from dataclasses import asdict

import pytest
from filelock import FileLock

from tests.support.bluesky import install
from tests.support.bluesky import pds as server
from tests.support.bluesky.appview import AppView
from tests.support.bluesky.proxy import Proxy


def pytest_configure(config):
    config.addinivalue_line("markers", "pds: talks to Bluesky's real server; set from a test's fixtures")


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        if "pds" in item.fixturenames:
            item.add_marker("pds")


@pytest.fixture(scope="session")
def pds(tmp_path_factory):
    if not install.installed():
        why = "Bluesky's server is not installed. Run: .venv/bin/python -m tests.support.bluesky.install"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(why)
    if "PYTEST_XDIST_WORKER" not in os.environ:
        with server.running() as running:
            yield running
        return
    # The first worker to need it starts it, for as long as the workers' parent lives.
    shared = tmp_path_factory.getbasetemp().parent / "pds.json"
    with FileLock(f"{shared}.lock"):
        if not shared.exists():
            shared.write_text(json.dumps(asdict(server.start(os.getppid())[0])))
    yield server.Pds(**json.loads(shared.read_text()))


@pytest.fixture(scope="session")
def _owner(pds):
    return pds.sign_up()


@pytest.fixture
def owner(_owner):
    """The user of an account on the PDS that has no posts."""
    _owner.clear()
    return _owner


@pytest.fixture
def proxy(pds):
    with Proxy(pds) as running:
        yield running


@pytest.fixture
def appview(pds, owner):
    with AppView(pds, owner) as running:
        yield running
