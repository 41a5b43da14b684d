import base64
from datetime import time

import pytest

from social.contract.content import Content
from social.models import Account, Draft
from social.workflow.drafts import storage, writing
from social.workflow.worker import tasks
from tests.support import media_files
from tests.support.mcp import McpAgent
from tests.support.worker import work


@pytest.fixture
def bot(clock, account):
    return McpAgent()


def test_a_draft_has_the_shape_of_the_contract_and_both_times(bot):
    Account.objects.update(time_zone="Europe/Berlin")
    draft = bot.data("create_draft", tweets=["One", "Two"], scheduled_for="2027-07-01T09:00")
    assert set(draft) >= {"id", "account", "reason", "approved_by", "estimated_cost_usd", "review_url"}
    assert set(draft["parts"][1]) >= {"index", "text", "text_length", "media", "tweet_id", "url"}
    assert (draft["state"], draft["author"], draft["warnings"]) == ("draft", "agent:writer", [])
    assert draft["scheduled_for"] == "2027-07-01T07:00:00Z"
    assert draft["scheduled_for_local"] == "2027-07-01T09:00:00+02:00"
    assert bot.data("get_draft", draft_id=str(draft["id"])) == draft


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"text": "One", "tweets": ["Two"]},
        {"tweets": ["One", "Two"], "media_ids": ["1"]},
        {"text": "One", "scheduled_for": "2020-01-01T09:00"},
        {"text": "One", "scheduled_for": "tomorrow"},
        {"text": "One", "scheduled_for": "next_slot"},
        {"text": "One", "reply_settings": "nobody"},
    ],
)
def test_a_refused_draft_leaves_nothing(bot, arguments):
    assert bot.error("create_draft", **arguments)["code"] == "invalid_input"
    assert not Draft.objects.exists()


def test_a_submitted_draft_goes_out_with_its_options_and_says_if_no_worker_runs(bot, x):
    options = {"reply_settings": "following", "made_with_ai": True, "paid_partnership": True}
    draft = bot.data("create_draft", text="Hello", submit=True, **options)
    assert draft["state"] == "scheduled"
    assert "No worker" in draft["warnings"][-1]
    tasks.write_heartbeat()
    assert bot.data("get_draft", draft_id=draft["id"])["warnings"] == []
    work()
    assert x.posts[0].body == {"text": "Hello", **options}


def test_next_slot_gives_each_draft_its_own(bot, account):
    account.slots.create(weekday=1, time=time(9))
    times = [bot.data("create_draft", text=text, scheduled_for="next_slot")["scheduled_for"] for text in "AB"]
    assert times == ["2027-06-08T09:00:00Z", "2027-06-15T09:00:00Z"]


def test_a_repeated_key_makes_one_draft(bot):
    ids = {bot.data("create_draft", text="Hi", submit=True, idempotency_key="k")["id"] for _ in range(2)}
    assert ids == {Draft.objects.get().pk}


def test_scheduling_an_unapproved_draft_does_not_send_it(bot, x):
    unsubmitted = bot.data("create_draft", text="One")["id"]
    waiting = bot.data("submit_draft", draft_id=bot.data("create_draft", text="Two", sensitive=True)["id"])
    assert (waiting["routed_to_approval"], waiting["draft_id"]) == (True, waiting["id"])
    for draft_id, state in ((unsubmitted, "draft"), (waiting["id"], "pending")):
        assert bot.data("schedule_draft", draft_id=draft_id, scheduled_for="now")["state"] == state
    work()
    assert x.posts == []


@pytest.mark.parametrize(
    ("tool", "arguments", "state"),
    [("update_draft", {"text": "Changed"}, "draft"), ("cancel_draft", {}, "cancelled")],
)
def test_an_approved_draft_that_is_edited_or_cancelled_does_not_go_out(bot, x, tool, arguments, state):
    draft = bot.data("create_draft", text="Hello", submit=True)
    changed = bot.data(tool, draft_id=draft["id"], **arguments)
    work()
    assert (changed["state"], changed["approved_by"], x.posts) == (state, None, [])


def test_an_update_changes_only_what_is_given_and_can_clear(bot):
    poll = {"poll_options": ["Yes", "No"], "poll_duration_minutes": 60}
    draft_id = bot.data("create_draft", text="Tea?", reply_to="20", made_with_ai=True, **poll)["id"]

    draft = bot.data("update_draft", draft_id=draft_id, text="Coffee?", poll_options=["Aye", "Nay"])
    assert (draft["reply_to"], draft["made_with_ai"], draft["parts"][0]["text"]) == ("20", True, "Coffee?")
    assert draft["parts"][0]["poll"] == {"options": ["Aye", "Nay"], "duration_minutes": 60}

    draft = bot.data("update_draft", draft_id=draft_id, poll_options=[], reply_to="", made_with_ai=False)
    assert (draft["reply_to"], draft["made_with_ai"], draft["parts"][0]["poll"]) == (None, False, None)
    assert draft["parts"][0]["text"] == "Coffee?"


def test_new_texts_keep_the_media_of_their_places(bot):
    media_id = bot.data("x_upload_media", data_base64=base64.b64encode(media_files.png()).decode())[
        "media_id"
    ]
    draft_id = bot.data("create_draft", tweets=["A", "B"], thread_media_ids=[[], [media_id]])["id"]

    def media_counts(**arguments):
        return [
            len(part["media"]) for part in bot.data("update_draft", draft_id=draft_id, **arguments)["parts"]
        ]

    assert media_counts(tweets=["C", "D", "E"]) == [0, 1, 0]
    assert "`tweets`" in bot.error("update_draft", draft_id=draft_id, text="Only one")["message"]
    assert media_counts(thread_media_ids=[]) == [0, 0, 0]


def test_an_update_does_not_overwrite_an_edit_made_meanwhile(bot, reviewer, monkeypatch):
    draft_id = bot.data("create_draft", text="First")["id"]
    load = storage.load

    def load_then_edit(draft):
        monkeypatch.setattr(storage, "load", load)
        content = load(draft)
        writing.edit(reviewer, draft_id, Content.of("By a person"))
        return content

    monkeypatch.setattr(storage, "load", load_then_edit)
    assert "Someone changed" in bot.error("update_draft", draft_id=draft_id, sensitive=True)["message"]
    assert bot.data("get_draft", draft_id=draft_id)["parts"][0]["text"] == "By a person"


def test_a_wrong_id_account_or_move_is_named(bot, sandbox):
    draft_id = bot.data("create_draft", text="Hello")["id"]
    assert bot.error("get_draft", draft_id=2**53 - 1)["code"] == "not_found"
    assert "belongs to" in bot.error("submit_draft", draft_id=draft_id, account=sandbox.handle)["message"]
    assert "cannot be resumed" in bot.error("resume_draft", draft_id=draft_id)["message"]


def test_drafts_are_listed_by_page_and_state(bot):
    ids = [bot.data("create_draft", text=text)["id"] for text in "ABC"]
    bot.data("cancel_draft", draft_id=ids[0])
    first = bot.data("list_drafts", limit=2)
    second = bot.data("list_drafts", limit=2, cursor=first["next_cursor"])
    assert [draft["id"] for draft in first["drafts"] + second["drafts"]] == ids[::-1]
    assert second["next_cursor"] is None
    assert [draft["id"] for draft in bot.data("list_drafts", state="cancelled")["drafts"]] == ids[:1]
    assert bot.error("list_drafts", cursor="²")["code"] == "invalid_input"


def test_text_is_split_with_no_account(db):
    assert McpAgent().data("split_thread", text="One\n---\nTwo") == {"tweets": ["One", "Two"]}
