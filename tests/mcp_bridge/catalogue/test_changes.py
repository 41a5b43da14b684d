from decimal import Decimal

import pytest

from social.contract.catalogue.writes import WRITES
from social.contract.errors import Code, PostdeskError
from social.contract.policy import Action
from social.contract.prices import LIST_PRICES
from social.models import Account, ActionRequest, Charge, PolicyRule
from social.workflow.action_requests import requesting
from tests.support.fake_x import Drop
from tests.support.mcp import McpAgent
from tests.support.openapi import assert_valid_request
from tests.support.worker import take_tasks, work

each_change = pytest.mark.parametrize("row", WRITES, ids=lambda row: row.tool)


@each_change
def test_every_change_is_made_once_and_only_after_approval(row, x, scene, connected, bot, reviewer):
    Account.objects.update(review_mode="all")
    asked = bot.data(row.tool, **scene.arguments_for(row))
    assert bot.data(row.tool, **scene.arguments_for(row)) == asked
    work()
    assert (asked["routed_to_approval"], x.requests) == (True, [])

    stored = requesting.approve(reviewer, asked["request_id"])
    for task in take_tasks() * 2:
        task()
    work()
    (sent,) = x.requests
    assert (sent.method, sent.path, sent.json) == (row.endpoint.method, stored.path, stored.body)
    assert bot.data("get_request", request_id=stored.pk)["state"] == "done"
    charge = Charge.objects.get()
    assert (charge.usd, charge.agent_id) == (LIST_PRICES[row.endpoint.price][1], bot.row.pk)
    assert_valid_request(sent)


def test_in_standard_mode_only_bookmarks_go_straight_through(x, scene, connected, bot):
    results = {row.tool: bot.data(row.tool, **scene.arguments_for(row)) for row in WRITES}
    straight = {tool: result["bookmarked"] for tool, result in results.items() if "review_url" not in result}
    assert straight == {"x_bookmark_tweet": True, "x_unbookmark_tweet": False}
    assert len(x.requests) == 2


def test_hiding_and_unhiding_send_opposite_values(scene, connected, bot, reviewer):
    for tool, hidden in (("x_v2_tweets_hide_reply", True), ("x_v2_tweets_unhide_reply", False)):
        requesting.approve(reviewer, bot.data(tool, tweet_id=scene.reply.id)["request_id"])
        work()
        assert scene.reply.hidden is hidden


def test_the_reviewer_is_told_in_plain_words(scene, connected, bot):
    def summary(tool, **arguments):
        return ActionRequest.objects.get(pk=bot.data(tool, **arguments)["request_id"]).summary

    ann, reply = scene.ann.id, scene.reply.id
    assert summary("x_follow_user", target_user_id=ann) == f"Follow the user x.com/i/user/{ann} as @example"
    bot.data("get_tweet_by_id", tweet_id=reply)
    assert summary("x_v2_mutes_create", target_user_id=ann) == f"Mute @ann (user {ann}) for @example"
    assert summary("x_retweet", tweet_id=reply) == f"Repost post {reply} by @ann as @example"
    assert ActionRequest.objects.latest("pk").target_post_id == reply
    assert summary("x_v2_lists_create", name="{A}") == "Create a list for @example: name “{A}”, public"
    assert summary("x_v2_lists_update", list_id="5", description="", private=True) == (
        "Change the list x.com/i/lists/5 of @example: description “”, private"
    )


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("x_v2_lists_update", {"list_id": "5"}),
        ("x_v2_lists_create", {"name": "a" * 26}),
        ("x_v2_lists_create", {"name": "  "}),
        ("x_v2_lists_create", {"name": "Fans\u202e"}),
        ("x_follow_user", {"target_user_id": "@ann"}),
        ("x_unretweet", {"tweet_id": "../../tweets/1"}),
    ],
)
def test_a_bad_change_never_reaches_a_reviewer(tool, arguments, connected, bot):
    assert bot.error(tool, **arguments)["code"] == "invalid_input"
    assert not ActionRequest.objects.exists()


def test_a_rule_on_words_is_met_on_asking_and_again_on_approval(x, connected, bot, reviewer):
    asked = bot.data("x_v2_lists_create", name="Idiots")
    PolicyRule.objects.create(name="Be kind", effect="deny", words="idiots")
    assert bot.error("x_v2_lists_create", name="Others", description="idiots")["code"] == "policy_error"
    with pytest.raises(PostdeskError, match="Be kind") as caught:
        requesting.approve(reviewer, asked["request_id"])
    work()
    assert (caught.value.code, x.requests) == (Code.POLICY_ERROR, [])


def test_a_rule_can_let_one_kind_of_change_through(x, scene, connected, bot):
    PolicyRule.objects.create(name="Lists are fine", effect="allow", action=Action.LIST)
    created = bot.data("x_v2_lists_create", name="Press", private=True)
    assert x.lists[created["id"]].private


def test_a_change_whose_answer_is_lost_is_not_repeated(x, connected, bot, reviewer):
    x.fail("POST", "/2/lists", Drop(stored=True))
    request = requesting.approve(reviewer, bot.data("x_v2_lists_create", name="Press")["request_id"])
    work()
    assert bot.data("get_request", request_id=request.pk)["state"] == "unconfirmed"
    assert len(x.lists) == len(x.requests) == 1


def test_a_change_needs_the_write_profile_and_the_money(x, scene, connected, bot):
    reader = McpAgent("reader", profile="api-readonly", toolsets="all")
    assert reader.error("x_bookmark_tweet", tweet_id=scene.reply.id)["code"] == "permission_denied"
    Account.objects.update(monthly_budget=Decimal("0.001"))
    assert bot.error("x_bookmark_tweet", tweet_id=scene.reply.id)["code"] == "budget_exceeded"
    assert x.requests == []


def test_likes_are_refused_up_front_once_staff_have_named_a_self_serve_plan(x, scene, connected, bot):
    Account.objects.update(tier="Pay-per-use")
    assert "Enterprise" in bot.error("x_like_tweet", tweet_id=scene.reply.id)["message"]
    Account.objects.update(tier="Enterprise")
    assert bot.data("x_like_tweet", tweet_id=scene.reply.id)["routed_to_approval"]
