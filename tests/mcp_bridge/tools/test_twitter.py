import json

import pytest

from social.models import Account, AuditLog, Draft
from tests.support.fake_x import Drop
from tests.support.mcp import McpAgent


@pytest.fixture
def bot(account):
    return McpAgent()


def test_creating_is_a_dry_run_by_default_and_leaves_only_a_journal_line(bot, x, settings):
    result = bot.data("twitter_create_tweet", text="One\r\nTwo")
    assert (result["status"], result["tweet_id"], result["tweet_url"]) == ("dry_run", None, None)
    assert result["text"] == "One\nTwo"
    [file] = settings.POSTDESK_JOURNAL_DIR.iterdir()
    line = json.loads(file.read_text())
    assert (line["action"], line["parameters"]["dry_run"]) == ("twitter_create_tweet", True)
    assert (x.requests, AuditLog.objects.filter(actor="agent:writer").count()) == ([], 0)


@pytest.mark.parametrize(
    ("wrong", "code"), [({"text": "a" * 281}, "tweet_too_long"), ({"text": "Hi", "to": 1}, "invalid_input")]
)
def test_a_dry_run_that_fails_has_its_journal_line_too(bot, settings, wrong, code):
    bot.error("twitter_create_tweet", reply_to="20", **wrong)
    [file] = settings.POSTDESK_JOURNAL_DIR.iterdir()
    line = json.loads(file.read_text())
    assert (line["result"]["status"], line["result"]["error_code"]) == ("error", code)
    assert (line["parameters"]["dry_run"], line["parameters"]["is_reply"]) == (True, True)
    assert not AuditLog.objects.filter(actor="agent:writer").exists()


def test_a_post_is_sent_with_only_the_options_that_were_set(bot, x):
    result = bot.data("twitter_create_tweet", text="Tea?", poll_options='["Yes", "No"]', dry_run="false")
    [post] = x.posts
    assert post.body == {"text": "Tea?", "poll": {"options": ["Yes", "No"], "duration_minutes": 1440}}
    assert (result["status"], result["tweet_id"], result["text"]) == ("success", post.id, "Tea?")
    assert result["tweet_url"] == f"https://x.com/{x.user.username}/status/{post.id}"


def test_a_reply_to_a_stranger_waits(bot, x):
    result = bot.data("twitter_create_tweet", text="Hi", reply_to="https://x.com/a/status/20", dry_run=False)
    assert (result["status"], result["tweet_id"], x.posts) == ("pending_approval", None, [])
    assert Draft.objects.get(pk=result["draft_id"]).reply_to == "20"


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"text": "a" * 281}, "TEXT_TOO_LONG"),
        ({"text": " "}, "INVALID_INPUT"),
        ({"text": "Hi", "poll_options": ["Only"]}, "INVALID_INPUT"),
        ({"text": "Hi", "poll_duration_minutes": 60}, "INVALID_INPUT"),
        ({"text": "Hi", "quote_tweet_id": "12o45"}, "INVALID_INPUT"),
    ],
)
@pytest.mark.parametrize("dry_run", [True, False])
def test_invalid_content_is_an_error_in_a_dry_run_too(bot, x, arguments, code, dry_run):
    assert bot.error("twitter_create_tweet", **arguments, dry_run=dry_run)["error_code"] == code
    assert x.requests == []


def test_a_lost_answer_is_an_unknown_outcome_that_names_the_draft(bot, x):
    x.fail("POST", "/2/tweets", Drop(stored=True))
    error = bot.error("twitter_create_tweet", text="Hello", dry_run=False)
    assert (error["error_code"], error["draft_id"]) == ("OUTCOME_UNKNOWN", Draft.objects.get().pk)


def test_with_no_account_the_error_says_how_to_get_one(db):
    error = McpAgent().error("twitter_create_tweet", text="Hello", dry_run=False)
    assert error["error_code"] == "INVALID_CREDENTIALS"
    assert "TWITTER_API_KEY" in error["message"]


def test_keys_from_before_write_access_must_be_regenerated(bot, x):
    x.user.access_level = "read"
    Account.objects.update(access_level="")
    error = bot.error("twitter_create_tweet", text="Hello", dry_run=False)
    assert error["error_code"] == "PERMISSION_DENIED"
    assert "regenerate" in error["message"].lower()


def test_an_agent_deletes_its_own_post_and_may_ask_twice(bot, x):
    url = bot.data("twitter_create_tweet", text="Hello", dry_run=False)["tweet_url"]
    assert [bot.data("twitter_delete_tweet", tweet_id=url)["deleted"] for _ in range(2)] == [True, True]
    assert len(x.calls("DELETE", "/2/tweets/{id}")) == 1


def test_any_other_delete_waits(bot, x):
    post = x.add_post(x.user, "By a person")
    result = bot.data("twitter_delete_tweet", tweet_id=post.id)
    assert (result["status"], result["deleted"], post.deleted) == ("pending_approval", False, False)
    assert bot.data("get_request", request_id=result["request_id"])["state"] == "pending"


def test_own_posts_come_with_their_metrics_and_are_charged_by_the_post(bot, x, account):
    assert bot.data("twitter_get_user_tweets")["tweets"] == []
    post = x.add_post(x.user, "Fish & chips")
    x.add_post(x.user, "A reply", reply_to=post.id)
    result = bot.data("twitter_get_user_tweets", exclude=["replies"], max_results=5)
    [tweet] = result["tweets"]
    assert (result["count"], tweet["id"], tweet["text"]) == (1, post.id, "Fish & chips")
    assert tweet["created_at"].endswith("Z")
    assert {"retweet_count", "reply_count", "like_count", "quote_count"} <= set(tweet["public_metrics"])
    assert float(sum(charge.usd for charge in account.charges.all())) == 0.005


def test_the_profile_is_read_from_x(bot, x):
    user = bot.data("twitter_get_user_info")["user"]
    assert (user["id"], user["username"], user["name"]) == (x.user.id, x.user.username, x.user.name)
    assert {"followers_count", "following_count", "tweet_count", "listed_count"} <= set(
        user["public_metrics"]
    )


def test_the_timeline_is_read_without_characters_that_hide_words(bot, x):
    x.add_post(x.user, "Plain\U000e0041 words")
    assert bot.data("twitter_get_user_tweets")["tweets"][0]["text"] == "Plain words"


def test_a_dry_run_names_the_keys_that_are_missing(db, settings):
    settings.TWITTER_API_KEY = "only this one"
    [warning] = McpAgent().data("twitter_create_tweet", text="Hello")["warnings"]
    assert "Also set TWITTER_API_SECRET" in warning
