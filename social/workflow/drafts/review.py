"""Submitting, approving, asking for changes, rejecting and cancelling."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from social.contract.actors import Actor, Right, system
from social.contract.content import Content
from social.contract.errors import forbidden, invalid
from social.contract.policy import Effect
from social.contract.states import MOVES, STOPPED, WAITING_TO_GO, Approval, State
from social.contract.vetoes import VetoCause
from social.kernel.memo import remembering
from social.models import Attempt, Draft, PolicyRule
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
from social.workflow.drafts import comments, preflight, repeats, storage, timing, verdicts, vetoes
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

_WHY_ONLY_STAFF = {
    VetoCause.CHANGES_BY_STAFF: "Staff have asked for changes to {} or its words",
    VetoCause.REVIEW_ASKED: "A writer asked that staff review {} or its words",
    VetoCause.TURNED_DOWN: "A reviewer has turned {} down before",
}


@remembering()
def submit(
    actor: Actor,
    draft_id: int,
    *,
    seen: str = "",
    allow_repeat: bool = False,
    earlier: Findings | None = None,
    review: bool = False,
    note: str = "",
) -> Draft:
    """With `review` it waits for staff, whatever policy would allow. The `note` becomes a comment."""
    earlier = earlier or check_ahead(actor, draft_id, review=review)
    with changing(actor, draft_id, "submit") as draft:
        called_back = review and draft.state in WAITING_TO_GO and not draft.reviewed
        if draft.state not in (State.DRAFT, *STOPPED) and not called_back:
            raise cannot(draft, "submitted")
        require_unchanged(draft, seen)
        if review or note:
            hand_in(actor, draft, storage.load(draft), review=review, note=note)
        route(actor, draft, check(actor, draft, earlier, allow_repeat=allow_repeat), "submit")
        return draft


def hand_in(actor: Actor, draft: Draft, content: Content, *, review: bool, note: str) -> None:
    """Stores what a writer asks of the reviewer. The caller holds the lock."""
    if review:
        keep_for_review(actor, draft, content, VetoCause.REVIEW_ASKED)
    if note := clean_note(note):
        comments.record(actor, draft, note, step=True)


def keep_for_review(actor: Actor, draft: Draft, content: Content, cause: VetoCause) -> None:
    """The same words wait even where policy has passed them, in the drafts that the actor may change."""
    vetoes.keep_for_review(draft, content, cause)
    same = Q(texts_hash=draft.texts_hash) | Q(parts__words_hash__in=vetoes.of_each_post(content))
    others = Draft.objects.filter(same, account=draft.account_id).exclude(pk=draft.pk).distinct()
    recheck(others if actor.may(Right.REVIEW) else others.filter(author=actor.label))


def check_ahead(actor: Actor, draft_id: int, *, review: bool = False) -> Findings | None:
    """The preflight before the lock is taken, unless the verb is going to refuse the actor."""
    draft = visible_draft(actor, draft_id)
    if not may_change(actor, draft):
        return None
    content, when = storage.load(draft), draft.scheduled_for
    return preflight.check(actor, draft.account, content, draft, when=when, review=review)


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
        cause = vetoes.cause_of(draft.account, storage.load(draft), draft) if actor.is_agent else None
        if cause and cause.needs_staff:
            raise forbidden(f"{_WHY_ONLY_STAFF[cause].format(draft)}, so only staff may approve it.")
        require_unchanged(draft, seen)
        times = timing.resolve(draft.account, when, draft.pk) if when else {}
        amend(draft, review_note=clean_note(note), **times)
        found = check(actor, draft, earlier, allow_repeat=allow_repeat, approving=True)
        found.require()
        _to_scheduled(draft, found.content, approval_reason(actor), reviewer=actor, returned_content=None)
        vetoes.release_posts(draft, found.content)
        parameters = audit.post_parameters(found.content)
        audit.record(actor, "approve", draft, note=draft.review_note, parameters=parameters)
        return draft


@remembering()
def request_changes(actor: Actor, draft_id: int, note: str, *, seen: str = "") -> Draft:
    """Returns a pending draft to its author. Whatever it says when it comes back, it waits again."""
    if actor.may(Right.REVIEW):
        vetoes.of_each_post(storage.load(visible_draft(actor, draft_id)))  # slow, so ahead of the lock
    with changing(actor, draft_id, "request_changes") as draft:
        actor.require(Right.REVIEW)
        if draft.changes_requested:
            raise invalid(f"{draft} is back with its author already. Add a comment to say more.")
        if draft.state != State.PENDING:
            raise cannot(draft, "returned for changes")
        require_unchanged(draft, seen)
        if not (note := clean_note(note)):
            raise invalid("The note is empty. Say what should change.")
        content = storage.load(draft)
        changes = {"changes_requested": True, "review_note": note, "returned_content": asdict(content)}
        reason = f"{actor.name} asked for changes. Read the comments, edit it and submit it again."
        move(draft, State.DRAFT, reason, **changes)
        cause = VetoCause.CHANGES_BY_AGENT if actor.is_agent else VetoCause.CHANGES_BY_STAFF
        keep_for_review(actor, draft, content, cause)
        comments.store(actor, draft, note)
        audit.record(actor, "request_changes", draft, note=note)
        return draft


def reject(actor: Actor, draft_id: int, note: str = "") -> Draft:
    with changing(actor, draft_id, "reject") as draft:
        actor.require(Right.REVIEW)
        if draft.state != State.PENDING:
            raise cannot(draft, "rejected")
        note = clean_note(note)
        reason = f"Rejected by {actor.name}: {note}" if note else f"Rejected by {actor.name}."
        move(draft, State.REJECTED, reason, review_note=note)
        vetoes.turn_down(draft)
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
            vetoes.turn_down(draft)
        audit.record(actor, "cancel", draft, note=reason)
        return draft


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
