"""Setting a draft's time, and starting a stopped one again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.utils import timezone

from social.contract.actors import Actor
from social.contract.content import Content
from social.contract.policy import Effect
from social.contract.states import STOPPED, WAITING_TO_GO, State
from social.contract.times import iso_local
from social.kernel.memo import remembering
from social.models import Draft
from social.workflow.core import audit
from social.workflow.core.authorship import approval_reason, why_not_approve, with_handler
from social.workflow.core.pauses import refuse_if_paused
from social.workflow.drafts import review, siblings, storage, timing, verdicts
from social.workflow.drafts.moves import amend, cannot, changing, move
from social.workflow.drafts.preflight import Findings

SCHEDULABLE = (State.DRAFT, State.PENDING, *WAITING_TO_GO, *STOPPED)


@remembering()
def schedule(actor: Actor, draft_id: int, when: timing.When, *, allow_repeat: bool = False) -> Draft:
    """Sets the time and grants no approval. A held or failed draft is resumed for that time.

    Those of its group that are yet to go move with it.
    """
    review.check_ahead(actor, draft_id)
    with changing(actor, draft_id, "schedule") as draft:
        _schedule_all(
            actor, draft, siblings.to_change(actor, draft, SCHEDULABLE), when, allow_repeat=allow_repeat
        )
        return draft


@remembering()
def resume(actor: Actor, draft_id: int, *, seen: str = "", allow_repeat: bool = False) -> Draft:
    """A failed or held draft goes on from its first unsent part."""
    earlier = review.check_ahead(actor, draft_id)
    with changing(actor, draft_id, "resume") as draft:
        if draft.state not in STOPPED:
            raise cannot(draft, "resumed")
        review.require_unchanged(draft, seen)
        refuse_if_paused(draft.account)
        siblings.to_change(actor, draft)
        _resume(actor, draft, earlier, allow_repeat=allow_repeat)
        review.keep_together(draft)
        return draft


@remembering()
def publish_now(
    actor: Actor,
    draft_id: int,
    *,
    seen: str = "",
    allow_repeat: bool = False,
    earlier: Findings | None = None,
) -> Draft:
    """Approves it if the actor may, and otherwise submits it. The worker sends it."""
    earlier = earlier or review.check_ahead(actor, draft_id)
    with changing(actor, draft_id, "publish_now") as draft:
        members = siblings.to_change(actor, draft, SCHEDULABLE)
        for each in members:
            refuse_if_paused(each.account)
        if draft.state not in SCHEDULABLE:
            raise cannot(draft, "published now")
        review.require_unchanged(draft, seen)
        approved = [each for each in members if each.state in WAITING_TO_GO]
        rest = [each for each in members if each not in approved]
        if draft in approved:  # so nothing is approved unseen
            members, rest = approved, []
        if rest and actor.is_staff and not any(why_not_approve(actor, each.account, each) for each in rest):
            draft = review.approve(
                actor, draft_id, when=timing.NOW, allow_repeat=allow_repeat, earlier=earlier
            )
            if approved:
                _schedule_all(actor, approved[0], approved, timing.NOW, allow_repeat=allow_repeat)
            return draft
        _schedule_all(actor, draft, members, timing.NOW, allow_repeat=allow_repeat)
        if unsubmitted := [each for each in members if each.state == State.DRAFT]:
            before = [earlier if each is draft else None for each in unsubmitted]
            review.route_all(actor, unsubmitted, before, allow_repeat=allow_repeat)
        return draft


def _schedule_all(
    actor: Actor, draft: Draft, members: Sequence[Draft], when: timing.When, *, allow_repeat: bool
) -> None:
    if draft.state not in SCHEDULABLE:
        raise cannot(draft, "scheduled")
    times, on_the_way = review.times_for(draft, members, when), replace(actor, tool="")
    for each in members:
        with siblings.naming(each.account, among=len(members)):
            by = actor if each is members[-1] else on_the_way  # a tool call has one row of its own
            _schedule(by, each, times[each.pk], allow_repeat=allow_repeat)
    review.keep_together(draft, members)


def _schedule(actor: Actor, draft: Draft, changes: dict[str, Any], *, allow_repeat: bool) -> None:
    content = storage.load(draft)
    was_due, judged_before = draft.due_at, verdicts.on_draft(actor, draft, content, draft.scheduled_for)
    moment = changes["scheduled_for"]
    amend(draft, editors=with_handler(draft, actor), **changes)
    audit.record(actor, "schedule", draft, note=f"For {iso_local(moment, draft.account.time_zone)}")
    if draft.state == State.DRAFT:
        return
    if draft.state in STOPPED:
        _resume(actor, draft, None, allow_repeat=allow_repeat, step=True)
        return
    verdict = verdicts.on_draft(actor, draft, content, draft.scheduled_for)
    verdicts.refuse_if_denied(verdict)
    review.refuse_repeat(actor, draft, allow_repeat=allow_repeat)
    if draft.state == State.PENDING:
        return
    earlier = was_due is not None and moment < was_due and was_due > timezone.now()
    # A reviewer has answered the reason that it had to wait, but not a new one.
    answered = draft.reviewed and verdict == judged_before
    if not draft.reviewed and verdict.effect is Effect.REVIEW and actor.is_staff_reviewer:
        _approve_or_ask(actor, draft, content, verdict.reason)
    elif actor.is_staff_reviewer:
        _keep_approval(draft, content, draft.reason if not draft.error_code else "")
    elif draft.reviewed and earlier:
        reason = f"{actor.name} moved it earlier than the reviewer approved."
        review.to_pending(actor, draft, content, reason)
    elif verdict.effect is Effect.ALLOW or answered:
        _keep_approval(draft, content, draft.reason if not draft.error_code else "")
    else:
        review.to_pending(actor, draft, content, verdict.reason)


def _approve_or_ask(actor: Actor, draft: Draft, content: Content, reason: str) -> None:
    """Policy's approval no longer covers it, so it needs a person's."""
    if why_not_approve(actor, draft.account, draft) or siblings.one_waits(draft):
        review.to_pending(actor, draft, content, reason)
        return
    amend(draft, **review.approval_fields(draft.content_hash, content, actor))
    _keep_approval(draft, content, approval_reason(actor))
    audit.record(actor, "approve", draft, step=True)


def _keep_approval(draft: Draft, content: Content, reason: str) -> None:
    changes = timing.on_approval(draft, content)
    if draft.state == State.SCHEDULED:
        amend(draft, reason=reason, error_code="", **changes)
    else:
        move(draft, State.SCHEDULED, reason, **changes)


def _resume(
    actor: Actor, draft: Draft, earlier: Findings | None, *, allow_repeat: bool = False, step: bool = False
) -> None:
    if actor.is_agent:
        amend(draft, editors=with_handler(draft, actor))
    found = review.check(actor, draft, earlier, allow_repeat=allow_repeat)
    if not (actor.is_staff_reviewer and draft.approved_hash == draft.content_hash):
        review.route(actor, draft, found, "resume", step=step)
        return
    verdict = found.require()
    if draft.reviewed or verdict.effect is Effect.ALLOW:
        _keep_approval(draft, found.content, f"Resumed by {actor.name}.")
    else:
        _approve_or_ask(actor, draft, found.content, verdict.reason)
    audit.record(actor, "resume", draft, step=step)
