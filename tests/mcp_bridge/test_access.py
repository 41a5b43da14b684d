"""Every tool, for every profile, on both transports."""

import pytest

from mcp_bridge import registry
from mcp_bridge.tool import Kind
from social.contract.actors import Profile
from social.contract.toolsets import CORE, DEFAULT_TOOLSETS
from social.models import ActionRequest, Draft
from tests.support.mcp import McpAgent, failed

PRIVATE_READS = {
    *("twitter_get_user_tweets", "twitter_get_user_info", "x_post_tweet_dry_run", "x_post_thread_dry_run"),
    *("get_draft", "list_drafts", "split_thread", "get_spend", "get_request"),
    *("get_calendar", "list_media"),
}
ADMIN_ONLY = {
    *("approve_draft", "reject_draft", "resolve_draft", "approve_request", "reject_request"),
    *("list_audit_log", "x_get", "x_post", "x_put", "x_delete"),
}
SAMPLES = {
    Kind.STRING: "word",
    Kind.ID: "1",
    Kind.INTEGER: 1,
    Kind.BOOLEAN: True,
    Kind.STRINGS: ["word"],
    Kind.IDS: ["1"],
    Kind.OBJECT: {},
    Kind.OBJECTS: [{}],
}


def required_arguments(tool):
    return {
        each.name: each.choices[0] if each.choices else SAMPLES[each.kind]
        for each in tool.arguments
        if each.required
    }


def taking(argument):
    return [tool for tool in registry.all_tools() if argument in [each.name for each in tool.arguments]]


def is_denied(body):
    code = body.get("error_code") or body.get("error", {}).get("code", "")
    return code.lower() == "permission_denied"


@pytest.mark.parametrize("local", [True, False], ids=["stdio", "http"])
@pytest.mark.parametrize("profile", list(Profile))
def test_what_a_profile_does_not_allow_is_neither_listed_nor_callable(account, x, profile, local):
    bot = McpAgent(profile=profile, toolsets="all", local=local)
    listed = set(bot.tool_names())
    for tool in registry.all_tools():
        # A tool that is allowed gets as far as its arguments.
        assert is_denied(bot.call(tool.name, no_such_argument=1)) == (tool.name not in listed), tool.name
        if tool.name not in listed:
            assert is_denied(bot.call(tool.name, **required_arguments(tool))), tool.name
        elif tool.mutation:
            assert profile in (Profile.WRITE, Profile.ADMIN), tool.name
    assert listed & ADMIN_ONLY == (ADMIN_ONLY if profile is Profile.ADMIN else set())
    assert listed & PRIVATE_READS == (set() if profile is Profile.READONLY else PRIVATE_READS)
    assert "get_capabilities" in listed
    assert (x.requests, Draft.objects.count(), ActionRequest.objects.count()) == ([], 0, 0)


def test_toolsets_on_request_are_off_until_asked_for(account, x):
    bot = McpAgent(profile="admin")
    listed = bot.tool_names()
    for tool in registry.all_tools():
        assert (tool.name in listed) == (tool.toolset in (CORE, *DEFAULT_TOOLSETS))
        if tool.name not in listed:
            assert is_denied(bot.call(tool.name, **required_arguments(tool))), tool.name


@pytest.mark.parametrize("local", [True, False], ids=["stdio", "http"])
def test_one_agent_cannot_change_the_draft_of_another(account, local):
    draft = McpAgent("first").data("create_draft", text="Mine", sensitive=True, submit=True)
    before = list(Draft.objects.values())
    bot = McpAgent("second", local=local)
    # Whoever may write for the account may comment.
    changing = [tool for tool in taking("draft_id") if tool.mutation and tool.name != "add_comment"]
    assert len(changing) >= 8
    for tool in changing:
        assert is_denied(bot.call(tool.name, **required_arguments(tool) | {"draft_id": draft["id"]})), (
            tool.name
        )
    assert list(Draft.objects.values()) == before


@pytest.mark.parametrize("local", [True, False], ids=["stdio", "http"])
def test_not_even_an_admin_agent_reaches_an_account_outside_its_list(account, sandbox, x, local):
    owner = McpAgent("owner")
    ids = {
        "draft_id": owner.data("create_draft", text="A private plan", sensitive=True, submit=True)["id"],
        "request_id": owner.data("x_delete_tweet", tweet_id="123")["request_id"],
    }
    bot = McpAgent("guest", "admin", "all", local=local, all_accounts=False)
    bot.row.accounts.add(sandbox)
    x.requests.clear()

    for name, value in ids.items():
        for tool in taking(name):
            assert is_denied(bot.call(tool.name, **required_arguments(tool) | {name: value})), tool.name
    for tool in taking("account"):
        assert failed(bot.call(tool.name, **required_arguments(tool), account=account.handle)), tool.name
    assert bot.data("list_drafts")["drafts"] == bot.data("get_request")["requests"] == []
    assert {entry["account"] for entry in bot.data("list_audit_log")["entries"]} == {sandbox.handle}
    assert x.requests == []
