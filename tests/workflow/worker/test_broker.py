from datetime import timedelta

import pytest
from django_q.signing import SignedPackage
from django_q.tasks import async_task

from social.models import Draft
from social.workflow.worker import sweep
from social.workflow.worker.broker import SweepingBroker
from tests.support.drafts import later, submitted


def names(tasks):
    return [SignedPackage.loads(payload)["func"].rpartition(".")[2] for _, payload in tasks]


def test_a_cluster_beats_first_and_is_handed_what_is_due_and_what_schedules_queued(agent, sandbox):
    broker = SweepingBroker()
    submitted(agent, sandbox, "Now")
    submitted(agent, sandbox, "Later", when=later(hours=1))
    async_task("social.workflow.worker.upkeep.daily")
    assert names(broker.dequeue()) == ["beat", "send", "daily"]
    assert broker.dequeue() == []


def test_an_idle_poll_is_one_query(agent, sandbox, django_assert_num_queries):
    submitted(agent, sandbox, "Later", when=later(hours=1))
    with django_assert_num_queries(1):
        assert not sweep.anything_due()


def test_a_quiet_cluster_looks_less_often_until_something_is_about_to_fall_due(
    agent, sandbox, monkeypatch, time_machine
):
    broker, pauses, due = SweepingBroker(), [], later(hours=1)
    monkeypatch.setattr("time.sleep", pauses.append)
    submitted(agent, sandbox, "Later", when=due)
    assert names(broker.dequeue()) == ["beat"]
    for seconds_before in (0.3, 0.2):
        time_machine.move_to(due - timedelta(seconds=seconds_before), tick=False)
        assert broker.dequeue() == []
    assert pauses == [0.25, 0.025]


@pytest.mark.django_db(transaction=True)
def test_a_sweep_that_fails_does_not_reach_django_q(monkeypatch, caplog):
    monkeypatch.setattr(sweep, "anything_due", lambda **_: 1 / 0)
    assert names(SweepingBroker().dequeue()) == ["beat"]
    assert "The sweep failed" in caplog.text


def test_of_equally_late_accounts_the_one_with_most_waiting_is_queued_first(agent, sandbox, account, clock):
    due = later(seconds=30)
    for number, on in enumerate([sandbox, account, account]):
        submitted(agent, on, f"Post {number}", when=due)
    clock.shift(31)
    sweep.sweep(most_sends=1)
    assert Draft.objects.get(state="queued").account == account
