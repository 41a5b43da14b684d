from datetime import datetime

import pytest

from social.contract.errors import PostdeskError
from social.models import Result
from social.workflow.results import report
from social.workflow.results.summary import summarise
from tests.support.drafts import configure, later
from tests.support.results import posted, real

pytestmark = pytest.mark.usefixtures("clock")


def named(found, by):
    return {row.name: row for row in found.groups[by]}


def test_results_are_compared_by_account_network_tag_and_author(author, account):
    sky, other = real("bluesky", "a.bsky.example"), real("bluesky", "b.bsky.example")
    posted(account, later(days=-1), tags=["Café", "news"], likes=30)
    posted(sky, later(days=-2), tags=["cafe"], author="agent:bot", likes=10)
    posted(other, later(days=-3), likes=2)
    posted(account, later(days=-8), tags=["café"], likes=16)
    posted(account, later(days=-15), likes=999)
    found = report.compare(author, [account, sky, other], 7)
    likes = {by: {row.name: row.now.total("likes") for row in rows} for by, rows in found.groups.items()}
    assert likes == {
        "account": {account.handle: 30, sky.handle: 10, other.handle: 2},
        "network": {"X": 30, "Bluesky": 12},
        "tag": {"café": 40, "news": 30, "": 2},
        "author": {"staff:ann": 32, "agent:bot": 10},
    }
    assert (found.total.now.total("likes"), found.total.before.total("likes")) == (42, 16)
    assert [named(found, "tag")[tag].change("likes") for tag in ("café", "news")] == [25, None]


def test_figures_never_fetched_or_never_counted_are_not_zeros(author, account):
    sky = real("bluesky", "a.bsky.example")
    for days in (-1, -8):
        posted(account, later(days=days), impressions=100, likes=4)
    posted(account, later(days=-1))
    Result.objects.create(part=posted(account, later(days=-1)))  # asked for, but never shown
    posted(sky, later(days=-1), likes=4)
    found = report.compare(author, [account, sky], 7)
    now = found.total.now
    assert (now.published, now.counted("likes"), now.counted("impressions")) == (4, 2, 1)
    assert (now.average("impressions"), found.total.change("impressions"), found.total.change("likes")) == (
        100,
        0,
        0,
    )
    assert named(found, "network")["Bluesky"].now.total("impressions") is None
    assert (now.total("replies"), now.total("link_clicks"), found.total.change("replies")) == (0, None, None)
    assert len(summarise(author, account, 7).best) == 1


def test_each_account_has_its_own_days_and_both_periods_end_at_this_time_of_day(author, account):
    tokyo = real("bluesky", "a.bsky.example")
    configure(tokyo, time_zone="Asia/Tokyo")
    times = (
        "05-24T14:59",
        "05-24T15:00",
        "05-25T00:00",
        "05-31T11:59",
        "05-31T13:00",
        "05-31T15:00",
        "06-01T00:00",
    )
    for power, at in enumerate(times):
        for each in (account, tokyo):
            posted(each, datetime.fromisoformat(f"2027-{at}Z"), likes=10**power)
    rows = report.compare(author, [account, tokyo], 7).groups["account"]
    assert [(row.now.total("likes"), row.before.total("likes")) for row in rows] == [
        (1_000_000, 1100),
        (1_100_000, 1110),
    ]


def test_tags_past_the_limit_share_a_row_that_counts_a_post_once(author, account, monkeypatch):
    monkeypatch.setattr(report, "MOST_ROWS", 1)
    posted(account, later(days=-1), tags=["a"], likes=1)
    posted(account, later(days=-1), tags=["a", "b", "c"], likes=5)
    rows = report.compare(author, [account], 7).groups["tag"]
    assert [(row.name, row.others, row.now.total("likes")) for row in rows] == [("a", 0, 6), ("", 2, 5)]


def test_sandboxes_and_accounts_out_of_reach_are_refused(author, make_agent, account, sandbox):
    with pytest.raises(PostdeskError, match="not added together"):
        report.compare(author, [account, sandbox], 7)
    with pytest.raises(PostdeskError, match="may not use that account"):
        report.compare(make_agent(all_accounts=False), [account], 7)
