"""What staff and agents say about a draft. A comment changes no approval and never goes to a network."""

from datetime import timedelta

from django.utils import timezone

from social.contract.actors import Actor, ActorKind, Right
from social.contract.errors import invalid
from social.models import Comment, Draft
from social.workflow.core import audit
from social.workflow.core.authorship import clean_note
from social.workflow.drafts.moves import locked_draft, visible_draft

MOST_BY_AGENTS = 100  # on one draft, so that two agents cannot talk for ever
_SENT_TWICE = timedelta(minutes=1)


def add(actor: Actor, draft_id: int, text: str) -> Comment:
    """Whoever may write for the account may comment on any of its drafts, in any state."""
    seen = visible_draft(actor, draft_id)
    with audit.recording_refusals(actor, "comment", seen):
        actor.require(Right.WRITE)
        if not (text := clean_note(text, "comment")):
            raise invalid("The comment is empty. Write what you want to say.")
        with locked_draft(seen.account_id, draft_id) as draft:
            last = draft.comments.filter(at__gt=timezone.now() - _SENT_TWICE).last()
            if last and (last.author, last.text) == (actor.label, text):
                return last
            Draft.objects.filter(pk=draft_id).update(updated_at=timezone.now())  # for those who poll
            return record(actor, draft, text)


def record(actor: Actor, draft: Draft, text: str, *, step: bool = False) -> Comment:
    """Clean text, with its audit row. The caller holds the lock."""
    comment = store(actor, draft, text)
    audit.record(actor, "comment", draft, note=text, step=step)
    return comment


def store(actor: Actor, draft: Draft, text: str) -> Comment:
    """For a verb whose own audit row has the text."""
    by_agents = draft.comments.filter(author__startswith=f"{ActorKind.AGENT}:")
    if actor.is_agent and by_agents[MOST_BY_AGENTS - 1 :].exists():
        raise invalid(
            f"{draft} has {MOST_BY_AGENTS} comments and notes from agents, which is the most. "
            "Go on without one, or write a new draft."
        )
    return Comment.objects.create(draft=draft, author=actor.label, text=text)
