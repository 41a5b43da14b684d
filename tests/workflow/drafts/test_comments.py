from dataclasses import replace

import pytest

from social.contract.errors import Code
from social.models import AuditLog
from social.workflow.drafts import comments, review
from tests.support.drafts import fresh, refused, submitted, texts_on
from tests.support.worker import work


@pytest.fixture
def draft(agent, sandbox):
    return submitted(agent, sandbox, "Hello", sensitive=True)


def test_a_comment_is_on_record_keeps_the_approval_and_is_not_posted(agent, author, account, x):
    draft = submitted(agent, account, "Hello")
    comments.add(author, draft.pk, "Nice\0 one")
    work()
    assert texts_on(x) == ["Hello"]
    row = AuditLog.objects.get(verb="comment")
    assert (row.actor, row.object_id, row.note) == ("staff:author", str(draft.pk), "Nice one")


def test_sent_twice_it_is_kept_once_but_may_be_said_again_later(draft, agent, clock):
    assert comments.add(agent, draft.pk, "Any news?") == comments.add(agent, draft.pk, "Any news?")
    clock.shift(120)
    comments.add(agent, draft.pk, "Any news?")
    assert draft.comments.count() == 2


def test_it_takes_the_right_to_write_for_the_account(draft, agent, make_agent):
    for outsider in (make_agent("reader", "api-readonly"), replace(agent, account_ids=frozenset())):
        with refused(Code.PERMISSION_DENIED):
            comments.add(outsider, draft.pk, "Hello")


@pytest.mark.parametrize(("text", "saying"), [(" ", "is empty"), ("a" * 2001, "Shorten it to 2,000")])
def test_an_empty_or_long_one_is_refused(draft, agent, text, saying):
    with refused(Code.INVALID_INPUT, saying):
        comments.add(agent, draft.pk, text)


def test_agents_that_reach_the_limit_do_not_silence_staff(draft, agent, reviewer, monkeypatch):
    monkeypatch.setattr(comments, "MOST_BY_AGENTS", 2)
    comments.add(agent, draft.pk, "One"), comments.add(agent, draft.pk, "Two")
    with refused(Code.INVALID_INPUT, "the most"):
        comments.add(agent, draft.pk, "Three")
    review.request_changes(reviewer, draft.pk, "Shorter")
    assert fresh(draft).comments.last().text == "Shorter"
