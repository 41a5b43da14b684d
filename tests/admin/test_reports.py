import csv
import io
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from social.contract.actors import system
from social.models import AuditLog
from social.workflow.accounts import creation
from tests.support.drafts import later
from tests.support.results import posted, real, with_a_good_hour
from tests.support.staff import client_of

RESULTS = "/admin/results/"


@pytest.fixture
def desk(clock, administrator):
    return client_of(administrator)


def sheet(desk, page):
    link = re.search(r'href="([^"]+)">Download as CSV', page)[1].replace("&amp;", "&")
    return list(csv.DictReader(io.StringIO(desk.get(link).content.decode("utf-8-sig"))))


def test_the_csv_is_the_pages_table_and_text_stays_text(desk, account, sandbox):
    posted(account, later(days=-1), tags=["=1+1", "<b>"], impressions=1500, likes=3)
    posted(account, later(days=-8), tags=["=1+1"], impressions=2000, likes=3)
    posted(real("bluesky", "a.bsky.example"), later(days=-1), likes=8)
    posted(sandbox, later(days=-1), impressions=77_777)
    page = desk.get(RESULTS, {"account": "all", "days": 7}).text
    rows = sheet(desk, page)
    figures = ("name", "impressions", "impressions_before", "impressions_change_percent", "likes")
    assert [[row[key] for key in figures] for row in rows] == [
        ["All posts", "1500", "2000", "-25.0", "11"],
        [account.handle, "1500", "2000", "-25.0", "3"],
        ["a.bsky.example", "", "", "", "8"],
        ["X", "1500", "2000", "-25.0", "3"],
        ["Bluesky", "", "", "", "8"],
        ["<b>", "1500", "", "", "3"],
        ["'=1+1", "1500", "2000", "-25.0", "3"],
        ["(no tag)", "", "", "", "8"],
        ["staff:ann", "1500", "2000", "-25.0", "11"],
    ]
    shown = [re.findall(r"<strong>([\d,]+)", each) for each in page.split('<th scope="row">')[1:]]
    totals = ("posts", "impressions", "likes", "reposts", "replies")
    assert shown == [[f"{int(row[key]):,}" for key in totals if row[key]] for row in rows]
    for expected in ("&lt;b&gt;", "-25%", "1,500 a post (1\xa0of\xa02\xa0posts)", "Sandboxes are left out"):
        assert expected in page


def test_sandboxes_are_added_only_to_each_other_and_say_so(desk, account, sandbox):
    for each in (account, sandbox, creation.create_sandbox(system("tests"), network="mastodon")):
        posted(each, later(days=-1), likes=5)
    page = desk.get(RESULTS, {"account": "sandboxes"}).text
    assert "These posts are in the sandbox" in page
    assert [sheet(desk, page)[0][key] for key in ("likes", "sandbox")] == ["10", "True"]
    assert "one account at a time" in desk.post(f"{RESULTS}?account=sandboxes", {"usd": 1}, follow=True).text


def test_a_network_without_views_shows_none_and_no_price(desk):
    posted(real("bluesky", "a.bsky.example"), later(days=-2), likes=8)
    page = desk.get(RESULTS, {"metric": "impressions"}).text
    for expected in ("Bluesky does not count them", "By likes", "Fetching is free", "1 of the 30 needed"):
        assert expected in page
    assert "<dt>Impressions" not in page


def test_one_press_adds_the_suggested_slots_once(desk, reviewer, sandbox):
    with_a_good_hour(sandbox)
    page, address = desk.get(RESULTS).text, f"{RESULTS}{sandbox.pk}/slots/"
    form = {"slot": re.findall(r'name="slot" value="([^"]+)"', page)}
    assert "Add 2 weekly slots" in page
    assert "Add 2 weekly slots" not in client_of(reviewer).get(RESULTS).text
    assert client_of(reviewer).post(address, form).status_code == 403
    assert "Use the button again" in desk.post(address, {"slot": ["1-9", "7-24"]}, follow=True).text
    assert not sandbox.slots.exists()
    for _ in range(2):
        assert "already has slots at these times" in desk.post(address, form, follow=True).text
    assert list(map(str, sandbox.slots.all())) == ["Tuesday 09:00", "Thursday 09:00"]
    assert AuditLog.objects.filter(verb="create_slot").count() == 2


def test_more_accounts_take_no_more_queries(desk):
    counts = set()
    for names in ("ab", "cdefg"):
        for name in names:
            posted(creation.create_sandbox(system("tests"), name), later(days=-1), tags=[name], likes=1)
        with CaptureQueriesContext(connection) as queries:
            assert "By account" in desk.get(RESULTS, {"account": "all"}).text
            assert "Best posts" in desk.get(RESULTS).text
        counts.add(len(queries))
    assert len(counts) == 1
