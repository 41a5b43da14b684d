"""The one function that changes a draft's state, and the locks that verbs take first."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.utils import timezone

from social.contract.actors import Actor, Right, system
from social.contract.errors import Code, PostdeskError, forbidden, invalid
from social.contract.states import MOVES, STOPPED, TURNED_DOWN, WAITING_TO_GO, State
from social.models import Account, Draft, Part
from social.workflow.core import alerts, audit, events
from social.workflow.core.authorship import may_change
from social.workflow.core.locks import locked_account
from social.workflow.drafts import parents, siblings

NOT_APPROVED: dict[str, Any] = {"approved_hash": "", "approved_by": "", "reviewed": False}
NOTHING_RESERVED: dict[str, Any] = {"reserved": 0, "reserved_posts": 0}
_OF_ONE_STATE = {
    "wake_at": None,
    "error_code": "",
    "claim_token": "",
    "hold_cause": "",
    "looks": 0,
    "changes_requested": False,
    "waits_alone": False,
}

_HINTS: dict[str, str] = {
    State.DRAFT: "Submit it first.",
    State.PENDING: "It is waiting for a reviewer.",
    State.SCHEDULED: "It is approved and will go out when due.",
    State.QUEUED: "It is approved and about to go out.",
    State.SENDING: "It is going out right now.",
    State.PUBLISHED: "A published post never changes. Write a new draft, or delete the post.",
    State.UNCONFIRMED: "It may be live, and must be settled first.",
    State.HELD: "Resume, edit or cancel it.",
    State.FAILED: "Resume, edit or cancel it.",
    State.REJECTED: "Edit it to make it a draft again.",
    State.CANCELLED: "Edit it to make it a draft again.",
}


class Moved(Exception):
    """Another process got there first. For whoever holds no lock, that is routine."""


def cannot(draft: Draft, done: str) -> PostdeskError:
    return invalid(f"{draft} is {draft.state}, so it cannot be {done}. {_HINTS[draft.state]}")


def move(draft: Draft, to: State, reason: str = "", **changes: Any) -> None:
    """A conditional UPDATE. Whatever belongs to the old state is cleared unless `changes` names it.

    The move's event is written with the next audit row about this same `draft`.
    """
    if to not in MOVES[draft.state] or to is State.PUBLISHED:
        raise cannot(draft, f"moved to {to}")
    _enter(draft, to, reason, changes)


def publish_if_complete(draft: Draft, reason: str = "", **changes: Any) -> bool:
    """The only way to `published`. It follows from the parts, wherever the last id found the draft."""
    if draft.parts.filter(tweet_id="").exists():
        return False
    if changes.get("repost_after_minutes", draft.repost_after_minutes):
        changes["wake_at"] = timezone.now()  # for the sweep to make that request
    _enter(draft, State.PUBLISHED, reason, changes | {"published_at": timezone.now(), "begun": True})
    return True


def _enter(draft: Draft, state: State, reason: str, changes: dict[str, Any]) -> None:
    cleared = {name: blank for name, blank in _OF_ONE_STATE.items() if getattr(draft, name) != blank}
    if state not in WAITING_TO_GO:
        cleared["prepare_at"] = None
    if draft.reserved_posts and state not in (*WAITING_TO_GO, State.SENDING, State.UNCONFIRMED):
        cleared |= NOTHING_RESERVED
    cleared |= _for_repeats(draft, state)
    left = draft.state
    amend(draft, **cleared | {"state": state, "reason": audit.storable(reason)} | changes)
    events.note_move(draft, left)


def _for_repeats(draft: Draft, state: State) -> dict[str, Any]:
    """What the check for repeats must still know after the draft has moved on."""
    if state in STOPPED:
        return {"stopped_at": draft.stopped_at or timezone.now()}
    if state is State.SCHEDULED:
        # Only evidence or “send again” leads here from unconfirmed.
        return {"stopped_at": None} | ({"resend_allowed": True} if draft.state == State.UNCONFIRMED else {})
    return {"resend_allowed": False} if state in (State.DRAFT, *TURNED_DOWN) else {}


def amend(draft: Draft, **changes: Any) -> None:
    """Changes the row only if it still is as it was read, and keeps its due time right."""
    if draft.awaits_parent:
        changes |= parents.own_changes(draft, changes)
    values = {name: getattr(draft, name) for name in ("state", "scheduled_for", "not_before")} | changes
    # An immediate post has neither time: it was due when it was asked for.
    asked_at = draft.due_at if changes.get("immediate", draft.immediate) else None
    changes["due_at"] = max(filter(None, (values["scheduled_for"], values["not_before"])), default=asked_at)
    if changes.get("awaits_parent", draft.awaits_parent):
        changes["due_at"] = None
    if values["state"] == State.SCHEDULED:
        changes["wake_at"] = changes["due_at"]
    changes["updated_at"] = timezone.now()
    unchanged = Draft.objects.filter(
        pk=draft.pk, state=draft.state, claim_token=draft.claim_token, wake_at=draft.wake_at
    )
    if not unchanged.update(**changes):
        raise Moved
    for name, value in changes.items():
        setattr(draft, name, value)
    if draft.has_follow_ups:
        _take_along(draft)


def _take_along(parent: Draft) -> None:
    """Its follow-ups wait, move or stop with it, and so do theirs."""
    actor, waiting = system("follow-ups"), Draft.objects.filter(after_draft=parent, awaits_parent=True)
    for draft in waiting.select_for_update(no_key=True).order_by("pk"):
        draft.account = parent.account
        if not (step := parents.step(draft, parent)):
            continue
        if step.to:
            move(draft, step.to, step.note, **step.changes | NOT_APPROVED)
        else:
            amend(draft, **step.changes)
        if step.verb:
            audit.record(actor, step.verb, draft, note=step.note, step=True)
        if step.to is State.PENDING:
            alerts.about_review(actor, draft)


@contextmanager
def locked_draft(account_id: int, draft_id: int) -> Iterator[Draft]:
    """The draft as it now stands, with a fresh `account`. The row lock keeps the sweep off it."""
    with locked_account(account_id) as account:
        draft = Draft.objects.select_for_update(no_key=True).get(pk=draft_id)
        draft.account = account
        yield draft


@contextmanager
def locked_accounts(account_ids: Iterable[int]) -> Iterator[dict[int, Account]]:
    """Always by rising id, so that two verbs cannot each wait for the other. Hold no other lock yet."""
    with ExitStack() as stack:
        yield {pk: stack.enter_context(locked_account(pk)) for pk in sorted(set(account_ids))}


@contextmanager
def locked_with_group(seen: Draft, also: Iterable[int] = ()) -> Iterator[Draft]:
    """As `locked_draft`, with the rest of its group and their accounts, and the accounts in `also`."""
    wanted = {seen.account_id, *also, *(each.account_id for each in siblings.of(seen))}
    with locked_accounts(wanted) as accounts:
        draft = Draft.objects.select_for_update(no_key=True).get(pk=seen.pk)
        draft.account = accounts[draft.account_id]
        members = siblings.in_groups([draft.group]).select_for_update(no_key=True)
        if draft.group and not wanted.issuperset(members.values_list("account", flat=True)):
            raise invalid(f"An account was added to the group of {draft} just now. Read it again.")
        yield draft


def visible_draft(actor: Actor, draft_id: int) -> Draft:
    actor.require(Right.READ_PRIVATE)
    draft = Draft.objects.select_related("account").filter(pk=draft_id).first()
    if draft is None:
        raise PostdeskError(Code.NOT_FOUND, f"There is no draft {draft_id}. List the drafts to find its id.")
    actor.require(Right.READ_PRIVATE, draft.account_id)
    return draft


@contextmanager
def changing(actor: Actor, draft_id: int, verb: str, *, also: Iterable[int] = ()) -> Iterator[Draft]:
    """Opens a person's or an agent's verb: checks that the draft is theirs to change, and locks its group."""
    seen = visible_draft(actor, draft_id)
    with audit.recording_refusals(actor, verb, seen):
        actor.require(Right.WRITE)
        if not may_change(actor, seen):
            raise forbidden(f"{seen} is {seen.author}'s. Ask its author or a reviewer to change it.")
        with locked_with_group(seen, also) as draft:
            yield draft


def mark_deleted(actor: Actor, part: Part, note: str) -> None:
    if Part.objects.filter(pk=part.pk, deleted_at=None).update(deleted_at=timezone.now()):
        audit.record(actor, "part_deleted", part.draft, note=note, tweet_id=part.tweet_id, step=True)
