import json
import re
from datetime import time

import pytest

from mcp_bridge import registry
from social.contract.actors import system
from social.models import PolicyRule, SensitiveTerm
from social.workflow.accounts import creation
from tests.support.drafts import configure
from tests.support.mcp import McpAgent

pytestmark = pytest.mark.usefixtures("transactional_db")


def read(agent, uri):
    return json.loads(agent.over_sdk(lambda client: client.read_resource(uri)).contents[0].text)


def test_the_queue_holds_what_is_on_its_way_soonest_first_for_the_agents_accounts(sandbox):
    creation.create_sandbox(system("tests"), "other")
    anyone = McpAgent("anyone")
    anyone.data(
        "create_draft", text="Not ours", scheduled_for="2099-01-01T09:00", submit=True, account="other"
    )
    bot = McpAgent(all_accounts=False)
    bot.row.accounts.add(sandbox)
    bot.data("create_draft", text="Later", scheduled_for="2099-02-02T09:00", submit=True)
    bot.data("create_draft", text="Sooner", scheduled_for="2099-02-01T09:00", submit=True)
    bot.data("create_draft", text="Unfinished")
    bot.data("x_delete_tweet", tweet_id="20")
    queue = read(bot, "postdesk://queue")
    assert [draft["parts"][0]["text"] for draft in queue["drafts"]] == ["Sooner", "Later"]
    assert [request["summary"] for request in queue["requests"]] == ["Delete post 20 from @sandbox (sandbox)"]


def test_the_rules_are_those_that_bind_this_agent_without_the_sensitive_terms(sandbox):
    bot, other = McpAgent(), McpAgent("other")
    sandbox.slots.create(weekday=0, time=time(9))
    PolicyRule.objects.create(name="Quiet nights", effect="deny", from_hour=0, until_hour=6)
    PolicyRule.objects.create(name="Not ours", agent=other.row)
    PolicyRule.objects.create(name="Off", enabled=False)
    SensitiveTerm.objects.create(term="Project Heron")
    configure(sandbox, brief="Dry wit")
    rules = read(bot, "postdesk://rules")
    (account,) = rules["accounts"]
    assert account["rules"] == [{"name": "Quiet nights", "effect": "deny", "from_hour": 0, "until_hour": 6}]
    assert (account["weekly_slots"], account["max_length"]) == (["Monday 09:00"], 280)
    assert (account["brief"], account["recent_posts"]) == ("Dry wit", [])
    assert "Heron" not in json.dumps(rules)


def test_the_readonly_profile_is_offered_neither():
    reader = McpAgent(profile="readonly")
    assert reader.over_sdk(lambda client: client.list_resources()).resources == []
    assert reader.over_sdk(lambda client: client.list_prompts()).prompts == []


@pytest.mark.parametrize(
    ("name", "argument"),
    [("draft_thread", "topic"), ("plan_week", "themes"), ("triage_mentions", "since_id")],
)
def test_a_prompt_holds_its_arguments_and_names_only_tools_that_the_agent_has(name, argument):
    bot = McpAgent()
    prompt = bot.over_sdk(lambda client: client.get_prompt(name, {argument: "12345", "account": "brand"}))
    text = prompt.messages[0].content.text
    assert "12345" in text
    assert "brand" in text
    named = set(re.findall(r"\b(?:x_|get_)\w+|\w+_draft\b", text))
    assert "review=true" in text
    assert {"create_draft", "get_brief"} < named <= set(bot.tool_names())
    assert set(re.findall(r"postdesk://\w+", text)) <= {each.uri for each in registry.all_resources()}
