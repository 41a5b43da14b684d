"""An agent drafts, a person approves and schedules, and the worker posts: all in real processes."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.fake_x import FakeX
from tests.support.openapi import assert_valid_request
from tests.support.processes import Installation, wait_for
from tests.support.visiting import Page, call_tools

pytestmark = [pytest.mark.slow, pytest.mark.both_databases]

THREAD = ["Launch day <b>&</b> more", "Details at https://example.com/a?b=1", "どうもありがとう 🧑‍🔧"]
ZONE = "Asia/Kolkata"


@pytest.fixture(scope="module")
def job():
    with FakeX() as x, Installation(x, POSTDESK_REVIEW_MODE="all", POSTDESK_TIME_ZONE=ZONE) as desk:
        server = desk.serve()
        [created] = call_tools(desk, ("create_draft", {"tweets": THREAD, "submit": True}))
        draft, staff = created["data"], desk.sign_in()
        assert (draft["state"], x.requests) == ("pending", [])

        page = Page(staff.get(draft["review_url"]))
        assert "Launch day &lt;b&gt;&amp;&lt;/b&gt; more" in page.text
        page.press(
            staff, "approve_for", when=(datetime.now(ZoneInfo(ZONE)) + timedelta(days=1)).strftime("%FT%R")
        )
        due = datetime.now(ZoneInfo(ZONE)).replace(microsecond=0) + timedelta(seconds=8)
        Page(staff.get(draft["review_url"])).press(staff, "schedule", when=due.strftime("%FT%T"))

        wait_for(lambda: len(x.posts) == len(THREAD), "the thread")
        assert server.stop() == 0
        [found] = call_tools(desk, ("get_draft", {"draft_id": draft["id"]}))
        yield x, found["data"], due


def test_each_part_arrives_once_signed_and_chained_and_not_before_its_time(job):
    x, draft, due = job
    calls = x.calls("POST", "/2/tweets")
    # The fake names the user only after checking the signature itself.
    assert [(call.json["text"], call.user, call.status) for call in calls] == [
        (t, x.user, 201) for t in THREAD
    ]
    assert [post.reply_to for post in x.posts[1:]] == [post.id for post in x.posts[:-1]]
    assert calls[0].arrived_at >= due.timestamp()
    assert (draft["state"], draft["approved_by"]) == ("published", "staff:admin")
    assert [part["tweet_id"] for part in draft["parts"]] == [post.id for post in x.posts]


def test_every_request_is_valid_by_xs_own_description(job):
    x, *_ = job
    assert len(x.requests) == 1 + len(THREAD)
    for request in x.requests:
        assert_valid_request(request)
