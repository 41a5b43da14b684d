from dataclasses import replace

import pytest

from social import api
from social.contract.content import Content
from social.kernel.fingerprint import approval_hash
from social.models import AuditLog, Draft, PolicyRule
from social.workflow.action_requests import deleting
from social.workflow.delivery import immediate, settling
from social.workflow.drafts import parents, review, scheduling, writing
from social.workflow.manage import pausing
from social.workflow.series import editing
from tests.support.drafts import (
    CREATE,
    TIMELINE,
    fresh,
    later,
    refused,
    submitted,
    texts_on,
    together,
)
from tests.support.fake_x import answers
from tests.support.follow_ups import REPOST, follow, minutes_between, two_workers
from tests.support.groups import group_of
from tests.support.series import drafts_of, make_series
from tests.support.worker import work
from tests.workflow.restore.test_timeline_check import restore


@pytest.fixture
def parent(clock, agent, account):
    return submitted(agent, account, "First", when=later(hours=1))


def states(*drafts):
    return [fresh(draft).state for draft in drafts]


def test_it_replies_to_the_last_post_so_long_after_the_parent_really_went_out(agent, account, clock, x):
    thread = submitted(agent, account, "One", "Two", when=later(hours=1))
    draft = follow(agent, thread)
    assert (draft.state, draft.due_at) == ("scheduled", None)
    assert minutes_between(thread.scheduled_for, draft.scheduled_for) == 30
    clock.shift(80 * 60)  # the parent goes out 20 minutes late
    two_workers(clock, 29)
    assert texts_on(x) == ["One", "Two"]
    two_workers(clock, 2)
    assert [post.reply_to for post in x.posts[2:]] == [x.posts[1].id]
    assert minutes_between(x.posts[1].created_at, x.posts[2].created_at) == 30


def test_a_chain_goes_out_in_order_and_moves_with_its_top(agent, parent, clock, x):
    second = follow(agent, parent, "Second", 0)
    third = follow(agent, second, "Third", 10)
    moved = scheduling.schedule(agent, parent.pk, later(days=2))
    assert minutes_between(moved.scheduled_for, fresh(third).scheduled_for) == 10
    assert "moved with draft" in AuditLog.objects.get(verb="follow", object_id=str(third.pk)).note
    two_workers(clock, 1440)
    assert x.posts == []
    two_workers(clock, 1460)
    assert texts_on(x) == ["First", "Second", "Third"]
    assert [post.reply_to for post in x.posts[1:]] == [post.id for post in x.posts[:2]]


def test_it_waits_while_its_parent_has_failed_and_blocks_nothing(agent, account, parent, clock, x):
    draft = follow(agent, parent)
    submitted(agent, account, "Other", when=later(hours=3))
    x.fail(*CREATE, answers.forbidden("No"))
    two_workers(clock, 600)
    assert (states(parent, draft), texts_on(x)) == (["failed", "scheduled"], ["Other"])
    assert fresh(draft).reason == f"It waits for draft {parent.pk}, which failed."
    scheduling.resume(agent, parent.pk)
    two_workers(clock, 31)
    assert minutes_between(x.posts[1].created_at, x.posts[2].created_at) == 30


def test_cancelling_the_parent_cancels_the_chain(agent, parent, clock, x):
    second = follow(agent, parent)
    third = follow(agent, second, "Third")
    review.cancel(agent, parent.pk)
    two_workers(clock, 200)
    assert (states(second, third), x.posts) == (["cancelled"] * 2, [])
    assert f"{parent}, which this draft follows, was cancelled" in fresh(second).reason
    with refused("invalid_input", "was cancelled"):
        follow(agent, parent, "Late")


def test_deleting_the_parent_holds_the_chain(agent, parent, clock, x):
    second = follow(agent, parent, "Second", 5)
    third = follow(agent, second, "Third")
    fourth = follow(agent, third, "Fourth")
    two_workers(clock, 70)
    deleting.take_back(agent, parent.pk)
    two_workers(clock, 200)
    assert (states(third, fourth), texts_on(x)) == (["held"] * 2, ["Second"])
    with refused("invalid_input", "was deleted"):
        scheduling.resume(agent, third.pk)


def test_editing_the_parent_withdraws_the_approval(agent, reviewer, parent, clock, x):
    draft = follow(agent, parent)
    seen = review.review_token(draft)
    writing.edit(agent, parent.pk, Content.of("Something else"))
    review.submit(agent, parent.pk)
    two_workers(clock, 200)
    assert (states(draft), texts_on(x)) == (["pending"], ["Something else"])
    assert "was edited after this one was approved" in fresh(draft).reason
    with refused("invalid_input", "changed after you opened it"):
        review.approve(reviewer, draft.pk, seen=seen)
    review.approve(reviewer, draft.pk)
    two_workers(clock)
    assert x.posts[1].reply_to == x.posts[0].id


@pytest.mark.parametrize("term", ["delay_minutes", "min_likes", "repost_after_minutes"])
def test_approval_covers_each_term(agent, parent, term):
    draft = follow(agent, parent)
    changed = api.set_terms(agent, draft.pk, **{term: 5})
    assert (changed.state, changed.approved_hash) == ("draft", "")
    assert changed.content_hash != draft.content_hash


def test_new_words_keep_the_terms_and_a_copy_has_none(agent, parent):
    draft = api.edit(agent, follow(agent, parent, min_likes=3).pk, "Reworded")
    assert (draft.after_draft_id, draft.delay_minutes, draft.min_likes) == (parent.pk, 30, 3)
    assert writing.copy(agent, draft).content_hash == approval_hash(parent.account_id, Content.of("Reworded"))
    alone = api.set_terms(agent, draft.pk, after_draft_id=0)
    assert (alone.awaits_parent, alone.scheduled_for, alone.min_likes) == (False, None, 0)


def test_it_is_as_much_the_accounts_own_as_its_parent(agent, reviewer, account, clock, x):
    theirs = x.add_post(x.add_user("stranger"), f"Hello @{account.handle}")
    reply = submitted(agent, account, "Hi", reply_to=theirs.id)
    second = follow(agent, reply, minutes=0)
    third = follow(agent, second, "Third")
    assert states(reply, second, third) == ["pending"] * 3
    for draft in (reply, second):
        review.approve(reviewer, draft.pk)
    two_workers(clock)
    assert follow(agent, second, "Later").state == "pending"
    assert submitted(agent, account, "By its id", reply_to=x.posts[-1].id).state == "pending"


def test_policy_judges_it_again_when_the_top_of_its_chain_has_changed(
    agent, reviewer, account, parent, clock, x
):
    second = follow(agent, parent, "Second", 0)
    third = follow(agent, second, "Third", 0)
    theirs = x.add_post(x.add_user("stranger"), f"Hello @{account.handle}")
    writing.edit(agent, parent.pk, replace(Content.of("First"), reply_to=theirs.id))
    for draft in (parent, second):
        review.approve(reviewer, draft.pk)
    two_workers(clock, 70)
    assert states(second, third) == ["published", "pending"]


def test_it_does_not_move_into_hours_that_a_rule_denies(agent, reviewer, account, parent, clock):
    PolicyRule.objects.create(name="Night", effect="deny", action="reply", from_hour=20, until_hour=6)
    draft = review.approve(reviewer, follow(agent, parent, sensitive=True).pk)
    scheduling.schedule(reviewer, parent.pk, later(hours=9))
    two_workers(clock, 600)
    assert states(parent, draft) == ["published", "pending"]


def test_the_same_words_are_a_repeat_only_under_the_same_parent(agent, account, clock, x):
    first, second = (submitted(agent, account, text, when=later(days=7)) for text in ("A", "B"))
    assert [follow(agent, each, "Link in reply").state for each in (first, second)] == ["scheduled"] * 2
    with refused("duplicate_tweet"):
        follow(agent, first, "link in reply", 45)
    out = immediate.post_now(agent, account, Content.of("C"))
    follow(agent, out, "Once")
    with refused("duplicate_tweet"):
        submitted(agent, account, "Once", reply_to=x.posts[0].id)


def test_a_reply_that_was_turned_down_waits_as_a_follow_up_and_the_other_way_round(
    agent, reviewer, account, clock, x
):
    out = immediate.post_now(agent, account, Content.of("First"))
    review.cancel(reviewer, follow(agent, out, "No").pk)
    review.cancel(reviewer, submitted(agent, account, "Never", reply_to=x.posts[0].id).pk)
    again = submitted(agent, account, "No", reply_to=x.posts[0].id), follow(agent, out, "Never")
    assert states(*again) == ["pending", "pending"]


def test_it_follows_an_occurrence_and_stops_with_its_series(agent, account, clock, x):
    series = make_series(agent, account, rule="FREQ=WEEKLY", start="2027-06-07T13:00")
    first, second = (follow(agent, each) for each in drafts_of(series)[:2])
    two_workers(clock, 61)
    editing.end(agent, series.pk)
    two_workers(clock, 8 * 1440)
    assert (states(first, second), texts_on(x)) == (["published", "cancelled"], ["One", "More"])


def test_it_follows_one_member_of_a_group_wherever_the_group_is_moved(agent, trio, clock):
    members = group_of(agent, trio, when=later(hours=1), submit=True)
    draft = follow(agent, members[1])
    scheduling.schedule(agent, members[0].pk, later(hours=2))
    two_workers(clock, 151)
    assert minutes_between(fresh(members[1]).published_at, fresh(draft).published_at) == 30
    assert (fresh(draft).group, Draft.objects.filter(state="published").count()) == ("", 4)


def test_another_agent_can_follow_a_parent_that_is_long_out(make_agent, parent, clock, x):
    two_workers(clock, 600)
    follow(make_agent("other"), parent)
    two_workers(clock)
    assert texts_on(x) == ["First", "More"]


def test_what_cannot_be_a_follow_up_is_refused(agent, reviewer, account, sandbox, parent, monkeypatch):
    draft = follow(agent, parent)
    with refused("not_found", "its parent's account"):
        submitted(agent, sandbox, "Elsewhere", after_draft_id=parent.pk)
    with refused("invalid_input", "cannot follow itself"):
        api.set_terms(agent, parent.pk, after_draft_id=draft.pk)
    for timed in (
        lambda: follow(agent, parent, "Timed", when=later(days=1)),
        lambda: scheduling.schedule(agent, draft.pk, later(days=1)),
        lambda: scheduling.publish_now(reviewer, draft.pk),
    ):
        with refused("invalid_input", "takes its time from"):
            timed()
    with refused("invalid_input", "not posted at once"):
        immediate.post_now(agent, account, replace(Content.of("Now"), after_draft_id=parent.pk))
    for terms in (
        {"min_likes": 1},
        {"repost_after_minutes": -1},
        {"after_draft_id": parent.pk, "reply_to": "20"},
    ):
        with refused("invalid_input"):
            submitted(agent, account, "Bad", **terms)
    monkeypatch.setattr(parents, "MOST_IN_A_CHAIN", 2)
    with refused("invalid_input", "at most 2"):
        follow(agent, draft, "Deep")
    assert Draft.objects.count() == 2


@pytest.mark.parametrize("by_hand", [False, True])
def test_the_delay_counts_from_the_post_and_not_from_its_settling(agent, reviewer, parent, clock, x, by_hand):
    draft = follow(agent, parent)
    x.fail(*CREATE, answers.UNAVAILABLE if by_hand else answers.UNAVAILABLE.after_storing())
    clock.shift(3601)
    work()
    assert fresh(draft).reason == f"It waits for draft {parent.pk}, which is unconfirmed."
    clock.shift(20 * 60)
    if by_hand:
        posted = x.add_post(x.user, "First")
        clock.shift(10 * 60)
        settling.mark_published(reviewer, parent.pk, posted.id)
    two_workers(clock, 40)
    assert minutes_between(*(post.created_at for post in x.posts)) == 30


def test_an_unconfirmed_follow_up_is_found_and_not_sent_again(agent, parent, clock, x):
    draft = follow(agent, parent)
    x.fail(*CREATE, answers.UNAVAILABLE.after_storing(), after=1)
    two_workers(clock, 120)
    assert (states(draft), len(x.calls(*CREATE))) == (["published"], 2)


def test_after_downtime_it_is_held_like_any_late_draft(agent, parent, clock, x):
    draft = follow(agent, parent)
    two_workers(clock, 61)
    clock.shift(3 * 86400)
    two_workers(clock)
    assert (fresh(draft).hold_cause, texts_on(x)) == ("late", ["First"])


def test_a_restored_database_finds_the_chain_that_went_out(agent, reviewer, account, clock, x):
    parent = submitted(agent, account, "First", when=later(hours=1), repost_after_minutes=5)
    second = follow(agent, parent, "Second", 10)
    third = follow(agent, second, "Third", 30)
    clock.shift(3601)
    first = x.add_post(x.user, "First")
    clock.shift(601)
    x.add_post(x.user, "Second", reply_to=first.id)
    restore()
    pausing.resume(reviewer, account.pk)
    two_workers(clock, 40)
    assert (states(parent, second, third), texts_on(x)) == (["published"] * 3, ["First", "Second", "Third"])
    assert (parent.reposts.get().state, x.calls(*REPOST)) == ("pending", [])


def test_a_restore_that_cannot_read_the_timeline_leaves_it_to_staff(
    agent, reviewer, account, parent, clock, x
):
    draft = follow(agent, parent)
    clock.shift(3601)
    first = x.add_post(x.user, "First")
    clock.shift(1801)
    x.add_post(x.user, "More", reply_to=first.id)
    restore()
    x.fail(*TIMELINE, answers.forbidden("No"))
    pausing.resume(reviewer, account.pk)
    settling.mark_published(reviewer, parent.pk, first.id)
    two_workers(clock, 60)
    assert (states(parent, draft), x.calls(*CREATE)) == (["published", "held"], [])


def test_two_workers_at_once_send_each_once(transactional_db, agent, account, clock, x):
    parent = submitted(agent, account, "First", repost_after_minutes=1)
    follow(agent, parent, minutes=1)
    for _ in range(2):
        together(work, work)
        work()
        clock.shift(61)
    assert ([call.json["text"] for call in x.calls(*CREATE)], len(x.calls(*REPOST))) == (["First", "More"], 1)
