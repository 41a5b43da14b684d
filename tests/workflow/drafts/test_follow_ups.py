from decimal import Decimal

import pytest

from social.contract.content import Content
from social.workflow.action_requests import deleting, requesting
from social.workflow.delivery import holds, immediate
from social.workflow.drafts import review, scheduling, writing
from social.workflow.manage import pausing
from social.workflow.results import fetching
from tests.support.drafts import CREATE, alert_kinds, fresh, later, refused, run_for, submitted
from tests.support.fake_x import answers
from tests.support.mcp import McpAgent
from tests.support.staff import client_of
from tests.support.worker import work


@pytest.fixture
def post(clock, agent, account):
    return immediate.post_now(agent, account, Content.of("Mine")).parts.get()


@pytest.fixture
def reply(agent, account, post):
    return submitted(agent, account, "Reply", reply_to=post.tweet_id, when=later(hours=1))


@pytest.mark.parametrize("tool", ["x_delete_tweet", "twitter_delete_tweet"])
def test_a_delete_names_and_holds_the_follow_ups(agent, reviewer, account, post, reply, tool, clock, x):
    quote = submitted(agent, account, "Quote", quote_of=post.tweet_id, sensitive=True)
    other = submitted(agent, account, "Unrelated", when=later(hours=1))
    result = McpAgent(toolsets="all").data(tool, tweet_id=post.tweet_id)
    assert result["follow_up_draft_ids"] == [reply.pk, quote.pk]
    assert str(reply) in result["warnings"][0]
    run_for(clock, 4000)
    assert [fresh(each).state for each in (reply, quote, other)] == ["held", "pending", "published"]
    assert (len(x.calls(*CREATE)), alert_kinds().count("held")) == (2, 1)
    for verb, draft in ((scheduling.resume, reply), (review.approve, quote)):
        assert "was deleted" in fresh(draft).reason
        with refused("invalid_input", "was deleted"):
            verb(reviewer, draft.pk)
    writing.edit(agent, reply.pk, Content.of("On its own"))
    assert review.submit(agent, reply.pk).state == "scheduled"


def test_the_confirmation_and_the_review_card_say_so_first(make_agent, reviewer, account, post, reply):
    request = deleting.delete_post(make_agent("another"), account, post.tweet_id)
    for path in (f"/admin/social/draft/{post.draft_id}/change/", "/admin/review/"):
        assert f"{reply} is a follow-up" in client_of(reviewer).get(path).text
    assert fresh(reply).state == "scheduled"
    requesting.approve(reviewer, request.pk)
    work()
    assert fresh(reply).state == "held"


def test_the_rest_of_a_thread_is_held(agent, account, x):
    x.fail(*CREATE, answers.rate_limited(reset_in=600), after=1)
    thread = submitted(agent, account, "One", "Two")
    work()
    assert fresh(thread).state == "scheduled"
    deleting.delete_post(agent, account, x.posts[0].id)
    assert (fresh(thread).state, fresh(thread).hold_cause) == ("held", "deleted")


def test_a_post_found_deleted_holds_its_follow_up_past_a_pause(reviewer, account, post, reply, clock, x):
    holds.pause(reviewer, account.pk)
    run_for(clock, 3700)
    x.posts[0].deleted = True
    fetching.fetch_now(reviewer, account, later(days=-1), Decimal(1))
    assert pausing.resume(reviewer, account.pk) == 0
    assert (fresh(reply).state, fresh(reply).hold_cause) == ("held", "deleted")
