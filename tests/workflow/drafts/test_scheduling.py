from datetime import UTC, datetime

import pytest

from social.contract.content import Content
from social.models import PolicyRule
from social.workflow.drafts import review, scheduling, writing
from tests.support.drafts import CREATE, configure, fresh, later, refused, run_for, submitted, texts_on
from tests.support.fake_x import answers
from tests.support.worker import take_tasks, work


@pytest.fixture
def approved(agent, account, reviewer, clock):
    configure(account, review_mode="all")
    return review.approve(reviewer, submitted(agent, account, "Hello", when=later(hours=2)).pk)


def test_a_time_without_an_offset_is_in_the_accounts_zone(agent, account, x, clock):
    configure(account, time_zone="Asia/Kolkata")
    submitted(agent, account, "Hello", when="2027-06-08T14:55")
    clock.move_to(datetime(2027, 6, 8, 9, 24, 30, tzinfo=UTC))
    work()
    assert x.posts == []
    clock.shift(30)
    work()
    assert texts_on(x) == ["Hello"]


@pytest.mark.parametrize(
    "when", ["2027-01-01T00:00Z", "2027-10-31T02:30", "2028-03-26T02:30", "soon", "next_slot"]
)
def test_a_past_repeated_skipped_or_unreadable_time_is_refused(agent, account, clock, when):
    configure(account, time_zone="Europe/Berlin")
    with refused("invalid_input"):
        submitted(agent, account, "Hello", when=when)


def test_scheduling_grants_no_approval(agent, account, x):
    configure(account, review_mode="all")
    drafts = [writing.create(agent, account, Content.of("Unsubmitted")), submitted(agent, account, "Waiting")]
    assert [scheduling.schedule(agent, draft.pk, "now").state for draft in drafts] == ["draft", "pending"]
    work()
    assert x.requests == []


def test_an_agent_may_move_an_approved_draft_later_but_not_earlier(agent, approved):
    assert scheduling.schedule(agent, approved.pk, later(hours=3)).state == "scheduled"
    moved = scheduling.schedule(agent, approved.pk, later(hours=1))
    assert (moved.state, moved.approved_hash) == ("pending", "")


def test_a_reviewer_may_move_it_either_way(reviewer, approved):
    assert scheduling.schedule(reviewer, approved.pk, later(hours=1)).state == "scheduled"


def test_an_agents_reschedule_runs_policy_again(agent, approved):
    PolicyRule.objects.create(name="Nights", effect="review", from_hour=22, until_hour=6)
    PolicyRule.objects.create(name="Dinner", effect="deny", from_hour=19, until_hour=20)
    with refused("policy_error", "Dinner"):
        scheduling.schedule(agent, approved.pk, "2027-06-07T19:30")
    assert fresh(approved).scheduled_for == approved.scheduled_for
    assert "Nights" in scheduling.schedule(agent, approved.pk, "2027-06-07T23:00").reason


@pytest.mark.parametrize("change", ["cancel", "move", "edit"])
def test_nothing_is_sent_at_the_old_time_once_a_queued_draft_changes(agent, account, x, change):
    draft = submitted(agent, account, "Hello")
    [send] = take_tasks()
    {
        "cancel": lambda: review.cancel(agent, draft.pk),
        "move": lambda: scheduling.schedule(agent, draft.pk, later(hours=1)),
        "edit": lambda: writing.edit(agent, draft.pk, Content.of("Changed")),
    }[change]()
    send()
    work()
    assert x.requests == []


def test_publish_now_twice_and_rescheduling_afterwards_make_one_post(reviewer, approved, x):
    scheduling.publish_now(reviewer, approved.pk)
    tasks = take_tasks()
    scheduling.publish_now(reviewer, approved.pk)
    for task in tasks + take_tasks():
        task()
    for again in (scheduling.publish_now, lambda *who: scheduling.schedule(*who, "now")):
        with refused("invalid_input", "is published"):
            again(reviewer, approved.pk)
    work()
    assert len(x.calls(*CREATE)) == 1


def test_publish_now_by_an_author_only_submits(author, account):
    configure(account, review_mode="all")
    draft = writing.create(author, account, Content.of("Hello"))
    assert scheduling.publish_now(author, draft.pk).state == "pending"


def test_approval_after_the_time_sends_it_instead_of_holding_it(agent, account, reviewer, x, clock):
    draft = submitted(agent, account, "Hello", when=later(hours=1), sensitive=True)
    clock.shift(86400)
    review.approve(reviewer, draft.pk)
    work()
    assert texts_on(x) == ["Hello"]


@pytest.fixture
def half_sent(agent, account, x):
    x.fail(*CREATE, answers.NOT_PERMITTED, after=1)
    draft = submitted(agent, account, "One", "Two", "Three")
    work()
    assert fresh(draft).state == "failed"
    return draft


def test_a_resumed_thread_goes_on_from_its_first_unsent_part(agent, half_sent, x):
    scheduling.resume(agent, half_sent.pk)
    work()
    assert texts_on(x) == ["One", "Two", "Three"]
    assert [post.reply_to for post in x.posts[1:]] == [post.id for post in x.posts[:2]]


def test_its_unsent_parts_can_be_edited_and_its_posted_ones_cannot(
    agent, account, reviewer, half_sent, x, clock
):
    with refused("invalid_input", "Part 1 is already on X"):
        writing.edit(agent, half_sent.pk, Content.of("Uno", "Two"))
    with refused("duplicate_tweet", "partly posted"):
        submitted(agent, account, "One", "Two", "Three")
    configure(account, review_mode="all")
    writing.edit(agent, half_sent.pk, Content.of("One", "Second try"))
    review.submit(agent, half_sent.pk)
    run_for(clock, 60)
    assert texts_on(x) == ["One"]
    review.approve(reviewer, half_sent.pk)
    work()
    assert texts_on(x) == ["One", "Second try"]


def test_removing_its_unsent_parts_makes_it_published(agent, half_sent):
    assert writing.edit(agent, half_sent.pk, Content.of("One")).state == "published"


def test_an_agents_resume_runs_policy_again_and_a_reviewers_keeps_the_approval(
    agent, reviewer, approved, clock
):
    clock.shift(86400)
    work()
    assert scheduling.resume(reviewer, approved.pk).state == "scheduled"
    clock.shift(86400)
    work()
    assert scheduling.resume(agent, approved.pk).state == "pending"
