"""What holds on every network, seen through the workflow and the tools."""

import re
from dataclasses import replace

import pytest

from social.contract.content import Content, PartContent, Poll
from social.contract.endpoints import POST_LOOKUP
from social.contract.errors import Code
from social.contract.faults import Fault, ProviderError
from social.contract.networks import Can
from social.contract.states import RequestState, State
from social.models import ActionRequest, Attempt, Charge, Draft, Result
from social.workflow.action_requests import requesting
from social.workflow.delivery import attempts, immediate
from social.workflow.drafts import display, forecasts, review, writing
from social.workflow.gateway import calls
from social.workflow.reads import queries
from social.workflow.results import fetching
from tests.support import media_files
from tests.support.drafts import fresh, later, refused, run_for, submitted
from tests.support.mcp import McpAgent
from tests.support.media import stored
from tests.support.worker import work


def read(actor, account, post_id):
    return calls.call(actor, account, POST_LOOKUP, lambda provider: provider.post(post_id)).items[0]


def ids_of(draft):
    return list(draft.parts.values_list("tweet_id", flat=True))


def test_a_thread_goes_out_once_and_in_order(stage, agent):
    draft = submitted(agent, stage.account, "First <&> é", "Second 😀")
    work()
    work()
    first, second = (read(agent, stage.account, post_id) for post_id in ids_of(draft))
    assert fresh(draft).state == State.PUBLISHED
    assert (first.text, first.reply_to) == ("First <&> é", "")
    assert (second.text, second.reply_to) == ("Second 😀", first.id)
    assert first.author_id == stage.account.x_user_id
    assert len(queries.own_posts(agent, stage.account, 10)) == 2


def test_a_post_whose_id_was_lost_is_found_and_not_sent_again(stage, agent, clock, monkeypatch):
    def lose(*_, **__):
        raise ProviderError(Fault.NO_ANSWER, "The answer was lost.")

    draft = submitted(agent, stage.account, "Only once")
    with monkeypatch.context() as patch:
        patch.setattr(attempts, "record_post", lose)
        work()
    waiting = fresh(draft)
    assert waiting.state != State.PUBLISHED
    assert stage.account.net.label in waiting.reason
    run_for(clock, 60)
    assert fresh(draft).state == State.PUBLISHED
    assert [post.id for post in queries.own_posts(agent, stage.account, 10)] == ids_of(draft)


def test_a_posts_link_names_it(stage, agent):
    net = stage.account.net
    (post_id,) = ids_of(immediate.post_now(agent, stage.account, Content.of("Hello")))
    assert net.is_post_id(post_id)
    link = net.link_to(post_id, stage.account.handle) or post_id
    reply = immediate.post_now(agent, stage.account, replace(Content.of("Again"), reply_to=link))
    assert (reply.state, reply.reply_to) == (State.PUBLISHED, post_id)


def test_a_reply_to_a_stranger_waits_for_review(stage, agent, reviewer):
    theirs = stage.stranger_posts(f"@{stage.account.handle} what do you think?")
    draft = submitted(agent, stage.account, "We agree", reply_to=theirs)
    work()
    assert fresh(draft).state == State.PENDING
    review.approve(reviewer, draft.pk)
    work()
    assert read(agent, stage.account, ids_of(draft)[0]).reply_to == theirs


def test_the_length_limit_is_the_accounts_and_splitting_keeps_to_it(stage, agent):
    account, limit = stage.account, stage.account.max_length
    assert immediate.post_now(agent, account, Content.of("a" * limit)).state == State.PUBLISHED
    with refused(Code.TWEET_TOO_LONG, f"{account.net.label} counts it as {limit + 1:,} of {limit:,}"):
        forecasts.dry_run(agent, account, Content.of("a" * (limit + 1)))
    pieces = display.split(account, "word " * (limit // 2), numbered=True)
    assert len(pieces) == 3
    assert max(forecasts.dry_run(agent, account, Content.of(*pieces)).lengths) > limit - 10


@pytest.mark.parametrize(
    ("feature", "content"),
    [
        (Can.POLL, Content((PartContent("Tea?", poll=Poll(("Yes", "No"))),))),
        (Can.CONTENT_WARNING, replace(Content.of("Tea"), content_warning="Food")),
        (Can.VISIBILITY, replace(Content.of("Tea"), visibility="unlisted")),
        (Can.LANGUAGE, replace(Content.of("Tee"), language="de")),
        (Can.PAID_PARTNERSHIP, replace(Content.of("Tea"), paid_partnership=True)),
    ],
    ids=lambda value: str(value) if isinstance(value, Can) else "",
)
def test_a_feature_is_sent_or_else_refused_while_writing(stage, agent, feature, content):
    account = stage.account
    if not account.net.can(feature):
        with refused(Code.INVALID_INPUT, "has no"):
            writing.create(agent, account, content)
        assert not Draft.objects.exists()
        return
    post = read(agent, account, ids_of(immediate.post_now(agent, account, content))[0])
    assert (post.has_poll, post.content_warning, post.visibility) == (
        feature is Can.POLL,
        content.content_warning,
        content.visibility,
    )


def test_one_image_can_stand_in_two_parts(stage, agent):
    image = stored(stage.account, media_files.png(), "A square")
    content = Content((PartContent("One", (image,)), PartContent("Two", (image,))))
    draft = immediate.post_now(agent, stage.account, content)
    assert [len(read(agent, stage.account, each).media_keys) for each in ids_of(draft)] == [1, 1]
    uploads = 1 if stage.account.net.can(Can.REUSABLE_UPLOADS) else 2
    assert stage.account.uploads.count() == uploads
    assert all(Attempt.objects.values_list("media_ids", flat=True))


def test_only_a_priced_network_costs_and_only_x_is_called_x(stage):
    bot, account = McpAgent(), stage.account
    text = "See https://example.com/tea $TEA $COFFEE"
    draft = bot.data("create_draft", text=text, account=account.handle, submit=True)
    work()
    assert draft["network"] == account.network
    assert bool(draft["estimated_cost_usd"]) == account.net.priced
    assert Charge.objects.filter(usd__gt=0).exists() == account.net.priced
    assert bool(re.search(r"\bX\b", " ".join(draft["warnings"]))) == (account.net.label == "X")


def test_an_agent_deletes_its_own_post_and_needs_a_reviewer_for_anothers(stage, author, reviewer):
    bot, handle = McpAgent(), stage.account.handle
    own = bot.data("create_draft", text="Mine", account=handle, submit=True)["id"]
    staffs = submitted(author, stage.account, "Not mine")
    work()
    (own_id,), (staffs_id,) = ids_of(Draft.objects.get(pk=own)), ids_of(staffs)
    assert bot.data("delete_post", tweet_id=own_id, account=handle)["deleted"]
    waiting = bot.data("delete_post", tweet_id=staffs_id, account=handle)
    assert [post.id for post in queries.own_posts(reviewer, stage.account, 10)] == [staffs_id]
    requesting.approve(reviewer, waiting["request_id"])
    work()
    assert queries.own_posts(reviewer, stage.account, 10) == ()
    assert staffs.parts.get().deleted_at


def test_a_repost_waits_for_review_and_can_be_undone(stage, reviewer):
    bot, theirs = McpAgent(toolsets="engage"), stage.stranger_posts("Worth sharing")

    def reposts():
        return read(reviewer, stage.account, theirs).metrics["retweet_count"]

    for undo, before, after in ((False, 0, 1), (True, 1, 0)):
        asked = bot.data("repost", tweet_id=theirs, undo=undo, account=stage.account.handle)
        work()
        assert reposts() == before
        requesting.approve(reviewer, asked["request_id"])
        work()
        assert ActionRequest.objects.get(pk=asked["request_id"]).state == RequestState.DONE
        assert reposts() == after


def test_mentions_and_results_are_read(stage, agent):
    account = stage.account
    theirs = stage.stranger_posts(f"Hello @{account.handle}")
    found = McpAgent().data("get_mentions", account=account.handle)["data"]
    assert theirs in [post["id"] for post in found]
    draft = immediate.post_now(agent, account, Content.of("Count me"))
    assert fetching.fetch_now(agent, account, later(days=-1), None).updated == 1
    assert Result.objects.get(part__draft=draft).fetched_at
