"""Submitting, approving, rejecting and cancelling."""

from django.db.models import QuerySet

from social.contract.actors import Actor, Right, system
from social.contract.errors import forbidden, invalid
from social.contract.policy import Effect
from social.contract.states import MOVES, STOPPED, WAITING_TO_GO, Approval, State
from social.models import Attempt, Draft, Veto
from social.workflow import audit, verdicts
from social.workflow.authorship import clean_note, is_author, require_approver
from social.workflow.drafts import admission, storage, timing
from social.workflow.drafts.moves import NOT_APPROVED, amend, cannot, changing, locked_draft, move


def submit(actor: Actor, draft_id: int, *, allow_repeat: bool = False) -> Draft:
    with changing(actor, draft_id, "submit") as draft:
        if draft.state not in (State.DRAFT, *STOPPED):
            raise cannot(draft, "submitted")
        admission.submit(actor, draft, storage.load(draft), "submit", allow_repeat=allow_repeat)
        return draft


def review_token(draft: Draft) -> str:
    """Names what a reviewer has on screen: the content and its time."""
    return f"{draft.content_hash}:{draft.scheduled_for.timestamp() if draft.scheduled_for else ''}"


def require_unchanged(draft: Draft, seen: str) -> None:
    if seen and seen != review_token(draft):
        raise invalid(f"{draft} was changed after you opened it, so nothing was done. Read it again.")


def approve(
    actor: Actor,
    draft_id: int,
    *,
    seen: str = "",
    when: timing.When | None = None,
    note: str = "",
    allow_repeat: bool = False,
) -> Draft:
    """`seen` is the `review_token` of what the reviewer read. Staff need not have a draft submitted first."""
    with changing(actor, draft_id, "approve") as draft:
        require_approver(actor, draft.account, draft)
        if draft.state not in (
            (State.PENDING, State.DRAFT, *STOPPED) if actor.is_staff else (State.PENDING,)
        ):
            raise cannot(draft, "approved")
        if actor.is_agent and (draft.turned_down or verdicts.is_vetoed(draft.account, draft.repeat_hash)):
            raise forbidden(f"A reviewer has turned {draft} down before, so only staff may approve it.")
        require_unchanged(draft, seen)
        times = timing.resolve(draft.account, when, draft.pk) if when else {}
        amend(draft, review_note=clean_note(note), **times)
        content = storage.load(draft)
        admission.admit(actor, draft, content, allow_repeat=allow_repeat)
        admission.to_scheduled(draft, content, f"Approved by {actor.name}.", reviewer=actor)
        audit.record(
            actor, "approve", draft, note=draft.review_note, parameters=audit.post_parameters(content)
        )
        return draft


def reject(actor: Actor, draft_id: int, note: str = "") -> Draft:
    with changing(actor, draft_id, "reject") as draft:
        actor.require(Right.REVIEW)
        if draft.state != State.PENDING:
            raise cannot(draft, "rejected")
        note = clean_note(note)
        reason = f"Rejected by {actor.name}: {note}" if note else f"Rejected by {actor.name}."
        move(draft, State.REJECTED, reason, review_note=note)
        _turn_down(draft)
        audit.record(actor, "reject", draft, note=note, approval=Approval.REJECTED)
        return draft


def cancel(actor: Actor, draft_id: int) -> Draft:
    with changing(actor, draft_id, "cancel") as draft:
        if State.CANCELLED not in MOVES[draft.state]:
            raise cannot(draft, "cancelled")
        reason = f"Cancelled by {actor.name}."
        if draft.state == State.UNCONFIRMED:
            if not (actor.is_staff and actor.may(Right.REVIEW)):
                raise forbidden(f"{draft} may be live on X. Only a reviewer on the staff can cancel it.")
            give_up_on_attempts(draft)
            reason += " Its last part may have reached X."
        own_work = is_author(actor, draft) and draft.state != State.UNCONFIRMED
        move(draft, State.CANCELLED, reason, **NOT_APPROVED)
        if actor.may(Right.REVIEW) and not own_work:
            _turn_down(draft)
        audit.record(actor, "cancel", draft, note=reason)
        return draft


def _turn_down(draft: Draft) -> None:
    """From now on this draft waits whatever it says, and these words wait in whatever draft."""
    amend(draft, turned_down=True)
    Veto.objects.get_or_create(account=draft.account, repeat_hash=draft.repeat_hash)


def give_up_on_attempts(draft: Draft) -> None:
    draft.attempts.filter(outcome__in=Attempt.UNSETTLED).update(outcome=Attempt.Outcome.GIVEN_UP)


def recheck(drafts: QuerySet[Draft]) -> int:
    """After a change of rules: what only policy approved, and would not now, waits for a reviewer."""
    moved, states = 0, (*WAITING_TO_GO, State.HELD)
    for account_id, draft_id in list(
        drafts.filter(state__in=states, reviewed=False).values_list("account_id", "pk")
    ):
        with locked_draft(account_id, draft_id) as draft:
            moved += draft.state in states and call_back(draft)
    return moved


def call_back(draft: Draft) -> bool:
    """Sends a draft that only policy approved back to review, if policy would not approve it now."""
    if draft.reviewed:
        return False
    actor, content = system("policy"), storage.load(draft)
    verdict = admission.judge(actor, draft, content, draft.due_at)
    why = _lost_access(draft) or (verdict.reason if verdict.effect is not Effect.ALLOW else "")
    if why:
        admission.to_pending(actor, draft, content, why, "recheck")
    return bool(why)


def _lost_access(draft: Draft) -> str:
    agent = draft.author_agent
    if agent and agent.disabled:
        return "The agent that wrote it was disabled."
    if agent and not agent.all_accounts and not agent.accounts.filter(pk=draft.account_id).exists():
        return "The agent that wrote it may no longer use this account."
    return ""
