"""What must hold after long outages, and when staff step in."""

from contextlib import suppress
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core import mail

from social.contract.actors import system
from social.contract.content import Content
from social.models import Alert, Draft
from social.workflow.core import alert_delivery
from social.workflow.delivery import claims, holds, immediate, sending, settling
from tests.support.drafts import (
    CREATE,
    alert_kinds,
    fresh,
    in_thread,
    refused,
    run_for,
    submitted,
    texts_on,
)
from tests.support.fake_x import Drop, Gate, Late, answers
from tests.support.worker import take_tasks, work

pytestmark = pytest.mark.usefixtures("clock")

ALL_LOOKS = 200


def test_a_draft_that_was_claimed_when_the_worker_died_is_held_two_days_later(agent, account, x, clock):
    draft = submitted(agent, account, "Doors open in ten minutes")
    assert claims.take(system("worker"), account.pk, draft.pk)
    clock.shift(timedelta(days=2))
    run_for(clock, 60)
    assert (texts_on(x), fresh(draft).state) == ([], "held")


def test_a_sender_that_slept_for_two_days_before_its_attempt_sends_nothing(agent, account, x, clock):
    draft = submitted(agent, account, "Doors open in ten minutes")
    claim = claims.take(system("worker"), account.pk, draft.pk)
    clock.shift(timedelta(days=2))
    sending.send(claim)
    run_for(clock, 60)
    assert (texts_on(x), fresh(draft).state) == ([], "held")


def test_staff_are_told_when_the_looking_ends_although_they_heard_that_it_goes_on(agent, account, x, clock):
    x.fail(*CREATE, Drop(stored=False))
    x.fault_picker = lambda request: answers.UNAUTHORIZED if request.method == "GET" else None
    draft = submitted(agent, account, "Hello")
    run_for(clock, 400)
    assert "Postdesk keeps looking" in Alert.objects.get().body
    x.fault_picker = None
    run_for(clock, 1000)
    assert (fresh(draft).state, fresh(draft).wake_at) == ("unconfirmed", None)
    assert "send it again" in Alert.objects.latest("pk").body


@pytest.fixture
def refused_as_duplicate(agent, account, reviewer, x, clock):
    x.fail(*CREATE, Late(10_000, then=Drop()))
    draft = submitted(agent, account, "Hello")
    run_for(clock, ALL_LOOKS)
    settling.send_again(reviewer, draft.pk)
    run_for(clock, ALL_LOOKS)
    assert (fresh(draft).state, fresh(draft).wake_at) == ("unconfirmed", None)
    return fresh(draft)


def test_staff_are_told_when_send_again_ends_with_them_once_more(refused_as_duplicate):
    assert alert_kinds() == ["unconfirmed", "unconfirmed"]


def test_a_post_that_x_called_a_duplicate_is_not_said_to_be_probably_not_posted(refused_as_duplicate):
    assert "probably not posted" not in refused_as_duplicate.reason


def test_a_post_made_by_hand_days_after_the_attempt_is_not_adopted(agent, account, x, clock):
    x.fail(*CREATE, Drop(stored=False))
    draft = submitted(agent, account, "Good morning", "Monday's news")
    work()
    clock.shift(timedelta(days=3))
    x.add_post(x.user, "Good morning")
    run_for(clock, ALL_LOOKS)
    assert (fresh(draft).state, texts_on(x)) == ("unconfirmed", ["Good morning"])


def test_a_thread_goes_on_from_the_id_on_record_and_not_from_the_extra_post(
    transactional_db, agent, reviewer, account, x, clock, settings
):
    settings.POSTDESK_X_TIMEOUT, x.accept_duplicates = 600, True
    first = x.fail(*CREATE, Gate())
    draft = submitted(agent, account, "One", "Two")
    slow = in_thread(take_tasks()[0])
    assert first.arrived.wait(30)
    run_for(clock, 1200 + ALL_LOOKS)
    settling.send_again(reviewer, draft.pk)
    second = x.fail(*CREATE, Gate())
    again = in_thread(take_tasks()[0])
    assert second.arrived.wait(30)
    first.release(), slow.result(30)
    second.release(), again.result(30)
    assert x.posts[-1].reply_to == draft.parts.first().tweet_id


def test_late_drafts_are_never_held_without_their_alert(agent, account, sandbox, clock, monkeypatch):
    submitted(agent, account, "Hello")
    clock.shift(timedelta(days=2))

    def die(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, suppress(KeyboardInterrupt):
        patched.setattr(holds.alerts, "about", die)
        patched.setattr(holds.alerts, "alert", die)
        work()
    work()
    assert (Draft.objects.get().state, alert_kinds()) == ("held", ["held"])


def test_an_alert_task_delivered_while_the_first_still_sends_mails_once(
    agent, reviewer, sandbox, settings, monkeypatch
):
    settings.POSTDESK_EMAIL_ENABLED = True
    User.objects.update(email="desk@example.com")
    submitted(agent, sandbox, "Hello", sensitive=True)
    [deliver] = take_tasks()
    again, send_mail = [deliver], alert_delivery.send_mail
    monkeypatch.setattr(alert_delivery, "send_mail", lambda *a: (again and again.pop()(), send_mail(*a)))
    deliver()
    assert len(mail.outbox) == 1


def test_asking_for_another_look_does_not_use_up_the_workers_looks(agent, reviewer, account, x, clock):
    x.fail(*CREATE, Late(60, then=Drop()))
    draft = submitted(agent, account, "Hello")
    work()
    for _ in range(settling.LOOKS):
        settling.look_again(reviewer, draft.pk)
    run_for(clock, ALL_LOOKS)
    assert fresh(draft).state == "published"


def test_staff_hear_of_an_unconfirmed_post_that_no_worker_has_the_keys_to_look_for(
    agent, account, x, clock, settings
):
    x.fail(*CREATE, Drop(stored=False))
    with refused("outcome_unknown"):
        immediate.post_now(agent, account, Content.of("Hello"))
    settings.TWITTER_ACCESS_SECRET = ""
    clock.shift(timedelta(days=2))
    work()
    assert alert_kinds() == ["unconfirmed"]
