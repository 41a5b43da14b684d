from social.contract.actors import system
from social.models import Agent, AuditLog
from social.workflow.accounts import creation
from tests.support.inbox import mention_on_x, mentioned
from tests.support.mcp import McpAgent


def planner(name="writer", **options):
    return McpAgent(name, toolsets="drafts,planning", **options)


def test_the_tools_are_listed_only_on_request(sandbox):
    tools = {"get_inbox", "fetch_inbox", "dismiss_mention"}
    assert tools.isdisjoint(McpAgent().tool_names())
    assert tools <= set(planner().tool_names())
    assert tools.isdisjoint(planner(profile="readonly").tool_names())


def test_the_price_comes_before_the_fetch(account, x):
    agent = planner()
    mention_on_x(x, 2)
    assert agent.data("get_inbox")["accounts"][0]["max_usd_a_fetch"] == 0.3
    assert "up to $0.30" in agent.error("fetch_inbox")["message"]
    assert not x.requests
    fetched = agent.data("fetch_inbox", max_cents=30)
    assert fetched == {"new": 2, "cost_usd": 0.02, "more_to_fetch": False, "busy": False}
    assert AuditLog.objects.filter(action="fetch_inbox", error_code="").count() == 1
    newest = agent.data("get_inbox", state="open")["mentions"][0]
    assert newest["url"] == f"https://x.com/stranger/status/{newest['tweet_id']}"


def test_an_agent_answers_one_mention_and_dismisses_another(sandbox):
    elsewhere, agent = creation.create_sandbox(system("tests"), network="mastodon"), planner()
    mentioned(sandbox), mentioned(elsewhere, visibility="direct")
    assert agent.data("fetch_inbox", account=elsewhere.handle)["new"] == 0  # free, so no price to agree
    page = agent.data("get_inbox", limit=1)
    (private,) = page["mentions"]
    start = private["reply_with"]
    draft = agent.data("create_draft", **start | {"text": start["text"] + "Yes"}, submit=True)
    page = agent.data("get_inbox", limit=1, cursor=page["next_cursor"])
    ((public,), cursor) = page["mentions"], page["next_cursor"]
    assert (public["account"], cursor) == (sandbox.handle, None)

    (answered,) = agent.data("get_inbox", state="answered")["mentions"]
    assert answered["draft"] == {"id": draft["id"], "state": "pending", "author": "agent:writer"}
    assert agent.data("dismiss_mention", mention_id=public["id"])["state"] == "dismissed"
    assert agent.data("get_inbox")["counts"] == {"open": 0, "answered": 1, "dismissed": 1}
    assert agent.data("dismiss_mention", mention_id=public["id"], undo=True)["state"] == "open"
    for wrong in (public["tweet_id"], "9" * 30, "at://nothing"):
        assert agent.error("dismiss_mention", mention_id=wrong)["code"] == "not_found"


def test_an_agent_sees_only_its_own_accounts(sandbox):
    mentioned(sandbox)
    agent = planner(all_accounts=False)
    Agent.objects.get(name="writer").accounts.add(creation.create_sandbox(system("tests"), "other"))
    assert agent.data("get_inbox")["mentions"] == []
    assert agent.error("get_inbox", account=sandbox.handle)["code"] == "permission_denied"
