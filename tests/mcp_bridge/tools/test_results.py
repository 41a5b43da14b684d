import json
from datetime import datetime
from decimal import Decimal

from mcp_bridge.schemas import listing
from mcp_bridge.tools.results import TOOLS
from social.models import Agent
from social.workflow.results import fetching
from tests.support.drafts import configure, later
from tests.support.mcp import McpAgent
from tests.support.plans import published
from tests.support.results import posted, real, with_a_good_hour


def test_figures_count_on_the_day_and_hour_of_posting_in_the_accounts_zone(
    clock, author, account, sandbox, x
):
    configure(account, time_zone="Asia/Kolkata")
    for text, at, views, likes in (
        ("Evening", "2027-06-05T18:29Z", 100, 1),
        ("Past midnight", "2027-06-05T18:31Z", 30, 9),
        ("Too old", "2027-05-31T18:29Z", 999, 99),
    ):
        published(
            author, account, x, text, datetime.fromisoformat(at), impression_count=views, like_count=likes
        )
    published(author, sandbox, x, "Another account's")
    fetching.fetch_now(author, account, later(days=-30), 1)
    published(author, account, x, "Not fetched")
    x.requests.clear()

    data = McpAgent(profile="api-readonly").data("get_results", days=7, rank_by="likes")

    assert data["totals"] == {
        "posts": 2,
        "impressions": 130,
        "likes": 10,
        "reposts": 0,
        "replies": 0,
        "link_clicks": 0,
        "profile_clicks": 0,
        "fetched": True,
        "clicks_fetched": True,
    }
    assert {each["day"]: each["impressions"] for each in data["by_day"]} == {
        "2027-06-05": 100,
        "2027-06-06": 30,
    }
    assert {each["hour"]: each["impressions"] for each in data["by_hour"]} == {23: 100, 0: 30}
    assert [each["text"] for each in data["best"]] == ["Past midnight", "Evening"]
    assert (data["posts_without_figures"], data["newest_figures_at"][:13], x.requests) == (
        1,
        "2027-06-07T12",
        [],
    )


def test_an_account_with_no_posts_has_empty_results(sandbox):
    data = McpAgent().data("get_results")
    assert (data["totals"]["posts"], data["best"], data["newest_figures_at"]) == (0, [], None)


def test_the_tool_is_small_and_hidden_from_the_lowest_profile(db):
    assert len(json.dumps(listing(TOOLS[0]))) < 900
    assert "get_results" not in McpAgent(profile="readonly").tool_names()


def test_zeros_are_flagged_until_a_refresh_which_says_what_it_cost(author, account, x):
    _, on_x = published(author, account, x, like_count=3)
    on_x.non_public_metrics = {"url_link_clicks": 7}
    bot = McpAgent()
    before, after, again = (bot.data("get_results", refresh=refresh) for refresh in (False, True, True))
    shown = ("likes", "link_clicks", "fetched", "clicks_fetched")
    assert [before["totals"][key] for key in shown] == [0, 0, False, False]
    assert [after["totals"][key] for key in shown] == [3, 7, True, True]
    assert [each["cost_usd"] for each in (before, after, again)] == [0, 0.005, 0]
    assert (after["refreshed"]["updated"], len(x.requests), account.charges.get().agent_id is None) == (
        1,
        1,
        False,
    )


def test_a_refresh_is_bound_by_the_budget(author, account, x):
    published(author, account, x)
    configure(account, monthly_budget=Decimal("0.001"))
    assert "budget_exceeded" in json.dumps(McpAgent().call("get_results", refresh=True))
    assert x.requests == []


def test_by_compares_the_agents_real_accounts_and_no_others(clock, account, sandbox):
    sky, hidden = real("bluesky", "a.bsky.example"), real("bluesky", "b.bsky.example")
    for each in (account, sky, hidden, sandbox):
        posted(each, later(days=-1), tags=[each.handle], likes=6)
    posted(sky, later(days=-40), likes=4)
    Agent.objects.create(name="some", all_accounts=False).accounts.set([account, sky, sandbox])
    bot = McpAgent("some")
    data = bot.data("get_results", by="network")
    assert (data["accounts"], data["totals"]["posts"]) == ([account.handle, sky.handle], 2)
    row = data["rows"][1]
    assert (row["name"], row["impressions"]) == ("Bluesky", None)
    assert row["likes"] == {
        "now": {"total": 6, "posts": 1, "average": 6},
        "before": {"total": 4, "posts": 1, "average": 4},
        "change_percent": 50,
    }
    assert hidden.handle not in json.dumps(bot.data("get_results", by="tag"))
    assert "permission_denied" in json.dumps(bot.call("get_results", by="tag", account=hidden.handle))
    assert bot.call("get_results", by="tag", account=sandbox.handle)["meta"]["sandbox"] is True
    assert bot.data("get_results", account=sky.handle)["totals"]["impressions"] is None
    assert "Pass `account`" in json.dumps(bot.call("get_results", by="tag", refresh=True))


def test_best_hours_come_only_when_asked_for(clock, sandbox):
    with_a_good_hour(sandbox)
    plain, more = McpAgent().data("get_results"), McpAgent().data("get_results", best_hours=True)
    assert more.pop("best_hours")["slots"] == ["Tuesday 09:00", "Thursday 09:00"]
    assert more == plain
