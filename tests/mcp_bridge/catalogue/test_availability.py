"""Every tool that `get_capabilities` calls available works, and every other fails with the reason given."""

import base64

import pytest

from mcp_bridge import registry
from social.contract.states import RequestState
from social.models import Account, ActionRequest
from social.workflow.action_requests import requesting
from tests.mcp_bridge.catalogue.rehearsal import NEEDS_A_RECORD, Rehearsal
from tests.support.fake_x import DEFAULT_SCOPES
from tests.support.mcp import failed
from tests.support.media_files import png
from tests.support.oauth import connect
from tests.support.scene import ALL_SCOPES
from tests.support.worker import work

READ_SCOPES = ["tweet.read", "users.read", "offline.access"]


@pytest.fixture
def rehearse(x, scene, bot, reviewer, settings):
    """Calls every tool, approves what waits, and returns the names of the tools that were unavailable."""
    settings.POSTDESK_ALLOW_PRIVATE_URLS = True

    def run(account):
        entries = bot.data("get_capabilities")["direct_tools"]["tools"]
        assert x.requests == []
        assert [entry["name"] for entry in entries] == bot.tool_names()
        rehearsal = Rehearsal(x, scene, account)
        for entry in sorted(entries, key=lambda entry: entry["name"] == "x_v2_lists_delete"):
            tool = registry.tools_by_name()[entry["name"]]
            if account is None and any(
                each.required and each.name in NEEDS_A_RECORD for each in tool.arguments
            ):
                continue  # with no account there is no draft to name
            result = bot.call(tool.name, **rehearsal.arguments(tool))
            assert failed(result) != entry["available"], (entry, result)
            if not entry["available"]:
                assert result.get("error", result)["message"] == entry["reason"], tool.name
            elif (request_id := result.get("data", result).get("request_id")) and tool.toolset != "raw":
                carry_out(request_id)
        return {entry["name"] for entry in entries if not entry["available"]}

    def carry_out(request_id):
        request = ActionRequest.objects.get(pk=request_id)
        if request.state == RequestState.PENDING:
            requesting.approve(reviewer, request_id)
            work()
            request.refresh_from_db()
        assert request.state == RequestState.DONE, (request.summary, request.reason)

    return run


def test_with_every_scope_everything_works(x, rehearse):
    assert rehearse(connect(x, ALL_SCOPES)) == set()


@pytest.mark.parametrize(
    ("scopes", "off", "on"),
    [
        (
            DEFAULT_SCOPES,
            {"x_bookmark_tweet", "x_v2_lists_get"},
            {"x_post_tweet", "x_upload_media", "x_retweet"},
        ),
        (
            READ_SCOPES,
            {"x_post_tweet", "x_upload_media", "submit_draft"},
            {"x_search_tweets", "create_draft"},
        ),
        (
            [*READ_SCOPES, "list.write", "like.read"],
            {"x_v2_lists_create", "x_like_tweet"},
            {"x_v2_lists_pin"},
        ),
    ],
)
def test_with_some_scopes(scopes, off, on, x, rehearse):
    unavailable = rehearse(connect(x, scopes))
    assert off <= unavailable
    assert on.isdisjoint(unavailable)


def test_with_oauth1_keys(account, rehearse):
    spaces = {tool.name for tool in registry.all_tools() if tool.toolset == "spaces"}
    assert rehearse(account) == {
        "x_bookmark_tweet",
        "x_unbookmark_tweet",
        "x_v2_tweets_counts_recent",
        *spaces,
    }


def test_with_read_only_keys_and_the_app_token_to_borrow(x, account, bot, settings, rehearse):
    bot.data("x_upload_media", data_base64=base64.b64encode(png(2)).decode())  # for x_get_media_status
    x.requests.clear()
    settings.TWITTER_BEARER_TOKEN = x.app_token
    x.user.access_level = account.access_level = "read"
    account.save()
    unavailable = rehearse(account)
    assert {"x_post_tweet", "x_retweet", "x_post", "x_v2_spaces_buyers"} <= unavailable
    assert {"x_v2_spaces_get", "x_get_me"}.isdisjoint(unavailable)


def test_on_a_self_serve_plan(x, rehearse):
    x.self_serve = True
    account = connect(x, ALL_SCOPES)
    Account.objects.update(tier="Pay-per-use")
    assert rehearse(account) == {"x_like_tweet", "x_unlike_tweet", "x_follow_user", "x_unfollow_user"}


def test_with_the_app_token_alone(app_only, rehearse):
    unavailable = rehearse(None)
    assert {"x_post_tweet", "create_draft", "x_get_me"} <= unavailable
    assert {"x_search_tweets", "x_get", "x_post_tweet_dry_run"}.isdisjoint(unavailable)


def test_with_nothing_set_up(rehearse):
    assert {"x_search_tweets", "x_post_tweet"} <= rehearse(None)


def test_in_the_sandbox(x, sandbox, rehearse):
    unavailable = rehearse(sandbox)
    on_request = {"engage", "tweets", "users", "lists", "mutes", "blocks", "spaces", "raw"}
    lacking = {tool.name for tool in registry.all_tools() if tool.toolset in on_request}
    assert unavailable == lacking - {"x_v2_tweets_lookup", "repost"}
    assert [request.path for request in x.requests] == ["/picture.png"]
