"""The posts that the fake X is given here stand for what the original sent after the database was saved."""

from datetime import timedelta
from decimal import Decimal

import pytest

from social.contract import endpoints
from social.contract.content import Content, PartContent
from social.contract.errors import Code
from social.contract.states import RequestState, State
from social.models import Account, AuditLog, Charge, RestoreCheck, Stamp
from social.workflow.action_requests import deleting, requesting
from social.workflow.core import database_identity, pauses
from social.workflow.delivery import attempts, claims, holds, immediate, settling
from social.workflow.drafts import review, writing
from social.workflow.install import installation
from social.workflow.manage import pausing
from social.workflow.restore import timeline_check
from social.workflow.worker import tasks
from tests.support import oauth
from tests.support.drafts import (
    CREATE,
    TIMELINE,
    alert_kinds,
    configure,
    fresh,
    later,
    refused,
    submitted,
    texts_on,
)
from tests.support.fake_x import answers
from tests.support.media import stored
from tests.support.media_files import png
from tests.support.worker import work


def restore():
    Stamp.objects.update_or_create(pk=1, defaults={"place": "elsewhere"})
    installation.prepare()


def went_out(x, *texts):
    ids = []
    for text in texts:
        ids.append(x.add_post(x.user, text, reply_to=ids[-1] if ids else None).id)
    return ids


def ids_of(draft):
    return [part.tweet_id for part in fresh(draft).parts.all()]


def test_an_ordinary_restart_pauses_nothing(x, account, agent):
    installation.prepare()
    submitted(agent, account, "One")
    installation.prepare()
    work()
    assert texts_on(x) == ["One"]


def test_it_starts_paused_and_the_worker_adopts_without_resuming(x, account, agent):
    gone, waiting = submitted(agent, account, "Gone"), submitted(agent, account, "Waiting")
    ids = went_out(x, "Gone")
    restore()
    tasks.beat()
    tasks.beat()
    work()
    assert fresh(account).pause_cause == Account.PauseCause.RESTORED
    assert (ids_of(gone), fresh(gone).state, fresh(waiting).state) == (ids, State.PUBLISHED, State.HELD)
    assert (len(x.calls(*TIMELINE)), x.calls(*CREATE)) == (1, [])


def test_resume_sends_only_the_rest_of_a_thread(x, account, agent, reviewer):
    draft = submitted(agent, account, "One", "Two", "Three")
    ids = went_out(x, "One", "Two")
    restore()
    pausing.resume(reviewer, account.pk)
    work()
    assert texts_on(x) == ["One", "Two", "Three"]
    assert (x.posts[2].reply_to, fresh(draft).state) == (ids[1], State.PUBLISHED)


def test_what_the_original_sent_after_the_first_look_is_found_at_resume(x, account, agent, reviewer):
    submitted(agent, account, "Late")
    restore()
    tasks.beat()
    went_out(x, "Late")
    pausing.resume(reviewer, account.pk)
    work()
    assert texts_on(x) == ["Late"]


def test_staff_are_asked_about_drafts_that_could_not_have_gone_out(x, account, agent, reviewer):
    pending = submitted(agent, account, "Pending", sensitive=True)
    future = submitted(agent, account, "Good morning", when=later(days=300))
    unsubmitted = writing.create(agent, account, Content.of("Unsubmitted"))
    for text in ("Pending", "Good morning", "Unsubmitted"):
        went_out(x, text)
    restore()
    tasks.beat()
    pausing.resume(reviewer, account.pk)
    settling.look_again(reviewer, future.pk)
    assert [fresh(each).state for each in (pending, future, unsubmitted)] == [
        "pending",
        "unconfirmed",
        "draft",
    ]
    assert alert_kinds().count("unconfirmed") == 3
    with refused(Code.DUPLICATE_TWEET, "found on the timeline"):
        review.approve(reviewer, pending.pk)
    with refused(Code.DUPLICATE_TWEET, "found on the timeline"):
        review.submit(agent, unsubmitted.pk)
    assert settling.send_again(reviewer, future.pk).due_at == future.due_at


def test_a_thread_that_staff_are_asked_about_is_settled_part_by_part(x, account, agent, reviewer):
    draft = submitted(agent, account, "One", "Two", when=later(days=1))
    ids = went_out(x, "One", "Two")
    restore()
    pausing.resume(reviewer, account.pk)
    assert [settling.mark_published(reviewer, draft.pk, each).state for each in ids] == [
        "unconfirmed",
        "published",
    ]


def test_a_picture_that_cannot_be_identified_stops_each_due_draft_that_it_may_be(x, account, agent, reviewer):
    drafts = [
        writing.create(
            agent, account, Content((PartContent("", (stored(account, png(size=(n, n))),)),)), submit=True
        )
        for n in (20, 30)
    ]
    x.add_post(x.user, "", media_ids=["77"])
    restore()
    pausing.resume(reviewer, account.pk)
    work()
    assert ([fresh(draft).state for draft in drafts], x.calls(*CREATE)) == (["unconfirmed"] * 2, [])


def test_what_went_out_since_is_a_repeat_at_any_age_even_with_no_open_draft(
    x, account, agent, reviewer, clock
):
    went_out(x, "Q&A at example.com/a")
    went_out(x, "News", "Of Monday")
    restore()
    pausing.resume(reviewer, account.pk)
    clock.shift(90 * 86400)
    for texts in (["Q&A at example.com/a"], ["q&a  at example.com/a"], ["News", "Of Monday", "And more"]):
        with refused(Code.DUPLICATE_TWEET, "found on the timeline"):
            immediate.post_now(agent, account, Content.of(*texts))
    assert submitted(agent, account, "News", "Of Tuesday").state == State.SCHEDULED
    repeat = writing.create(reviewer, account, Content.of("Q&A at example.com/a"))
    assert review.approve(reviewer, repeat.pk, allow_repeat=True).state == State.SCHEDULED


def test_nothing_is_adopted_if_the_files_may_only_have_been_touched(x, account, agent, reviewer, monkeypatch):
    draft = submitted(agent, account, "Good morning")
    went_out(x, "Good morning")
    monkeypatch.setattr(database_identity, "change_since", lambda _: database_identity.Change.UNCLEAR)
    restore()
    pausing.resume(reviewer, account.pk)
    assert (fresh(draft).state, ids_of(draft)) == (State.UNCONFIRMED, [""])


@pytest.mark.parametrize("offset", [-900, 900])
def test_the_check_goes_by_the_clock_of_x(x, account, agent, reviewer, offset):
    draft = submitted(agent, account, "Gone")
    x.clock_offset = offset
    ids = went_out(x, "Gone")
    restore()
    pausing.resume(reviewer, account.pk)
    assert ids_of(draft) == ids


def test_a_partial_timeline_does_not_let_the_account_resume(x, account, reviewer):
    went_out(x, "Gone")
    x.left_out = {"entities"}
    restore()
    with refused(Code.X_UNAVAILABLE, "partial answer"):
        pausing.resume(reviewer, account.pk)


def test_the_worker_does_not_go_on_paying_for_partial_answers(x, account, clock):
    went_out(x, "Gone")
    x.left_out = {"entities"}
    restore()
    for _ in range(3):
        tasks.beat()
        clock.shift(86400)
    assert len(x.calls(*TIMELINE)) == 1


def spend_all(account):
    configure(account, monthly_budget=Decimal(1))
    Charge.objects.create(account=account, action="create_post", usd=1)
    Charge.objects.create(account=account, action=endpoints.TIMELINE.name, usd=settling.LOOKING_ALLOWANCE)


@pytest.mark.parametrize("code", [Code.X_UNAVAILABLE, Code.BUDGET_EXCEEDED])
def test_an_obstacle_that_lasts_leaves_due_drafts_to_staff(x, account, agent, reviewer, clock, code):
    due = submitted(agent, account, "Gone")
    went_out(x, "Gone")
    if code is Code.BUDGET_EXCEEDED:
        spend_all(account)
    else:
        x.left_out = {"entities"}
    restore()
    for _ in range(2):
        with refused(code, "without the check"):
            pausing.resume(reviewer, account.pk)
        clock.shift(1900)
    pausing.resume(reviewer, account.pk)
    work()
    assert (fresh(account).paused_at, fresh(due).state, x.calls(*CREATE)) == (None, "unconfirmed", [])


def test_a_raised_budget_lets_the_check_be_made(x, account, agent, reviewer):
    due = submitted(agent, account, "Gone")
    ids = went_out(x, "Gone")
    spend_all(account)
    restore()
    with refused(Code.BUDGET_EXCEEDED, "Raise the budget"):
        pausing.resume(reviewer, account.pk)
    configure(account, monthly_budget=Decimal(5))
    pausing.resume(reviewer, account.pk)
    assert ids_of(due) == ids


def test_a_draft_that_was_held_for_a_person_adopts_nothing(x, account, agent, reviewer, clock):
    draft = submitted(agent, account, "Good morning")
    clock.shift(30 * 86400)
    work()
    went_out(x, "Good morning")
    restore()
    pausing.resume(reviewer, account.pk)
    assert (fresh(draft).state, ids_of(draft)) == (State.UNCONFIRMED, [""])


def test_a_thread_that_was_in_flight_is_adopted_whole(x, account, agent, reviewer):
    draft = submitted(agent, account, "One", "Two")
    claim = claims.take(agent, account.pk, draft.pk)
    attempts.open_attempt(claim, claim.parts[0])
    ids = went_out(x, "One", "Two")
    restore()
    pausing.resume(reviewer, account.pk)
    work()
    assert (ids_of(draft), fresh(draft).state, x.calls(*CREATE)) == (ids, State.PUBLISHED, [])


def test_threads_that_open_alike_keep_their_own_posts(x, account, agent, reviewer):
    first = submitted(agent, account, "News", "Of Monday")
    second = submitted(agent, account, "News", "Of Tuesday")
    ids = went_out(x, "News", "Of Tuesday")
    restore()
    pausing.resume(reviewer, account.pk)
    assert (ids_of(first), ids_of(second)) == (["", ""], ids)


def test_one_post_accounts_for_only_the_first_of_two_deliberate_repeats(x, account, agent, reviewer):
    second = submitted(agent, account, "Weekly", when=later(days=8))
    first = writing.create(reviewer, account, Content.of("Weekly"), when=later(days=1))
    review.approve(reviewer, first.pk, allow_repeat=True)
    went_out(x, "Weekly")
    restore()
    pausing.resume(reviewer, account.pk)
    assert (fresh(first).state, fresh(second).state) == (State.UNCONFIRMED, State.SCHEDULED)


@pytest.mark.parametrize("minutes_late", [0, 90])
def test_each_repeat_is_asked_about_its_own_post(x, account, agent, reviewer, clock, minutes_late):
    content = Content((PartContent("Weekly", (stored(account, png()),)),))
    drafts = [writing.create(agent, account, content, when=later(days=days), submit=True) for days in (1, 8)]
    for draft in drafts:
        clock.move_to(draft.due_at + timedelta(minutes=minutes_late, seconds=2))
        x.add_post(x.user, "Weekly", media_ids=["77"])
    restore()
    pausing.resume(reviewer, account.pk)
    asked = [list(draft.attempts.values_list("tweet_id", flat=True)) for draft in drafts]
    assert asked == [[post.id] for post in x.posts]


def test_a_post_from_before_the_backup_is_not_taken_for_a_draft(x, account, agent, reviewer, clock):
    went_out(x, "Hello")
    clock.shift(3600)
    draft = submitted(agent, account, "Hello")
    restore()
    pausing.resume(reviewer, account.pk)
    assert (fresh(draft).state, ids_of(draft)) == (State.SCHEDULED, [""])


def test_resume_is_refused_until_the_timeline_can_be_read(x, account, agent, reviewer):
    draft = submitted(agent, account, "Gone")
    went_out(x, "Gone")
    restore()
    x.fail(*TIMELINE, answers.UNAVAILABLE)
    with refused(Code.X_UNAVAILABLE, "stays paused"):
        pausing.resume(reviewer, account.pk)
    work()
    assert fresh(account).paused_at
    pausing.resume(reviewer, account.pk)
    work()
    assert (fresh(draft).state, x.calls(*CREATE), RestoreCheck.objects.count()) == (State.PUBLISHED, [], 0)


def test_resuming_all_goes_on_past_an_account_that_cannot_be_checked(x, account, sandbox, agent, reviewer):
    submitted(agent, account, "Due")
    restore()
    x.fail(*TIMELINE, answers.UNAVAILABLE)
    with refused(Code.X_UNAVAILABLE, "stays paused"):
        pausing.resume_all(reviewer)
    assert list(Account.objects.filter(paused_at=None)) == [sandbox]


def test_mending_an_earlier_pause_does_not_lift_this_one(x, account, agent, reviewer):
    holds.pause(reviewer, account.pk, pauses.Cause.CREDENTIALS)
    restore()
    pausing.resume(reviewer, account.pk, only=pauses.Cause.CREDENTIALS)
    assert fresh(account).pause_cause == Account.PauseCause.RESTORED


@pytest.mark.parametrize("obstacle", ["forbidden", "too long"])
def test_with_no_whole_timeline_staff_decide_each_due_draft(
    x, account, agent, reviewer, monkeypatch, obstacle
):
    due, future = submitted(agent, account, "Due"), submitted(agent, account, "Later", when=later(days=1))
    restore()
    if obstacle == "forbidden":
        x.fail(*TIMELINE, answers.MISSING_SCOPE)
    else:
        monkeypatch.setattr(timeline_check, "TIMELINE_REACH", 2)
        went_out(x, "Other", "Posts")
    pausing.resume(reviewer, account.pk)
    work()
    assert (fresh(due).state, fresh(future).state) == (State.UNCONFIRMED, State.SCHEDULED)
    assert x.calls(*CREATE) == []
    settling.send_again(reviewer, due.pk)
    work()
    assert fresh(due).state == State.PUBLISHED


def test_an_approved_change_is_not_made_again(x, account, agent, reviewer):
    configure(account, review_mode="all")
    request = deleting.delete_post(agent, account, went_out(x, "Old")[0])
    requesting.approve(reviewer, request.pk)
    restore()
    pausing.resume(reviewer, account.pk)
    work()
    assert (fresh(request).state, texts_on(x)) == (RequestState.UNCONFIRMED, ["Old"])


def test_a_copy_does_not_use_up_the_originals_refresh_token_by_itself(db, x, agent, clock):
    submitted(agent, oauth.connect(x), "Due")
    clock.shift(3 * 3600)
    restore()
    x.requests.clear()
    tasks.beat()
    assert (x.requests, AuditLog.objects.filter(verb="check_timeline").count()) == ([], 0)


def test_what_was_posted_since_the_backup_counts_against_the_budget_again(x, account, agent, reviewer):
    submitted(agent, account, "One", "See example.com")
    went_out(x, "One", "See example.com")
    restore()
    pausing.resume(reviewer, account.pk)
    charges = account.charges.filter(action="create_post", agent=agent.id)
    assert sorted(charges.values_list("usd", flat=True)) == [Decimal("0.015"), Decimal("0.2")]
