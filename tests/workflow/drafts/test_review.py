from dataclasses import replace

import pytest

from social.contract.content import Content
from social.contract.states import MOVES, State
from social.models import Draft, Part, PolicyRule, SeenPost, SensitiveTerm
from social.workflow.drafts import moves, review, scheduling, writing
from tests.support.drafts import alert_kinds, configure, fresh, later, refused, submitted, texts_on
from tests.support.worker import work


@pytest.fixture
def strict(account):
    configure(account, review_mode="all")
    return account


def test_an_original_post_goes_out_unreviewed_in_standard_mode(agent, account, x):
    draft = submitted(agent, account, "Hello")
    work()
    assert (fresh(draft).state, fresh(draft).approved_by, texts_on(x)) == ("published", "policy", ["Hello"])


def test_in_mode_all_nothing_goes_out_until_it_is_approved(agent, strict, reviewer, x):
    draft = submitted(agent, strict, "Hello")
    work()
    assert (fresh(draft).state, x.requests, alert_kinds()) == ("pending", [], ["review"])
    review.approve(reviewer, draft.pk)
    work()
    assert (fresh(draft).approved_by, texts_on(x)) == ("staff:reviewer", ["Hello"])


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Hi", {"reply_to": "5"}),
        ("Hi", {"quote_of": "5"}),
        ("See https://x.com/example/status/5", {}),  # the account's own handle proves nothing
        ("Hi", {"sensitive": True}),
        ("About the Layoffs", {}),
        ("key AKIA" + "A1B2C3D4E5F6G7H8", {}),
    ],
)
def test_what_waits_in_standard_mode(agent, account, text, options):
    SensitiveTerm.objects.create(term="layoffs")
    draft = submitted(agent, account, text, **options)
    assert draft.state == "pending"
    assert "(rule: " in draft.reason


def test_a_reply_to_our_own_post_or_one_that_x_confirmed_as_ours_needs_no_review(agent, account, x):
    submitted(agent, account, "First")
    work()
    SeenPost.objects.create(
        sandbox=False, post_id="7", conversation_id="7", author_id=x.user.id, seen_at=later()
    )
    SeenPost.objects.create(sandbox=False, post_id="8", author_id="1", seen_at=later())
    states = [submitted(agent, account, "Re", reply_to=target).state for target in (x.posts[0].id, "7", "8")]
    assert states == ["scheduled", "scheduled", "pending"]


def test_a_denied_draft_is_not_created_and_the_rule_is_named(agent, account):
    PolicyRule.objects.create(name="No crypto", effect="deny", words="bitcoin\r\n\r\nether")
    with refused("policy_error", "No crypto"):
        submitted(agent, account, "Buy Ether")
    assert not Draft.objects.exists()


def test_an_edit_withdraws_the_approval(agent, strict, reviewer, x):
    draft = submitted(agent, strict, "Approved words")
    review.approve(reviewer, draft.pk)
    writing.edit(agent, draft.pk, Content.of("Other words"))
    work()
    assert (fresh(draft).state, fresh(draft).approved_hash, x.posts) == ("draft", "", [])


def test_content_changed_behind_the_workflows_back_is_not_sent(agent, account, x):
    draft = submitted(agent, account, "Approved words")
    Part.objects.update(text="Other words")
    work()
    assert (fresh(draft).state, x.posts) == ("failed", [])
    assert "not what was approved" in fresh(draft).reason


@pytest.mark.parametrize("change", ["text", "time"])
def test_what_changed_since_the_reviewer_saw_it_is_not_approved(agent, strict, reviewer, change):
    draft = submitted(agent, strict, "Seen", when=later(days=7))
    seen = review.review_token(draft)
    if change == "text":
        writing.edit(agent, draft.pk, Content.of("Unseen"))
        review.submit(agent, draft.pk)
    else:
        scheduling.schedule(agent, draft.pk, "now")
    with refused("invalid_input", "changed after you opened it"):
        review.approve(reviewer, draft.pk, seen=seen)
    assert fresh(draft).state == "pending"


def test_an_agent_never_approves_what_it_wrote_or_changed(make_agent, agent, strict):
    boss, other_boss = make_agent("boss", "admin"), make_agent("other", "admin")
    own, edited = submitted(boss, strict, "Mine"), submitted(agent, strict, "Theirs")
    writing.edit(boss, edited.pk, Content.of("Theirs, improved"))
    review.submit(agent, edited.pk)
    for draft in (own, edited):
        with refused("permission_denied", "someone else must approve"):
            review.approve(boss, draft.pk)
        assert review.approve(other_boss, draft.pk).state == "scheduled"


def test_staff_approve_their_own_work_unless_a_second_person_is_asked_for(
    reviewer, administrator, make_agent, strict
):
    assert review.approve(reviewer, submitted(reviewer, strict, "One").pk).state == "scheduled"
    configure(strict, second_person=True)
    draft = submitted(reviewer, strict, "Two")
    for actor in (reviewer, make_agent("boss", "admin")):
        with refused("permission_denied"):
            review.approve(actor, draft.pk)
    assert review.approve(administrator, draft.pk).state == "scheduled"


def test_authors_and_writing_agents_neither_approve_nor_touch_others_drafts(
    author, agent, make_agent, strict
):
    for owner, stranger in ((author, agent), (agent, author), (agent, make_agent("another"))):
        draft = submitted(owner, strict, f"By {owner.name} against {stranger.name}")
        for actor, verb in ((owner, review.approve), (owner, review.reject), (stranger, review.cancel)):
            with refused("permission_denied"):
                verb(actor, draft.pk)
        assert fresh(draft).state == "pending"


def test_an_agent_keeps_its_own_rules_when_it_submits_anothers_draft(agent, make_agent, account):
    boss = make_agent("boss", "admin")
    PolicyRule.objects.create(name="Boss never posts", effect="deny", agent_id=boss.id)
    with refused("policy_error", "Boss never posts"):
        review.submit(boss, writing.create(agent, account, Content.of("Hello")).pk)


def test_what_a_reviewer_rejected_always_waits_even_edited_or_written_anew(agent, account, reviewer):
    draft = submitted(agent, account, "Risky", sensitive=True)
    assert review.reject(reviewer, draft.pk, "Too soon").reason == "Rejected by reviewer: Too soon"
    assert submitted(agent, account, "Risky").state == "pending"
    writing.edit(agent, draft.pk, Content.of("Harmless"))
    assert review.submit(agent, draft.pk).state == "pending"


def test_a_cancel_by_a_reviewer_counts_as_turning_it_down_and_the_authors_own_does_not(
    agent, account, reviewer
):
    for actor, state in ((reviewer, "pending"), (agent, "scheduled")):
        draft = submitted(agent, account, f"Cancelled by {actor.name}", when=later(hours=1))
        review.cancel(actor, draft.pk)
        writing.edit(agent, draft.pk, draft.content(), reopen=True)
        assert review.submit(agent, draft.pk).state == state


def test_tighter_rules_send_back_what_only_policy_had_approved(agent, account, reviewer):
    unreviewed = submitted(agent, account, "One", when=later(hours=1))
    reviewed = review.approve(reviewer, submitted(agent, account, "Two", sensitive=True).pk)
    configure(account, review_mode="all")
    assert review.recheck(Draft.objects.all()) == 1
    assert (fresh(unreviewed).state, fresh(reviewed).state) == ("pending", "scheduled")


def test_an_agents_hourly_limit_frees_up_as_the_hour_passes(make_agent, account, clock):
    agent = make_agent(hourly_limit=2)
    submitted(agent, account, "One")
    clock.shift(1800)
    submitted(agent, account, "Two")
    with refused("rate_limited", "2 submissions an hour") as caught:
        submitted(agent, account, "Three")
    assert caught.value.retry_after_ms == pytest.approx(1_800_000, abs=60_000)
    clock.shift(1801)
    assert submitted(agent, account, "Three").state == "scheduled"


def test_an_agent_is_kept_to_its_accounts(agent, account):
    draft = submitted(agent, account, "Hello", when=later(hours=1))
    confined = replace(agent, account_ids=frozenset())
    for attempt in (lambda: submitted(confined, account, "Hi"), lambda: review.cancel(confined, draft.pk)):
        with refused("permission_denied", "may not use that account"):
            attempt()


def test_only_the_moves_in_the_table_are_made(agent, sandbox):
    draft = writing.create(agent, sandbox, Content.of("Hello"))
    for start in State:
        for end in set(State) - MOVES[start] | {State.PUBLISHED}:  # no part has an id
            Draft.objects.update(state=start)
            with refused("invalid_input", "cannot be moved"):
                moves.move(fresh(draft), end)


def test_a_move_from_a_stale_read_changes_nothing(agent, sandbox):
    stale = submitted(agent, sandbox, "Hello")
    review.cancel(agent, stale.pk)
    with pytest.raises(moves.Moved):
        moves.move(stale, State.QUEUED)
    assert fresh(stale).state == "cancelled"
