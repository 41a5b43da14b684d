"""The calendar, finding drafts, tags and dry runs."""

from datetime import time

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from social.contract.actors import system
from social.models import AuditLog, Draft
from social.workflow.accounts import creation
from tests.support.mcp import McpAgent


@pytest.fixture
def bot(clock, sandbox):
    """It is Monday 7 June 2027, 14:00 in Berlin."""
    sandbox.time_zone = "Europe/Berlin"
    sandbox.save()
    for weekday in (0, 1, 2):
        sandbox.slots.create(weekday=weekday, time=time(9))
    return McpAgent(toolsets="desk")


def save(bot, text, when=None, **arguments):
    return bot.data("create_draft", text=text, scheduled_for=when, **arguments)["id"]


def found(bot, **arguments):
    return [draft["id"] for draft in bot.data("list_drafts", **arguments)["drafts"]]


def test_the_calendar_has_every_draft_with_a_time_and_the_slots_still_free(bot):
    save(bot, "Taken", "next_slot", submit=True)
    bot.data("cancel_draft", draft_id=save(bot, "Given up", "next_slot"))
    save(bot, "Unsubmitted", "2027-06-13T23:59")
    save(bot, "Next week", "2027-06-14T00:00")
    save(bot, "No time")
    week = bot.data("get_calendar")
    assert [(each["text"], each["state"], each["at_local"][:16]) for each in week["entries"]] == [
        ("Taken", "scheduled", "2027-06-08T09:00"),
        ("Given up", "cancelled", "2027-06-09T09:00"),
        ("Unsubmitted", "draft", "2027-06-13T23:59"),
    ]
    assert week["free_slots"] == [{"at": "2027-06-09T07:00:00Z", "at_local": "2027-06-09T09:00:00+02:00"}]


def test_a_day_follows_the_accounts_clocks_when_they_change(bot):
    day = bot.data("get_calendar", start="2027-10-31", days=1)
    assert (day["start"], day["end"]) == ("2027-10-30T22:00:00Z", "2027-10-31T23:00:00Z")


def test_a_crowded_calendar_says_that_there_is_more(bot, monkeypatch):
    monkeypatch.setattr("mcp_bridge.tools.planning.MAX_ENTRIES", 2)
    for text in "ABC":
        save(bot, text, "next_slot")
    span = bot.data("get_calendar", days=14)
    assert (len(span["entries"]), span["entry_count"], "first 2" in span["note"]) == (2, 3, True)


@pytest.mark.parametrize("start", ["monday", "2027-02-30", "0001-01-01", "9999-12-31T09:00"])
def test_a_start_that_is_no_date_is_refused(bot, start):
    assert bot.error("get_calendar", start=start)["code"] == "invalid_input"


def test_the_calendar_of_another_account_is_refused(bot, sandbox):
    creation.create_sandbox(system("tests"), "other")
    held = McpAgent("held", all_accounts=False)
    held.row.accounts.add(sandbox)
    assert held.error("get_calendar", account="other")["code"] == "permission_denied"


def test_drafts_are_found_by_words_tag_and_last_change(bot, clock):
    cafe = bot.data("create_draft", tweets=["First", "At the Café, 100%"], tags=["Été"])["id"]
    other = save(bot, "Something else", tags=["été-2"])
    assert found(bot, query="cafe") == found(bot, query="%") == found(bot, tag="ete") == [cafe]
    assert found(bot, query="cafe", tag="été-2") == []
    clock.shift(3600)
    assert found(bot, updated_since="2027-06-07T14:30") == []
    bot.data("update_draft", draft_id=cafe, tags=[])
    assert found(bot, updated_since="2027-06-07T14:30") == [cafe]
    assert found(bot, updated_since="2027-06-07") == [other, cafe]


def test_a_brief_list_has_one_short_row_a_draft_and_no_query_a_row(bot):
    def queries():
        with CaptureQueriesContext(connection) as made:
            bot.data("list_drafts", brief=True)
        return len(made)

    bot.data("create_draft", tweets=["word " * 50, "Second"])
    (row,) = bot.data("list_drafts", brief=True)["drafts"]
    assert (row["text"], row["part_count"], "parts" in row) == ("word " * 20 + "…", 2, False)
    for_one = queries()
    bot.data("create_drafts", drafts=[{"text": text, "scheduled_for": "next_slot"} for text in "ABC"])
    assert queries() == for_one


def test_tags_alone_keep_the_approval_and_new_content_does_not(bot):
    pk = save(bot, "Hello", "next_slot", submit=True, tags=[" Launch ", "launch"])
    assert Draft.objects.get().tags == ["Launch"]
    tagged = bot.data("update_draft", draft_id=pk, tags=["Q3"])
    assert (tagged["state"], tagged["tags"]) == ("scheduled", ["Q3"])
    assert AuditLog.objects.get(action="update_draft").note == "Q3"
    assert bot.data("update_draft", draft_id=pk, text="Hello again")["tags"] == ["Q3"]
    edited = bot.data("update_draft", draft_id=pk, text="Bye", tags=["Q4"])
    assert (edited["state"], edited["tags"]) == ("draft", ["Q4"])


def test_bad_tags_and_another_agents_change_nothing(bot):
    pk = save(bot, "Hello", tags=["Mine"])
    assert (
        "at most 30 tags" in bot.error("update_draft", draft_id=pk, text="Bye", tags=["t" * 101])["message"]
    )
    assert McpAgent("other").error("update_draft", draft_id=pk, tags=[])["code"] == "permission_denied"
    draft = bot.data("get_draft", draft_id=pk)
    assert (draft["parts"][0]["text"], draft["tags"]) == ("Hello", ["Mine"])


def test_a_key_covers_the_tags(bot):
    assert save(bot, "A", tags=["a"], idempotency_key="k") == save(bot, "A", tags=["a"], idempotency_key="k")
    assert bot.error("create_draft", text="A", tags=["b"], idempotency_key="k")["code"] == "invalid_input"


def test_a_dry_run_tells_what_submitting_would_meet_and_writes_nothing(bot):
    post = {"tweets": ["One", "Two"], "scheduled_for": "next_slot", "sensitive": True, "submit": True}
    with CaptureQueriesContext(connection) as made:
        dry = bot.data("create_draft", **post, dry_run=True)
    assert all(query["sql"].startswith("SELECT") for query in made)
    real = bot.data("create_draft", **post)
    assert (dry["requires_approval"], real["state"]) == (True, "pending")
    assert all(dry[key] == real[key] for key in ("scheduled_for", "estimated_cost_usd"))
    assert [part["text_length"] for part in dry["parts"]] == [3, 3]
    assert "has the same content" in " ".join(bot.data("create_draft", **post, dry_run=True)["warnings"])
    assert bot.error("create_draft", text="a" * 281, dry_run=True)["code"] == "tweet_too_long"


def test_a_dry_run_needs_no_account(db):
    bot = McpAgent(toolsets="desk")
    assert bot.data("create_draft", text="Hi", scheduled_for="2099-01-01T09:00", dry_run=True)["valid"]
    error = bot.error("create_draft", text="Hi", scheduled_for="next_slot", dry_run=True)
    assert "no weekly slots" in error["message"]
