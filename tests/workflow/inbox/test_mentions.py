from datetime import timedelta

import pytest

from social.contract.actors import Profile, system
from social.contract.content import Content
from social.contract.errors import Code
from social.models import AuditLog, Draft
from social.workflow.accounts import creation
from social.workflow.drafts import review, writing
from social.workflow.inbox import mentions
from tests.support.drafts import later, refused, submitted
from tests.support.inbox import listed, mentioned, stored_ids
from tests.support.worker import work


def state_of(account):
    (state,) = (name for name, count in mentions.counts(system("tests"), [account]).items() if count)
    assert [entry.state for entry in listed(account, state)] == [state]
    return state


@pytest.mark.parametrize(
    ("draft_state", "state"),
    [
        *(
            (each, "answered")
            for each in ("draft", "pending", "scheduled", "held", "unconfirmed", "published")
        ),
        *((each, "open") for each in ("rejected", "cancelled", "failed")),
    ],
)
def test_the_state_follows_the_reply(sandbox, agent, draft_state, state):
    submitted(agent, sandbox, "Yes", reply_to=mentioned(sandbox).post_id)
    Draft.objects.update(state=draft_state)
    assert state_of(sandbox) == state


def test_a_reply_waits_for_review_and_deleting_it_opens_the_mention(sandbox, agent, reviewer):
    draft = submitted(agent, sandbox, "Yes", reply_to=mentioned(sandbox).post_id)
    assert draft.state == "pending"
    review.approve(reviewer, draft.pk)
    work()
    assert listed(sandbox, "answered")[0].answer.state == "published"
    draft.parts.update(deleted_at=later())
    assert state_of(sandbox) == "open"


def test_another_accounts_reply_is_no_answer(sandbox, agent):
    other = creation.create_sandbox(system("tests"), "other")
    submitted(agent, other, "Yes", reply_to=mentioned(sandbox).post_id)
    assert state_of(sandbox) == "open"


def test_dismissing_and_undoing_are_on_record_once(sandbox, agent, make_agent):
    mention = mentioned(sandbox)
    with refused(Code.PERMISSION_DENIED):
        mentions.dismiss(make_agent("reader", Profile.API_READONLY), str(mention.pk))
    with refused(Code.NOT_FOUND):
        mentions.dismiss(make_agent("outsider", all_accounts=False), str(mention.pk))
    for undo, state in ((False, "dismissed"), (False, "dismissed"), (True, "open"), (True, "open")):
        mentions.dismiss(agent, str(mention.pk), undo=undo)
        assert state_of(sandbox) == state
    rows = AuditLog.objects.filter(object_type="inboxmention", error_code="").order_by("pk")
    assert list(rows.values_list("verb", "actor", "account")) == [
        (verb, "agent:writer", sandbox.pk) for verb in ("dismiss_mention", "reopen_mention")
    ]
    submitted(agent, sandbox, "Yes", reply_to=mention.post_id)
    with refused(Code.INVALID_INPUT, "cancel that draft"):
        mentions.dismiss(agent, str(mention.pk))


def test_hidden_characters_are_removed(sandbox):
    mention = mentioned(sandbox, "Hi\u202e\U000e0041\u200b there", content_warning="Sp\u200boiler")
    assert (mention.text, mention.content_warning) == ("@sandbox Hi there", "Spoiler")


def test_old_mentions_go_unless_an_unsent_reply_needs_them(clock, sandbox, agent):
    plain, replied = mentioned(sandbox, "One"), mentioned(sandbox, "Two")
    writing.create(agent, sandbox, Content(Content.of("Yes").parts, reply_to=replied.post_id))
    clock.shift(timedelta(days=29))
    mentions.forget_old()
    assert stored_ids() == {plain.post_id, replied.post_id}
    clock.shift(timedelta(days=2))
    mentions.forget_old()
    replied.refresh_from_db()
    assert (stored_ids(), replied.text) == ({replied.post_id}, None)
