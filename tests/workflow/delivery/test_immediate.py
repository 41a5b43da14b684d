from decimal import Decimal

import pytest

from social.contract.actors import system
from social.contract.content import Content
from social.contract.endpoints import ME
from social.models import Charge, Draft
from social.workflow.delivery import claims, immediate, sending
from social.workflow.drafts import review, scheduling
from social.workflow.gateway import calls
from social.workflow.manage import pausing
from tests.support.drafts import (
    CREATE,
    configure,
    fresh,
    in_thread,
    refused,
    run_for,
    submitted,
    texts_on,
    together,
)
from tests.support.fake_x import Drop, Gate, answers
from tests.support.worker import take_tasks, work


@pytest.fixture
def post(agent, account):
    return lambda *texts, key="": immediate.post_now(agent, account, Content.of(*texts), idempotency_key=key)


def test_it_needs_no_worker_and_a_repeated_call_is_refused(post, x):
    assert post("Hello").state == "published"
    with refused("duplicate_tweet"):
        post("Hello")
    assert len(x.requests) == 1


def test_a_repeated_key_gives_the_first_outcome_at_any_age(post, x, clock):
    first = post("Hello", key="k")
    clock.shift(86400)
    assert (post("Hello", key="k").pk, len(x.requests)) == (first.pk, 1)


def test_a_key_follows_its_draft_through_review(post, account, reviewer):
    configure(account, review_mode="all")
    approved, rejected = post("Yes", key="a"), post("No", key="b")
    review.approve(reviewer, approved.pk)
    review.reject(reviewer, rejected.pk, "Off topic")
    assert post("Yes", key="a").state == "scheduled"
    work()
    assert post("Yes", key="a").state == "published"
    with refused("policy_error", "Off topic"):
        post("No", key="b")


def test_an_error_that_sent_nothing_is_final_and_its_key_tries_again(post, x, clock):
    x.fail(*CREATE, answers.rate_limited(reset_in=300))
    with refused("rate_limited", "will not go out later") as caught:
        post("Hello", key="k")
    assert caught.value.retryable
    assert caught.value.retry_after_ms == pytest.approx(300_000, abs=20_000)
    run_for(clock, 3600)
    assert (x.posts, Draft.objects.get(pk=caught.value.data["draft_id"]).state) == ([], "failed")
    assert post("Hello", key="k").state == "published"


def test_a_billing_stop_is_final_even_once_the_account_is_resumed(post, account, reviewer, x):
    x.fail(*CREATE, answers.CREDITS_DEPLETED)
    with refused("credits_depleted"):
        post("Hello")
    with refused("policy_error", "is paused"):
        post("Again")
    pausing.resume(reviewer, account.pk)
    work()
    assert len(x.requests) == 1


def test_a_thread_that_stops_says_what_is_posted_and_can_be_resumed_without_a_worker(post, agent, x):
    x.fail(*CREATE, answers.NOT_PERMITTED, after=1)
    for _ in range(2):
        with refused("thread_partial_failure", "resume_draft") as caught:
            post("One", "Two", "Three", key="k")
    data = caught.value.data
    assert (data["posted_tweet_ids"], data["failed_at_index"]) == ([x.posts[0].id], 1)
    assert not caught.value.retryable
    scheduling.resume(agent, data["draft_id"])
    assert immediate.catch_up(agent, data["draft_id"]).state == "published"
    assert texts_on(x) == ["One", "Two", "Three"]


def test_an_unknown_outcome_is_settled_and_finished_by_a_repeated_key(post, x, clock):
    x.fail(*CREATE, Drop(stored=True))
    for _ in range(2):
        with refused("outcome_unknown", "rest of the thread will follow") as caught:
            post("One", "Two", key="k")
    assert not caught.value.retryable
    clock.shift(11)
    assert post("One", "Two", key="k").state == "published"
    assert len(x.calls(*CREATE)) == 2


def test_a_caller_that_died_before_sending_leaves_nothing_to_go_out(post, x, clock, monkeypatch):
    with monkeypatch.context() as patch, refused("outcome_unknown"):
        patch.setattr(sending, "send", lambda claim: None)
        post("Orphan")
    clock.shift(61)
    post("Next")
    run_for(clock, 3600)
    assert (texts_on(x), Draft.objects.order_by("pk")[0].state) == (["Next"], "failed")


def test_it_gives_up_cleanly_behind_a_send_that_does_not_end(post, agent, account, x, settings):
    claims.take(system("slow"), account.pk, submitted(agent, account, "Slow").pk)
    settings.POSTDESK_X_TIMEOUT = 0.02
    with refused("rate_limited", "Nothing was sent"):
        post("Hello")
    assert Draft.objects.count() == 1


@pytest.mark.parametrize(("key", "others"), [("", {"duplicate_tweet"}), ("k", {"outcome_unknown", "ok"})])
def test_six_simultaneous_calls_make_one_post(transactional_db, post, x, key, others):
    x.accept_duplicates = True
    results = [getattr(result, "code", "ok") for result in together(*[lambda: post("Hello", key=key)] * 6)]
    results.remove("ok")
    assert (set(results) <= others, len(x.calls(*CREATE))) == (True, 1)


def test_six_workers_given_one_task_make_one_post(transactional_db, agent, account, x):
    x.accept_duplicates = True
    submitted(agent, account, "One", "Two")
    together(*take_tasks() * 6)
    assert texts_on(x) == ["One", "Two"]


@pytest.mark.parametrize(
    ("limit", "code"), [({"daily_limit": 3}, "rate_limited"), ({"monthly_budget": "0.05"}, "budget_exceeded")]
)
def test_simultaneous_posts_cannot_overshoot_a_limit(transactional_db, post, account, x, limit, code):
    configure(account, **limit)
    results = together(*[lambda number=number: post(f"Post {number}") for number in range(6)])
    assert sorted(getattr(result, "code", "z") for result in results) == [code] * 3 + ["z"] * 3
    assert len(x.posts) == 3


def test_a_read_cannot_take_the_money_of_a_thread_that_has_begun(transactional_db, post, agent, account, x):
    configure(account, monthly_budget="0.05")
    gate = x.fail(*CREATE, Gate())
    thread = in_thread(lambda: post("One", "Two", "Three"))
    assert gate.arrived.wait(30)
    with refused("budget_exceeded"):
        calls.call(agent, account, ME, lambda x: x.me())
    gate.release()
    assert thread.result(30).state == "published"
    assert sum(charge.usd for charge in Charge.objects.all()) == Decimal("0.045")


def test_one_slow_account_delays_no_other(transactional_db, agent, account, sandbox, x):
    gate = x.fail(*CREATE, Gate())
    submitted(agent, account, "Slow")
    slow = in_thread(take_tasks()[0])
    assert gate.arrived.wait(30)
    behind, elsewhere = submitted(agent, account, "Behind"), submitted(agent, sandbox, "Elsewhere")
    work()
    assert (fresh(behind).state, fresh(elsewhere).state) == ("scheduled", "published")
    gate.release()
    slow.result(30)
