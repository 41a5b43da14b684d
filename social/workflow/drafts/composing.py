"""Saving what the composer holds: content, time and the next step, all or nothing."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.content import Content, Media, PartContent, Poll
from social.contract.errors import PostdeskError, invalid
from social.contract.states import STOPPED, TURNED_DOWN, WAITING_TO_GO, State
from social.contract.times import as_typed, in_words, repeated_moments
from social.kernel.fingerprint import approval_hash
from social.kernel.memo import remembering
from social.kernel.times import parse_time
from social.kernel.validation import normalise, validate
from social.models import Account, Draft
from social.workflow.core import audit
from social.workflow.core.locks import locked_account
from social.workflow.drafts import preflight, review, scheduling, slots, storage, timing, writing
from social.workflow.drafts.moves import amend, changing, visible_draft
from social.workflow.drafts.preflight import Findings


class Step(StrEnum):
    SAVE = "save"
    SUBMIT = "submit"
    APPROVE = "approve"
    PUBLISH_NOW = "publish_now"


@dataclass(frozen=True)
class Composition:
    content: Content
    when: str = ""  # as typed in the account's zone, or NEXT_SLOT, or none
    in_slot: bool = False  # `when` was picked as a free slot
    allow_repeat: bool = False
    # What the writer started from: the draft's `content_hash`, and its time as the field showed it.
    based_on: str = ""
    when_was: str | None = None
    # The writer has been shown that `based_on` is someone else's version, and is saving over it.
    replacing: bool = False

    def keeps_time_of(self, draft: Draft) -> bool:
        return self.when in (self.when_was, as_typed(draft.scheduled_for, draft.account.zone))

    def changes(self, draft: Draft) -> bool:
        return approval_hash(draft.account_id, normalise(self.content)) != draft.content_hash


@remembering()
def create(actor: Actor, account: Account, work: Composition, step: Step, form_token: str = "") -> Draft:
    """The same form with the same content makes one draft, however often it is sent."""
    earlier = preflight.check(actor, account, work.content) if actor.may(Right.WRITE) else None
    with audit.recording_refusals(actor, "create", account), locked_account(account.pk):
        actor.require(Right.WRITE, account.pk)
        key = _key(actor, account, work.content, form_token)
        keyed = account.drafts.filter(author_agent=None, idempotency_key=key, idempotency_key__gt="")
        if same_form := keyed.first():
            return same_form
        return _go_on(
            actor, writing.create(actor, account, work.content, idempotency_key=key), work, step, earlier
        )


@remembering()
def update(actor: Actor, draft_id: int, work: Composition, step: Step) -> tuple[Draft, Draft | None]:
    """The draft, and the copy that keeps someone else's version if this one replaced it."""
    seen = visible_draft(actor, draft_id)
    earlier = preflight.check(actor, seen.account, work.content, seen) if actor.may(Right.WRITE) else None
    if earlier and work.replacing:
        storage.hashes(seen.account_id, storage.load(seen))  # for the copy, ahead of the lock
    with changing(actor, draft_id, "edit") as draft:
        if _time_conflicts(draft, work, step):
            raise writing.EditConflict(draft)
        kept = _keep_copy(actor, draft) if work.replacing and work.changes(draft) else None
        reopen = draft.state in TURNED_DOWN
        draft = writing.edit(actor, draft_id, work.content, based_on=work.based_on, reopen=reopen)
        return draft if draft.state == State.PUBLISHED else _go_on(actor, draft, work, step, earlier), kept


def check_attachments(account: Account, media: tuple[Media, ...], *, has_poll: bool) -> None:
    """Refuses files that one post cannot hold together, whatever its text."""
    part = PartContent("", media, Poll(("Yes", "No")) if has_poll else None)
    validate(Content((part,)), account.max_length)


def _key(actor: Actor, account: Account, content: Content, form_token: str) -> str:
    if not form_token:
        return ""
    form = (actor.key, form_token, approval_hash(account.pk, preflight.checked(account, content)))
    return "form:" + hashlib.sha256(ascii(form).encode()).hexdigest()


def _time_conflicts(draft: Draft, work: Composition, step: Step) -> bool:
    """Whether someone else has set a time that this would undo, or would send it at unseen."""
    current = as_typed(draft.scheduled_for, draft.account.zone)
    if work.when_was is None or current in (work.when_was, work.when) or step is Step.PUBLISH_NOW:
        return False
    if work.when == timing.NEXT_SLOT and draft.in_slot:
        return False
    return work.when != work.when_was or step is not Step.SAVE


def _keep_copy(actor: Actor, draft: Draft) -> Draft:
    content = storage.load(draft)
    note = f"The version of {draft} that {actor.name} saved over. Cancel it if it is not needed."
    copy, _ = writing.insert(actor, draft.account, content, reason=note, turned_down=draft.turned_down)
    authorship = ("author", "author_user_id", "author_agent_id", "editors")
    amend(copy, **{name: getattr(draft, name) for name in authorship})
    audit.record(actor, "create", copy, note=note, parameters=audit.post_parameters(content))
    return copy


def _go_on(actor: Actor, draft: Draft, work: Composition, step: Step, earlier: Findings | None) -> Draft:
    if step is Step.PUBLISH_NOW:
        return scheduling.publish_now(actor, draft.pk, allow_repeat=work.allow_repeat, earlier=earlier)
    if not work.keeps_time_of(draft):
        draft = _set_time(actor, draft, work)
    elif work.when and step is not Step.SAVE and draft.state not in WAITING_TO_GO:
        _refuse_if_past(draft)
    if step is Step.SUBMIT and draft.state in (State.DRAFT, *STOPPED):
        return review.submit(actor, draft.pk, allow_repeat=work.allow_repeat, earlier=earlier)
    if step is Step.APPROVE and draft.state not in WAITING_TO_GO:
        if draft.scheduled_for is None:
            raise invalid("It has no time yet. Give one, choose the next free slot, or use “Publish now”.")
        return review.approve(actor, draft.pk, allow_repeat=work.allow_repeat, earlier=earlier)
    return draft


def _refuse_if_past(draft: Draft) -> None:
    if draft.scheduled_for and draft.scheduled_for < timezone.now():
        raise in_the_past(draft.account, draft.scheduled_for)


def in_the_past(account: Account, moment: datetime) -> PostdeskError:
    return invalid(f"{in_words(moment, account.zone)} is in the past. Give a later time, or clear the field.")


def typed_moment(account: Account, typed: str) -> datetime:
    """The moment to come that the composer's time field names."""
    if both := repeated_moments(typed, account.zone):
        raise invalid(
            f"{both[0]:%H:%M on %Y-%m-%d} happens twice in {account.time_zone}: the clocks go back. "
            "Choose the first or the second."
        )
    moment = parse_time(typed, account.zone)
    if moment < timezone.now():
        raise in_the_past(account, moment)
    return moment


def _set_time(actor: Actor, draft: Draft, work: Composition) -> Draft:
    if work.when == timing.NEXT_SLOT:
        return scheduling.schedule(actor, draft.pk, timing.NEXT_SLOT, allow_repeat=work.allow_repeat)
    if work.when:
        place = slots.take if work.in_slot else scheduling.schedule
        return place(actor, draft.pk, typed_moment(draft.account, work.when), allow_repeat=work.allow_repeat)
    if draft.state not in (State.DRAFT, State.PENDING, *STOPPED):
        raise invalid(f"{draft} is approved, so with no time it would go out at once. Give it a time.")
    amend(draft, scheduled_for=None, in_slot=False)
    if draft.state == State.PENDING:
        review.refuse_repeat(actor, draft, allow_repeat=work.allow_repeat)
    audit.record(actor, "schedule", draft, note="Its time was removed.")
    return draft
