from decimal import Decimal

import pytest

from social.contract.endpoints import ME, SEARCH, TIMELINE, UPLOAD_IMAGE
from social.contract.records import Paging
from social.kernel.backoff import backoff
from social.models import AuditLog, Charge
from social.workflow.gateway import calls
from tests.support.drafts import configure, fresh, in_thread, refused, run_for, submitted, texts_on, together
from tests.support.fake_x import Answer, Drop, Gate, answers

USER = ("GET", "/2/users/me")


@pytest.fixture
def me(agent, account):
    return lambda **options: calls.call(agent, fresh(account), ME, lambda x: x.me(), **options)


def test_a_read_is_retried_through_an_outage_and_charged_once(me, x):
    x.fail(*USER, answers.UNAVAILABLE, times=2)
    x.fail(*USER, Drop(), times=2)
    assert me().id == x.user.id
    assert (len(x.requests), Charge.objects.get().usd) == (5, Decimal("0.01"))


def test_five_attempts_are_the_most_and_a_failure_is_free(me, x, settings):
    settings.POSTDESK_BREAKER_FAILURES = 99
    x.fail(*USER, answers.UNAVAILABLE, times=99)
    with refused("x_unavailable") as caught:
        me()
    assert (len(x.requests), Charge.objects.count(), caught.value.retryable) == (5, 0, True)


def test_waits_grow_and_are_not_in_step():
    assert all(0.75 * 2**n <= backoff(1, n + 1) <= 1.25 * 2**n for n in range(5))
    assert len({backoff(1, 1) for _ in range(5)}) > 1


def test_refused_credentials_are_not_retried(me, x):
    x.fail(*USER, answers.UNAUTHORIZED, times=9)
    with refused("auth_failed"):
        me()
    assert len(x.requests) == 1


def test_a_billing_stop_on_a_read_pauses_the_account(me, account, x):
    x.fail(*USER, answers.CREDITS_DEPLETED)
    with refused("credits_depleted"):
        me()
    assert fresh(account).pause_cause == "billing"


def test_a_spent_window_is_not_called_and_other_endpoints_are(me, agent, account, x, clock):
    x.limit(*USER, remaining=1, reset_in=300)
    me()
    with refused("rate_limited"):
        me()
    calls.call(agent, account, TIMELINE, lambda p: p.timeline(x.user.id, Paging()))
    assert len(x.requests) == 2
    clock.shift(301)
    assert me().id == x.user.id


def test_a_read_pays_for_the_items_returned(agent, account, x):
    for text in "abc":
        x.add_post(x.user, text)
    calls.call(
        agent,
        account,
        TIMELINE,
        lambda p: p.timeline(x.user.id, Paging(100)),
        most=100,
        count=lambda p: len(p.items),
    )
    assert Charge.objects.get().usd == AuditLog.objects.latest("pk").cost == Decimal("0.015")


def test_simultaneous_reads_cannot_overshoot_a_budget(transactional_db, me, account, x):
    configure(account, monthly_budget="0.025")
    # Each answer is another user, since a repeat would be free.
    x.fault_picker = lambda _: Answer(200, {"data": {"id": x.next_id(), "username": "example"}})
    results = together(*[me] * 6)
    assert (
        [getattr(result, "code", "") for result in results].count("budget_exceeded"),
        len(x.requests),
    ) == (4, 2)


def test_a_budget_starts_afresh_each_month(me, account, clock):
    configure(account, monthly_budget="0.01")
    me()
    with refused("budget_exceeded", "$0.00 left of its monthly budget of $0.01"):
        me()
    clock.shift(24 * 86400)
    me()


@pytest.mark.parametrize(
    ("answer", "tier"), [(answers.CLIENT_NOT_ENROLLED, "Free"), (answers.TOO_MANY_REQUESTS, "Pay-per-use")]
)
def test_the_tier_is_inferred_from_a_search(agent, account, x, answer, tier):
    x.fail("GET", SEARCH.path, answer)
    with pytest.raises(Exception, match="X"):
        calls.call(agent, account, SEARCH, lambda p: p.search("a", Paging()))
    assert fresh(account).detected_tier == tier


@pytest.fixture
def tripped(me, x, clock):
    x.fail(*USER, answers.UNAVAILABLE, times=5)
    with refused("x_unavailable"):
        me()
    x.requests.clear()


def test_failing_reads_stop_reads_but_neither_posts_nor_the_reads_that_posts_need(
    tripped, me, agent, account, x, clock
):
    with refused("x_unavailable", "has been failing"):
        me()
    assert x.requests == []
    assert me(essential=True).id == x.user.id
    submitted(agent, account, "Hello")
    run_for(clock, 1)
    assert texts_on(x) == ["Hello"]


def test_failing_uploads_stop_no_post(agent, account, x, clock):
    x.fail("POST", UPLOAD_IMAGE.path, answers.UNAVAILABLE, times=5)
    with refused("x_unavailable"):
        calls.call(agent, account, UPLOAD_IMAGE, lambda p: p.upload_image(b"", "image/png"))
    submitted(agent, account, "Hello")
    run_for(clock, 1)
    assert texts_on(x) == ["Hello"]


def test_posts_wait_for_their_own_breaker_without_using_a_try(agent, account, x, clock, settings):
    settings.POSTDESK_BREAKER_FAILURES = 1
    x.fail("POST", "/2/tweets", answers.HTML_FORBIDDEN)
    submitted(agent, account, "First")
    draft = submitted(agent, account, "Second")
    run_for(clock, 15)
    assert (len(x.requests), fresh(draft).tries) == (1, 0)
    run_for(clock, 20)
    assert sorted(texts_on(x)) == ["First", "Second"]


def test_a_failed_trial_opens_it_again(tripped, me, x, clock):
    clock.shift(31)
    x.fail(*USER, answers.UNAVAILABLE)
    for _ in range(2):
        with refused("x_unavailable"):
            me()
    assert len(x.requests) == 1


def test_only_one_trial_runs_and_its_success_closes_it(transactional_db, tripped, me, x, clock):
    clock.shift(31)
    gate = x.fail(*USER, Gate())
    trial = in_thread(me)
    assert gate.arrived.wait(30)
    with refused("x_unavailable", "has been failing"):
        me()
    gate.release()
    assert trial.result(30).id == me().id


def test_failures_further_apart_than_the_window_do_not_open_it(me, x, clock):
    for _ in range(6):
        x.fail(*USER, answers.UNAVAILABLE)
        with refused("x_unavailable", "503"):
            me(tries=1)
        clock.shift(20)
    assert len(x.requests) == 6
