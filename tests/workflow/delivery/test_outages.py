import pytest
from django.db import OperationalError
from django.utils import timezone

from mcp_bridge.tool import Call
from social.contract.content import Content
from social.models import Alert, Charge, Credential, Draft
from social.workflow.action_requests import deleting
from social.workflow.core import locks
from social.workflow.delivery import attempts, claims, immediate
from social.workflow.drafts import scheduling, writing
from tests.support.drafts import (
    CREATE,
    TIMELINE,
    alert_kinds,
    fresh,
    later,
    refused,
    run_for,
    submitted,
    texts_on,
)
from tests.support.fake_x import Drop, Hang, answers
from tests.support.mcp import McpAgent
from tests.support.worker import work
from tests.workflow.delivery.test_sending import failing, states


def outage(x, seconds, fault=answers.UNAVAILABLE, only=None):
    end = later(seconds=seconds)
    x.fault_picker = lambda call: fault if timezone.now() < end and only in (None, call.method) else None


def post(agent, account, text):
    return immediate.post_now(agent, account, Content.of(text))


@pytest.mark.parametrize(
    ("fault", "only"),
    [(answers.UNAVAILABLE, None), (Drop(), None), (Hang(1), None), (answers.UNAVAILABLE, "POST")],
)
def test_a_short_outage_strands_one_draft(agent, account, x, clock, settings, fault, only):
    if isinstance(fault, Hang):
        settings.POSTDESK_X_TIMEOUT = 0.9
    texts = [f"Post {number}" for number in range(30)]
    for text in texts:
        submitted(agent, account, text)
    outage(x, 12, fault, only)
    run_for(clock, 25)
    assert (states(), texts_on(x)) == (["unconfirmed"] + ["published"] * 29, texts[1:])


def test_a_long_outage_is_free_keeps_the_order_and_makes_none_too_late(agent, account, x, clock, settings):
    settings.POSTDESK_MAX_LATE_MINUTES = 1
    for text, seconds in (("Lost", 1), ("Third", 100), ("Second", 3), ("First", 2)):
        submitted(agent, account, text, when=later(seconds=seconds))
    outage(x, 400)
    run_for(clock, 399)
    assert (len(x.calls(*CREATE)), alert_kinds().count("held")) == (1, 1)
    assert set(Draft.objects.values_list("tries", flat=True)) == {0}
    assert not Charge.objects.exclude(action="create_post").filter(usd__gt=0).exists()
    run_for(clock, 50)
    assert texts_on(x) == ["First", "Second", "Third"]


def test_finding_the_lost_post_ends_the_wait(agent, account, x, clock, settings):
    settings.POSTDESK_SETTLE_SECONDS = 1
    x.fail(*CREATE, Drop(stored=True))
    submitted(agent, account, "One")
    submitted(agent, account, "Two")
    run_for(clock, 3)
    assert states() == ["published"] * 2


def test_a_timeline_that_stays_down_does_not_keep_posts_waiting(agent, account, x, clock):
    x.fail(*CREATE, Drop())
    x.fail(*TIMELINE, answers.UNAVAILABLE, times=99)
    submitted(agent, account, "One")
    submitted(agent, account, "Two")
    run_for(clock, 20)
    assert texts_on(x) == ["Two"]


def test_with_no_worker_an_immediate_post_asks_x_first(agent, account, x, clock):
    x.add_post(x.user, "Posted by hand")
    clock.shift(5)
    outage(x, 12)
    with refused("outcome_unknown"):
        post(agent, account, "Lost")
    with refused("x_unavailable", "Nothing was posted") as caught:
        post(agent, account, "Kept")
    assert (caught.value.retryable, len(x.calls(*CREATE))) == (True, 1)
    clock.shift(13)
    assert post(agent, account, "Kept").state == "published"
    assert not Charge.objects.exclude(action="create_post").filter(usd__gt=0).exists()


def test_once_a_read_has_misled_immediate_posts_wait_too(agent, account, x, clock):
    outage(x, 12, only="POST")
    for number, code in enumerate(["outcome_unknown", "outcome_unknown", "x_unavailable"]):
        with refused(code):
            post(agent, account, f"Post {number}")
    clock.shift(31)
    assert post(agent, account, "Post 2").state == "published"


@pytest.mark.parametrize("answer", [answers.HTML_FORBIDDEN, answers.JSON_GATEWAY_FORBIDDEN])
def test_a_gateways_403_is_tried_again(agent, account, x, clock, answer):
    x.fail(*CREATE, answer, times=2)
    draft = submitted(agent, account, "Hello")
    run_for(clock, 5)
    assert (fresh(draft).state, alert_kinds(), Charge.objects.count()) == ("published", [], 1)


def test_a_gateways_403_does_not_end_a_change(agent, account, x, clock):
    tweet_id = post(agent, account, "Hello").parts.get().tweet_id
    x.fail("DELETE", "/2/tweets/{id}", answers.HTML_FORBIDDEN, times=2)
    assert deleting.delete_post(agent, account, tweet_id).state == "done"


def test_a_gateways_403_on_a_renewal_pauses_nothing(agent, expired, x, clock):
    x.fail("POST", "/2/oauth2/token", answers.HTML_FORBIDDEN, times=2)
    submitted(agent, expired, "Hello")
    run_for(clock, 5)
    assert (texts_on(x), fresh(expired).paused_at, Credential.objects.get().generation) == (
        ["Hello"],
        None,
        1,
    )


def test_xs_daily_limit_is_waited_out_with_one_alert(agent, account, x, clock, settings):
    settings.POSTDESK_RETRY_SECONDS = 2
    outage(x, 3000, answers.OVER_DAILY_LIMIT)
    submitted(agent, account, "One")
    submitted(agent, account, "Two")
    run_for(clock, 3700)
    assert (texts_on(x), len(x.requests), alert_kinds()) == (["One", "Two"], 4, ["held"])


def test_a_post_that_looks_automated_is_held_and_staff_are_told(agent, reviewer, account, x, clock):
    x.fail(*CREATE, answers.LOOKS_AUTOMATED)
    draft = submitted(agent, account, "Hello")
    run_for(clock, 3600)
    assert (states(), len(x.requests)) == (["held"], 1)
    assert "automated" in Alert.objects.get().body
    assert Alert.objects.get().title.endswith("is held: X took it for automated posting")
    scheduling.resume(reviewer, draft.pk)
    work()
    assert texts_on(x) == ["Hello"]


@pytest.mark.parametrize(
    ("owner", "name"),
    [(Call, "account"), (writing, "insert"), (attempts, "open_attempt"), (claims.Claim, "held")],
)
def test_a_database_fault_before_any_attempt_says_that_nothing_was_sent(account, x, monkeypatch, owner, name):
    failing(monkeypatch, owner, name, OperationalError("database is locked"), times=99)
    error = McpAgent().error("x_post_tweet", text="Hello")
    assert (error["code"], error["retryable"], x.requests) == ("x_unavailable", True, [])
    assert "Nothing was" in error["message"]


def test_a_database_fault_after_the_request_does_not_say_so(agent, account, x, monkeypatch):
    x.on_request = lambda _: failing(monkeypatch, claims.Claim, "held", OperationalError(), times=99)
    x.fail(*CREATE, Drop(stored=True))
    monkeypatch.setattr(locks, "SAVE_TRIES", 2)
    with refused("outcome_unknown", "may be live") as caught:
        post(agent, account, "Hello")
    assert not caught.value.retryable
