from datetime import UTC, datetime
from decimal import Decimal

import pytest

from social.models import Account, Charge
from tests.support.mcp import McpAgent


@pytest.fixture
def bot(clock, account):
    bot = McpAgent(monthly_budget=2)
    bot.data("x_post_tweet", text="Hello")
    bot.data("x_post_tweet", text="See https://example.com/news")
    Charge.objects.create(
        account=account, action="search", usd=Decimal(3), at=datetime(2027, 5, 31, 23, tzinfo=UTC)
    )
    return bot


def test_by_default_it_reports_this_month_and_calls_nobody(bot, x):
    x.requests.clear()
    data = bot.data("get_spend")
    assert (data["spent_usd"], data["budget_usd"], data["remaining_usd"]) == (0.215, 25, 24.785)
    assert data["agent_budget"] == {"budget_usd": 2, "month_spent_usd": 0.215, "remaining_usd": 1.785}
    assert data["by_action"] == [{"action": "create_post", "spent_usd": 0.215, "calls": 2}]
    assert (data["since"], data["budget_resets_at"]) == ("2027-06-01T00:00:00Z", "2027-07-01T00:00:00Z")
    assert x.requests == []


def test_days_reach_into_last_month_while_the_budget_stays_this_month_s(bot):
    assert bot.data("get_spend", days=7)["spent_usd"] == 0.215
    data = bot.data("get_spend", days=8)
    assert (data["spent_usd"], data["month_spent_usd"], data["remaining_usd"]) == (3.215, 0.215, 24.785)
    assert [row["day"] for row in data["by_day"]] == ["2027-05-31", "2027-06-07"]
    assert [(row["agent"], row["spent_usd"]) for row in data["by_agent"]] == [(None, 3), ("writer", 0.215)]


def test_no_budget_is_null_and_not_zero_left(bot):
    Account.objects.update(monthly_budget=0)
    data = bot.data("get_spend")
    assert (data["budget_usd"], data["remaining_usd"]) == (None, None)


def test_an_agent_sees_only_the_accounts_that_it_may_use(bot, account, sandbox):
    outsider = McpAgent("outsider", profile="api-readonly", all_accounts=False)
    outsider.row.accounts.add(sandbox)
    result = outsider.call("get_spend")
    assert (result["data"]["spent_usd"], result["meta"]["sandbox"]) == (0, True)
    assert outsider.error("get_spend", account=account.handle)["code"] == "permission_denied"


def test_with_no_account_it_gives_the_defaults_of_a_new_one(db):
    data = McpAgent().data("get_spend")
    assert (data["spent_usd"], data["remaining_usd"], data["by_day"]) == (0, 25, [])


@pytest.mark.parametrize("days", [0, -1, 10**12, "soon"])
def test_bad_days_are_refused(db, days):
    assert McpAgent().error("get_spend", days=days)["code"] == "invalid_input"


def test_the_readonly_profile_does_not_have_it(db):
    assert "get_spend" not in McpAgent(profile="readonly").tool_names()
