"""The `desk` toolset: short, and complete in itself."""

import json
import re

import pytest

from mcp_bridge import registry, schemas
from social.contract.actors import Profile
from social.contract.toolsets import CORE, DEFAULT_TOOLSETS, DESK, DESK_TOOLS, DRAFTS, parse_toolsets
from tests.support.mcp import McpAgent


def listed(*toolsets):
    return registry.allowed(registry.all_tools(), Profile.ADMIN, toolsets)


def tools_named_in(text):
    return set(re.findall(r"\w+", text)) & registry.tools_by_name().keys()


def test_it_has_at_most_20_tools_in_14_kb():
    assert len(DESK_TOOLS) <= 20
    assert len(json.dumps([schemas.listing(tool) for tool in listed(DESK)])) <= 14_000


def test_it_is_a_selection_from_drafts_and_adds_nothing_to_the_defaults_or_to_all():
    assert {tool.toolset for tool in listed(DESK)} == {CORE, DRAFTS}
    assert listed(DESK, *DEFAULT_TOOLSETS) == listed(*DEFAULT_TOOLSETS)
    assert listed(*parse_toolsets(["all"])) == registry.all_tools()
    assert DESK not in {entry["toolset"] for entry in schemas.manifest()["tools"]}


def test_its_tools_name_no_other_tool():
    assert (
        {"create_draft"}
        <= tools_named_in(json.dumps(list(map(schemas.listing, listed(DESK)))))
        <= {*DESK_TOOLS}
    )


@pytest.mark.parametrize(
    ("granted", "asked", "gets"),
    [
        ([DESK], "", [DESK]),
        ([DESK], "all", [DESK]),
        ([DESK], "drafts,publish", [DESK]),
        (["drafts", "read"], DESK, [DESK]),
        (["drafts", "read"], "desk,read", [DESK, "read"]),
        (["read"], DESK, []),
        ([DESK], "publish", []),
    ],
)
def test_what_staff_grant_caps_the_flag(db, granted, asked, gets):
    bot = McpAgent(profile="admin", toolsets=asked)
    bot.row.toolsets = granted
    bot.row.save()
    assert bot.tool_names() == [tool.name for tool in listed(*gets)]


def test_a_tool_outside_it_is_refused(sandbox):
    assert McpAgent(toolsets=DESK).error("x_post_tweet", text="Hello")["code"] == "permission_denied"


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("create_draft", {"text": "A", "media_ids": ["123"]}),
        ("create_drafts", {"drafts": [{"text": "A", "media_ids": ["123"]}]}),
        ("create_drafts", {"drafts": [], "dry_run": True}),
        ("create_drafts", {"drafts": [], "in_reply_to": "1"}),
        ("add_media", {"file_path": "/a.png"}),
    ],
)
def test_a_refusal_sends_it_to_no_tool_that_it_lacks(sandbox, tool, arguments):
    bot = McpAgent(toolsets=DESK, local=False)
    assert tools_named_in(bot.error(tool, **arguments)["message"]) <= set(bot.tool_names())


def test_an_unknown_media_id_names_the_tools_that_the_agent_has(sandbox):
    post = {"text": "A", "media_ids": ["123"]}
    assert tools_named_in(McpAgent(toolsets=DESK).error("create_draft", **post)["message"]) == {"add_media"}
    message = McpAgent(toolsets="publish").error("x_post_tweet", **post)["message"]
    assert tools_named_in(message) == {"x_upload_media"}


def test_its_prompts_name_no_tool_that_it_lacks(db):
    bot = McpAgent(toolsets=DESK)
    prompts = bot.caller.shown(registry.all_prompts())
    assert [prompt.name for prompt in prompts] == ["draft_thread", "plan_week"]
    for prompt in prompts:
        call = bot.caller.permissions().call(prompt.arguments, {prompt.arguments[0].name: "Bees"})
        assert {"create_draft"} < tools_named_in(prompt.render(call)) <= set(bot.tool_names())
        assert "postdesk://" not in prompt.render(call)  # many clients let no agent read a resource


def test_brief_capabilities_keep_the_remedies_and_give_each_reason_once(db):
    bot = McpAgent(local=False)
    whole, brief = bot.data("get_capabilities"), bot.data("get_capabilities", brief=True)
    refused = {tool["name"] for tool in whole["direct_tools"]["tools"] if not tool["available"]}
    (no_account,) = brief["unavailable"]
    assert "create_draft" in refused == set(no_account["tools"])
    assert (brief["guidance"], brief["budget"]) == (whole["guidance"], whole["budget"])
    assert len(json.dumps(brief)) < len(json.dumps(whole)) / 5
