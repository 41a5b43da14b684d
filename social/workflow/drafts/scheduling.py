"""Setting a draft's time, and starting a stopped one again."""

from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.content import Content
from social.contract.policy import Effect
from social.contract.states import STOPPED, WAITING_TO_GO, State
from social.contract.times import iso_local
from social.models import Draft
from social.workflow import audit, verdicts
from social.workflow.accounts.pauses import refuse_if_paused
from social.workflow.authorship import why_not_approve, with_editor
from social.workflow.drafts import admission, review, storage, timing
from social.workflow.drafts.moves import amend, cannot, changing, move

SCHEDULABLE = (State.DRAFT, State.PENDING, *WAITING_TO_GO, *STOPPED)


def schedule(actor: Actor, draft_id: int, when: timing.When) -> Draft:
    """Sets the time and grants no approval. A held or failed draft is resumed for that time."""
    with changing(actor, draft_id, "schedule") as draft:
        _schedule(actor, draft, when)
        return draft


def resume(actor: Actor, draft_id: int, *, allow_repeat: bool = False) -> Draft:
    """A failed or held draft goes on from its first unsent part."""
    with changing(actor, draft_id, "resume") as draft:
        if draft.state not in STOPPED:
            raise cannot(draft, "resumed")
        refuse_if_paused(draft.account)
        _resume(actor, draft, allow_repeat)
        return draft


def publish_now(actor: Actor, draft_id: int, *, seen: str = "", allow_repeat: bool = False) -> Draft:
    """Approves it if the actor may, and otherwise submits it. The worker sends it."""
    with changing(actor, draft_id, "publish_now") as draft:
        refuse_if_paused(draft.account)
        if draft.state in (State.DRAFT, State.PENDING, *STOPPED):
            if actor.is_staff and not why_not_approve(actor, draft.account, draft):
                return review.approve(actor, draft_id, seen=seen, when=timing.NOW, allow_repeat=allow_repeat)
        elif draft.state not in WAITING_TO_GO:
            raise cannot(draft, "published now")
        review.require_unchanged(draft, seen)
        _schedule(actor, draft, timing.NOW)
        if draft.state == State.DRAFT:
            admission.submit(actor, draft, storage.load(draft), "submit", allow_repeat=allow_repeat)
        return draft


def _is_reviewer(actor: Actor) -> bool:
    return actor.is_staff and actor.may(Right.REVIEW)


def _schedule(actor: Actor, draft: Draft, when: timing.When) -> None:
    if draft.state not in SCHEDULABLE:
        raise cannot(draft, "scheduled")
    content = storage.load(draft)
    was_due, judged_before = draft.due_at, admission.judge(actor, draft, content)
    changes = timing.resolve(draft.account, when, draft.pk)
    moment = changes["scheduled_for"]
    if actor.is_agent:
        changes["editors"] = with_editor(draft, actor)
    amend(draft, **changes)
    audit.record(actor, "schedule", draft, note=f"For {iso_local(moment, draft.account.time_zone)}")
    if draft.state == State.DRAFT:
        return
    if draft.state in STOPPED:
        _resume(actor.aside(), draft, allow_repeat=False)
        return
    verdict = admission.judge(actor, draft, content)
    verdicts.refuse_if_denied(verdict)
    if draft.state == State.PENDING:
        return
    earlier = was_due is not None and moment < was_due and was_due > timezone.now()
    # A reviewer has answered the reason that it had to wait, but not a new one.
    answered = draft.reviewed and verdict == judged_before
    if not draft.reviewed and verdict.effect is Effect.REVIEW and _is_reviewer(actor):
        _approve_or_ask(actor, draft, content, verdict.reason)
    elif _is_reviewer(actor):
        _keep_approval(draft, content, draft.reason if not draft.error_code else "")
    elif draft.reviewed and earlier:
        reason = f"{actor.name} moved it earlier than the reviewer approved."
        admission.to_pending(actor.aside(), draft, content, reason, "recheck")
    elif verdict.effect is Effect.ALLOW or answered:
        _keep_approval(draft, content, draft.reason if not draft.error_code else "")
    else:
        admission.to_pending(actor.aside(), draft, content, verdict.reason, "recheck")


def _approve_or_ask(actor: Actor, draft: Draft, content: Content, reason: str) -> None:
    """Policy's approval no longer covers it, so it needs a person's."""
    if why_not_approve(actor, draft.account, draft):
        admission.to_pending(actor.aside(), draft, content, reason, "recheck")
        return
    amend(draft, **admission.approval_fields(draft.content_hash, content, actor))
    _keep_approval(draft, content, f"Approved by {actor.name}.")
    audit.record(actor.aside(), "approve", draft)


def _keep_approval(draft: Draft, content: Content, reason: str) -> None:
    changes = timing.on_approval(draft, content)
    if draft.state == State.SCHEDULED:
        amend(draft, reason=reason, error_code="", **changes)
    else:
        move(draft, State.SCHEDULED, reason, **changes)


def _resume(actor: Actor, draft: Draft, allow_repeat: bool) -> None:
    content = storage.load(draft)
    if _is_reviewer(actor) and draft.approved_hash == draft.content_hash:
        verdict = admission.admit(actor, draft, content, allow_repeat=allow_repeat)
        if draft.reviewed or verdict.effect is Effect.ALLOW:
            _keep_approval(draft, content, f"Resumed by {actor.name}.")
        else:
            _approve_or_ask(actor, draft, content, verdict.reason)
        audit.record(actor, "resume", draft)
        return
    if actor.is_agent:
        amend(draft, editors=with_editor(draft, actor))
    admission.submit(actor, draft, content, "resume", allow_repeat=allow_repeat)
