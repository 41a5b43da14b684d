"""What is worth an alert, and what its title says."""

import pytest

from social.contract.content import Content
from social.models import Alert, PolicyRule
from social.workflow.action_requests import deleting, requesting
from social.workflow.delivery import immediate
from social.workflow.drafts import review, writing
from social.workflow.manage import configuration
from tests.support.drafts import CREATE, alert_kinds, configure, later, refused, submitted
from tests.support.fake_x import Answer
from tests.support.worker import work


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


def titles():
    return list(
        Alert.objects.filter(kind__in=("held", "failed")).order_by("pk").values_list("title", flat=True)
    )


def test_an_agent_that_retries_a_failing_post_raises_one_alert_an_hour(agent, account, x, clock):
    x.fail(*CREATE, Answer(422, {"detail": "No"}), times=99)
    for number in range(6):
        clock.shift(3601 if number == 5 else 1)
        with refused("api_error"):
            immediate.post_now(agent, account, Content.of(f"Try {number}"))
    assert [title.partition(" for ")[2] for title in titles()] == [f"{account} failed: X refused it"] * 2


@pytest.mark.parametrize(("whose", "named"), [("account", "the account's"), ("agent", "the agent writer's")])
def test_each_budget_hold_alerts_but_drafts_due_together_share_one(make_agent, account, clock, whose, named):
    agent = make_agent(monthly_budget="0.01" if whose == "agent" else 5)
    configure(account, monthly_budget="0.01" if whose == "account" else 5)
    for number, minutes in enumerate((1, 1, 1, 30)):
        submitted(agent, account, f"Post {number}", when=later(minutes=minutes))
    for count, seconds in ((1, 120), (2, 1800)):
        clock.shift(seconds)
        work()
        assert titles() == [f"Posts for {account} are held: {named} budget does not cover them"] * count


def test_the_daily_limit_is_not_blamed_on_x(agent, account):
    configure(account, daily_limit=1)
    submitted(agent, account, "One"), submitted(agent, account, "Two")
    work()
    assert titles() == [f"Posts for {account} are waiting: its daily limit is reached"]
