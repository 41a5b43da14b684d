"""Who wrote a draft or a request, and so who may change or approve it."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q

from social.contract.actors import Actor, ActorKind, Right, ids_among
from social.contract.errors import forbidden, invalid
from social.models import Account, ActionRequest, Agent, Draft, Submission
from social.workflow.core.actors import staff_actor
from social.workflow.core.audit import storable

MAX_NOTE = 2000


def authored_by(actor: Actor) -> dict[str, Any]:
    return {
        "author": actor.label,
        "author_user_id": actor.id if actor.is_staff else None,
        "author_agent_id": actor.agent_id,
        "editors": [actor.key],
    }


def with_editor(work: Submission, actor: Actor) -> list[str]:
    """After a change of content. An agent that comes last pays for it."""
    return [*(key for key in work.editors if key != actor.key), actor.key]


def with_handler(work: Submission, actor: Actor) -> list[str]:
    """After an agent has moved it or sent it on its way. It pays only if no agent wrote any of it."""
    return work.editors if actor.key in work.editors or not actor.is_agent else [actor.key, *work.editors]


def changed_by(kind: ActorKind, pk: int | None = None) -> Q:
    """Selects the work of one agent or member of staff, or of any."""
    # As text, because SQLite cannot look inside a JSON list.
    return Q(editors__icontains=f'"{kind}:' if pk is None else f'"{kind}:{pk}"')


def writer_gone(actor: Actor, draft: Draft | ActionRequest) -> str:
    """How someone who wrote or changed the draft has since lost the right to. Empty if nobody has."""
    others = [key for key in draft.editors if key != actor.key]
    for agent in Agent.objects.filter(pk__in=ids_among(others, ActorKind.AGENT)):
        if agent.disabled:
            return f"The agent {agent}, which wrote or changed it, was disabled"
        if not agent.all_accounts and not agent.accounts.filter(pk=draft.account_id).exists():
            return f"The agent {agent}, which wrote or changed it, may no longer use this account"
    for pk in ids_among(others, ActorKind.STAFF):
        user = User.objects.filter(pk=pk).first()
        if user is None or not staff_actor(user).may(Right.WRITE):
            return f"{user or 'A deleted user'}, who wrote or changed it, may no longer write posts"
    return ""


def is_author(actor: Actor, work: Submission) -> bool:
    return actor.id is not None and actor.id == (
        work.author_agent_id if actor.is_agent else work.author_user_id
    )


def may_change(actor: Actor, work: Submission) -> bool:
    return actor.may(Right.WRITE) and (actor.may(Right.REVIEW) or is_author(actor, work))


def why_not_approve(actor: Actor, account: Account, work: Submission) -> str | None:
    if not actor.may(Right.REVIEW):
        return f"{actor.name} may not approve. Ask a reviewer."
    if actor.is_agent and account.second_person:
        return "This account asks for approval by a second person on the staff. Ask a reviewer."
    if actor.is_agent and account.staff_only:
        return f"Only staff may approve for {account}. Ask a reviewer."
    if actor.key in work.editors and (actor.is_agent or account.second_person):
        return f"{actor.name} wrote or changed this, so someone else must approve it. Ask another reviewer."
    return None


def require_approver(actor: Actor, account: Account, work: Submission) -> None:
    if why := why_not_approve(actor, account, work):
        raise forbidden(why)


def approval_reason(actor: Actor) -> str:
    return f"Approved by the agent {actor.name}." if actor.is_agent else f"Approved by {actor.name}."


def rejection_reason(actor: Actor, note: str) -> str:
    return f"Rejected by {actor.name}: {note}" if note else f"Rejected by {actor.name}."


def clean_note(note: str, called: str = "note") -> str:
    if len(note) > MAX_NOTE:
        raise invalid(f"The {called} has {len(note):,} characters. Shorten it to {MAX_NOTE:,}.")
    return storable(note).strip()
