from decimal import Decimal

import pytest

from social.contract.actors import system
from social.contract.catalogue.reads import READS
from social.contract.catalogue.rows import Shape
from social.contract.content import Content, PartContent
from social.contract.policy import Effect
from social.contract.prices import LIST_PRICES
from social.models import Account, AuditLog, Charge, SeenPost
from social.workflow.drafts import preflight
from social.workflow.reads import queries, seen_posts
from tests.support.fake_x import Answer, answers
from tests.support.mcp import McpAgent
from tests.support.openapi import assert_valid_request

each_read = pytest.mark.parametrize("row", READS, ids=lambda row: row.tool)


def spent():
    return sum(Charge.objects.values_list("usd", flat=True))


@each_read
def test_every_read_finds_its_items_in_either_vocabulary_and_pays_for_them(row, x, scene, connected, bot):
    result = bot.data(row.tool, **scene.arguments_for(row))
    items = [result] if row.single else result["data"]
    assert items
    authors = {item["author_id"] for item in items} if "expansions" in x.requests[0].query else set()
    for_items = LIST_PRICES[row.endpoint.price][1] * (1 if row.shape is Shape.COUNT else len(items))
    assert spent() == for_items + Decimal("0.01") * len(authors)
    assert AuditLog.objects.get(action=row.tool).cost == spent()
    assert len(x.calls("GET", row.endpoint.path)) == len(x.requests) == 1
    x.vocabulary = "post"
    assert bot.data(row.tool, **scene.arguments_for(row)) == result


@each_read
def test_every_read_sends_what_x_describes(row, x, scene, connected, bot):
    optional = {"since_id": "1", "max_results": 11, "state": "live", "pagination_token": "7140dibdnow9c7bt1"}
    given = {each.name: optional[each.name] for each in row.parameters if each.name in optional}
    bot.data(row.tool, **scene.arguments_for(row), **given)
    (request,) = x.requests
    assert {str(value) for value in given.values()} <= set(request.query.values())
    assert_valid_request(request)


def test_a_post_comes_whole_with_links_expanded_and_nothing_hidden(x, scene, connected, bot):
    text = "Q&A\u200b at https://example.com/a?b=c " + "long " * 80 + "end"
    post = x.add_post(scene.ann, text, reply_to=scene.own_post.id, public_metrics={"like_count": 3})
    scene.ann.description = "bio\U000e0041"
    found = bot.data("get_tweet_by_id", tweet_id=f"https://x.com/someone/status/{post.id}?s=20")
    assert found["text"].endswith(text.replace("\u200b", ""))
    assert (found["author_username"], found["in_reply_to_id"]) == ("ann", scene.own_post.id)
    assert (found["url"], found["public_metrics"]["like_count"]) == (f"https://x.com/ann/status/{post.id}", 3)
    assert bot.data("x_get_user_by_username", username="@ann")["description"] == "bio"


def test_pages_hold_what_was_asked_and_lead_on(x, scene, connected, bot):
    ids = [x.add_post(scene.ann, f"Note {number}").id for number in range(6)]
    first = bot.data("x_get_user_tweets", user_id=scene.ann.id, max_results=5)
    token = first["meta"]["next_token"]
    last = bot.data("x_get_user_tweets", user_id=scene.ann.id, max_results=5, pagination_token=token)
    assert [post["id"] for post in first["data"] + last["data"]] == [*ids[::-1], scene.reply.id]
    assert last["meta"] == {"result_count": 2, "next_token": None}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("x_search_tweets", {"query": "a", "max_results": 9}),
        ("x_search_tweets", {"query": " "}),
        ("x_get_user_mentions", {"max_results": 4}),
        ("x_get_followers", {"max_results": 101}),
        ("x_get_user_tweets", {"user_id": "ann"}),
        ("x_get_user_by_username", {"username": "a/../me"}),
        ("x_v2_tweets_lookup", {"ids": []}),
        ("x_v2_lists_get", {"list_id": "1/members"}),
        ("x_v2_spaces_get", {"space_id": ""}),
    ],
)
def test_bad_arguments_are_refused_before_any_call(tool, arguments, x, connected, bot):
    assert bot.error(tool, **arguments)["code"] == "invalid_input"
    assert (x.requests, spent()) == ([], 0)


@pytest.mark.parametrize("tool", ["x_get_user_mentions", "x_get_followers", "x_v2_lists_owned"])
def test_an_empty_page_is_an_empty_list_and_free(tool, connected, bot):
    assert bot.data(tool) == {
        "data": [],
        "includes": {"users": []},
        "meta": {"result_count": 0, "next_token": None},
    }
    assert spent() == 0


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("get_tweet_by_id", {"tweet_id": "20"}),
        ("x_v2_tweets_lookup", {"ids": ["20", "21"]}),
        ("x_get_users_by_ids", {"user_ids": ["20"]}),
        ("x_v2_lists_get", {"list_id": "https://x.com/i/lists/20"}),
        ("x_v2_spaces_lookup", {"ids": ["1abc"]}),
    ],
)
def test_an_answer_of_only_errors_is_not_found_and_free(tool, arguments, connected, bot):
    assert (bot.error(tool, **arguments)["code"], spent()) == ("not_found", 0)


def test_partial_errors_are_kept(scene, connected, bot):
    for tool, known in (("x_v2_tweets_lookup", scene.reply.id), ("x_v2_spaces_lookup", scene.space.id)):
        result = bot.data(tool, ids=[known, "20"])
        assert [item["id"] for item in result["data"]] == [known]
        assert [(miss["resource_id"], miss["not_found"]) for miss in result["errors"]] == [("20", True)]


def test_a_garbled_answer_is_an_error_not_a_crash(x, connected, bot):
    x.fail("GET", "/2/lists/{id}", Answer(200, {"data": "?", "meta": 3}))
    assert bot.error("x_v2_lists_get", list_id="1")["code"] == "not_found"


def test_a_read_must_fit_the_budget_at_its_page_size(x, scene, connected, bot):
    Account.objects.update(monthly_budget=Decimal("0.12"))
    assert bot.error("x_get_user_mentions", max_results=10)["code"] == "budget_exceeded"
    assert x.requests == []
    assert bot.data("x_get_user_mentions", max_results=8)["meta"]["result_count"] == 1
    assert spent() == Decimal("0.015")


@pytest.mark.parametrize(
    ("owns_app", "tool", "whose", "each"),
    [
        (True, "x_get_user_tweets", "own", "0.001"),
        (True, "x_get_user_tweets", "ann", "0.005"),
        (False, "x_get_user_tweets", "own", "0.005"),
        (True, "x_get_user_by_id", "own", "0.010"),
    ],
)
def test_only_the_app_owners_own_reads_are_cheaper(owns_app, tool, whose, each, x, scene, connected, bot):
    Account.objects.update(owns_app=owns_app)
    result = bot.data(tool, user_id=x.user.id if whose == "own" else scene.ann.id)
    assert spent() == Decimal(each) * len(result.get("data", [result]))


def test_a_failed_read_is_free_and_on_record(x, connected, bot):
    x.fail("GET", "/2/tweets/search/recent", answers.rate_limited(60))
    error = bot.error("x_search_tweets", query="a")
    assert (error["code"], error["retryable"], spent()) == ("rate_limited", True, 0)
    assert AuditLog.objects.get(action="x_search_tweets").error_code == "rate_limited"


def test_the_readonly_profile_has_just_what_the_app_only_token_can_read(x, scene, app_only):
    reader = McpAgent(profile="readonly", toolsets="all")
    public = [row for row in READS if row.tool in reader.tool_names()]
    assert {"x_get_me", "x_get_bookmarks", "x_v2_mutes_list"}.isdisjoint(reader.tool_names())
    assert len(public) == len(reader.tool_names()) - 1 > 20
    for row in public:
        whose = {"user_id": x.user.id} if any(each.name == "user_id" for each in row.parameters) else {}
        assert reader.data(row.tool, **scene.arguments_for(row) | whose)
    assert {request.auth for request in x.requests} == {"app"}
    assert "user_id" in reader.error("x_get_user_mentions")["message"]
    assert reader.error("x_get_me")["code"] == "permission_denied"


def test_the_readonly_profile_is_not_shown_private_lists(x, scene, connected, bot):
    secret = x.add_list(x.user, "Targets", private=True)
    reader = McpAgent("reader", profile="readonly", toolsets="lists")
    assert [each["name"] for each in reader.data("x_v2_lists_owned")["data"]] == ["Friends"]
    assert reader.error("x_v2_lists_get", list_id=secret.id)["code"] == "permission_denied"
    assert bot.data("x_v2_lists_get", list_id=secret.id)["name"] == "Targets"


@pytest.mark.parametrize("part", ["members", "tweets", "followers"])
def test_the_readonly_profile_cannot_look_into_a_private_list(x, scene, connected, part):
    secret = x.add_list(x.user, "Targets", private=True)
    reader = McpAgent("reader", profile="readonly", toolsets="lists")
    assert reader.error(f"x_v2_lists_{part}", list_id=secret.id)["code"] == "permission_denied"
    assert x.calls("GET", f"/2/lists/{{id}}/{part}") == []
    assert reader.data(f"x_v2_lists_{part}", list_id=scene.list.id)["data"]


def test_the_times_of_lists_and_counts_are_given_in_local_time_too(scene, connected, bot):
    Account.objects.update(time_zone="Asia/Tokyo")
    found = bot.data("x_v2_lists_get", list_id=scene.list.id)
    bucket = bot.data("x_v2_tweets_counts_recent", query="launch")["data"][0]
    for item, name in ((found, "created_at"), (bucket, "start"), (bucket, "end")):
        assert (item[name][-1], item[f"{name}_local"][-6:]) == ("Z", "+09:00")


def test_what_the_app_only_token_reads_shows_in_the_spend(scene, app_only, bot):
    bot.data("get_tweet_by_id", tweet_id=scene.reply.id)
    assert bot.data("get_spend")["spent_usd"] == float(spent()) > 0


def test_the_read_toolset_works_in_the_sandbox_and_says_so(sandbox, bot):
    answer = bot.call("x_get_user_mentions")
    (mention,) = answer["data"]["data"]
    assert answer["meta"]["sandbox"] is True
    assert "url" not in mention
    assert bot.data("get_tweet_by_id", tweet_id=mention["id"]) == mention
    assert bot.data("x_get_user_tweets", user_id=mention["author_id"])["data"][0]["id"] == mention["id"]
    assert bot.data("x_get_me")["username"] == "sandbox"
    assert SeenPost.objects.get().sandbox


def effect_of_replying(account, post_id):
    content = Content((PartContent("More"),), reply_to=post_id)
    return preflight.check(system("tests"), account, content).verdict.effect


def test_a_read_confirms_which_posts_are_the_accounts_own(x, scene, connected, bot):
    repost = x.add_post(x.user, "RT @ann: Great launch", repost_of=scene.reply.id)
    assert effect_of_replying(connected, scene.own_post.id) is Effect.REVIEW
    bot.data("x_v2_tweets_lookup", ids=[scene.own_post.id, scene.reply.id, repost.id])
    assert effect_of_replying(connected, scene.own_post.id) is Effect.ALLOW
    assert effect_of_replying(connected, scene.reply.id) is Effect.REVIEW
    assert effect_of_replying(connected, repost.id) is Effect.REVIEW


def test_the_flat_read_of_own_posts_confirms_them_too(scene, connected, bot):
    bot.data("twitter_get_user_tweets")
    assert effect_of_replying(connected, scene.own_post.id) is Effect.ALLOW


def test_a_reviewer_can_fetch_a_post_and_a_later_read_keeps_its_handle(scene, connected, reviewer, bot):
    seen = queries.fetch_post(reviewer, connected, scene.reply.id)
    assert (seen.author_handle, seen.text) == ("ann", "@example Great launch")
    bot.data("x_v2_tweets_lookup", ids=[scene.reply.id])
    assert SeenPost.objects.get().author_handle == "ann"


def test_other_peoples_posts_are_forgotten_after_a_day(clock, scene, connected, bot):
    bot.data("x_search_tweets", query="launch")
    clock.shift(23 * 3600)
    assert seen_posts.forget_old_posts() == 0
    clock.shift(2 * 3600)
    assert seen_posts.forget_old_posts() == 1
    assert SeenPost.objects.get().post_id == scene.own_post.id
