"""A draft has a size limit, and its text is never read while its account is locked."""

import sys
from contextlib import contextmanager, suppress

import pytest
from django.db import connection

from social.contract.content import Content
from social.contract.errors import PostdeskError
from social.kernel.validation import MAX_DRAFT_SIZE
from social.models import Draft, PolicyRule, SensitiveTerm
from social.workflow.delivery import claims, immediate
from social.workflow.drafts import composing, describing, forecasts, review, scheduling, writing
from social.workflow.drafts.composing import Composition, Step
from tests.support.drafts import configure, fresh, later, refused, submitted

SLOW = {"weighted_length", "link_spans", "link_host", "folded", "credential_kind", "_digest"}
LINK = "https://example.com/" + "é" * 4000
TOO_LARGE = Content.of(*(f"{number} {LINK}" for number in range(MAX_DRAFT_SIZE // len(LINK) + 1)))
OLD, NEW = (Content.of(f"{word} example.com/é", "Two") for word in ("Old", "New"))


@contextmanager
def slow_calls():
    """Collects the name of each, and whether a transaction was open."""
    calls, depth = set(), len(connection.atomic_blocks)

    def note(frame, event, _):
        if event == "call" and frame.f_code.co_name in SLOW:
            calls.add((frame.f_code.co_name, len(connection.atomic_blocks) > depth))

    sys.setprofile(note)
    try:
        yield calls
    finally:
        sys.setprofile(None)


def test_a_thread_past_the_limit_is_refused_unread(agent, account):
    with slow_calls() as calls, refused("tweet_too_long", "the limit for a draft is 250,000"):
        writing.create(agent, account, TOO_LARGE)
    assert calls == set()


def test_the_composer_names_the_limit(reviewer, account):
    assert "250,000" in forecasts.while_composing(reviewer, account, Composition(TOO_LARGE)).problems[0]


def test_a_larger_draft_of_the_first_release_opens_and_goes_on(reviewer, account):
    configure(account, daily_limit=0)
    draft, _ = writing.insert(reviewer, account, TOO_LARGE)
    assert [part["text"] for part in describing.describe(draft)["parts"]] == [p.text for p in TOO_LARGE.parts]
    assert review.approve(reviewer, draft.pk).state == "scheduled"
    with refused("tweet_too_long"):
        writing.edit(reviewer, draft.pk, Content((*TOO_LARGE.parts, *NEW.parts)))


def edit_to_nothing(staff, draft):
    with suppress(PostdeskError):
        writing.edit(staff, draft.pk, Content.of("example.com", ""))


# Each with the state that the draft is in beforehand.
VERBS = {
    "create": ("draft", lambda staff, draft: writing.create(staff, draft.account, NEW)),
    "create and submit": (
        "draft",
        lambda staff, draft: submitted(staff, draft.account, "Né", when=later(hours=3)),
    ),
    "edit": ("scheduled", lambda staff, draft: writing.edit(staff, draft.pk, NEW)),
    "refused edit": ("draft", edit_to_nothing),
    "submit": ("draft", lambda staff, draft: review.submit(staff, draft.pk)),
    "approve": ("pending", lambda staff, draft: review.approve(staff, draft.pk, when=later(hours=3))),
    "schedule": ("scheduled", lambda staff, draft: scheduling.schedule(staff, draft.pk, later(hours=3))),
    "schedule a held one": (
        "held",
        lambda staff, draft: scheduling.schedule(staff, draft.pk, later(hours=3)),
    ),
    "resume": ("failed", lambda staff, draft: scheduling.resume(staff, draft.pk)),
    "publish now": ("scheduled", lambda staff, draft: scheduling.publish_now(staff, draft.pk)),
    "compose": (
        "draft",
        lambda staff, draft: composing.create(
            staff, draft.account, Composition(NEW, "2099-01-01 09:00"), Step.APPROVE, "token"
        ),
    ),
    "save over": (
        "scheduled",
        lambda staff, draft: composing.update(staff, draft.pk, Composition(NEW, replacing=True), Step.SUBMIT),
    ),
    "post now": (
        "draft",
        lambda staff, draft: immediate.post_now(staff, draft.account, NEW, idempotency_key="k"),
    ),
    "claim": ("scheduled", lambda staff, draft: claims.take(staff, draft.account_id, draft.pk).room),
}


@pytest.mark.parametrize("name", VERBS)
def test_no_text_is_read_under_the_lock(name, reviewer, account):
    SensitiveTerm.objects.create(term="layoffs")
    PolicyRule.objects.create(name="Words", words="merger")
    PolicyRule.objects.create(name="Links", link_domains="rival.com")
    state, verb = VERBS[name]
    draft = writing.create(reviewer, account, OLD, submit=state != "draft")
    Draft.objects.update(state=state)
    with slow_calls() as calls:
        verb(reviewer, fresh(draft))
    assert {locked for _, locked in calls} == {False}, calls
