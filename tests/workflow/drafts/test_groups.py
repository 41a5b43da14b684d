"""One post for several accounts: saved, reviewed and moved as one, and sent apart."""

from datetime import time

import pytest

from social import api
from social.contract.actors import Profile, system
from social.contract.content import Content
from social.contract.errors import Code
from social.contract.policy import Effect
from social.contract.states import State
from social.models import Agent, Alert, Draft, Part, PolicyRule, Slot
from social.workflow.accounts import creation
from social.workflow.core.actors import agent_actor
from social.workflow.core.pauses import Cause
from social.workflow.delivery import holds
from social.workflow.drafts import groups, preflight, review, scheduling, storage, writing
from social.workflow.drafts.moves import locked_draft
from social.workflow.manage import configuration
from social.workflow.worker import reminders
from tests.support.drafts import configure, fresh, later, refused, together
from tests.support.groups import group_of, members, states
from tests.support.worker import work

PENDING, SCHEDULED, DRAFT = [State.PENDING] * 3, [State.SCHEDULED] * 3, [State.DRAFT] * 3


@pytest.fixture
def waiting(agent, trio):
    """Only the last account asks for review."""
    configure(trio[2], review_mode="all")
    return group_of(agent, trio, submit=True)


@pytest.fixture
def planned(agent, trio):
    return group_of(agent, trio, submit=True, when=later(days=2))


def test_each_account_gets_its_own_post(agent, trio):
    drafts = group_of(agent, trio, submit=True)
    work()
    assert states() == [State.PUBLISHED] * 3
    assert [draft.account for draft in drafts] == trio
    assert len({draft.group for draft in drafts} - {""}) == 1


def test_one_account_makes_no_group(agent, trio):
    assert group_of(agent, trio[:1])[0].group == ""


def test_a_refusal_names_the_account_and_saves_none(agent, trio):
    PolicyRule.objects.create(name="No", effect=Effect.DENY, account=trio[2])
    with refused(Code.POLICY_ERROR, f"For {trio[2]}: "):
        group_of(agent, trio, submit=True)
    assert states() == []


def test_each_draft_counts_against_the_hourly_limit(make_agent, trio):
    with refused(Code.RATE_LIMITED):
        group_of(make_agent(hourly_limit=2), trio, submit=True)
    assert states() == []


def test_a_key_covers_the_whole_group(agent, trio):
    first = group_of(agent, trio, idempotency_key="k")
    assert group_of(agent, trio, idempotency_key="k") == first
    with refused(Code.INVALID_INPUT, "other arguments"):
        group_of(agent, trio[1:], idempotency_key="k")
    assert len(states()) == 3


def test_if_one_waits_all_do_with_one_alert_and_one_reminder(agent, trio):
    configure(trio[2], review_mode="all")
    forecast = groups.dry_run(agent, members(trio))
    assert [(each.verdict.effect, each.would_go_out) for each in forecast] == [(Effect.REVIEW, False)] * 3
    group_of(agent, trio, submit=True, when=later(minutes=30))
    assert states() == PENDING
    assert "Everything on this account is reviewed" in Alert.objects.get().body
    reminders.remind()
    assert Alert.objects.count() == 2


def test_submitting_one_later_submits_all(agent, trio):
    configure(trio[2], review_mode="all")
    review.submit(agent, group_of(agent, trio)[0].pk)
    assert states() == PENDING


def test_rewriting_one_does_not_get_it_past_the_reviewer(agent, waiting):
    draft = writing.edit(agent, waiting[0].pk, Content.of("Other words"))
    assert preflight.check(agent, draft.account, storage.load(draft), draft).verdict.effect is Effect.REVIEW
    scheduling.publish_now(agent, draft.pk)
    assert states() == PENDING


def test_an_edit_that_needs_review_takes_the_others_back(agent, planned):
    writing.edit(agent, planned[1].pk, Content(Content.of("Mind").parts, sensitive=True))
    assert states() == [State.SCHEDULED, State.DRAFT, State.SCHEDULED]
    review.submit(agent, planned[1].pk)
    assert states() == PENDING


def test_a_new_rule_for_one_account_takes_all_back(
    administrator, planned, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        rule = PolicyRule(name="Ask", effect=Effect.REVIEW, account=planned[2].account)
        configuration.save(administrator, rule)
    assert states() == PENDING


def test_the_worker_sends_none_while_one_waits_even_if_they_were_not_taken_back(agent, trio):
    drafts = group_of(agent, trio, submit=True)
    Draft.objects.filter(pk=drafts[2].pk).update(state=State.PENDING, wake_at=None)
    work()
    assert states() == PENDING


def test_one_that_waits_because_it_was_delayed_holds_no_other(agent, trio):
    first = group_of(agent, trio, submit=True)[0]
    configure(trio[0], review_mode="all")
    with locked_draft(first.account_id, first.pk) as draft:
        review.recheck_delayed(draft)
    work()
    assert states() == [State.PENDING, State.PUBLISHED, State.PUBLISHED]


def test_a_stop_on_one_network_neither_holds_nor_repeats_another(agent, administrator, trio):
    drafts = group_of(agent, trio, submit=True)
    holds.pause(administrator, trio[1].pk, Cause.STAFF)
    work()
    assert states() == [State.PUBLISHED, State.HELD, State.PUBLISHED]
    configure(trio[1], paused_at=None, pause_cause="")
    scheduling.resume(administrator, drafts[1].pk)
    work()
    assert states() == [State.PUBLISHED] * 3
    assert [draft.attempts.count() for draft in drafts] == [1, 1, 1]


def test_one_approval_covers_all_as_they_were_read(agent, reviewer, waiting):
    seen = review.review_token(waiting[0])
    writing.edit(agent, waiting[1].pk, Content.of("Swapped"))
    review.submit(agent, waiting[1].pk)
    with refused(Code.INVALID_INPUT, "was changed"):
        review.approve(reviewer, waiting[0].pk, seen=seen)
    review.approve(reviewer, waiting[0].pk, seen=review.review_token(fresh(waiting[0])))
    assert states() == SCHEDULED
    assert all(fresh(each).reviewed for each in waiting)


def test_each_account_says_who_may_approve(make_agent, waiting):
    configure(waiting[1].account, staff_only=True)
    with refused(Code.PERMISSION_DENIED, "Only staff may approve"):
        review.approve(make_agent("editor", "admin"), waiting[0].pk)
    assert states() == PENDING


def test_an_agent_that_changed_one_approves_none(make_agent, waiting):
    editor = make_agent("editor", "admin")
    writing.edit(editor, waiting[1].pk, Content.of("Mine"))
    review.submit(editor, waiting[1].pk)
    with refused(Code.PERMISSION_DENIED, "wrote or changed"):
        review.approve(editor, waiting[0].pk)


def test_a_rejection_also_stops_one_that_is_being_rewritten(agent, reviewer, waiting):
    writing.edit(agent, waiting[1].pk, Content.of("Other words"))
    review.reject(reviewer, waiting[0].pk, "No")
    assert states() == [State.REJECTED, State.CANCELLED, State.REJECTED]
    assert all(fresh(each).turned_down for each in waiting)


def test_changes_are_asked_of_all(reviewer, waiting):
    review.request_changes(reviewer, waiting[0].pk, "Shorter")
    assert states() == DRAFT
    assert [each.comments.get().text for each in waiting] == ["Shorter"] * 3


def test_all_move_to_one_moment_and_wait_if_an_agent_moves_them_earlier(agent, reviewer, waiting):
    configure(waiting[1].account, time_zone="Asia/Tokyo")
    review.approve(reviewer, waiting[1].pk, when="2040-01-02T09:00")
    assert {f"{fresh(each).scheduled_for:%F %R}" for each in waiting} == {"2040-01-02 00:00"}
    scheduling.schedule(agent, waiting[0].pk, at := later(days=1))
    assert (states(), {fresh(each).scheduled_for for each in waiting}) == (PENDING, {at})


def test_the_next_slot_is_one_at_which_all_are_free(agent, trio):
    Slot.objects.all().delete()
    Slot.objects.create(account=trio[1], weekday=0, time=time(9))
    first = group_of(agent, trio, when="next_slot")
    Draft.objects.filter(account=trio[1]).delete()
    second = group_of(agent, trio, "Again", when="next_slot")
    assert {(each.scheduled_for - first[0].scheduled_for).days for each in second} == {7}


@pytest.mark.parametrize(
    "verb",
    [
        review.approve,
        review.reject,
        scheduling.publish_now,
        lambda actor, pk: review.request_changes(actor, pk, "Why"),
        lambda actor, pk: scheduling.schedule(actor, pk, later(days=1)),
        lambda actor, pk: writing.edit(actor, pk, Content.of("Mine")),
    ],
)
def test_an_agent_changes_nothing_on_an_account_that_it_may_not_use(make_agent, waiting, verb):
    row = Agent.objects.get(pk=make_agent("narrow", "admin", all_accounts=False).id)
    row.accounts.add(waiting[0].account)
    with refused(Code.PERMISSION_DENIED, "may not use") as caught:
        verb(agent_actor(row, Profile.ADMIN), waiting[0].pk)
    assert waiting[1].account.handle not in caught.value.message
    assert states() == PENDING


def test_accounts_are_added_and_removed(agent, reviewer, trio):
    first, second = group_of(agent, trio[:2], when=later(days=1))
    based_on = {each.account_id: each.content_hash for each in (first, second)}
    kept, added = groups.edit(reviewer, first.pk, members(trio[1:]), based_on=based_on)
    assert (fresh(first).state, fresh(first).group) == (State.CANCELLED, "")
    assert (kept, added.group, added.scheduled_for) == (second, second.group, second.scheduled_for)
    assert added.editors == [agent.key, reviewer.key]
    with refused(Code.INVALID_INPUT, "Someone changed"):
        groups.edit(reviewer, second.pk, members(trio), based_on=based_on)


def test_the_python_interface(agent, trio):
    handles = [each.handle for each in trio]
    drafts = api.create_group(agent, "Shared", accounts=handles, variants={handles[1]: ["One", "Two"]})
    assert list(Part.objects.order_by("pk").values_list("text", flat=True)) == [
        "Shared",
        "One",
        "Two",
        "Shared",
    ]
    assert api.get_group(agent, drafts[2].pk) == drafts


def test_groups_that_name_their_accounts_in_opposite_orders_do_not_deadlock(transactional_db, agent):
    accounts = [creation.create_sandbox(system("tests"), network=name) for name in ("x", "bluesky")]

    def write(order, word):
        for number in range(4):
            draft = group_of(agent, order, f"{word} {number}", when=later(days=1))[0]
            review.submit(agent, draft.pk)

    assert together(lambda: write(accounts, "Up"), lambda: write(accounts[::-1], "Down")) == [None, None]
    assert states() == [State.SCHEDULED] * 16
