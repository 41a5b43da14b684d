import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from social.contract.content import Content
from social.contract.errors import Code
from social.models import ActionRequest, Event
from social.workflow.action_requests import deleting, requesting
from social.workflow.delivery import holds
from social.workflow.drafts import comments, review, writing
from social.workflow.manage import pausing
from tests.support.drafts import CREATE, refused, run_for, submitted
from tests.support.fake_x import Drop, answers
from tests.support.mcp import McpAgent
from tests.support.worker import work


def told(*fields):
    return list(Event.objects.order_by("pk").values_list(*fields or ["type"], flat=not fields))


def test_a_reviewed_thread_tells_each_step_once_and_who_took_it(account, agent, reviewer):
    draft = submitted(agent, account, "One", "Two", sensitive=True)
    review.reject(reviewer, draft.pk)
    writing.edit(agent, draft.pk, Content.of("One", "Three"))
    review.submit(agent, draft.pk)
    review.approve(reviewer, draft.pk)
    work()
    assert told("type", "actor") == [
        ("draft.submitted", "agent:writer"),
        ("draft.rejected", "staff:reviewer"),
        ("draft.edited", "agent:writer"),
        ("draft.submitted", "agent:writer"),
        ("draft.approved", "staff:reviewer"),
        ("draft.published", "system:worker"),
    ]
    assert set(told("account", "draft_id", "request_id")) == {(account.pk, draft.pk, None)}


def test_policy_is_named_when_it_approves(sandbox, agent):
    review.cancel(agent, submitted(agent, sandbox, "Hi").pk)
    assert told("type", "actor") == [
        ("draft.submitted", "agent:writer"),
        ("draft.approved", "system:policy"),
        ("draft.cancelled", "agent:writer"),
    ]


@pytest.mark.parametrize(
    ("fault", "outcome"),
    [(answers.DUPLICATE, ["draft.failed"]), (Drop(stored=True), ["draft.unconfirmed", "draft.published"])],
)
def test_what_goes_wrong_in_sending_is_told(clock, account, x, agent, fault, outcome):
    x.fail(*CREATE, fault)
    submitted(agent, account, "Hi")
    run_for(clock, 60)
    assert told()[2:] == outcome


def test_a_pause_holds_and_its_end_is_no_second_approval(sandbox, agent, reviewer):
    submitted(agent, sandbox, "Hi")
    holds.pause(reviewer, sandbox.pk)
    work()
    pausing.resume(reviewer, sandbox.pk)
    work()
    assert told()[2:] == ["account.paused", "draft.held", "account.resumed", "draft.published"]


def test_requests_tell_their_decision_and_outcome(account, x, make_agent, reviewer):
    agent = make_agent(always_review=True)
    done, rejected = (deleting.delete_post(agent, account, x.add_post(x.user, text).id) for text in "AB")
    requesting.reject(reviewer, rejected.pk)
    requesting.approve(reviewer, done.pk)
    work()
    x.fail("DELETE", "/2/tweets/{id}", answers.DUPLICATE)
    deleting.delete_post(agent, account, x.add_post(x.user, "C").id)
    failed = ActionRequest.objects.latest("pk")
    requesting.approve(reviewer, failed.pk)
    work()
    assert told("type", "request_id") == [
        ("request.rejected", rejected.pk),
        ("request.approved", done.pk),
        ("request.done", done.pk),
        ("request.approved", failed.pk),
        ("request.failed", failed.pk),
    ]


def test_a_note_that_asks_for_changes_is_told_once(sandbox, agent, reviewer):
    draft = submitted(agent, sandbox, "Hi", sensitive=True)
    comments.add(reviewer, draft.pk, "Hm")
    review.request_changes(reviewer, draft.pk, "Shorter")
    assert told()[1:] == ["draft.commented", "draft.changes_requested"]


def test_what_is_refused_or_rolled_back_tells_nothing(sandbox, agent, make_agent):
    draft = writing.create(agent, sandbox, Content.of("Hi"))
    with refused(Code.PERMISSION_DENIED):
        writing.edit(make_agent("other"), draft.pk, Content.of("Mine"))
    with transaction.atomic():
        review.submit(agent, draft.pk)
        transaction.set_rollback(True)
    assert told() == []


def test_an_immediate_post_costs_one_statement(account):
    bot = McpAgent()
    with CaptureQueriesContext(connection) as queries:
        bot.data("x_post_thread", tweets=["One", "Two"])
    assert sum("social_event" in query["sql"] or "social_webhook" in query["sql"] for query in queries) == 1
    assert told() == ["draft.published"]
