import asyncio
import threading

import pytest
from django.db import connection
from django.http import HttpResponse, StreamingHttpResponse
from django.urls import path

from config import pages
from social.models import Agent
from tests.support.processes import wait_for

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.urls(__name__)]
used = []
together = threading.Barrier(3, timeout=30)


def view(request, kind):
    Agent.objects.count()
    used.append(connection.connection)
    if kind == "together":
        together.wait()
    return StreamingHttpResponse(["a"]) if kind == "export" else HttpResponse()


urlpatterns = [path("<kind>", view)]


@pytest.fixture
def get(monkeypatch):
    """Each argument is a list of pages that are asked for at once."""
    monkeypatch.setattr(pages, "KEPT_THREADS", 1)
    app = pages.Pages()

    async def one(kind):
        inbox, outbox = asyncio.Queue(), asyncio.Queue()
        inbox.put_nowait({"type": "http.request"})
        scope = {"type": "http", "method": "GET", "path": f"/{kind}", "headers": [(b"host", b"localhost")]}
        await app(scope, inbox.get, outbox.put)
        assert outbox.get_nowait()["status"] == 200

    async def rounds(*groups):
        for group in groups:
            await asyncio.gather(*map(one, group))

    used.clear()
    yield lambda *groups: asyncio.run(rounds(*groups))
    asyncio.run(one("export"))  # closes the connection that is kept


def is_open(raw):
    try:
        return bool(raw.execute("SELECT 1"))
    except connection.Database.Error:
        return False


def test_pages_share_a_connection_until_an_export_has_used_it(get):
    get(["page"], ["page"], ["export"], ["page"])
    assert used[0] is used[1] is used[2] is not used[3]
    assert not is_open(used[2])


def test_slow_pages_run_side_by_side_and_leave_only_the_kept_connections(get):
    get(["together"] * 3)
    assert len(set(used)) == 3
    wait_for(lambda: sum(map(is_open, used)) == 1, "the others to close", 30)
