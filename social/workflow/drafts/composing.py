"""Saving what the composer holds: content, time and the next step, all or nothing."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.content import Content, Media, PartContent, Poll
from social.contract.errors import PostdeskError, invalid
from social.contract.networks import DEFAULT, Network
from social.contract.states import STOPPED, TURNED_DOWN, WAITING_TO_GO, State
from social.contract.times import as_typed, iso_local, repeated_moments
from social.kernel import unfinished
from social.kernel.fingerprint import approval_hash
from social.kernel.memo import remembering
from social.kernel.times import parse_time
from social.kernel.validation import validate
from social.models import Account, Draft, SavedForm
from social.workflow.core import audit
from social.workflow.core.locks import locked_account
from social.workflow.drafts import preflight, resolving, review, scheduling, slots, storage, timing, writing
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

    def as_stored(self, net: Network = DEFAULT) -> Content:
        return unfinished.normalise(self.content, net)

    def changes(self, draft: Draft) -> bool:
        content = resolving.as_before(draft, self.as_stored(draft.account.net))
        if approval_hash(draft.account_id, content) == draft.content_hash:
            return False
        # The form does not hold what was looked up for the texts.
        stored = storage.load(draft)
        typed = tuple(replace(part, card=None, mentions=()) for part in stored.parts)
        if typed == stored.parts:
            return True
        as_typed_then = replace(stored, parts=typed)
        return approval_hash(draft.account_id, content) != approval_hash(draft.account_id, as_typed_then)

    def has_news_for(self, draft: Draft | None) -> bool:
        """Whether there is anything to save."""
        if draft is None:
            return not unfinished.is_empty(self.content)
        return self.changes(draft) or not self.keeps_time_of(draft)


@remembering()
def create(actor: Actor, account: Account, work: Composition, step: Step, form_token: str = "") -> Draft:
    """One form makes one draft. Sent again as it was, it does nothing. Changed, it edits that draft."""
    finished = step is not Step.SAVE
    earlier = _check_ahead(actor, account, work, step)
    with audit.recording_refusals(actor, "create", account), locked_account(account.pk):
        actor.require(Right.WRITE, account.pk)
        content_hash = approval_hash(account.pk, writing.checked(account, work.content, finished=finished))
        request_hash = _key(content_hash, work.when, step.value)
        if form := saved_form(actor, account, form_token):
            if form.request_hash == request_hash:
                return form.draft
            work = replace(work, based_on=form.based_on, when_was=form.when_was)
            draft, _ = _update(actor, form.draft_id, work, step, earlier)
        elif same_form := _saved_by_0_1_0(actor, account, form_token, content_hash):
            return same_form
        else:
            draft = writing.create(actor, account, work.content, finished=finished)
            draft = go_on(actor, draft, work, step, earlier)
        if form_token:
            SavedForm(
                key=_key(actor.key, account.pk, form_token),
                draft=draft,
                request_hash=request_hash,
                based_on=draft.content_hash,
                when_was=as_typed(draft.scheduled_for, account.zone),
            ).save()
        return draft


def remember_form(actor: Actor, draft: Draft, form_token: str, request_hash: str) -> None:
    if form_token:
        SavedForm(
            key=_key(actor.key, draft.account_id, form_token),
            draft=draft,
            request_hash=request_hash,
            based_on=draft.content_hash,
            when_was=as_typed(draft.scheduled_for, draft.account.zone),
        ).save()


def saved_form(actor: Actor, account: Account, form_token: str) -> SavedForm | None:
    return SavedForm.objects.filter(key=_key(actor.key, account.pk, form_token)).first()


def _saved_by_0_1_0(actor: Actor, account: Account, form_token: str, content_hash: str) -> Draft | None:
    key = "form:" + _key(actor.key, form_token, content_hash)
    return account.drafts.filter(author_agent=None, idempotency_key=key, idempotency_key__gt="").first()


def _key(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()


@remembering()
def update(actor: Actor, draft_id: int, work: Composition, step: Step) -> tuple[Draft, Draft | None]:
    """The draft, and the copy that keeps someone else's version if this one replaced it."""
    seen = visible_draft(actor, draft_id)
    earlier = _check_ahead(actor, seen.account, work, step, seen)
    if earlier and work.replacing:
        storage.hashes(seen.account_id, storage.load(seen))  # for the copy, ahead of the lock
    return _update(actor, draft_id, work, step, earlier)


def _check_ahead(
    actor: Actor, account: Account, work: Composition, step: Step, draft: Draft | None = None
) -> Findings | None:
    if not actor.may(Right.WRITE):
        return None
    content = writing.resolve_ahead(actor, account, work.content, draft, finished=step is not Step.SAVE)
    writing.read_ahead(account, content, draft, finished=step is not Step.SAVE)
    return preflight.read_ahead(actor, account, content, draft)


def _update(
    actor: Actor, draft_id: int, work: Composition, step: Step, earlier: Findings | None
) -> tuple[Draft, Draft | None]:
    with changing(actor, draft_id, "edit") as draft:
        draft, kept = rewrite(actor, draft, work, step)
        return draft if draft.state == State.PUBLISHED else go_on(actor, draft, work, step, earlier), kept


def rewrite(actor: Actor, draft: Draft, work: Composition, step: Step) -> tuple[Draft, Draft | None]:
    """The content's part of `update`. The caller holds the lock."""
    if _time_conflicts(draft, work, step):
        raise writing.EditConflict(draft)
    kept = _keep_copy(actor, draft) if work.replacing and work.changes(draft) else None
    finished = step is not Step.SAVE
    # A past time is unfinished work too, so what was on its way becomes a draft again.
    backdated = not (finished or work.keeps_time_of(draft)) and past_moment(draft.account, work.when)
    reopen = draft.state in TURNED_DOWN or (bool(backdated) and draft.state not in STOPPED)
    edited = writing.edit(
        actor, draft.pk, work.content, based_on=work.based_on, reopen=reopen, finished=finished
    )
    return edited, kept


def check_attachments(account: Account, media: tuple[Media, ...], *, has_poll: bool) -> None:
    """Refuses files that one post cannot hold together, whatever its text."""
    part = PartContent("", media, Poll(("Yes", "No")) if has_poll else None)
    validate(Content((part,)), account.max_length, account.net)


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
    amend(copy, veto=draft.veto, **{name: getattr(draft, name) for name in authorship})
    audit.record(actor, "create", copy, note=note, parameters=audit.post_parameters(content))
    return copy


def go_on(actor: Actor, draft: Draft, work: Composition, step: Step, earlier: Findings | None) -> Draft:
    if step is Step.PUBLISH_NOW:
        return scheduling.publish_now(actor, draft.pk, allow_repeat=work.allow_repeat, earlier=earlier)
    if not work.keeps_time_of(draft):
        draft = retime(actor, draft, work, step)
    elif (
        work.when and step is not Step.SAVE and draft.state not in WAITING_TO_GO and not draft.after_draft_id
    ):
        _refuse_if_past(draft)
    if step is Step.SUBMIT and draft.state in (State.DRAFT, *STOPPED):
        return review.submit(actor, draft.pk, allow_repeat=work.allow_repeat, earlier=earlier)
    if step is Step.APPROVE and draft.state not in WAITING_TO_GO:
        if draft.scheduled_for is None and not draft.after_draft_id:
            raise invalid("It has no time yet. Give one, choose the next free slot, or use “Publish now”.")
        return review.approve(actor, draft.pk, allow_repeat=work.allow_repeat, earlier=earlier)
    return draft


def retime(actor: Actor, draft: Draft, work: Composition, step: Step) -> Draft:
    return (_save_time if step is Step.SAVE else _set_time)(actor, draft, work)


def _refuse_if_past(draft: Draft) -> None:
    if draft.scheduled_for and draft.scheduled_for < timezone.now():
        raise timing.in_the_past(draft.account, draft.scheduled_for)


def typed_moment(account: Account, typed: str) -> datetime:
    """The moment to come that the composer's time field names."""
    if past := past_moment(account, typed):
        raise timing.in_the_past(account, past)
    if both := repeated_moments(typed, account.zone):
        raise invalid(
            f"{both[0]:%H:%M on %Y-%m-%d} happens twice in {account.time_zone}: the clocks go back. "
            "Choose the first or the second."
        )
    return parse_time(typed, account.zone)


def past_moment(account: Account, typed: str) -> datetime | None:
    with suppress(PostdeskError):
        if (moment := parse_time(typed, account.zone)) < timezone.now():
            return moment
    return None


def _save_time(actor: Actor, draft: Draft, work: Composition) -> Draft:
    """Saving takes a time that has passed, and never starts a stopped draft again."""
    account, past = draft.account, past_moment(draft.account, work.when)
    if not (past or draft.state in STOPPED):
        return _set_time(actor, draft, work)
    if past or not work.when:
        times = {"scheduled_for": past, "past_time": past, "in_slot": False}
    else:
        when = work.when if work.when == timing.NEXT_SLOT else typed_moment(account, work.when)
        times = timing.resolve(account, when, draft.pk)
    amend(draft, **times)
    if draft.hold_cause == Draft.HoldCause.PAUSED:  # or the end of the pause would send it at this time
        reason = f"{actor.name} changed its time while the account was paused. Resume it to let it go out."
        amend(draft, hold_cause="", reason=reason, wake_at=None)
    at = draft.scheduled_for
    note = f"For {iso_local(at, account.time_zone)}" if at else "Its time was removed."
    audit.record(actor, "schedule", draft, note=note)
    return draft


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
