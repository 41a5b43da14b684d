import pytest

from social.contract.content import Content
from social.models import ActionRequest, Part
from social.workflow.action_requests import deleting, requesting
from social.workflow.delivery import holds, immediate
from social.workflow.manage import pausing
from tests.support.drafts import CREATE, alert_kinds, configure, fresh, refused, run_for, submitted, texts_on
from tests.support.fake_x import Drop, answers
from tests.support.worker import take_tasks, work

DELETE = ("DELETE", "/2/tweets/{id}")


@pytest.fixture
def own(agent, account, x):
    immediate.post_now(agent, account, Content.of("Mine"))
    return x.posts[0].id


@pytest.fixture
def waiting(make_agent, account, own):
    return deleting.delete_post(make_agent("another"), account, own)


def test_an_agent_deletes_its_own_post_at_once_and_again_without_a_call(agent, account, own, x):
    assert [deleting.delete_post(agent, account, own).state for _ in range(2)] == ["done"] * 2
    assert (texts_on(x), len(x.calls(*DELETE))) == ([], 1)
    assert Part.objects.get().deleted_at


def test_in_mode_all_even_that_waits(agent, account, own):
    configure(account, review_mode="all")
    assert deleting.delete_post(agent, account, own).state == "pending"


def test_any_other_delete_waits_and_is_made_once_on_approval(waiting, make_agent, account, own, reviewer, x):
    assert deleting.delete_post(make_agent("another"), account, own) == waiting
    work()
    assert (texts_on(x), alert_kinds()) == (["Mine"], ["review"])
    with refused("permission_denied"):
        requesting.approve(make_agent("another", "admin"), waiting.pk)
    requesting.approve(reviewer, waiting.pk)
    [perform] = take_tasks()
    perform()
    perform()
    assert (fresh(waiting).state, texts_on(x), len(x.calls(*DELETE))) == ("done", [], 1)


def test_a_rejected_delete_is_not_made_and_always_waits_afterwards(waiting, agent, account, own, reviewer, x):
    requesting.reject(reviewer, waiting.pk, "Keep it")
    with refused("invalid_input"):
        requesting.approve(reviewer, waiting.pk)
    assert deleting.delete_post(agent, account, own).state == "pending"
    work()
    assert texts_on(x) == ["Mine"]


def test_a_call_changed_after_approval_is_not_made(waiting, reviewer, x):
    requesting.approve(reviewer, waiting.pk)
    ActionRequest.objects.update(path="/2/tweets/1")
    work()
    assert (fresh(waiting).state, x.calls(*DELETE)) == ("failed", [])


def test_an_approved_delete_waits_out_a_pause_and_a_rate_limit(waiting, account, reviewer, x, clock):
    x.fail(*DELETE, answers.rate_limited(reset_in=5000))
    requesting.approve(reviewer, waiting.pk)
    holds.pause(reviewer, account.pk)
    run_for(clock, 600)
    assert x.calls(*DELETE) == []
    pausing.resume(reviewer, account.pk)
    run_for(clock, 5000)
    assert (fresh(waiting).state, len(x.calls(*DELETE))) == ("done", 2)


def test_a_delete_whose_answer_was_lost_is_repeated_and_counts_as_done(agent, account, own, x):
    x.fail(*DELETE, Drop(stored=True))
    assert deleting.delete_post(agent, account, own).state == "done"


def test_a_delete_that_is_never_answered_is_unconfirmed(agent, account, own, x):
    x.fail(*DELETE, Drop(), times=9)
    with refused("outcome_unknown"):
        deleting.delete_post(agent, account, own)
    assert Part.objects.get().deleted_at is None


def test_a_request_whose_sender_died_is_unconfirmed_and_not_sent_again(waiting, reviewer, x, clock):
    requesting.approve(reviewer, waiting.pk)
    ActionRequest.objects.update(state="sending")
    run_for(clock, 600)
    assert (fresh(waiting).state, x.calls(*DELETE)) == ("unconfirmed", [])


def test_an_id_that_x_does_not_know_is_not_found(reviewer, account):
    with refused("not_found"):
        deleting.delete_post(reviewer, account, "12345")


def test_half_a_thread_can_be_taken_back_last_part_first(agent, account, x):
    x.fail(*CREATE, answers.NOT_PERMITTED, after=2)
    draft = submitted(agent, account, "One", "Two", "Three")
    work()
    deleting.take_back(agent, draft.pk)
    assert [call.path for call in x.calls(*DELETE)] == [f"/2/tweets/{post.id}" for post in reversed(x.posts)]
    assert fresh(draft).state == "cancelled"
