"""Chromium against a live server. tests/conftest.py offers these fixtures to every test.

    @pytest.mark.slow
    def test_home_opens(open_page, make_user):
        page = open_page(make_user("Author"), "/admin/", width=390, dark=True)

The test fails if a page throws or logs an error. Where one is meant to, as for a 400 answer,
check `console_errors` and clear it.
"""

import os
import shutil

import pytest
from django.conf import settings
from django.db import connections

from tests.support.staff import client_of

_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]
# The first draws no window around a page, which saves over a second a page.
_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")
_PATIENCE_MS = 30_000


@pytest.fixture
def browser(live_server, transactional_db, monkeypatch):
    """One for each test: Playwright keeps an event loop in this thread, which would break asyncio tests."""
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    from playwright.sync_api import expect, sync_playwright

    # The loop is idle whenever the test's own code runs, so the ORM is safe.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=_OFFLINE)
        yield chromium
        chromium.close()
        # Under an event loop Django opens separate connections.
        connections.close_all()


@pytest.fixture
def console_errors():
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def open_page(console_errors, browser, live_server):
    """Opens a path as a user, a staff actor or (None) a visitor. Other keywords go to `new_context`."""

    def note(message):
        if message.type == "error":
            console_errors.append(f"{message.text} ({message.location['url']})")

    def open_page(user, path="/admin/", *, width=1280, height=900, dark=False, **options):
        context = browser.new_context(
            base_url=live_server.url,
            viewport={"width": width, "height": height},
            color_scheme="dark" if dark else "light",
            **options,
        )
        context.set_default_timeout(_PATIENCE_MS)
        if user is not None:
            client = client_of(user)
            name = settings.SESSION_COOKIE_NAME
            context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])
        page = context.new_page()
        page.on("console", note)
        page.on("pageerror", lambda error: console_errors.append(str(error)))
        page.goto(path)
        return page

    return open_page
