"""Whatever the account, the rules and the writers, a forecast and the real call agree."""

from contextlib import contextmanager
from decimal import Decimal
from unittest.mock import patch

import pytest
from django.db import connection, transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from social.contract.content import Content
from social.contract.errors import PostdeskError
from social.models import Agent, PolicyRule, SensitiveTerm, Veto
from social.workflow.delivery import holds, immediate
from social.workflow.drafts import composing, forecasts, preflight, review, verdicts, writing
from tests.admin.composer.forms import Form, edit_url
from tests.support.drafts import configure, fresh, later, refused, submitted
from tests.support.worker import work

pytestmark = pytest.mark.usefixtures("clock")

SETTINGS = settings(
    max_examples=120, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
CONTENTS = st.sampled_from(
    [
        Content.of("Hello"),
        Content.of("One", "Two", "Three"),
        Content.of("See example.com"),
        Content(Content.of("Hello").parts, reply_to="123"),
        Content.of("a" * 281),
    ]
)
# Each is given the account, the writing agent's row, and a reviewer.
CIRCUMSTANCES = {
    "review all": lambda account, row, staff: configure(account, review_mode="all"),
    "daily limit": lambda account, row, staff: configure(account, daily_limit=2),
    "small budget": lambda account, row, staff: configure(account, monthly_budget=Decimal("0.04")),
    "agent's budget": lambda account, row, staff: row.update(monthly_budget=Decimal("0.02")),
    "always review": lambda account, row, staff: row.update(always_review=True),
    "hourly limit": lambda account, row, staff: row.update(hourly_limit=1),
    "deny": lambda account, row, staff: PolicyRule.objects.create(name="No", effect="deny", link_domains="*"),
    "agent's rule": lambda account, row, staff: PolicyRule.objects.create(name="Ask", agent=row.get()),
    "term": lambda account, row, staff: SensitiveTerm.objects.create(term="two"),
    "twin": lambda account, row, staff: submitted(staff, account, "Hello", when=later(hours=1)),
    "veto": lambda account, row, staff: review.reject(
        staff, submitted(staff, account, "One", "Two", "Three", sensitive=True).pk
    ),
    "paused": lambda account, row, staff: holds.pause(staff, account.pk),
}
SOME = st.sets(st.sampled_from(list(CIRCUMSTANCES)), max_size=3)


@contextmanager
def scene(account, agent, reviewer, circumstances):
    """Gives the account as it is in these circumstances, and undoes everything afterwards."""
    with transaction.atomic():
        account = fresh(account)
        for name in reversed(CIRCUMSTANCES):
            if name in circumstances:
                CIRCUMSTANCES[name](account, Agent.objects.filter(pk=agent.id), reviewer)
        yield fresh(account)
        transaction.set_rollback(True)


def test_a_dry_run_foretells_an_immediate_post(account, x, make_agent, reviewer):
    x.accept_duplicates, agent, seen = True, make_agent(), set()

    @SETTINGS
    @given(CONTENTS, SOME, st.booleans())
    def check(content, circumstances, has_submitted):
        with scene(account, agent, reviewer, circumstances) as current:
            actor = make_agent()
            if has_submitted:
                submitted(actor, current, "Earlier", when=later(days=1))
            try:
                forecast = forecasts.dry_run(actor, current, content)
            except PostdeskError as error:
                seen.add("invalid")
                with refused(error.code, error.message):
                    immediate.post_now(actor, current, content)
                return
            try:
                state = immediate.post_now(actor, current, content).state
            except PostdeskError as error:
                state = error.code
                said = forecast.verdict.reason if forecast.verdict.effect == "deny" else error.message[:40]
                assert any(said in warning for warning in forecast.warnings)
            seen.add(state)
            assert forecast.would_go_out == (state == "published")
            assert state != "pending" or forecast.verdict.effect == "review"

    check()
    refusals = {
        "invalid",
        "policy_error",
        "duplicate_tweet",
        "rate_limited",
        "budget_exceeded",
        "invalid_input",
    }
    assert seen == {"published", "pending", *refusals}


def test_the_composer_foretells_what_submitting_does(account, x, make_agent, reviewer):
    x.accept_duplicates, agent, seen = True, make_agent(profile="admin"), set()

    @SETTINGS
    @given(CONTENTS, SOME, st.sampled_from(["new", "the agent's", "edited by the agent"]))
    def check(content, circumstances, origin):
        with scene(account, agent, reviewer, circumstances) as current:
            draft, typed = None, composing.Composition(content)
            if origin != "new":
                draft = writing.create(
                    agent if origin == "the agent's" else reviewer, current, Content.of("A")
                )
                draft = writing.edit(agent, draft.pk, Content.of("B"))
            ahead = forecasts.while_composing(reviewer, current, typed, draft and fresh(draft))
            if ahead.problems or ahead.twin or ahead.verdict.effect == "deny":
                expected = "refused"
            else:
                expected = (
                    "pending"
                    if ahead.verdict.effect == "review"
                    else "held"
                    if ahead.delayed
                    else "published"
                )
            try:
                if draft:
                    composing.update(reviewer, draft.pk, typed, composing.Step.SUBMIT)
                else:
                    draft = composing.create(reviewer, current, typed, composing.Step.SUBMIT)
                work()
                outcome = fresh(draft).state
            except PostdeskError:
                outcome = "refused"
            seen.add(outcome)
            assert outcome == expected

    check()
    assert seen == {"refused", "pending", "held", "published"}


def test_the_composer_knows_of_an_always_reviewed_editor(reviewer, account, make_agent):
    draft = writing.create(reviewer, account, Content.of("By staff"))
    writing.edit(make_agent(profile="admin", always_review=True), draft.pk, Content.of("By an agent"))
    assert "<b>will wait for review</b>" in Form(reviewer, edit_url(draft)).ask("check")["regions"]["outlook"]


def test_the_composer_knows_of_the_authors_budget(reviewer, account, make_agent):
    draft = writing.create(make_agent(monthly_budget=Decimal("0.01")), account, Content.of("Hello"))
    outlook = Form(reviewer, edit_url(draft)).ask("check")["regions"]["outlook"]
    assert "writer has $0.01 left" in outlook
    assert ("cannot go out right now" in outlook, "will go out" in outlook) == (True, False)


VERBS = {
    "create": lambda agent, reviewer, draft: submitted(agent, draft.account, "New", when=later(hours=3)),
    "submit": lambda agent, reviewer, draft: review.submit(agent, draft.pk),
    "approve": lambda agent, reviewer, draft: review.approve(reviewer, draft.pk),
    "post now": lambda agent, reviewer, draft: immediate.post_now(agent, draft.account, Content.of("New")),
    "composer": lambda agent, reviewer, draft: composing.update(
        reviewer, draft.pk, composing.Composition(Content.of("New")), composing.Step.PUBLISH_NOW
    ),
}


@pytest.mark.parametrize("verb", VERBS)
def test_the_words_are_judged_once_and_before_the_lock(verb, agent, reviewer, account):
    draft = writing.create(agent, account, Content.of("Hello"), when=later(hours=2))
    decide, depths = verdicts.Facts.decide, []
    with patch.object(
        verdicts.Facts, "decide", lambda *args: depths.append(len(connection.atomic_blocks)) or decide(*args)
    ):
        VERBS[verb](agent, reviewer, draft)
    assert depths == [len(connection.atomic_blocks)]


MEANWHILE = {
    "a rule": lambda draft: PolicyRule.objects.create(name="Ask"),
    "a term": lambda draft: SensitiveTerm.objects.create(term="hello"),
    "a veto": lambda draft: Veto.objects.create(account=draft.account, repeat_hash=draft.repeat_hash),
    "the mode": lambda draft: configure(draft.account, review_mode="all"),
    "the text": lambda draft: draft.parts.update(text="See x.com/ann/status/5"),
}


@pytest.mark.parametrize("change", MEANWHILE)
def test_what_changes_before_the_lock_is_taken_still_counts(change, agent, account):
    draft = writing.create(agent, account, Content.of("Hello"))
    earlier = preflight.check(agent, account, Content.of("Hello"), draft)
    MEANWHILE[change](fresh(draft))
    assert (earlier.verdict.effect, review.submit(agent, draft.pk, earlier=earlier).state) == (
        "allow",
        "pending",
    )


def test_a_denial_is_told_before_a_repeat(agent, account):
    submitted(agent, account, "Hello", when=later(hours=1))
    PolicyRule.objects.create(name="No", effect="deny")
    for verb in (
        lambda: submitted(agent, account, "Hello"),
        lambda: immediate.post_now(agent, account, Content.of("Hello")),
    ):
        with refused("policy_error"):
            verb()
