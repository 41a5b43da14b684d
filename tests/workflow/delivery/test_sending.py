from decimal import Decimal

import pytest
from django.db import OperationalError

from social.contract.content import Content, PartContent, Poll
from social.contract.times import iso_local
from social.models import Alert, Attempt, Charge, Draft
from social.workflow.core import audit, journal
from social.workflow.delivery import attempts, holds, sending
from social.workflow.drafts import writing
from social.workflow.manage import pausing
from tests.support.drafts import (
    CREATE,
    alert_kinds,
    configure,
    fresh,
    later,
    run_for,
    submitted,
    texts_on,
)
from tests.support.fake_x import answers
from tests.support.worker import take_tasks, work

CLOSED_PORT = "http://127.0.0.1:1"


def states():
    return list(Draft.objects.order_by("pk").values_list("state", flat=True))


def failing(monkeypatch, owner, name, error, times=1):
    real, left = getattr(owner, name), [times]

    def stand_in(*args, **kwargs):
        left[0] -= 1
        if left[0] >= 0:
            raise error
        return real(*args, **kwargs)

    monkeypatch.setattr(owner, name, stand_in)


def test_a_thread_is_chained_and_only_the_options_that_are_set_are_sent(agent, account, x):
    parts = (PartContent("One", poll=Poll(("Yes", "No"), 60)), PartContent("Two"))
    draft = writing.create(agent, account, Content(parts, reply_settings="following"), submit=True)
    work()
    assert [call.json for call in x.calls(*CREATE)] == [
        {
            "text": "One",
            "poll": {"options": ["Yes", "No"], "duration_minutes": 60},
            "reply_settings": "following",
        },
        {"text": "Two", "reply": {"in_reply_to_tweet_id": x.posts[0].id}},
    ]
    assert [part.tweet_id for part in fresh(draft).parts.all()] == [post.id for post in x.posts]
    assert [charge.usd for charge in Charge.objects.all()] == [Decimal("0.015")] * 2


def test_an_accounts_drafts_go_out_in_due_order(agent, account, x, clock):
    for text, minutes in (("Third", 3), ("First", 1), ("Second", 2)):
        submitted(agent, account, text, when=later(minutes=minutes))
    clock.shift(600)
    run_for(clock, 125)
    assert texts_on(x) == ["First", "Second", "Third"]


def test_a_task_delivered_twice_makes_one_post(agent, account, x):
    submitted(agent, account, "Hello")
    [send] = take_tasks()
    send()
    send()
    assert len(x.calls(*CREATE)) == 1


def test_a_task_that_was_lost_is_queued_again(agent, account, x, clock):
    submitted(agent, account, "Hello")
    take_tasks()
    run_for(clock, 61)
    assert texts_on(x) == ["Hello"]


def test_a_journal_that_raises_does_not_undo_the_post(transactional_db, agent, account, x, monkeypatch):
    failing(monkeypatch, journal, "write", RuntimeError(), times=99)
    submitted(agent, account, "Hello")
    work()
    assert (states(), len(x.calls(*CREATE))) == (["published"], 1)


def test_an_alert_that_raises_does_not_undo_the_post(agent, account, x, monkeypatch):
    failing(monkeypatch, Alert.objects, "bulk_create", RuntimeError(), times=99)
    configure(account, monthly_budget="0.015")
    submitted(agent, account, "Hello")
    work()
    assert (states(), len(x.calls(*CREATE)), alert_kinds()) == (["published"], 1, [])


def test_a_locked_database_repeats_the_save_and_never_the_send(agent, account, x, monkeypatch):
    submitted(agent, account, "Hello")
    failing(monkeypatch, audit, "record", OperationalError("database is locked"), times=2)
    work()
    assert (states(), len(x.calls(*CREATE))) == (["published"], 1)


def test_a_bug_while_saving_the_id_is_settled_from_the_timeline(agent, account, x, monkeypatch, clock):
    submitted(agent, account, "Hello")
    failing(monkeypatch, attempts, "record_post", RuntimeError())
    work()
    assert states() == ["unconfirmed"]
    run_for(clock, 11)
    assert (states(), len(x.calls(*CREATE))) == (["published"], 1)


def test_an_exception_before_the_post_fails_it_with_a_reason(agent, account, x, monkeypatch):
    draft = submitted(agent, account, "Hello")
    failing(monkeypatch, sending._Sender, "_new_post", KeyError("secret"))
    work()
    assert (fresh(draft).state, x.requests, alert_kinds()) == ("failed", [], ["failed"])
    assert fresh(draft).reason == "Postdesk broke off with KeyError. The log has the details."


def test_a_locked_database_before_the_post_is_tried_again(agent, account, x, monkeypatch, clock):
    submitted(agent, account, "Hello")
    failing(monkeypatch, attempts, "open_attempt", OperationalError("database is locked"))
    run_for(clock, 5)
    assert texts_on(x) == ["Hello"]


def test_a_sender_that_was_suspended_before_its_request_makes_none(agent, account, x, monkeypatch, clock):
    real = attempts.open_attempt
    monkeypatch.setattr(attempts, "open_attempt", lambda *args: (real(*args), clock.shift(31))[0])
    submitted(agent, account, "Hello")
    take_tasks()[0]()
    assert (states(), x.requests) == (["scheduled"], [])


def test_after_two_days_without_a_worker_all_are_held_with_one_alert(agent, account, sandbox, x, clock):
    for number in range(10):
        submitted(
            agent, sandbox if number == 5 else account, f"Post {number}", when=later(minutes=number + 1)
        )
    clock.shift(61)
    take_tasks()  # one was already queued when the worker stopped
    clock.shift(2 * 86400)
    work()
    assert (states(), x.requests, alert_kinds()) == (["held"] * 10, [], ["held"])


def test_a_draft_just_inside_the_limit_for_lateness_goes_out(agent, account, x, clock):
    submitted(agent, account, "Hello")
    clock.shift(59 * 60)
    work()
    assert texts_on(x) == ["Hello"]


@pytest.mark.parametrize(
    ("refusals", "state", "posts"), [(1, "published", 3), (3, "published", 3), (4, "failed", 1)]
)
def test_a_parent_that_is_not_visible_yet_gets_a_few_short_waits(agent, account, x, refusals, state, posts):
    x.fail(*CREATE, answers.NOT_VISIBLE, times=refusals, after=1)
    submitted(agent, account, "One", "Two", "Three")
    work()
    assert (states(), len(x.posts)) == ([state], posts)
    assert [post.reply_to for post in x.posts[1:]] == [post.id for post in x.posts[:-1]]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (answers.CREDITS_DEPLETED, "credits depleted"),
        (answers.SPEND_CAP, "2099-01-01"),
        (answers.LOCKED, "temporarily locked"),
        (answers.UNAUTHORIZED, "Unauthorized"),
    ],
)
def test_a_stop_that_only_the_owner_can_mend_pauses_the_account(agent, reviewer, account, x, answer, words):
    x.fail(*CREATE, answer)
    for number in range(5):
        submitted(agent, account, f"Post {number}")
    work()
    assert (len(x.requests), states(), alert_kinds()) == (1, ["held"] * 5, ["paused"])
    assert words in fresh(account).pause_reason
    assert not Charge.objects.exists()
    assert pausing.resume(reviewer, account.pk) == 5
    work()
    assert texts_on(x) == [f"Post {number}" for number in range(5)]


def test_lifting_a_pause_releases_only_what_is_neither_late_nor_written_anew(
    agent, reviewer, account, x, clock
):
    pausing.pause_all(reviewer)
    submitted(agent, account, "Too late")
    for text in ("In time", "Written anew"):
        submitted(agent, account, text, when=later(minutes=90))
    run_for(clock, 100 * 60)
    submitted(agent, account, "Written anew", when=later(hours=1))
    assert pausing.resume_all(reviewer) == 1
    work()
    assert (texts_on(x), states()) == (["In time"], ["held", "published", "held", "scheduled"])


def test_a_pause_stops_a_thread_between_its_parts(agent, reviewer, account, x, monkeypatch):
    real = attempts.record_post
    monkeypatch.setattr(
        attempts, "record_post", lambda *a, **k: (real(*a, **k), holds.pause(reviewer, account.pk))
    )
    submitted(agent, account, "One", "Two")
    work()
    assert (texts_on(x), states()) == (["One"], ["held"])


@pytest.mark.parametrize(
    ("answer", "code", "words"),
    [
        (
            answers.forbidden("Wording that nobody has seen."),
            "permission_denied",
            "Wording that nobody has seen.",
        ),
        (answers.READ_ONLY_KEYS, "permission_denied", "egenerate"),
        (answers.DUPLICATE, "duplicate_tweet", "duplicate content"),
        (answers.NOT_VISIBLE, "not_found", "not visible"),
        (answers.TEXT_TOO_LONG, "tweet_too_long", "too long"),
    ],
)
def test_any_other_refusal_fails_the_draft_in_xs_words_with_no_retry(
    agent, account, x, clock, answer, code, words
):
    x.fail(*CREATE, answer)
    draft = submitted(agent, account, "Hello")
    run_for(clock, 3600)
    draft = fresh(draft)
    assert (draft.state, draft.error_code, len(x.requests)) == ("failed", code, 1)
    assert words in draft.reason
    assert (fresh(account).paused_at, alert_kinds()) == (None, ["failed"])


def test_a_spent_daily_window_is_waited_for_without_spending_calls(agent, account, x, clock):
    x.fail(*CREATE, answers.daily_limited(reset_in=20_000))
    first, _ = submitted(agent, account, "First"), submitted(agent, account, "Second")
    run_for(clock, 19_900)
    first = fresh(first)
    assert (states(), len(x.requests), first.tries, alert_kinds()) == (["scheduled"] * 2, 1, 0, ["held"])
    assert iso_local(first.due_at, "UTC") in first.reason
    run_for(clock, 200)
    assert texts_on(x) == ["First", "Second"]


def test_a_window_that_a_success_used_up_is_waited_for(agent, account, x, clock):
    x.limit(*CREATE, remaining=1, reset_in=600)
    submitted(agent, account, "One", "Two")
    run_for(clock, 700)
    assert [call.status for call in x.requests] == [201, 201]


def test_a_429_that_names_no_reset_backs_off(agent, account, x, clock, settings):
    settings.POSTDESK_RETRY_SECONDS = 2
    x.fail(*CREATE, answers.TOO_MANY_REQUESTS)
    submitted(agent, account, "Hello")
    run_for(clock, 30)
    assert len(x.requests) == 1
    run_for(clock, 60)
    assert texts_on(x) == ["Hello"]


def test_an_unreachable_x_is_tried_five_times_and_then_held(agent, account, clock, settings):
    settings.POSTDESK_X_API_URL = CLOSED_PORT
    submitted(agent, account, "Hello")
    run_for(clock, 3600)
    assert (states(), alert_kinds()) == (["held"], ["held"])
    assert list(Attempt.objects.values_list("outcome", flat=True)) == ["not_posted"] * 5


def test_a_post_goes_out_once_x_can_be_reached_again(agent, account, x, clock, settings):
    settings.POSTDESK_X_API_URL, settings.POSTDESK_RETRY_SECONDS = CLOSED_PORT, 60
    submitted(agent, account, "Hello")
    work()
    settings.POSTDESK_X_API_URL = x.url
    run_for(clock, 100)
    assert texts_on(x) == ["Hello"]


def test_a_thread_waits_until_all_of_it_fits_the_daily_limit(agent, account, x, clock):
    configure(account, daily_limit=3)
    submitted(agent, account, "A1", "A2")
    submitted(agent, account, "B1", "B2")
    submitted(agent, account, "C")
    run_for(clock, 86_000)
    assert texts_on(x) == ["A1", "A2", "C"]
    run_for(clock, 500)
    assert texts_on(x)[3:] == ["B1", "B2"]


@pytest.mark.parametrize("whose", ["account", "agent"])
def test_a_thread_starts_only_if_all_of_it_fits_the_budget(make_agent, account, x, whose):
    agent = make_agent(monthly_budget="0.04" if whose == "agent" else 0)
    configure(account, monthly_budget="0.04" if whose == "account" else 0)
    submitted(agent, account, "A1", "A2", "A3")
    submitted(agent, account, "B1", "B2")
    work()
    assert (texts_on(x), states(), alert_kinds()) == (["B1", "B2"], ["held", "published"], ["held"])


def test_the_alert_at_four_fifths_of_the_budget_comes_once(agent, account, x):
    configure(account, monthly_budget="0.15")
    for number in range(10):
        submitted(agent, account, f"Post {number}")
        work()
        assert alert_kinds() == (["budget"] if number >= 7 else [])
    assert len(x.posts) == 10
