"""Submitting, approving, asking for changes, rejecting and cancelling."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from social.contract.actors import Actor, Right, system
from social.contract.content import Content
from social.contract.errors import forbidden, invalid
from social.contract.policy import Effect
from social.contract.states import MOVES, STOPPED, WAITING_TO_GO, Approval, State
from social.contract.vetoes import VetoCause
from social.kernel.memo import remembering
from social.models import Attempt, Draft, PolicyRule, Series
from social.workflow.core import alerts, audit
from social.workflow.core.actors import check_hourly_limit
from social.workflow.core.authorship import (
    approval_reason,
    clean_note,
    is_author,
    may_change,
    rejection_reason,
    require_approver,
    with_handler,
    writer_gone,
)
from social.workflow.drafts import (
    comments,
    feed_spacing,
    occurrences,
    preflight,
    repeats,
    siblings,
    storage,
    timing,
    verdicts,
    vetoes,
)
from social.workflow.drafts.moves import (
    NOT_APPROVED,
    amend,
    cannot,
    changing,
    locked_draft,
    locked_with_group,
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
    """With `review` it waits for staff, whatever policy would allow. The `note` becomes a comment.

    The unsubmitted drafts of its group go with it.
    """
    earlier = earlier or check_ahead(actor, draft_id, review=review)
    with changing(actor, draft_id, "submit") as draft:
        called_back = review and draft.state in WAITING_TO_GO and not draft.reviewed
        if draft.state not in (State.DRAFT, *STOPPED) and not called_back:
            raise cannot(draft, "submitted")
        require_unchanged(draft, seen)
        members = siblings.to_change(actor, draft, [] if called_back else [State.DRAFT])
        for each in members if review or note else ():
            hand_in(actor, each, storage.load(each), review=review, note=note)
        route_all(actor, members, _only_for(draft, earlier, members), allow_repeat=allow_repeat)
        return draft


def route_all(
    actor: Actor, drafts: Sequence[Draft], earlier: Sequence[Findings | None], *, allow_repeat: bool = False
) -> None:
    """Submits drafts of one group, or a single one. If one has to wait, all do. Hold their locks."""
    findings, alone = [], []
    for draft, before in zip(drafts, earlier, strict=True):
        with siblings.naming(draft.account, among=len(drafts)):
            findings.append(check(actor, draft, before, allow_repeat=allow_repeat))
            alone.append(findings[-1].require())
    together = zip(drafts, findings, siblings.as_one(alone), strict=True)
    # The first to wait raises the group's alert, so let that be one with a reason of its own.
    for index, (draft, found, verdict) in enumerate(
        sorted(together, key=lambda row: row[2] is siblings.WAITS)
    ):
        if index:  # those before it count by now
            with siblings.naming(draft.account, among=len(drafts)):
                check_hourly_limit(actor, editors=draft.editors)
        route(actor, draft, replace(found, verdict=verdict), "submit", step=index < len(drafts) - 1)
    keep_together(drafts[0], drafts)


def _only_for(draft: Draft, earlier: Findings | None, members: Sequence[Draft]) -> list[Findings | None]:
    return [earlier if each is draft else None for each in members]


def keep_together(draft: Draft, loaded: Sequence[Draft] = ()) -> None:
    """If one of its group waits for review, those that are on their way wait too. Hold the group's locks.

    The drafts in `loaded` are kept up to date.
    """
    known = {each.pk: each for each in loaded}
    members = [draft, *(known.get(each.pk, each) for each in siblings.of(draft))]
    if any(map(siblings.holds_others, members)):
        for each in members:
            if each.state in WAITING_TO_GO and not each.begun:
                to_pending(system("policy"), each, storage.load(each), siblings.WAITS.reason)


def _keep_together_later(seen: Draft) -> None:
    """For a caller with one account's lock, which may take no other. Till then `recheck_writers` guards."""
    if any(each.state in WAITING_TO_GO for each in siblings.of(seen)):
        with locked_with_group(seen) as draft:
            keep_together(draft)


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
    for each in siblings.of(draft):  # what is slow about these is remembered
        if each.state in siblings.UNDECIDED and actor.may_use(each.account_id):
            preflight.read_ahead(actor, each.account, storage.load(each), each, when=each.scheduled_for)
    content, when = storage.load(draft), draft.scheduled_for
    return preflight.read_ahead(actor, draft.account, content, draft, when=when, review=review)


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
    actor: Actor,
    draft: Draft,
    content: Content,
    reason: str,
    verb: str = "recheck",
    *,
    step: bool = True,
    alone: bool = False,
) -> None:
    """Unless it waits `alone`, the rest of its group follows."""
    move(draft, State.PENDING, reason, not_before=None, immediate=False, waits_alone=alone, **NOT_APPROVED)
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
    if draft.series_id:  # the reason may concern the whole series
        occurrences.wake(Series.objects.filter(pk=draft.series_id))
    if not siblings.one_waits(draft):  # a group has one alert
        alerts.about_review(actor, draft)
    if draft.group and not alone:
        transaction.on_commit(lambda: _keep_together_later(draft), robust=True)


def review_token(draft: Draft) -> str:
    """Names what a reviewer has on screen: the content and its time, for all of its group."""
    return token_among(draft, siblings.of(draft))


def token_among(draft: Draft, group: Iterable[Draft]) -> str:
    """The `review_token`, for a caller that has read the group."""
    if others := [each for each in group if each.pk != draft.pk]:
        return siblings.token([draft, *others])
    if draft.awaits_parent:
        return f"{draft.content_hash}:{draft.parent_hash}"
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
    """`seen` is the `review_token` of what the reviewer read. Staff need not have a draft submitted first.

    It covers every draft of the group that is not decided yet.
    """
    earlier = earlier or check_ahead(actor, draft_id)
    with changing(actor, draft_id, "approve") as draft:
        members = siblings.to_change(actor, draft, siblings.UNDECIDED)
        for each in members:
            with siblings.naming(each.account, among=len(members)):
                _require_approvable(actor, each)
        if siblings.is_on_its_own(draft) and siblings.one_waits(draft):
            raise invalid(
                f"Another draft in the group of {draft} waits for review. Decide on that one first."
            )
        require_unchanged(draft, seen)
        when = when or feed_spacing.later_time(draft)
        times = times_for(draft, members, when) if when else {}
        for each, before in zip(members, _only_for(draft, earlier, members), strict=True):
            amend(each, review_note=clean_note(note), **times.get(each.pk, {}))
            with siblings.naming(each.account, among=len(members)):
                found = check(actor, each, before, allow_repeat=allow_repeat, approving=True)
                found.require()
            _to_scheduled(each, found.content, approval_reason(actor), reviewer=actor, returned_content=None)
            vetoes.release_posts(each, found.content)
            parameters, step = audit.post_parameters(found.content), each is not members[-1]
            audit.record(actor, "approve", each, note=each.review_note, parameters=parameters, step=step)
        return draft


def _require_approvable(actor: Actor, draft: Draft) -> None:
    require_approver(actor, draft.account, draft)
    if draft.state not in ((State.PENDING, State.DRAFT, *STOPPED) if actor.is_staff else (State.PENDING,)):
        raise cannot(draft, "approved")
    cause = vetoes.cause_of(draft.account, storage.load(draft), draft) if actor.is_agent else None
    if cause and cause.needs_staff:
        raise forbidden(f"{_WHY_ONLY_STAFF[cause].format(draft)}, so only staff may approve it.")


def times_for(draft: Draft, members: Sequence[Draft], when: timing.When) -> dict[int, dict[str, Any]]:
    """The time fields of each member, by its id. A time without an offset is in the zone of `draft`."""
    ordered = sorted(members, key=lambda each: each is not draft)
    ids = [each.pk for each in ordered]
    return dict(zip(ids, timing.resolve_for_all([each.account for each in ordered], when, ids), strict=True))


@remembering()
def request_changes(actor: Actor, draft_id: int, note: str, *, seen: str = "") -> Draft:
    """Returns a pending draft and its group to the author. Whatever comes back waits again."""
    if actor.may(Right.REVIEW):
        for each in siblings.visible(actor, visible_draft(actor, draft_id)):
            vetoes.of_each_post(storage.load(each))  # slow, so ahead of the lock
    with changing(actor, draft_id, "request_changes") as draft:
        actor.require(Right.REVIEW)
        if draft.changes_requested:
            raise invalid(f"{draft} is back with its author already. Add a comment to say more.")
        if draft.state != State.PENDING:
            raise cannot(draft, "returned for changes")
        members = _under_review(actor, draft)
        require_unchanged(draft, seen)
        if not (note := clean_note(note)):
            raise invalid("The note is empty. Say what should change.")
        reason = f"{actor.name} asked for changes. Read the comments, edit it and submit it again."
        cause = VetoCause.CHANGES_BY_AGENT if actor.is_agent else VetoCause.CHANGES_BY_STAFF
        for each in members:
            content = storage.load(each)
            changes = {"changes_requested": True, "review_note": note, "returned_content": asdict(content)}
            if each.state == State.PENDING:
                move(each, State.DRAFT, reason, **changes)
            else:
                amend(each, reason=reason, **changes)
            keep_for_review(actor, each, content, cause)
            comments.store(actor, each, note)
            audit.record(actor, "request_changes", each, note=note, step=each is not members[-1])
        return draft


def reject(actor: Actor, draft_id: int, note: str = "") -> Draft:
    """With the rest of its group. One that is being rewritten is cancelled."""
    with changing(actor, draft_id, "reject") as draft:
        actor.require(Right.REVIEW)
        if draft.state != State.PENDING:
            raise cannot(draft, "rejected")
        note, members = clean_note(note), _under_review(actor, draft)
        reason = rejection_reason(actor, note)
        for each in members:
            move(
                each,
                State.REJECTED if each.state == State.PENDING else State.CANCELLED,
                reason,
                review_note=note,
            )
            vetoes.turn_down(each)
            step = each is not members[-1]
            audit.record(actor, "reject", each, note=note, approval=Approval.REJECTED, step=step)
        return draft


def _under_review(actor: Actor, draft: Draft) -> list[Draft]:
    keep_together(draft)
    return siblings.to_change(actor, draft, siblings.UNDECIDED)


def cancel(actor: Actor, draft_id: int) -> Draft:
    """This draft only, whatever its group."""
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


def recheck_draft(draft: Draft, *, alone: bool = False) -> bool:
    """Sends a draft that only policy approved back to review, if policy would not approve it now."""
    if draft.reviewed:
        return False
    actor, content = system("policy"), storage.load(draft)
    verdict = verdicts.on_draft(actor, draft, content, draft.due_at or draft.scheduled_for)
    if verdict.effect is not Effect.ALLOW:
        to_pending(actor, draft, content, verdict.reason, alone=alone)
    return verdict.effect is not Effect.ALLOW


def recheck_delayed(draft: Draft) -> bool:
    """For a draft that goes later than planned. A reviewer approved it for its own time, and not for all.

    A delay on one network holds no other, so it waits alone.
    """
    if _follows_its_group(draft):
        return True
    if not draft.reviewed:
        return recheck_draft(draft, alone=True)
    on_hours = PolicyRule.objects.filter(effect=Effect.DENY).exclude(from_hour=None, until_hour=None)
    if draft.begun or _keeps_its_hour(draft) or not on_hours.exists():
        return False
    actor, content = system("policy"), storage.load(draft)
    verdict = verdicts.on_draft(actor, draft, content, draft.due_at)
    if slid := verdict.effect is Effect.DENY and on_hours.filter(name=verdict.rule).exists():
        to_pending(actor, draft, content, verdict.reason, alone=True)
    return slid


def _follows_its_group(draft: Draft) -> bool:
    if waits := siblings.one_waits(draft):
        to_pending(system("policy"), draft, storage.load(draft), siblings.WAITS.reason)
    return waits


def _keeps_its_hour(draft: Draft) -> bool:
    if draft.scheduled_for is None or draft.due_at is None or draft.after_draft_id:  # that moves by itself
        return False
    planned, goes = draft.scheduled_for, max(draft.due_at, timezone.now())
    return len({f"{at.astimezone(draft.account.zone):%F %H}" for at in (planned, goes)}) == 1


def recheck_writers(draft: Draft) -> bool:
    """The quick check before sending, since a user can also be removed where Postdesk does not see it."""
    if why := occurrences.why_not_send(draft):
        to_pending(system("policy"), draft, storage.load(draft), why)
        return True
    if _follows_its_group(draft):
        return True
    return not draft.reviewed and bool(writer_gone(system("policy"), draft)) and recheck_draft(draft)
