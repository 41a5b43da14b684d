"""When waiting for review is worth an alert."""

import pytest

from social.contract.content import Content
from social.models import PolicyRule
from social.workflow.action_requests import deleting, requesting
from social.workflow.drafts import review, writing
from social.workflow.manage import configuration
from tests.support.drafts import alert_kinds, later, submitted


@pytest.fixture
def draft(agent, sandbox):
    return submitted(agent, sandbox, "First", sensitive=True, when=later(days=1))


@pytest.fixture
def resubmit(agent, draft):
    def resubmit(text, sensitive=True):
        writing.edit(agent, draft.pk, Content(Content.of(text).parts, sensitive=sensitive), reopen=True)
        review.submit(agent, draft.pk)

    return resubmit


def test_twenty_resubmissions_make_one_alert(agent, draft, resubmit):
    for number in range(20):
        if number % 3 == 0:
            review.cancel(agent, draft.pk)
        resubmit(f"Version {number // 2}", sensitive=number % 5 > 0)
    assert alert_kinds() == ["review"]


@pytest.mark.parametrize("answer", [review.approve, review.reject, review.cancel])
def test_a_draft_that_comes_back_after_an_answer_alerts_once_more(draft, resubmit, reviewer, answer):
    answer(reviewer, draft.pk)
    resubmit("Second"), resubmit("Third")
    assert alert_kinds() == ["review"] * 2


def test_so_does_one_that_comes_back_later_or_through_a_new_rule(clock, resubmit, administrator):
    clock.shift(3601)
    resubmit("Second"), resubmit("Harmless", sensitive=False)
    configuration.save(administrator, PolicyRule(name="all"))
    assert alert_kinds() == ["review"] * 3


def test_withdrawing_a_request_and_asking_again_alerts_only_after_an_answer(agent, reviewer, sandbox):
    for _ in range(20):
        requesting.reject(agent, deleting.delete_post(agent, sandbox, "5").pk)
    requesting.reject(reviewer, deleting.delete_post(agent, sandbox, "5").pk)
    assert alert_kinds() == ["review"]
    deleting.delete_post(agent, sandbox, "5")
    assert alert_kinds() == ["review"] * 2
