"""Lost requests and lost answers, against the real server."""

import pytest

from social.contract.content import Content, PartContent
from social.contract.errors import Code
from social.contract.states import State
from social.models import Attempt, Draft, MediaUpload, Stamp
from social.workflow.action_requests import deleting
from social.workflow.delivery import attempts, immediate, settling
from social.workflow.drafts import scheduling, writing
from social.workflow.install import installation
from social.workflow.manage import pausing
from tests.support.bluesky.proxy import delay, drop_after, drop_before, error_after, refuse
from tests.support.drafts import alert_kinds, configure, fresh, refused, run_for, submitted
from tests.support.media import stored
from tests.support.media_files import png
from tests.support.worker import work


@pytest.fixture
def unanswered(bluesky, agent, proxy, clock):
    """A draft whose request met this fault, and whose immediate repeat was lost too."""

    def make(fault, *texts):
        proxy.fail("putRecord", fault, drop_before)
        draft = submitted(agent, bluesky, *texts or ["One"])
        work()
        assert fresh(draft).state == State.UNCONFIRMED
        return draft

    return make


def is_with_staff(draft):
    draft = fresh(draft)
    return draft.state == State.UNCONFIRMED and draft.wake_at is None and "posted and deleted" in draft.reason


def test_the_key_and_the_record_are_committed_before_the_request(unanswered, proxy):
    attempt = unanswered(drop_before).attempts.get()
    first, repeat = (request.json() for request in proxy.named("putRecord"))
    assert first == repeat
    assert (first["rkey"], first["record"], first["swapCommit"]) == (
        attempt.key,
        attempt.payload,
        attempt.base,
    )
    assert first["swapRecord"] is None


@pytest.mark.parametrize("fault", [drop_before, error_after])
def test_a_caller_never_hears_of_one_lost_answer(bluesky, agent, proxy, owner, fault):
    proxy.fail("putRecord", fault)
    assert immediate.post_now(agent, bluesky, Content.of("One")).state == State.PUBLISHED
    assert owner.texts() == ["One"]


@pytest.mark.parametrize("fault", [drop_after, delay])
def test_an_unknown_outcome_settles_with_no_person(unanswered, proxy, owner, clock, fault):
    draft = unanswered(fault, "One", "Two")
    run_for(clock, 60)
    proxy.deliver_delayed()
    assert (fresh(draft).state, owner.texts(), alert_kinds()) == (State.PUBLISHED, ["One", "Two"], [])
    assert owner.records()[0]["uri"].endswith(draft.attempts.first().key)


def test_a_refused_repeat_does_not_pass_for_a_refused_post(bluesky, agent, proxy, owner, clock):
    proxy.fail("putRecord", drop_after, refuse(400, "InvalidRequest"))
    draft = submitted(agent, bluesky, "One")
    run_for(clock, 60)
    assert (fresh(draft).state, owner.texts()) == (State.PUBLISHED, ["One"])


def test_it_settles_with_no_worker(bluesky, agent, proxy, owner, clock):
    proxy.fail("putRecord", drop_before, drop_before)
    with refused(Code.OUTCOME_UNKNOWN) as caught:
        immediate.post_now(agent, bluesky, Content.of("One"))
    clock.shift(20)
    assert immediate.catch_up(agent, caught.value.data["draft_id"]).state == State.PUBLISHED
    assert owner.texts() == ["One"]


def test_a_deleted_post_is_revived_only_on_staffs_word(unanswered, owner, clock, reviewer):
    draft = unanswered(drop_after)
    owner.clear()
    run_for(clock, 600)
    assert is_with_staff(draft)
    assert owner.texts() == []
    settling.send_again(reviewer, draft.pk)
    run_for(clock, 60)
    assert owner.texts() == ["One"]


def test_a_late_request_does_not_revive_a_deleted_post(unanswered, proxy, owner, clock):
    unanswered(delay)
    run_for(clock, 60)
    owner.clear()
    assert [answer.status for answer in proxy.deliver_delayed()] == [400]
    assert owner.texts() == []


@pytest.mark.parametrize("deleted", [False, True])
def test_a_request_that_lands_after_the_look_is_noticed(unanswered, proxy, owner, clock, deleted):
    draft = unanswered(delay)
    settling.look(draft.pk, 0)
    assert fresh(draft).state == State.SCHEDULED
    proxy.deliver_delayed()
    if deleted:
        owner.clear()
    run_for(clock, 60)
    assert (owner.texts(), is_with_staff(draft)) == ([] if deleted else ["One"], deleted)


@pytest.mark.parametrize("faults", [(), (drop_after, drop_before)])
def test_our_own_next_post_leaves_nothing_to_staff(unanswered, bluesky, agent, proxy, owner, clock, faults):
    unanswered(delay)
    proxy.fail("putRecord", *faults)
    scheduling.publish_now(agent, writing.create(agent, bluesky, Content.of("Two")).pk)
    configure(bluesky, probe_at=None)
    work()
    assert owner.texts() == ["Two"]
    run_for(clock, 120)
    proxy.deliver_delayed()
    assert sorted(owner.texts()) == ["One", "Two"]
    assert set(Draft.objects.values_list("state", flat=True)) == {State.PUBLISHED}


def test_our_own_delete_waits_until_it_is_settled(unanswered, bluesky, agent, owner, clock):
    earlier = immediate.post_now(agent, bluesky, Content.of("Earlier")).parts.get().tweet_id
    unanswered(drop_before)
    with refused(Code.X_UNAVAILABLE, "being settled first"):
        deleting.delete_post(agent, bluesky, earlier)
    run_for(clock, 60)
    deleting.delete_post(agent, bluesky, earlier)
    assert owner.texts() == ["One"]


def test_another_writer_at_the_same_moment_only_costs_a_try(bluesky, agent, proxy, owner):
    proxy.fail("putRecord", lambda proxy, request: owner.post("From the app") and proxy.forward(request))
    immediate.post_now(agent, bluesky, Content.of("One"))
    assert owner.texts() == ["From the app", "One"]


@pytest.mark.parametrize("failing", ["putRecord", "getLatestCommit"])
def test_an_outage_of_five_minutes_needs_no_person(bluesky, agent, proxy, owner, clock, failing):
    proxy.choose = lambda request: refuse(503, "Oops") if request.name == failing else None
    draft = submitted(agent, bluesky, "One")
    run_for(clock, 300)
    assert alert_kinds() == ["held"]
    proxy.choose = lambda request: None
    run_for(clock, 180)
    assert (fresh(draft).state, owner.texts()) == (State.PUBLISHED, ["One"])


def test_a_post_that_is_never_answered_is_held_in_the_end(
    bluesky, agent, proxy, owner, clock, reviewer, settings
):
    settings.POSTDESK_MAX_LATE_MINUTES = 6
    settings.POSTDESK_RETRY_SECONDS, settings.POSTDESK_X_TIMEOUT = 0.25, 20
    proxy.choose = lambda request: refuse(500, "Oops") if request.name == "putRecord" else None
    draft = submitted(agent, bluesky, "One")
    run_for(clock, 200)
    assert (fresh(draft).hold_cause, draft.attempts.count()) == (Draft.HoldCause.UNREACHABLE, 6)
    proxy.choose = lambda request: None
    proxy.fail("putRecord", drop_before, drop_before)
    scheduling.resume(reviewer, draft.pk)
    run_for(clock, 60)
    assert owner.texts() == ["One"]


def test_our_own_post_that_staff_sent_again_leaves_nothing_to_staff(
    unanswered, bluesky, owner, clock, reviewer
):
    first = unanswered(drop_before)
    owner.post("From the app")
    run_for(clock, 60)
    assert is_with_staff(first)
    second = unanswered(drop_before, "Two")
    settling.send_again(reviewer, first.pk)
    run_for(clock, 120)
    assert (fresh(second).state, sorted(owner.texts())) == (State.PUBLISHED, ["From the app", "One", "Two"])


def test_after_a_long_outage_it_is_too_late(unanswered, owner, clock, settings):
    draft = unanswered(drop_before)
    clock.shift(settings.POSTDESK_MAX_LATE_MINUTES * 60 + 1)
    work()
    assert (fresh(draft).hold_cause, owner.texts()) == (Draft.HoldCause.LATE, [])


def test_a_sender_that_died_before_its_request_needs_no_person(bluesky, agent, owner, clock, monkeypatch):
    draft = submitted(agent, bluesky, "One")
    with monkeypatch.context() as patch:
        patch.setattr(attempts, "refuse_if_stale", lambda _: 1 / 0)
        work()
    run_for(clock, 60)
    assert (fresh(draft).state, owner.texts()) == (State.PUBLISHED, ["One"])


def test_a_rate_limit_is_waited_for(bluesky, agent, proxy, owner, clock):
    proxy.rate_limits = True
    proxy.fail("putRecord", refuse(429, "RateLimitExceeded", **{"Retry-After": "300"}))
    draft = submitted(agent, bluesky, "One")
    run_for(clock, 290)
    assert (fresh(draft).state, len(proxy.named("putRecord"))) == (State.SCHEDULED, 1)
    run_for(clock, 20)
    assert owner.texts() == ["One"]
    assert bluesky.rate_windows.exclude(family="refused").filter(limit__gte=3000).exists()


def restore_and_resume(actor, account):
    Stamp.objects.update_or_create(pk=1, defaults={"place": "elsewhere"})
    installation.prepare()
    assert fresh(account).paused_at
    pausing.resume(actor, account.pk)


@pytest.mark.parametrize("fault", [drop_before, drop_after])
def test_after_a_restore_it_settles_by_its_key(unanswered, bluesky, administrator, owner, clock, fault):
    draft = unanswered(fault, "One", "Two")
    restore_and_resume(administrator, bluesky)
    run_for(clock, 60)
    assert (fresh(draft).state, owner.texts()) == (State.PUBLISHED, ["One", "Two"])


def test_after_a_restore_a_deleted_post_stays_deleted(unanswered, bluesky, administrator, owner, clock):
    draft = unanswered(drop_after)
    owner.clear()
    restore_and_resume(administrator, bluesky)
    run_for(clock, 60)
    assert (is_with_staff(draft), owner.texts()) == (True, [])


def test_after_a_restore_a_post_with_no_attempt_is_known_again(bluesky, agent, administrator, owner, clock):
    part = PartContent("See https://example.com/" + "a" * 60, (stored(bluesky, png(), "A square"),))
    draft = writing.create(agent, bluesky, Content((part,)), submit=True)
    saved = Draft.objects.values().get()
    work()
    Attempt.objects.all().delete()
    MediaUpload.objects.all().delete()
    draft.parts.update(tweet_id="")
    Draft.objects.update(**saved)
    restore_and_resume(administrator, bluesky)
    run_for(clock, 60)
    assert [draft.parts.get().tweet_id] == [record["uri"] for record in owner.records()]
