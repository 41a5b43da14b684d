import pytest

from social import api
from social.models import Agent, PolicyRule
from social.workflow.action_requests import deleting, reposting, requesting
from social.workflow.delivery import holds
from social.workflow.drafts import describing, review
from social.workflow.manage import pausing
from tests.support.drafts import CREATE, configure, fresh, later, refused, submitted
from tests.support.fake_x import answers
from tests.support.follow_ups import REPOST, minutes_between, two_workers
from tests.workflow.restore.test_timeline_check import restore


@pytest.fixture
def planned(agent, account, clock):
    draft = submitted(agent, account, "First", "Last", repost_after_minutes=120)
    two_workers(clock)
    return draft.reposts.get()


def test_the_first_post_is_reposted_once_at_its_time(planned, reviewer, account, clock, x):
    holds.pause(reviewer, account.pk)
    pausing.resume(reviewer, account.pk)  # which wakes every approved request
    two_workers(clock, 119)
    assert (fresh(planned).state, x.calls(*REPOST)) == ("approved", [])
    two_workers(clock, 600)
    assert [call.json for call in x.calls(*REPOST)] == [{"tweet_id": x.posts[0].id}]
    assert minutes_between(x.posts[0].created_at, fresh(planned).updated_at) == 120
    described = describing.describe(fresh(planned.draft))
    assert (described["repost"]["state"], described["estimated_cost_usd"]) == ("done", 0.045)


def test_the_drafts_approval_covers_it_and_adding_it_needs_another(agent, reviewer, account, clock, x):
    configure(account, review_mode="all")
    draft = review.approve(reviewer, submitted(agent, account, "First", when=later(hours=1)).pk)
    api.set_terms(agent, draft.pk, repost_after_minutes=5)
    assert review.submit(agent, draft.pk).state == "pending"
    review.approve(reviewer, draft.pk)
    two_workers(clock, 70)
    assert (draft.reposts.get().state, draft.reposts.get().approved_by) == ("done", reviewer.label)


def test_removing_unsent_parts_does_not_approve_a_repost(agent, account, clock, x):
    x.fail(*CREATE, answers.forbidden("No"), after=1)
    draft = submitted(agent, account, "First", "Last")
    two_workers(clock)
    api.set_terms(agent, draft.pk, repost_after_minutes=5)
    assert api.edit(agent, draft.pk, "First").state == "published"
    two_workers(clock, 10)
    assert (draft.reposts.get().state, x.calls(*REPOST)) == ("pending", [])


def test_a_rule_on_reposts_judges_the_draft_but_lets_no_post_through(agent, account):
    rule = PolicyRule.objects.create(name="Reposts", effect="deny", action="repost")
    with refused("policy_error", "Reposts"):
        submitted(agent, account, "One", repost_after_minutes=5)
    PolicyRule.objects.filter(pk=rule.pk).update(effect="review")
    assert submitted(agent, account, "Two", repost_after_minutes=5).state == "pending"
    PolicyRule.objects.filter(pk=rule.pk).update(effect="allow")
    assert submitted(agent, account, "Three", reply_to="20", repost_after_minutes=5).state == "pending"


def test_it_stops_with_its_deleted_post(planned, agent, clock, x):
    deleting.take_back(agent, planned.draft_id)
    assert (fresh(planned).state, "was deleted" in fresh(planned).reason) == ("rejected", True)
    two_workers(clock, 200)
    assert x.calls(*REPOST) == []


def test_a_repost_by_hand_is_made_at_once_and_takes_its_place(planned, reviewer, account, clock, x):
    assert reposting.repost(reviewer, account, planned.target_post_id).state == "done"
    two_workers(clock, 200)
    assert (fresh(planned).state, len(x.calls(*REPOST))) == ("rejected", 1)


def test_one_with_no_answer_is_not_made_again(planned, clock, x):
    x.fail(*REPOST, answers.UNAVAILABLE.after_storing())
    two_workers(clock, 600)
    assert (fresh(planned).state, len(x.calls(*REPOST))) == ("unconfirmed", 1)


@pytest.mark.parametrize("cause", ["downtime", "disabled", "rule"])
def test_it_waits_for_a_reviewer_when_things_have_changed(planned, reviewer, clock, x, cause):
    if cause == "downtime":
        clock.shift(3 * 86400)
    elif cause == "disabled":
        Agent.objects.update(disabled=True)
    else:
        PolicyRule.objects.create(name="Reposts", effect="review", action="repost")
    two_workers(clock, 200)
    assert (fresh(planned).state, x.calls(*REPOST)) == ("pending", [])
    requesting.approve(reviewer, planned.pk)
    two_workers(clock)
    assert fresh(planned).state == "done"


@pytest.mark.parametrize(("minutes", "state"), [(10, "done"), (130, "unconfirmed")])
def test_a_restore_stops_it_only_if_its_time_has_passed(planned, reviewer, account, clock, minutes, state):
    clock.shift(minutes * 60)
    restore()
    pausing.resume(reviewer, account.pk)
    two_workers(clock, 200)
    assert fresh(planned).state == state
