"""Whose conversation it is, whose limits apply, and which hours a review opens."""

from decimal import Decimal

import pytest
from django.contrib.auth.models import Group, Permission, User

from social.contract.content import Content
from social.models import Agent, Charge, PolicyRule, SeenPost
from social.workflow.drafts import review, scheduling, writing
from social.workflow.gateway import spend
from social.workflow.manage import configuration
from social.workflow.reads import queries
from tests.support.drafts import fresh, later, refused, submitted, texts_on
from tests.support.worker import work


def test_replies_under_an_approved_reply_to_a_stranger_go_on_waiting(agent, reviewer, account, x):
    target = x.add_post(x.add_user("bob"), f"Hello @{account.handle}").id
    for number in range(3):
        draft = submitted(agent, account, f"Reply {number}", f"More {number}", reply_to=target)
        assert (draft.state, "conversation" in draft.reason) == ("pending", number > 0)
        review.approve(reviewer, draft.pk)
        work()
        target = draft.parts.last().tweet_id


def test_replies_under_an_own_root_need_no_review(agent, account):
    target = ""
    for number in range(3):
        draft = submitted(agent, account, f"Post {number}", f"More {number}", reply_to=target)
        work()
        assert fresh(draft).state == "published"
        target = draft.parts.last().tweet_id


@pytest.mark.parametrize(("root_is_own", "state"), [(True, "scheduled"), (False, "pending")])
def test_a_reply_made_by_hand_is_judged_by_its_root(agent, account, x, root_is_own, state):
    root = x.add_post(x.user if root_is_own else x.add_user("bob"), "Root")
    reply = x.add_post(x.user, "By hand", reply_to=root.id)
    queries.fetch_post(agent, account, reply.id)
    assert submitted(agent, account, "Root unknown", reply_to=reply.id).state == "pending"
    queries.fetch_post(agent, account, root.id)
    assert submitted(agent, account, "Root known", reply_to=reply.id).state == state


def test_a_post_seen_without_its_conversation_waits_until_it_is_read_again(agent, account, x):
    post = x.add_post(x.user, "By hand")
    queries.fetch_post(agent, account, post.id)
    SeenPost.objects.update(conversation_id="")
    assert submitted(agent, account, "One", reply_to=post.id).state == "pending"
    queries.fetch_post(agent, account, post.id)
    assert submitted(agent, account, "Two", reply_to=post.id).state == "scheduled"


@pytest.fixture
def rewritten(author, account):
    def rewritten(agent, text="The agent's words", by=None):
        draft = writing.create(author, account, Content.of("Staff's words"))
        writing.edit(agent, draft.pk, Content.of(text))
        return review.submit(by or agent, draft.pk)

    return rewritten


def test_an_agent_pays_for_a_staff_draft_that_it_rewrote(make_agent, rewritten, x):
    editor = make_agent("editor", "admin", monthly_budget=spend.prices()["post"] * Decimal("1.5"))
    drafts = [rewritten(editor, "One"), rewritten(editor, "Two")]
    work()
    assert [(fresh(each).state, fresh(each).hold_cause) for each in drafts] == [
        ("published", ""),
        ("held", "budget"),
    ]
    assert Charge.objects.get().agent_id == editor.id


def test_moving_a_draft_does_not_take_over_its_cost(make_agent, agent, account):
    draft = submitted(agent, account, "Mine", when=later(hours=1))
    scheduling.schedule(make_agent("editor", "admin"), draft.pk, "now")
    work()
    assert Charge.objects.get().agent_id == agent.id


def test_the_hourly_limit_follows_the_work_when_another_agent_submits_it(make_agent, rewritten, reviewer):
    editor, other = make_agent("editor", "admin", hourly_limit=1), make_agent("other", "admin")
    rewritten(editor, "One", by=other)
    for submitter in (editor, other):
        with refused("rate_limited", "editor has reached"):
            rewritten(editor, "Two", by=submitter)
    assert rewritten(editor, "Two", by=reviewer).state == "scheduled"


@pytest.mark.parametrize("change", [{"disabled": True}, {"all_accounts": False}, {"always_review": True}])
def test_a_change_to_an_agent_reaches_what_it_rewrote_or_submitted(
    make_agent, rewritten, author, administrator, account, change
):
    editor = make_agent("editor", "admin")
    sent_on = review.submit(editor, writing.create(author, account, Content.of("Untouched")).pk)
    drafts = [rewritten(editor), sent_on, submitted(author, account, "Staff's alone")]
    row = Agent.objects.get(pk=editor.id)
    vars(row).update(change)
    assert configuration.save(administrator, row, change) == 2
    assert [fresh(each).state for each in drafts] == ["pending", "pending", "scheduled"]
    assert rewritten(editor, "Submitted afterwards", by=author).state == "pending"


@pytest.mark.parametrize("how", ["is_active", "is_staff", "leaves", "permission", "group deleted"])
def test_removing_a_user_sends_their_unreviewed_drafts_back(author, reviewer, administrator, account, how):
    approved = review.approve(reviewer, writing.create(author, account, Content.of("Approved")).pk)
    drafts = [submitted(author, account, "Unreviewed"), approved, submitted(reviewer, account, "Another's")]
    user, group = User.objects.get(pk=author.id), Group.objects.get(name="Author")
    if how == "leaves":
        moved = configuration.save(administrator, user, related={"groups": []})
    elif how == "permission":
        reading = Permission.objects.filter(codename="view_draft")
        moved = configuration.save(administrator, group, related={"permissions": reading})
    elif how == "group deleted":
        moved = configuration.delete(administrator, group)
    else:
        setattr(user, how, False)
        moved = configuration.save(administrator, user, [how])
    assert (moved, [fresh(each).state for each in drafts]) == (1, ["pending", "scheduled", "scheduled"])


def test_the_draft_of_a_user_deleted_outside_the_admin_is_not_sent(author, account, x):
    draft = submitted(author, account, "Unreviewed")
    User.objects.filter(pk=author.id).delete()
    work()
    assert (fresh(draft).state, texts_on(x)) == ("pending", [])
    assert "A deleted user" in fresh(draft).reason


def test_a_review_rule_opens_no_denied_hours_but_an_allow_rule_does(agent, reviewer, account, clock):
    PolicyRule.objects.create(name="fares", priority=1, effect="review", words="fares")
    PolicyRule.objects.create(name="urgent", priority=2, effect="allow", words="urgent")
    PolicyRule.objects.create(name="no fares", priority=3, effect="deny", words="fares")
    PolicyRule.objects.create(name="night", priority=4, effect="deny", from_hour=22, until_hour=6)
    night = later(hours=11)
    draft = review.approve(reviewer, submitted(agent, account, "New fares", when=later(hours=1)).pk)
    for actor in (agent, reviewer):
        with refused("policy_error", "night"):
            scheduling.schedule(actor, draft.pk, night)
    assert scheduling.schedule(agent, draft.pk, later(hours=2)).state == "scheduled"
    assert submitted(agent, account, "Urgent fares", when=night).state == "pending"
    assert submitted(agent, account, "Urgent", when=night).state == "scheduled"
