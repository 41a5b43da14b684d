from social.models import Draft
from tests.support.follow_ups import two_workers
from tests.support.mcp import McpAgent


def test_the_terms_are_set_shown_and_changed(account, sandbox, clock):
    bot = McpAgent(toolsets="all")
    parent = bot.data("create_draft", text="First", scheduled_for="2027-06-08T09:00Z", account=sandbox.handle)
    terms = {"after_draft_id": parent["id"], "delay_minutes": 30, "min_likes": 5, "repost_after_minutes": 60}
    assert bot.data("create_draft", text="More", dry_run=True, **terms)["estimated_cost_usd"] == 0.035
    draft = bot.data("create_draft", text="More", submit=True, **terms)
    assert (draft.items() >= terms.items(), draft["account"]) == (True, sandbox.handle)
    assert draft["reason"] == f"It waits for draft {parent['id']}, which is not submitted."
    following = bot.data("get_draft", draft_id=parent["id"])["follow_ups"]
    assert following == [{"id": draft["id"], "state": "scheduled"}]
    entries = bot.data("get_calendar", account=sandbox.handle)["entries"]
    assert [(each["at"][11:16], each.get("after_draft_id")) for each in entries] == [
        ("09:00", None),
        ("09:30", parent["id"]),
    ]
    changed = bot.data("update_draft", draft_id=draft["id"], delay_minutes=45, min_likes=0, tags=["x"])
    assert (changed["state"], changed["min_likes"], changed["repost_after_minutes"]) == ("draft", None, 60)
    assert changed["scheduled_for"][11:16] == "09:45"


def test_a_parent_that_is_not_there_or_elsewhere_is_refused(account, sandbox):
    bot = McpAgent()
    parent = bot.data("create_draft", text="First", account=sandbox.handle)["id"]
    assert bot.error("create_draft", text="More", after_draft_id=parent + 1)["code"] == "not_found"
    error = bot.error("create_draft", text="More", after_draft_id=parent, account=account.handle)
    assert ("belongs to" in error["message"], Draft.objects.count()) == (True, 1)


def test_each_draft_of_a_group_has_the_repost_and_its_own_follow_ups(account, sandbox, clock):
    bot, both = McpAgent(), [account.handle, sandbox.handle]
    variants = [{"account": sandbox.handle, "text": "Other words"}]
    made = bot.data(
        "create_draft", text="First", accounts=both, variants=variants, repost_after_minutes=5, submit=True
    )
    parent = made["drafts"][1]["id"]
    draft = bot.data("create_draft", text="More", after_draft_id=parent, submit=True)
    error = bot.error("create_draft", text="Both", after_draft_id=parent, accounts=both)
    assert "its parent's account alone" in error["message"]
    two_workers(clock, 6)
    assert [bot.data("get_draft", draft_id=each["id"])["repost"]["state"] for each in made["drafts"]] == [
        "done"
    ] * 2
    assert Draft.objects.get(pk=draft["id"], account=sandbox).state == "published"
