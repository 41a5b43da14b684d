from decimal import Decimal

import pytest

from social.contract.actors import system
from social.models import Account, Charge
from social.workflow.accounts import creation
from social.workflow.capabilities.guidance import ALL_WELL
from social.workflow.core import heartbeat
from social.workflow.delivery import holds
from social.workflow.worker import tasks
from tests.support.fake_x import answers
from tests.support.mcp import McpAgent
from tests.support.oauth import connect
from tests.support.worker import take_tasks

KEYS = {
    *(
        "tier",
        "tier_detected_at",
        "can_post_tweets",
        "can_reply",
        "can_search",
        "can_discover",
        "approval_mode",
    ),
    *("llm_available", "auth", "scope_analysis", "endpoint_groups", "rate_limits", "recommended_max_actions"),
    *("direct_tools", "provider", "accounts", "budget", "worker", "guidance"),
}


@pytest.fixture
def writer(db):
    return McpAgent()


@pytest.fixture
def healthy(db, x):
    account = connect(x)
    Account.objects.update(tier="Pay-per-use")
    tasks.write_heartbeat()
    return account


def advice(agent):
    return agent.data("get_capabilities")["guidance"]


def tool_entry(agent, name):
    return next(
        each for each in agent.data("get_capabilities")["direct_tools"]["tools"] if each["name"] == name
    )


@pytest.mark.parametrize("profile", ["readonly", "api-readonly", "write", "admin"])
def test_every_profile_gets_every_key_with_no_account_and_any_toolsets(profile, db):
    data = McpAgent(profile=profile, toolsets="blocks").data("get_capabilities")
    assert set(data) >= KEYS
    assert (data["auth"]["mode"], data["auth"]["x_client_available"]) == ("none", False)
    assert (data["can_post_tweets"], data["can_search"], data["scope_analysis"]) == (False, False, None)
    assert data["recommended_max_actions"] == {"replies": 0, "tweets": 0, "threads": 0}
    assert "No X account is set up" in data["guidance"][0]


def test_a_healthy_account_has_nothing_to_mend(x, healthy, writer):
    data = writer.data("get_capabilities")
    assert data["guidance"] == [ALL_WELL]
    assert data["auth"] == {
        "mode": "oauth2_user_context",
        "x_client_available": True,
        "authenticated_user_id": x.user.id,
        "token_scopes_available": True,
    }
    assert data["provider"] == {"backend": "x", "mutations_available": True}
    assert (data["accounts"], data["scope_analysis"]["all_required_present"]) == (["example"], True)
    assert x.requests == []
    assert not McpAgent("reader", profile="readonly").data("get_capabilities")["can_post_tweets"]


def test_missing_scopes_are_named_with_what_they_switch_off(x, healthy, writer):
    connect(x, ["tweet.read", "tweet.write", "users.read", "list.read"])
    data = writer.data("get_capabilities")
    analysis = data["scope_analysis"]
    assert (analysis["missing"], analysis["extra"]) == (["media.write", "offline.access"], ["list.read"])
    assert [each["feature"] for each in analysis["degraded_features"]] == ["media", "token_refresh"]
    missing, media, _refresh = data["guidance"]
    assert "media.write, offline.access" in missing
    assert "x_upload_media" in media
    lists = next(group for group in data["endpoint_groups"] if group["group"] == "lists")
    assert (lists["available_endpoints"], lists["total_endpoints"]) == (7, 15)
    assert (lists["missing_scopes"], lists["fully_available"]) == (["list.write"], False)


def test_keys_that_were_never_used_leave_much_unknown(db, x, keys, writer):
    creation.create_accounts_for_environment()
    tasks.write_heartbeat()
    data = writer.data("get_capabilities")
    topics = ("user id is unknown", "scopes are unknown", "OAuth 1.0a", "tier with X is unknown")
    assert all(topic in line for topic, line in zip(topics, data["guidance"], strict=True))
    assert (data["can_post_tweets"], data["auth"]["authenticated_user_id"], x.requests) == (True, None, [])


def test_new_keys_count_as_usable_and_absent_keys_do_not(x, account, settings, writer):
    settings.TWITTER_ACCESS_TOKEN = x.new_keys().access_token
    settings.TWITTER_ACCESS_SECRET = x.user.keys.access_secret
    assert tool_entry(writer, "x_get_me")["available"]
    assert writer.data("x_get_me")["username"] == "example"
    settings.TWITTER_API_KEY = ""
    assert tool_entry(writer, "x_get_me")["reason"] == writer.error("x_get_me")["message"]


def test_the_tier_is_inferred_from_searches_unless_staff_set_it(x, healthy, writer):
    Account.objects.update(tier="")
    x.fail("GET", "/2/tweets/search/recent", answers.CLIENT_NOT_ENROLLED)
    writer.error("x_search_tweets", query="a")
    data = writer.data("get_capabilities")
    assert (data["tier"], data["can_search"], data["tier_detected_at"][-1]) == ("Free", False, "Z")
    assert "Free" in data["guidance"][0]
    writer.data("x_search_tweets", query="a")
    assert writer.data("get_capabilities")["tier"] == "Pay-per-use"
    Account.objects.update(tier="Enterprise")
    assert writer.data("get_capabilities")["tier"] == "Enterprise"


def test_plan_limits_are_told_before_the_plan_is_known(connected, bot):
    assert "Enterprise" in tool_entry(bot, "x_like_tweet")["warning"]
    assert "quotes" in bot.data("get_capabilities")["plan_limits"][0]


def test_a_pause_stops_posts_and_not_reads(healthy, writer):
    holds.pause(system("tests"), healthy.pk, reason="A crisis.")
    data = writer.data("get_capabilities")
    assert (data["can_post_tweets"], data["can_search"]) == (False, True)
    assert "A crisis." in data["guidance"][0]
    assert tool_entry(writer, "submit_draft")["available"]
    assert writer.data("submit_draft", draft_id=writer.data("create_draft", text="Later")["id"])
    assert tool_entry(writer, "x_post_tweet")["reason"] == writer.error("x_post_tweet", text="Hi")["message"]
    assert (
        tool_entry(writer, "x_upload_media")["reason"]
        == writer.error("x_upload_media", data_base64="AAAA")["message"]
    )


def test_no_credits_has_its_own_remedy(x, healthy, writer):
    x.fail("POST", "/2/tweets", answers.CREDITS_DEPLETED)
    writer.error("x_post_tweet", text="Hello")
    assert "top up" in advice(writer)[0]
    assert not tool_entry(writer, "x_search_tweets")["available"]


def test_the_budget_bounds_what_is_recommended_and_then_what_is_available(healthy, writer):
    Charge.objects.create(account=healthy, action="read", usd=Decimal("24.90"))
    data = writer.data("get_capabilities")
    assert data["budget"] == {"spent_usd": 24.9, "budget_usd": 25.0, "remaining_usd": 0.1, "agent": None}
    assert data["recommended_max_actions"] == {"replies": 6, "tweets": 6, "threads": 1}
    assert "nearly spent: $0.10" in data["guidance"][0]
    Charge.objects.update(usd=25)
    assert tool_entry(writer, "x_get_me")["reason"] == writer.error("x_get_me")["message"]


def test_our_limits_and_those_of_x_are_shown(x, healthy):
    limited = McpAgent(hourly_limit=5)
    x.limit("POST", "/2/tweets", remaining=3)
    limited.data("x_post_tweet", text="Hello")
    data = limited.data("get_capabilities")
    limits = {
        each["action_type"]: (each["remaining"], each["period_seconds"]) for each in data["rate_limits"]
    }
    assert limits == {"tweet": (49, 86400), "submission": (4, 3600), "POST /2/tweets": (2, 900)}
    assert all(each["resets_at"] for each in data["rate_limits"])
    assert data["recommended_max_actions"] == {"replies": 2, "tweets": 2, "threads": 0}


def test_a_worker_that_never_ran_is_shown(sandbox, writer):
    answer = writer.call("get_capabilities")
    assert (answer["data"]["worker"]["last_seen"], answer["meta"]["sandbox"]) == (None, True)
    assert ["No worker" in line for line in answer["data"]["guidance"]] == [True]


def test_a_worker_that_sweeps_but_runs_no_task_is_shown(clock, healthy, writer):
    assert writer.data("get_capabilities")["worker"]["alive"]
    clock.shift(heartbeat.stale_after().total_seconds() + 1)
    take_tasks()
    data = writer.data("get_capabilities")
    assert (data["worker"]["alive"], data["worker"]["last_seen"][:10]) == (False, "2027-06-07")
    assert "No worker is running" in data["guidance"][0]


def test_with_several_accounts_it_answers_for_one_and_hides_those_not_allowed(x, healthy, writer):
    other = connect(x, ["tweet.read", "users.read"], x.add_user("other"))
    holds.pause(system("tests"), other.pk)
    data = writer.data("get_capabilities")
    assert (data["account"], data["accounts"], data["guidance"]) == (
        "example",
        ["example", "other"],
        [ALL_WELL],
    )
    assert "`account`" in data["note"]
    assert not writer.data("get_capabilities", account="@Other")["can_post_tweets"]
    assert writer.error("get_capabilities", account="nobody")["code"] == "invalid_input"
    confined = McpAgent("confined", all_accounts=False)
    confined.row.accounts.add(healthy)
    assert confined.data("get_capabilities")["accounts"] == ["example"]
    assert confined.error("get_capabilities", account="other")["code"] == "permission_denied"
