from itertools import pairwise

import pytest

from social.contract.content import Content
from social.models import Attempt, PolicyRule
from social.workflow.delivery import immediate
from social.workflow.drafts import review, writing
from social.workflow.worker import tasks
from tests.support.drafts import CREATE, configure, fresh, later, run_for, submitted, texts_on
from tests.support.fake_x import answers
from tests.support.worker import work

TEXTS = ["One", "Two", "Three", "Four"]


@pytest.fixture
def overdue(agent, account, clock):
    """Four drafts, of which the oldest is 59 minutes late."""
    for number, text in reversed(list(enumerate(TEXTS))):
        submitted(agent, account, text, when=later(seconds=60 + number))
    clock.shift(3600)


def gaps():
    times = Attempt.objects.filter(outcome="posted").values_list("started_at", flat=True)
    return [(second - first).total_seconds() for first, second in pairwise(times)]


def test_overdue_drafts_go_a_minute_apart_oldest_first_and_none_becomes_too_late(overdue, x, clock):
    run_for(clock, 200)
    assert texts_on(x) == TEXTS
    assert all(60 <= gap < 70 for gap in gaps())


def test_they_stay_apart_through_a_short_stop_and_a_rate_limit(overdue, x, clock):
    x.fail(*CREATE, answers.rate_limited(reset_in=600), after=2)
    work()
    clock.shift(170)
    run_for(clock, 900)
    assert texts_on(x) == TEXTS
    assert min(gaps()) >= 60


def test_punctual_and_immediate_posts_pass_them(overdue, agent, account, x, clock):
    tasks.write_heartbeat()
    immediate.post_now(agent, account, Content.of("Immediate"))
    submitted(agent, account, "Punctual", when=later(seconds=20))
    run_for(clock, 30)
    assert texts_on(x) == ["Immediate", "One", "Punctual"]


@pytest.mark.parametrize(("late", "setting"), [(100, 60), (1000, 0)])
def test_drafts_under_two_minutes_late_or_with_no_gap_set_go_together(
    agent, account, x, clock, settings, late, setting
):
    settings.POSTDESK_CATCH_UP_SECONDS = setting
    for text in TEXTS:
        submitted(agent, account, text)
    clock.shift(late)
    work()
    assert texts_on(x) == TEXTS


@pytest.mark.parametrize("reviewed", [False, True])
def test_a_draft_whose_turn_falls_in_denied_hours_goes_to_review(
    agent, reviewer, account, x, clock, reviewed
):
    configure(account, review_mode="all" if reviewed else "standard")
    drafts = [submitted(agent, account, text, when=later(minutes=30)) for text in TEXTS[:2]]
    for draft in drafts if reviewed else []:
        review.approve(reviewer, draft.pk)
    PolicyRule.objects.create(name="Lunch", effect="deny", from_hour=13, until_hour=14)
    clock.shift(3600 - 45)
    run_for(clock, 120)
    assert (texts_on(x), fresh(drafts[1]).state) == (["One"], "pending")


@pytest.mark.parametrize(("wait", "state"), [(60, "published"), (2400, "pending")])
def test_a_limit_does_not_carry_a_reviewed_draft_into_denied_hours(reviewer, account, x, clock, wait, state):
    PolicyRule.objects.create(name="Lunch", effect="deny", from_hour=13, until_hour=14)
    draft = writing.create(reviewer, account, Content.of("One"), when=later(minutes=30))
    review.approve(reviewer, draft.pk)
    clock.shift(1800)
    x.fail(*CREATE, answers.rate_limited(reset_in=wait))
    run_for(clock, 3000)
    assert fresh(draft).state == state


def test_a_short_wait_leaves_an_approval_standing_against_a_newer_rule(reviewer, account, x, clock):
    draft = writing.create(reviewer, account, Content.of("One"), when=later(minutes=70))
    review.approve(reviewer, draft.pk)
    PolicyRule.objects.create(name="Lunch", effect="deny", from_hour=13, until_hour=14)
    clock.shift(4200)
    x.fail(*CREATE, answers.rate_limited(reset_in=60))
    run_for(clock, 100)
    assert fresh(draft).state == "published"


def test_an_immediate_post_lets_due_drafts_go_first(agent, account, x, monkeypatch):
    submitted(agent, account, "One")
    submitted(agent, account, "Two")
    tasks.write_heartbeat()
    monkeypatch.setattr(immediate.callers.Caller, "wait_for_change", lambda _: work())
    immediate.post_now(agent, account, Content.of("Three"))
    assert texts_on(x) == ["One", "Two", "Three"]


@pytest.mark.parametrize("just_died", [False, True])
def test_it_does_not_wait_for_a_line_that_no_worker_moves(agent, account, x, monkeypatch, just_died):
    submitted(agent, account, "Scheduled")
    if just_died:
        tasks.write_heartbeat()
        monkeypatch.setattr(immediate, "_IDLE_LINE_SECONDS", 0.05)
    immediate.post_now(agent, account, Content.of("Immediate"))
    assert texts_on(x) == ["Immediate"]
