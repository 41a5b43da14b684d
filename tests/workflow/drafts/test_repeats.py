"""Roundabout ways to the same post twice."""

from contextlib import suppress

import pytest

from social.contract.actors import Profile
from social.contract.content import Content
from social.contract.errors import PostdeskError
from social.models import Draft
from social.workflow.delivery import immediate
from social.workflow.drafts import review, scheduling, writing
from tests.support.drafts import (
    CREATE,
    refused,
    run_for,
    texts_on,
)
from tests.support.fake_x import Drop, Late, answers
from tests.support.worker import work

pytestmark = pytest.mark.usefixtures("clock")

ALL_LOOKS = 200


def test_a_failed_post_whose_retry_went_out_cannot_be_resumed(agent, account, x, clock):
    x.accept_duplicates = True
    x.fail(*CREATE, answers.rate_limited(reset_in=60))
    with refused("rate_limited") as caught:
        immediate.post_now(agent, account, Content.of("Hello"), idempotency_key="k")
    clock.shift(61)
    immediate.post_now(agent, account, Content.of("Hello"), idempotency_key="k")
    clock.shift(11 * 60)
    with suppress(PostdeskError):
        scheduling.resume(agent, caught.value.data["draft_id"])
    work()
    assert texts_on(x) == ["Hello"]


@pytest.fixture
def cancelled_in_doubt(agent, account, reviewer, x, clock):
    x.accept_duplicates = True
    x.fail(*CREATE, Late(1000, then=Drop()))
    with refused("outcome_unknown"):
        immediate.post_now(agent, account, Content.of("Hello"), idempotency_key="k")
    run_for(clock, ALL_LOOKS)
    return review.cancel(reviewer, Draft.objects.get().pk)


def test_no_agent_approves_a_copy_of_what_staff_turned_down(
    cancelled_in_doubt, agent, make_agent, account, x
):
    again = immediate.post_now(agent, account, Content.of("Hello"))
    assert again.state == "pending"
    with suppress(PostdeskError):
        review.approve(make_agent("editor", Profile.ADMIN), again.pk)
    work()
    assert texts_on(x) == ["Hello"]


def test_a_key_never_says_nothing_was_posted_of_a_post_that_may_be_live(cancelled_in_doubt, agent, account):
    with pytest.raises(PostdeskError) as caught:
        immediate.post_now(agent, account, Content.of("Hello"), idempotency_key="k")
    assert "Nothing was posted" not in caught.value.message


@pytest.mark.parametrize("second", ["Two", "Two, mended"])
def test_a_half_posted_thread_is_still_a_repeat_while_it_is_being_edited(agent, account, x, second):
    x.accept_duplicates = True
    x.fail(*CREATE, answers.NOT_PERMITTED, after=1)
    with refused("thread_partial_failure"):
        immediate.post_now(agent, account, Content.of("One", "Two"))
    writing.edit(agent, Draft.objects.get().pk, Content.of("One", second), reopen=True)
    with suppress(PostdeskError):
        immediate.post_now(agent, account, Content.of("One", second))
    assert texts_on(x) == ["One"]
