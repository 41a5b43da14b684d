import base64

import pytest

from social.models import Account
from tests.support import media_files
from tests.support.fake_x import Answer, Drop
from tests.support.mcp import McpAgent


@pytest.fixture
def bot(account):
    return McpAgent()


def test_a_post_comes_back_in_the_envelope(bot, x):
    result = bot.call("x_post_tweet", text="Hello")
    assert (set(result), result["success"]) == ({"success", "data", "meta"}, True)
    assert set(result["data"]) == {"id", "text", "url", "draft_id"}
    assert (result["data"]["id"], result["data"]["text"]) == (x.posts[0].id, "Hello")


def test_an_error_comes_back_in_the_envelope(bot):
    result = bot.call("x_post_thread", tweets=["Fine", "a" * 281])
    assert (result["success"], result["data"]) == (False, None)
    assert result["error"].items() >= {"code": "tweet_too_long", "retryable": False, "tweet_index": 1}.items()


@pytest.mark.parametrize(
    ("tool", "target", "field"),
    [("x_reply_to_tweet", "in_reply_to_id", "reply_to"), ("x_quote_tweet", "quoted_tweet_id", "quote_of")],
)
def test_aiming_at_our_own_post_goes_out_and_at_another_waits(bot, x, tool, target, field):
    own = bot.data("x_post_tweet", text="First")
    bot.data(tool, text="Second", **{target: own["url"]})
    assert getattr(x.posts[1], field) == own["id"]
    waiting = bot.data(tool, text="Third", **{target: "20"})
    assert waiting["routed_to_approval"] is True
    assert waiting["review_url"].endswith(f"/{waiting['draft_id']}/change/")
    assert bot.error(tool, text="Fourth", **{target: ""})["code"] == "invalid_input"
    assert len(x.posts) == 2


def test_a_thread_is_chained_and_each_part_has_its_own_media(bot, x):
    media_id = bot.data("x_upload_media", data_base64=base64.b64encode(media_files.png()).decode())[
        "media_id"
    ]
    data = bot.data("x_post_thread", tweets=["One", "Two", "Three"], media_ids=[[], [media_id]])
    ids = [post.id for post in x.posts]
    assert (data["thread_tweet_ids"], data["root_tweet_id"], data["tweet_count"]) == (ids, ids[0], 3)
    assert [post.reply_to for post in x.posts[1:]] == ids[:2]
    assert [list(post.media_ids) for post in x.posts] == [[], [media_id], []]


@pytest.mark.parametrize("arguments", [{"tweets": []}, {"tweets": ["One"], "media_ids": [[], ["1"]]}])
def test_a_misshapen_thread_is_refused(bot, arguments):
    assert bot.error("x_post_thread", **arguments)["code"] == "invalid_input"


def test_a_thread_that_stops_midway_is_resumed_with_no_worker(bot, x):
    x.fail("POST", "/2/tweets", Answer(400, {"title": "Invalid Request", "detail": "No."}), after=1)
    result = bot.call("x_post_thread", tweets=["One", "Two", "Three"])
    assert result["error"]["code"] == "thread_partial_failure"
    assert (result["data"]["posted_tweet_ids"], result["data"]["failed_at_index"]) == ([x.posts[0].id], 1)
    assert bot.data("resume_draft", draft_id=result["data"]["draft_id"])["state"] == "published"
    assert [post.text for post in x.posts] == ["One", "Two", "Three"]


def test_a_repeated_key_gives_the_first_outcome_and_refuses_other_arguments(bot, x):
    first = bot.data("x_post_tweet", text="Hello", idempotency_key="k")
    assert bot.data("x_post_tweet", text="Hello", idempotency_key="k") == first
    assert bot.error("x_post_tweet", text="Other", idempotency_key="k")["code"] == "invalid_input"
    assert bot.error("x_post_tweet", text="Hello")["code"] == "duplicate_tweet"
    assert len(x.posts) == 1


def test_get_draft_settles_an_unknown_outcome(clock, bot, x):
    x.fail("POST", "/2/tweets", Drop(stored=True))
    result = bot.call("x_post_tweet", text="Hello")
    assert (result["error"]["code"], result["error"]["retryable"]) == ("outcome_unknown", False)
    clock.shift(60)
    draft = bot.data("get_draft", draft_id=result["data"]["draft_id"])
    assert (draft["state"], [draft["parts"][0]["tweet_id"]]) == ("published", [post.id for post in x.posts])


def test_a_delete_is_done_or_waits(bot, x):
    own = bot.data("x_post_tweet", text="Hello")["id"]
    assert bot.data("x_delete_tweet", tweet_id=own).items() >= {"deleted": True, "tweet_id": own}.items()
    assert set(bot.data("x_delete_tweet", tweet_id="20")) >= {
        "routed_to_approval",
        "request_id",
        "review_url",
    }


def test_a_dry_run_tells_of_length_cost_and_review(bot):
    expected = {
        "dry_run": True,
        "valid": True,
        "text": "日 https://example.com",
        "text_length": 26,
        "has_media": False,
        "media_count": 0,
        "media_ids": [],
        "estimated_cost_usd": 0.2,
        "policy_would_allow": True,
        "x_client_available": True,
        "requires_approval": False,
    }
    data = bot.data("x_post_tweet_dry_run", text=expected["text"])
    assert {key: data[key] for key in expected} == expected
    assert "$0.20" in data["warnings"][0]
    Account.objects.update(review_mode="all")
    data = bot.data("x_post_tweet_dry_run", text="Hello")
    assert (data["policy_would_allow"], data["requires_approval"]) == (False, True)


def test_a_thread_dry_run_needs_no_account(db):
    data = McpAgent(profile="api-readonly").data("x_post_thread_dry_run", tweets=["A", "B", "C"])
    assert (data["tweet_count"], data["x_client_available"], data["estimated_cost_usd"]) == (3, False, 0.045)
    assert [tweet["chain_action"] for tweet in data["tweets"]] == [
        "post_tweet",
        "reply_to_tweet(parent=tweet_0)",
        "reply_to_tweet(parent=tweet_1)",
    ]


def test_a_foreign_media_id_is_echoed_by_a_dry_run_and_refused_by_a_post(bot, x):
    data = bot.data("x_post_tweet_dry_run", text="", media_ids='["123"]')
    assert (data["media_ids"], data["has_media"], data["policy_would_allow"]) == (["123"], True, False)
    assert "123" in data["warnings"][0]
    with_poll = bot.error("x_post_tweet_dry_run", text="Tea?", media_ids=["123"], poll_options=["Yes", "No"])
    assert "poll and media" in with_poll["message"]
    assert bot.error("x_post_tweet", text="Hello", media_ids=["123"])["code"] == "invalid_media_id"
    assert x.requests == []
