"""Submitting, approving, rejecting and cancelling."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from social.contract.actors import Actor, Right, system
from social.contract.content import Content
from social.contract.errors import forbidden, invalid
from social.contract.policy import Effect
from social.contract.states import MOVES, STOPPED, WAITING_TO_GO, Approval, State
from social.kernel.memo import remembering
from social.models import Attempt, Draft, PolicyRule, Veto
from social.workflow.core import alerts, audit
from social.workflow.core.authorship import (
    approval_reason,
    clean_note,
    is_author,
    may_change,
    require_approver,
    with_handler,
    writer_gone,
)
from social.workflow.drafts import preflight, repeats, storage, timing, verdicts
from social.workflow.drafts.moves import (
    NOT_APPROVED,
    amend,
    cannot,
    changing,
    locked_draft,
    move,
    visible_draft,
)
from social.workflow.drafts.preflight import Findings

POLICY = "policy"


@remembering()
def submit(
    actor: Actor,
    draft_id: int,
    *,
    seen: str = "",
    allow_repeat: bool = False,
    earlier: Findings | None = None,
) -> Draft:
    earlier = earlier or check_ahead(actor, draft_id)
    with changing(actor, draft_id, "submit") as draft:
        if draft.state not in (State.DRAFT, *STOPPED):
            raise cannot(draft, "submitted")
        require_unchanged(draft, seen)
        route(actor, draft, check(actor, draft, earlier, allow_repeat=allow_repeat), "submit")
        return draft


def check_ahead(actor: Actor, draft_id: int) -> Findings | None:
    """The preflight before the lock is taken, unless the verb is going to refuse the actor."""
    draft = visible_draft(actor, draft_id)
    if not may_change(actor, draft):
        return None
    return preflight.check(actor, draft.account, storage.load(draft), draft, when=draft.scheduled_for)


def check(
    actor: Actor,
    draft: Draft,
    earlier: Findings | None,
    *,
    allow_repeat: bool = False,
    approving: bool = False,
) -> Findings:
    """The preflight under the lock. Staff's leave to repeat stays on the draft."""
    if allow_repeat:
        _allow_repeat(actor, draft)
    content, when = storage.load(draft), draft.scheduled_for
    return preflight.check(
        actor,
        draft.account,
        content,
        draft,
        when=when,
        in_slot=draft.in_slot,
        approving=approving,
        locked=True,
        earlier=earlier,
    )


def refuse_repeat(actor: Actor, draft: Draft, *, allow_repeat: bool) -> None:
    """For a draft that has passed the preflight, and has been given another time."""
    if allow_repeat:
        _allow_repeat(actor, draft)
    if error := repeats.obstacle(draft):
        raise error


def _allow_repeat(actor: Actor, draft: Draft) -> None:
    if not (actor.is_staff and actor.may(Right.WRITE)):
        raise forbidden("Only staff may allow a repeat.")
    amend(draft, repeat_allowed=True)


def route(actor: Actor, draft: Draft, found: Findings, verb: str, *, step: bool = False) -> None:
    """To `scheduled` or to `pending`, as the findings say."""
    verdict, content = found.require(), found.content
    if verdict.effect is Effect.ALLOW:
        _to_scheduled(draft, content, verdict.reason, reviewer=None, editors=with_handler(draft, actor))
        audit.record(
            actor, verb, draft, note=verdict.reason, parameters=audit.post_parameters(content), step=step
        )
    else:
        to_pending(actor, draft, content, verdict.reason, verb, step=step)


def approval_fields(content_hash: str, content: Content, reviewer: Actor | None) -> dict[str, Any]:
    return {
        "approved_hash": content_hash,
        "approved_by": reviewer.label if reviewer else POLICY,
        "approved_content": asdict(content),
        "reviewed": reviewer is not None,
    }


def _to_scheduled(
    draft: Draft, content: Content, reason: str, *, reviewer: Actor | None, **changes: Any
) -> None:
    changes |= storage.content_fields(draft.account_id, content) | timing.on_approval(draft, content)
    changes |= approval_fields(changes["content_hash"], content, reviewer)
    move(draft, State.SCHEDULED, reason, **changes)


def to_pending(
    actor: Actor, draft: Draft, content: Content, reason: str, verb: str = "recheck", *, step: bool = True
) -> None:
    move(draft, State.PENDING, reason, not_before=None, immediate=False, **NOT_APPROVED)
    audit.record(
        actor,
        verb,
        draft,
        note=reason,
        status=audit.Status.PENDING,
        approval=Approval.PENDING,
        parameters=audit.post_parameters(content),
        step=step,
    )
    alerts.about_review(actor, draft)


def review_token(draft: Draft) -> str:
    """Names what a reviewer has on screen: the content and its time."""
    return f"{draft.content_hash}:{draft.scheduled_for.timestamp() if draft.scheduled_for else ''}"


def require_unchanged(draft: Draft, seen: str) -> None:
    if seen and seen != review_token(draft):
        raise invalid(f"{draft} was changed after you opened it, so nothing was done. Read it again.")


@contextmanager
def as_seen(actor: Actor, draft_id: int, verb: str, seen: str) -> Iterator[Draft]:
    """Goes around a verb that takes no `seen` and makes no call to X. It holds the lock."""
    with changing(actor, draft_id, verb) as draft:
        require_unchanged(draft, seen)
        yield draft


@remembering()
def approve(
    actor: Actor,
    draft_id: int,
    *,
    seen: str = "",
    when: timing.When | None = None,
    note: str = "",
    allow_repeat: bool = False,
    earlier: Findings | None = None,
) -> Draft:
    """`seen` is the `review_token` of what the reviewer read. Staff need not have a draft submitted first."""
    earlier = earlier or check_ahead(actor, draft_id)
    with changing(actor, draft_id, "approve") as draft:
        require_approver(actor, draft.account, draft)
        if draft.state not in (
            (State.PENDING, State.DRAFT, *STOPPED) if actor.is_staff else (State.PENDING,)
        ):
            raise cannot(draft, "approved")
        if actor.is_agent and (draft.turned_down or verdicts.is_vetoed(draft.account, storage.load(draft))):
            raise forbidden(f"A reviewer has turned {draft} down before, so only staff may approve it.")
        require_unchanged(draft, seen)
        times = timing.resolve(draft.account, when, draft.pk) if when else {}
        amend(draft, review_note=clean_note(note), **times)
        found = check(actor, draft, earlier, allow_repeat=allow_repeat, approving=True)
        found.require()
        _to_scheduled(draft, found.content, approval_reason(actor), reviewer=actor)
        parameters = audit.post_parameters(found.content)
        audit.record(actor, "approve", draft, note=draft.review_note, parameters=parameters)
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
            if not actor.is_staff_reviewer:
                raise forbidden(
                    f"{draft} may be live on {draft.account.net.label}. "
                    "Only a reviewer on the staff can cancel it."
                )
            give_up_on_attempts(draft)
            reason += f" Its last part may have reached {draft.account.net.label}."
        own_work = is_author(actor, draft) and draft.state != State.UNCONFIRMED
        move(draft, State.CANCELLED, reason, **NOT_APPROVED)
        if actor.may(Right.REVIEW) and not own_work:
            _turn_down(draft)
        audit.record(actor, "cancel", draft, note=reason)
        return draft


def _turn_down(draft: Draft) -> None:
    """From now on this draft waits whatever it says, and these words wait in whatever draft."""
    amend(draft, turned_down=True)
    Veto.objects.get_or_create(account=draft.account, repeat_hash=draft.words_hash)


def give_up_on_attempts(draft: Draft) -> None:
    draft.attempts.filter(outcome__in=Attempt.UNSETTLED).update(outcome=Attempt.Outcome.GIVEN_UP)


def recheck(drafts: QuerySet[Draft]) -> int:
    """After a change of rules: what only policy approved, and would not now, waits for a reviewer."""
    moved, states = 0, (*WAITING_TO_GO, State.HELD)
    for account_id, draft_id in list(
        drafts.filter(state__in=states, reviewed=False).values_list("account_id", "pk")
    ):
        with locked_draft(account_id, draft_id) as draft:
            moved += draft.state in states and recheck_draft(draft)
    return moved


def recheck_draft(draft: Draft) -> bool:
    """Sends a draft that only policy approved back to review, if policy would not approve it now."""
    if draft.reviewed:
        return False
    actor, content = system("policy"), storage.load(draft)
    verdict = verdicts.on_draft(actor, draft, content, draft.due_at or draft.scheduled_for)
    if verdict.effect is not Effect.ALLOW:
        to_pending(actor, draft, content, verdict.reason)
    return verdict.effect is not Effect.ALLOW


def recheck_delayed(draft: Draft) -> bool:
    """For a draft that goes later than planned. A reviewer approved it for its own time, and not for all."""
    if not draft.reviewed:
        return recheck_draft(draft)
    on_hours = PolicyRule.objects.filter(effect=Effect.DENY).exclude(from_hour=None, until_hour=None)
    if draft.begun or _keeps_its_hour(draft) or not on_hours.exists():
        return False
    actor, content = system("policy"), storage.load(draft)
    verdict = verdicts.on_draft(actor, draft, content, draft.due_at)
    if slid := verdict.effect is Effect.DENY and on_hours.filter(name=verdict.rule).exists():
        to_pending(actor, draft, content, verdict.reason)
    return slid


def _keeps_its_hour(draft: Draft) -> bool:
    if draft.scheduled_for is None or draft.due_at is None:
        return False
    planned, goes = draft.scheduled_for, max(draft.due_at, timezone.now())
    return len({f"{at.astimezone(draft.account.zone):%F %H}" for at in (planned, goes)}) == 1


def recheck_writers(draft: Draft) -> bool:
    """The quick check before sending, since a user can also be removed where Postdesk does not see it."""
    return not draft.reviewed and bool(writer_gone(system("policy"), draft)) and recheck_draft(draft)
