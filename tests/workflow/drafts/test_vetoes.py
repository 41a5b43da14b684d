"""Review that was asked for, by a writer or by asking for changes, cannot be shaken off."""

import hashlib

import pytest

from social.contract.content import Content, PartContent, Poll
from social.contract.errors import Code
from social.kernel.fingerprint import approval_hash
from social.models import Alert, AuditLog, Draft, PolicyRule
from social.workflow.delivery import immediate
from social.workflow.drafts import forecasts, review, scheduling, writing
from tests.support.drafts import fresh, later, refused, submitted
from tests.support.worker import work

WORDS = "We ship on Monday."


@pytest.fixture
def editor(make_agent):
    return make_agent("editor", "admin")


@pytest.fixture
def for_review(agent, sandbox):
    def make(*texts, submit=True, **options):
        return writing.create(agent, sandbox, Content.of(*texts), submit=submit, review=True, **options)

    return make


@pytest.fixture(params=["review", "changes"])
def kept(request, for_review, agent, sandbox, reviewer):
    """A pending draft that only staff can let out, for either cause."""
    if request.param == "review":
        return for_review(WORDS)
    draft = submitted(agent, sandbox, WORDS, sensitive=True)
    review.request_changes(reviewer, draft.pk, "Shorter, please")
    writing.edit(agent, draft.pk, Content.of(WORDS))
    return review.submit(agent, draft.pk)


def test_it_waits_despite_an_allow_rule_until_staff_approve(kept, agent, editor, reviewer):
    PolicyRule.objects.create(name="Anything", effect="allow")
    writing.edit(agent, kept.pk, Content.of("Other words"))
    scheduling.schedule(agent, kept.pk, "now")
    assert review.submit(agent, kept.pk, review=False).state == "pending"
    assert scheduling.publish_now(editor, kept.pk).state == "pending"
    with refused(Code.PERMISSION_DENIED):
        review.approve(editor, kept.pk)
    review.approve(reviewer, kept.pk)
    work()
    assert fresh(kept).state == "published"


def test_it_waits_after_being_cancelled_and_reopened(kept, agent):
    review.cancel(agent, kept.pk)
    writing.edit(agent, kept.pk, Content.of("Other words"))
    assert review.submit(agent, kept.pk).state == "pending"


@pytest.mark.parametrize(
    "content",
    [
        Content.of("we  SHIP on M\u200bonday!"),
        Content.of("News", WORDS),
        Content((PartContent(WORDS, poll=Poll(("Good", "Bad"))),)),
    ],
)
def test_its_words_wait_in_any_call_as_forecast(kept, content, agent, make_agent, editor, sandbox):
    review.cancel(agent, kept.pk)
    other = make_agent("other")
    forecast = forecasts.dry_run(other, sandbox, content)
    draft = immediate.post_now(other, sandbox, content)
    assert (draft.state, draft.reason, forecast.would_go_out) == ("pending", forecast.verdict.reason, False)
    with refused(Code.PERMISSION_DENIED, "only staff"):
        review.approve(editor, draft.pk)
    assert submitted(other, sandbox, "Unrelated words").state == "scheduled"


def test_the_words_of_every_version_wait(kept, agent, sandbox):
    writing.edit(agent, kept.pk, Content.of("Second thoughts"))
    writing.edit(agent, kept.pk, Content.of("Third thoughts"))
    texts = (WORDS, "Second thoughts", "Third thoughts")
    assert {submitted(agent, sandbox, text).state for text in texts} == {"pending"}


def test_an_agent_that_asks_for_changes_does_not_gain_the_right_to_approve(kept, agent, editor):
    review.request_changes(editor, kept.pk, "Again")
    review.submit(agent, kept.pk)
    with refused(Code.PERMISSION_DENIED, "only staff"):
        review.approve(editor, kept.pk)


def test_an_agent_may_approve_what_only_an_agent_sent_back(agent, editor, sandbox):
    draft = submitted(agent, sandbox, WORDS, sensitive=True)
    review.request_changes(editor, draft.pk, "Shorter")
    writing.edit(agent, draft.pk, Content.of("Monday."))
    assert review.submit(agent, draft.pk).state == "pending"
    assert review.approve(editor, draft.pk).state == "scheduled"


def test_review_is_remembered_until_the_draft_is_submitted(for_review, agent, sandbox):
    draft = for_review(WORDS, submit=False)
    assert draft.state == "draft"
    assert review.submit(agent, draft.pk).state == "pending"
    plain = writing.create(agent, sandbox, Content.of("Plain"))
    forecast = forecasts.dry_run(agent, sandbox, Content.of("Plain"), review=True)
    assert review.submit(agent, plain.pk, review=True).reason == forecast.verdict.reason


def test_review_does_not_lift_a_deny_rule_and_a_refusal_leaves_nothing(for_review, agent, sandbox):
    rule = PolicyRule.objects.create(name="No dates", effect="deny", words="Monday")
    with refused(Code.POLICY_ERROR):
        for_review(WORDS, note="Please look")
    rule.delete()
    assert submitted(agent, sandbox, WORDS).state == "scheduled"


def test_an_approved_draft_may_move_later_but_not_earlier(for_review, agent, reviewer):
    draft = review.approve(reviewer, for_review(WORDS, when=later(days=2)).pk)
    assert scheduling.schedule(agent, draft.pk, later(days=3)).state == "scheduled"
    assert scheduling.schedule(agent, draft.pk, "now").state == "pending"


def test_the_writers_own_scheduled_twin_waits_too_but_not_anothers(for_review, agent, author, sandbox):
    own = submitted(agent, sandbox, WORDS, when=later(days=3))
    anothers = submitted(author, sandbox, WORDS, when=later(days=6))
    for_review(WORDS)
    assert (fresh(own).state, fresh(anothers).state) == ("pending", "scheduled")


def test_a_shared_closing_line_is_free_once_staff_have_approved_it(for_review, agent, sandbox, reviewer):
    draft = for_review(WORDS, "Follow us")
    assert submitted(agent, sandbox, "One", "Follow us").state == "pending"
    review.approve(reviewer, draft.pk, when=later(days=5))
    assert submitted(agent, sandbox, "Two", "Follow us").state == "scheduled"
    assert submitted(agent, sandbox, WORDS, "Follow us").state == "pending"


def test_a_key_of_the_first_release_matches_and_cannot_drop_review(for_review, agent, sandbox):
    content = Content.of("Old")
    old = writing.create(agent, sandbox, content, submit=True, idempotency_key="old")
    stored = repr((approval_hash(sandbox.pk, content), ("draft", None, True)))
    assert old.idempotency_hash == hashlib.sha256(stored.encode()).hexdigest()
    first, again = (for_review(WORDS, note="Look", idempotency_key="new") for _ in range(2))
    assert (again, first.comments.count()) == (first, 1)
    with refused(Code.INVALID_INPUT, "other arguments"):
        writing.create(agent, sandbox, Content.of(WORDS), submit=True, idempotency_key="new")


def test_changes_are_requested_until_it_comes_back_and_staff_then_hear(for_review, agent, reviewer):
    draft = review.request_changes(reviewer, for_review(WORDS).pk, " Shorter ")
    assert (draft.state, draft.changes_requested, draft.review_note) == ("draft", True, "Shorter")
    assert AuditLog.objects.get(verb="request_changes").note == "Shorter"
    assert writing.edit(agent, draft.pk, Content.of("Monday.")).changes_requested
    assert not review.submit(agent, draft.pk).changes_requested
    assert Alert.objects.filter(kind="review").count() == 2


def test_asking_for_changes_takes_a_reviewer_a_note_and_a_pending_draft(for_review, agent, reviewer):
    draft = for_review(WORDS)
    with refused(Code.PERMISSION_DENIED):
        review.request_changes(agent, draft.pk, "Mine")
    with refused(Code.INVALID_INPUT, "Say what should change"):
        review.request_changes(reviewer, draft.pk, " \n")
    review.approve(reviewer, draft.pk)
    with refused(Code.INVALID_INPUT, "is scheduled"):
        review.request_changes(reviewer, draft.pk, "Too late")
    assert not Draft.objects.filter(changes_requested=True).exists()


def test_review_asked_for_late_calls_back_what_only_policy_approved(agent, sandbox, reviewer):
    draft = writing.create(agent, sandbox, Content.of("Oops"), when="2099-01-01T09:00Z", submit=True)
    assert draft.state == "scheduled"
    assert review.submit(agent, draft.pk, review=True).state == "pending"
    review.approve(reviewer, draft.pk)
    with refused(Code.INVALID_INPUT):
        review.submit(agent, draft.pk, review=True)
