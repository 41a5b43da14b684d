from threading import Event

import pytest

from social.contract.content import Content
from social.models import Agent
from social.workflow.core import cancellation
from social.workflow.delivery import callers, immediate
from tests.support.drafts import CREATE, in_thread, texts_on
from tests.support.fake_x import Gate
from tests.support.processes import wait_for


def test_callers_post_in_order_only_the_first_polls_and_a_cancelled_one_leaves(
    transactional_db, agent, account, x, monkeypatch
):
    polling, wait = set(), callers.Caller.wait_for_change
    monkeypatch.setattr(callers.Caller, "wait_for_change", lambda self: (polling.add(self), wait(self)))
    cancelled = {text: Event() for text in ("One", "Two", "Three", "Four", "Five", "Six")}

    def post(text):
        with cancellation.watching(cancelled[text]):
            return immediate.post_now(agent, account, Content.of(text))

    def waiting():
        return callers._lanes[account.pk].line.places()

    gate, calls = x.fail(*CREATE, Gate()), {}
    for ahead, text in enumerate(cancelled):
        calls[text] = in_thread(lambda text=text: post(text))
        assert gate.arrived.wait(30)
        wait_for(lambda ahead=ahead: len(waiting()) == ahead)
    assert wait_for(lambda: polling) == {waiting()[0]}
    for text in ("Four", "Two"):  # one in the middle, then the first
        cancelled[text].set()
        assert "cancelled" in calls.pop(text).result(30).message
    gate.release()
    assert {call.result(30).state for call in calls.values()} == {"published"}
    assert (texts_on(x), waiting()) == (["One", "Three", "Five", "Six"], [])


def test_a_stall_ends_the_wait_for_due_drafts_of_those_in_line_but_not_of_later_callers():
    with callers.in_line(0) as first, callers.in_line(0) as second:
        first.note_stall()
        with callers.in_line(0) as later:
            assert (first.asked_at, second.asked_at, bool(later.asked_at)) == (None, None, True)


@pytest.mark.parametrize(
    ("change", "state"),
    [({"disabled": True}, None), ({"all_accounts": False}, None), ({"always_review": True}, "pending")],
)
def test_what_staff_change_about_an_agent_binds_its_post_that_waits_in_line(
    transactional_db, agent, account, x, change, state
):
    gate = x.fail(*CREATE, Gate())
    first = in_thread(lambda: immediate.post_now(agent, account, Content.of("One")))
    assert gate.arrived.wait(30)
    second = in_thread(lambda: immediate.post_now(agent, account, Content.of("Two")))
    wait_for(lambda: callers._lanes[account.pk].line.places())
    Agent.objects.update(**change)
    gate.release()
    assert first.result(30).state == "published"
    assert getattr(second.result(30), "state", None) == state
    assert texts_on(x) == ["One"]
