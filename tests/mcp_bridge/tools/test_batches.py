"""`create_drafts`."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import time

import pytest
from django.db import connection

from social.models import Alert, AuditLog, Draft
from tests.support.mcp import McpAgent


@pytest.fixture
def bot(sandbox):
    sandbox.slots.create(weekday=0, time=time(9))
    return McpAgent(toolsets="desk")


def posts(*texts, **arguments):
    return [{"text": text, **arguments} for text in texts]


def test_each_gets_the_next_slot_and_its_tags_and_the_call_has_one_row_of_its_own(bot):
    items = [*posts("One", "Two", scheduled_for="next_slot", tags=["own"]), {"tweets": ["A", "B"]}]
    one, two, thread = bot.data("create_drafts", drafts=items, tags=["all"], submit=True)["drafts"]
    assert one["scheduled_for"] < two["scheduled_for"]
    assert (one["tags"], thread["tags"], len(thread["parts"])) == (["all", "own"], ["all"], 2)
    assert {draft.state for draft in Draft.objects.all()} == {"scheduled"}
    actions = list(
        AuditLog.objects.filter(actor="agent:writer").order_by("pk").values_list("action", flat=True)
    )
    assert actions == ["create", "submit"] * 3 + ["create_drafts"]


def test_those_that_wait_share_one_alert(bot):
    items = [*posts(*"ABCDEFG", sensitive=True), {"text": "Goes out"}]
    drafts = bot.data("create_drafts", drafts=items, submit=True)["drafts"]
    assert [draft.get("routed_to_approval") for draft in drafts] == [True] * 7 + [None]
    alert = Alert.objects.get()
    assert (alert.title[:8], alert.body[-11:]) == ("7 drafts", "And 2 more.")
    bot.data("create_drafts", drafts=posts("Alone", sensitive=True), submit=True)
    assert Alert.objects.latest("pk").title.endswith("is waiting for review")


@pytest.mark.parametrize(
    ("bad", "code", "said"),
    [
        ({"text": "a" * 281}, "tweet_too_long", "281"),
        ({"text": "B", "scheduled_for": "2020-01-01T09:00"}, "invalid_input", "in the past"),
        ({"text": "fine!"}, "duplicate_tweet", "same content as drafts[0]"),
        ({"text": "B", "media_ids": ["5"]}, "invalid_media_id", "'5'"),
        ({"text": "B", "when": "now"}, "invalid_input", "nearest is `scheduled_for`"),
        ({"text": "B", "submit": True}, "invalid_input", "beside the list"),
        ({"text": 5}, "invalid_input", "`text` must be a string"),
        ({}, "invalid_input", "Pass `text`"),
    ],
)
def test_one_bad_item_is_named_and_none_is_saved(bot, bad, code, said):
    error = bot.error("create_drafts", drafts=[{"text": "Fine", "sensitive": True}, bad], submit=True)
    assert error["code"] == code
    assert error["message"].startswith("drafts[1]: ")
    assert said in error["message"]
    assert (Draft.objects.count(), Alert.objects.count()) == (0, 0)
    assert [(row.action, row.error_code) for row in AuditLog.objects.filter(actor="agent:writer")] == [
        ("create_drafts", code)
    ]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"drafts": []}, "at least 1"),
        ({"drafts": posts("A") * 51}, "at most 50"),
        ({"drafts": ["A"]}, "`drafts[0]` must be an object"),
        ({"drafts": posts("A"), "scheduled_for": "now"}, "in each item of `drafts`"),
        ({"drafts": [{"tweets": ["A"] * 21}] * 50}, "1,000 posts"),
    ],
)
def test_a_list_of_the_wrong_shape_or_size_is_refused(bot, arguments, said):
    assert said in bot.error("create_drafts", **arguments)["message"]


def test_a_list_and_its_values_may_come_as_json_strings(bot):
    packed = json.dumps([json.dumps({"text": "[1]", "tags": '["a"]', "poll_options": ["Yes", "No"]})])
    (draft,) = bot.data("create_drafts", drafts=packed)["drafts"]
    assert (draft["parts"][0]["text"], draft["tags"]) == ("[1]", ["a"])
    assert draft["parts"][0]["poll"]["options"] == ["Yes", "No"]


def test_a_repeat_that_is_not_submitted_gets_a_warning(bot):
    first, second = bot.data("create_drafts", drafts=posts("Same", "Same"))["drafts"]
    assert first["warnings"] == []
    assert second["warnings"][0].startswith(f"Draft {first['id']} has the same content")


def test_a_batch_cannot_pass_the_hourly_limit(sandbox):
    bot = McpAgent(hourly_limit=2)
    error = bot.error("create_drafts", drafts=posts(*"ABC"), submit=True)
    assert (error["code"], "room for 2" in error["message"]) == ("rate_limited", True)
    assert len(bot.data("create_drafts", drafts=posts(*"AB"), submit=True)["drafts"]) == 2


def test_a_key_gives_the_same_drafts_as_they_now_stand(bot):
    call = {"drafts": posts(*"ABC", scheduled_for="next_slot"), "submit": True, "idempotency_key": "k" * 200}
    ids = [draft["id"] for draft in bot.data("create_drafts", **call)["drafts"]]
    bot.data("cancel_draft", draft_id=ids[1])
    again = bot.data("create_drafts", **call)["drafts"]
    assert ([draft["id"] for draft in again], again[1]["state"]) == (ids, "cancelled")
    for other in (call["drafts"][:2], call["drafts"][::-1], [*call["drafts"][:2], {"text": "C"}]):
        assert "other arguments" in bot.error("create_drafts", **call | {"drafts": other})["message"]
    assert "other arguments" in bot.error("create_draft", **call.pop("drafts")[0], **call)["message"]
    assert Draft.objects.count() == 3


def test_the_same_call_at_once_saves_one_batch(transactional_db, bot):
    def call(_):
        try:
            drafts = bot.data("create_drafts", drafts=posts(*"AB"), idempotency_key="k")["drafts"]
            return tuple(draft["id"] for draft in drafts)
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(call, range(3)))) == 1
    assert Draft.objects.count() == 2


def test_with_review_all_wait_and_each_note_becomes_a_comment(bot):
    call = {
        "drafts": [{"text": "A", "note": "Too bold?"}, {"text": "B"}],
        "submit": True,
        "idempotency_key": "k",
    }
    ids = [draft["id"] for draft in bot.data("create_drafts", **call, review=True)["drafts"]]
    first, second = (bot.data("get_draft", draft_id=pk) for pk in ids)
    assert (first["state"], second["state"], Alert.objects.count()) == ("pending", "pending", 1)
    assert ([each["text"] for each in first["comments"]], second["comments"]) == (["Too bold?"], [])
    assert "other arguments" in bot.error("create_drafts", **call)["message"]
    assert bot.data("create_draft", text="C", review=True, dry_run=True)["requires_approval"]
