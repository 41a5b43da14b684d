"""A pytest plugin. A test that uses these fixtures gets the mark `pds`, and all share one server."""

import json
import os
from dataclasses import asdict
from urllib.parse import urlsplit

import pytest
from filelock import FileLock

from social.contract.actors import system
from social.contract.errors import invalid
from social.contract.networks.bluesky import BLUESKY
from social.provider import download
from social.provider.bluesky import sessions
from social.provider.servers import Server
from social.workflow.manage import joining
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
    with Proxy(pds, rate_limits=False) as running:
        yield running


@pytest.fixture
def appview(pds, owner):
    with AppView(pds, owner) as running:
        yield running


@pytest.fixture
def local_bluesky(pds, appview, settings, monkeypatch):
    """Points this process at the servers on loopback. A link to anywhere else gets no card."""
    settings.POSTDESK_ALLOW_PRIVATE_URLS = True
    settings.POSTDESK_BLUESKY_URL, settings.POSTDESK_BLUESKY_PLC_URL = pds.url, pds.directory
    settings.POSTDESK_BLUESKY_VIDEO_URL = appview.url
    start_of = download.start_of

    def only_local(url, *args, **kwargs):
        if urlsplit(url).hostname != "127.0.0.1":
            raise invalid("Tests fetch nothing from elsewhere.")
        return start_of(url, *args, **kwargs)

    monkeypatch.setattr(download, "start_of", only_local)


@pytest.fixture(scope="session")
def _session(pds, _owner):
    """Checking a password is slow, so tests share one session. None of them may end it."""
    return sessions.sign_in(Server(pds.url, 60, allow_private=True), _owner.handle, _owner.app_password)


@pytest.fixture
def bluesky(db, local_bluesky, _session, proxy):
    """The owner's account, connected through the proxy."""
    who = joining.Identity(BLUESKY.name, proxy.url, _session.user, _session.grant)
    return joining.join(system("tests"), who).account
