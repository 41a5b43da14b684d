"""Roundabout ways past a reviewer or a pause."""

import pytest

from social.contract.actors import Profile, system
from social.contract.content import Content
from social.models import Agent, Part, PolicyRule
from social.workflow.delivery import claims, immediate, sending
from social.workflow.drafts import review, scheduling, writing
from social.workflow.manage import configuration, pausing
from social.workflow.worker import tasks
from tests.support.drafts import (
    CREATE,
    configure,
    fresh,
    later,
    run_for,
    submitted,
    texts_on,
)
from tests.support.fake_x import Drop, answers
from tests.support.worker import work

pytestmark = pytest.mark.usefixtures("clock")

ALL_LOOKS = 200


def test_a_pause_by_staff_outlasts_new_keys(agent, reviewer, account, x, settings):
    x.new_keys(x.user)
    submitted(agent, account, "Hello")
    work()
    assert fresh(account).pause_cause == "credentials"
    pausing.pause_all(reviewer)
    for name, value in x.env().items():
        setattr(settings, name, value)
    tasks.beat()
    work()
    assert (texts_on(x), bool(fresh(account).paused_at)) == ([], True)


def test_a_wait_does_not_carry_an_unreviewed_post_into_forbidden_hours(agent, account, x, clock):
    PolicyRule.objects.create(name="Quiet", effect="deny", from_hour=22, until_hour=6)
    x.fail(*CREATE, answers.daily_limited(reset_in=14 * 3600))  # from 12:00 until 02:00
    submitted(agent, account, "Hello")
    run_for(clock, 15 * 3600)
    assert texts_on(x) == []


def test_a_draft_that_was_being_sent_when_its_agent_was_disabled_does_not_go_out_hours_later(
    agent, administrator, account, x, clock
):
    x.fail(*CREATE, answers.daily_limited(reset_in=5 * 3600))
    draft = submitted(agent, account, "Hello")
    claim = claims.take(system("worker"), account.pk, draft.pk)
    row = Agent.objects.get(pk=agent.id)
    row.disabled = True
    configuration.save(administrator, row, ["disabled"])
    sending.send(claim)
    run_for(clock, 6 * 3600)
    assert (texts_on(x), fresh(draft).state) == ([], "pending")


def test_the_rest_of_an_unconfirmed_thread_waits_once_its_agent_is_disabled(
    agent, administrator, account, x, clock
):
    x.fail(*CREATE, Drop(stored=True))
    submitted(agent, account, "One", "Two")
    work()
    row = Agent.objects.get(pk=agent.id)
    row.disabled = True
    configuration.save(administrator, row, ["disabled"])
    run_for(clock, ALL_LOOKS)
    assert texts_on(x) == ["One"]


def test_rejected_words_still_wait_after_their_draft_was_edited(agent, account, reviewer, x):
    draft = submitted(agent, account, "Hello", sensitive=True)
    review.reject(reviewer, draft.pk)
    writing.edit(agent, draft.pk, Content.of("Something else"))
    assert (immediate.post_now(agent, account, Content.of("Hello")).state, texts_on(x)) == ("pending", [])


def test_a_reviewer_cannot_move_their_own_post_past_a_rule_that_needs_a_second_person(
    reviewer, account, x, clock
):
    configure(account, second_person=True)
    PolicyRule.objects.create(name="Nights", effect="review", from_hour=22, until_hour=6)
    draft = submitted(reviewer, account, "Hello", when=later(hours=1))
    assert (draft.state, draft.reviewed) == ("scheduled", False)
    assert scheduling.schedule(reviewer, draft.pk, later(hours=11)).state == "pending"


def test_a_reviewer_cannot_resume_their_own_unreviewed_post_where_a_second_person_is_needed(
    reviewer, account, x
):
    x.fail(*CREATE, answers.NOT_PERMITTED)
    draft = submitted(reviewer, account, "Hello")
    work()
    configure(account, second_person=True, review_mode="all")
    assert scheduling.resume(reviewer, draft.pk).state == "pending"


def test_approving_again_sends_what_failed_the_check_of_its_approval(agent, reviewer, account, x):
    draft = submitted(agent, account, "Hello")
    Part.objects.update(text="Hello, mended")
    work()
    assert "approve it again" in fresh(draft).reason
    review.approve(reviewer, draft.pk)
    work()
    assert texts_on(x) == ["Hello, mended"]


def test_what_an_always_reviewed_agent_wrote_into_anothers_draft_waits(agent, make_agent, account):
    draft = writing.create(agent, account, Content.of("Hello"))
    writing.edit(make_agent("new", Profile.ADMIN, always_review=True), draft.pk, Content.of("Its own words"))
    assert review.submit(agent, draft.pk).state == "pending"
