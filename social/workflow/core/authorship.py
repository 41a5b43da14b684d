"""Who wrote a draft or a request, and so who may change or approve it."""

from typing import Any

from social.contract.actors import Actor, Right
from social.contract.errors import forbidden, invalid
from social.models import Account, Submission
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
    return list(dict.fromkeys([*work.editors, actor.key]))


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
    if actor.key in work.editors and (actor.is_agent or account.second_person):
        return f"{actor.name} wrote or changed this, so someone else must approve it. Ask another reviewer."
    return None


def require_approver(actor: Actor, account: Account, work: Submission) -> None:
    if why := why_not_approve(actor, account, work):
        raise forbidden(why)


def clean_note(note: str) -> str:
    if len(note) > MAX_NOTE:
        raise invalid(f"The note has {len(note):,} characters. Shorten it to {MAX_NOTE:,}.")
    return storable(note).strip()
