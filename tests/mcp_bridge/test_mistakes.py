"""What agents get wrong, and what they are told."""

import base64

import pytest

from social.contract.errors import PostdeskError
from social.models import Draft
from social.workflow.drafts import storage
from tests.support import media_files
from tests.support.mcp import McpAgent


@pytest.fixture
def bot(account):
    return McpAgent(toolsets="all")


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("x_post_twet", "nearest is x_post_tweet."),
        ("create_tweet", "nearest is twitter_create_tweet."),
        ("getDraft", "nearest is get_draft."),
        ("delete_draft", "List the tools"),
        ("x_get_trends", "List the tools"),
    ],
)
def test_a_tool_is_suggested_only_if_it_is_near(bot, name, said):
    with pytest.raises(PostdeskError, match=said):
        bot.call(name)


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("x_post_tweet", {"colour": "red"}, "nothing was done. The arguments are: text,"),
        ("x_post_tweet", {"poll": ["a"]}, "`poll_options`, which takes a list"),
        ("x_post_tweet", {"reply_to": "1"}, "x_reply_to_tweet with `in_reply_to_id`"),
        ("x_post_tweet", {"tweets": ["a"]}, "use x_post_thread"),
        ("x_post_tweet", {"dry_run": True}, "x_post_tweet_dry_run"),
        ("x_reply_to_tweet", {"reply_to": "1"}, "nearest is `in_reply_to_id`"),
        ("x_quote_tweet", {"quote_tweet_id": "1"}, "nearest is `quoted_tweet_id`"),
        ("create_draft", {"inReplyToId": "1"}, "nearest is `reply_to`"),
        ("create_draft", {"media_ids": [["1"]]}, "`thread_media_ids`"),
        ("create_draft", {"thread_media_ids": ["1"]}, "one list of ids for each post"),
        ("create_draft", {"tweets": ["a", "b"], "media_ids": ["1"]}, '[["123"], []]'),
        ("x_post_thread", {"text": "a"}, "`tweets`, which takes a list"),
        ("x_post_thread", {"thread_media_ids": []}, "`media_ids`, which takes one list of ids for each"),
        ("x_post_thread", {"tweets": ["a"], "media_ids": ["1"]}, '[["123"], [], ["456"]]'),
        ("list_drafts", {"pagination_token": "1"}, "nearest is `cursor`"),
    ],
)
def test_another_spelling_gets_the_right_form(bot, tool, arguments, said):
    assert said in bot.error(tool, **arguments)["message"]


@pytest.mark.parametrize(
    ("tool", "name"),
    [
        ("create_draft", "reply_to"),
        ("twitter_create_tweet", "quote_tweet_id"),
        ("x_reply_to_tweet", "in_reply_to_id"),
        ("x_quote_tweet", "quoted_tweet_id"),
        ("x_delete_tweet", "tweet_id"),
        ("x_retweet", "tweet_id"),
    ],
)
def test_the_id_of_a_draft_is_not_taken_for_that_of_a_post(bot, x, tool, name):
    draft_id = bot.data("create_draft", text="First")["id"]
    text = {} if name == "tweet_id" else {"text": "Second"}
    assert "is the id of a draft" in bot.error(tool, **text, **{name: draft_id})["message"]
    assert x.requests == []


def test_an_old_post_can_still_be_named(bot):
    draft_id = bot.data("create_draft", text="First")["id"]
    for target in (f"https://x.com/old/status/{draft_id}", str(draft_id + 1000)):
        assert bot.data("create_draft", text="Second", reply_to=target)["state"] == "draft"
    error = bot.error("get_tweet_by_id", tweet_id=str(draft_id))
    assert (error["code"], "like a draft's id" in error["message"]) == ("not_found", True)


@pytest.mark.parametrize(
    ("tweets", "with_media", "with_poll"),
    [
        (["C", "Bé", "A"], [1], [2]),
        (["New", "A", "Bé", "C"], [2], [1]),
        (["Be\u0301", "C"], [0], []),
        (["A", "C"], [], [0]),
        (["A", "Edited", "C"], [1], [0]),
        (["New", "A", "Edited", "C"], [2], [1]),
        (["C", "Edited", "A"], [1], [2]),
        (["A", "New", "Bé", "Bé"], [2], [0]),
    ],
)
def test_media_and_polls_stay_with_their_texts(bot, tweets, with_media, with_poll):
    media_id = bot.data("x_upload_media", data_base64=base64.b64encode(media_files.png()).decode())[
        "media_id"
    ]
    first = {"tweets": ["A", "Bé", "C"], "thread_media_ids": [[], [media_id]], "poll_options": ["Yes", "No"]}
    bot.data("update_draft", draft_id=bot.data("create_draft", **first)["id"], tweets=tweets)
    parts = storage.load(Draft.objects.get()).parts
    assert [index for index, part in enumerate(parts) if part.media] == with_media
    assert [index for index, part in enumerate(parts) if part.poll] == with_poll
