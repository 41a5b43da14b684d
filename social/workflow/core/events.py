"""Derives events from what every verb does: a move says what happened, and the audit row who did it."""

from django.db import models

from social.contract.actors import system
from social.contract.events import EventType
from social.contract.states import RequestState, State
from social.models import ActionRequest, AuditLog, Draft, Event

_MOVE = "_unrecorded_move"
_POLICY = system("policy").label

# For changes that no state shows: by the audit row's object and verb.
_OF_VERBS = {
    ("draft", "edit"): EventType.DRAFT_EDITED,
    ("draft", "comment"): EventType.DRAFT_COMMENTED,
    ("draft", "request_changes"): EventType.DRAFT_CHANGES_REQUESTED,
    ("account", "pause"): EventType.ACCOUNT_PAUSED,
    ("account", "resume_account"): EventType.ACCOUNT_RESUMED,
}
_OF_DRAFT_STATES: dict[str, EventType] = {
    State.PENDING: EventType.DRAFT_SUBMITTED,
    State.REJECTED: EventType.DRAFT_REJECTED,
    State.CANCELLED: EventType.DRAFT_CANCELLED,
    State.PUBLISHED: EventType.DRAFT_PUBLISHED,
    State.FAILED: EventType.DRAFT_FAILED,
    State.HELD: EventType.DRAFT_HELD,
    State.UNCONFIRMED: EventType.DRAFT_UNCONFIRMED,
}
_OF_REQUEST_STATES: dict[str, EventType] = {
    RequestState.REJECTED: EventType.REQUEST_REJECTED,
    RequestState.DONE: EventType.REQUEST_DONE,
    RequestState.FAILED: EventType.REQUEST_FAILED,
}


def note_move(subject: Draft | ActionRequest, left: str) -> None:
    """For the next audit row about this instance. Several moves before that row count as one."""
    first, _ = vars(subject).get(_MOVE, (left, ""))
    vars(subject)[_MOVE] = (first, subject.state)


def forget_move(subject: models.Model) -> None:
    """It was rolled back."""
    vars(subject).pop(_MOVE, None)


def follow(entry: AuditLog, subject: models.Model) -> None:
    """Writes the audit row's events: in one statement, and in none if it has none."""
    found = []
    if not entry.error_code and (of_verb := _OF_VERBS.get((entry.object_type, entry.verb))):
        found.append((of_verb, entry.actor))
    if move := vars(subject).pop(_MOVE, None):
        left, entered = move
        if isinstance(subject, Draft):
            found += _of_draft(entry, subject, left, entered)
        elif of_request := _of_request(left, entered):
            found.append((of_request, entry.actor))
    if not found:
        return
    about = {
        "account_id": entry.account_id,
        "draft_id": subject.pk if isinstance(subject, Draft) else None,
        "request_id": subject.pk if isinstance(subject, ActionRequest) else None,
    }
    Event.objects.bulk_create(Event(type=kind, at=entry.at, actor=actor, **about) for kind, actor in found)


def _of_draft(entry: AuditLog, draft: Draft, left: str, entered: str) -> list[tuple[EventType, str]]:
    if entered != State.SCHEDULED:
        return [(_OF_DRAFT_STATES[entered], entry.actor)] if entered in _OF_DRAFT_STATES else []
    approved = (EventType.DRAFT_APPROVED, entry.actor if draft.reviewed else _POLICY)
    if entry.verb == "approve" or left == State.PENDING:
        return [approved]
    if entry.verb == "submit" or left == State.DRAFT:
        return [(EventType.DRAFT_SUBMITTED, entry.actor), approved]
    return []  # a retry, a release or a resume: the approval is an old one


def _of_request(left: str, entered: str) -> EventType | None:
    if (left, entered) == (RequestState.PENDING, RequestState.APPROVED):
        return EventType.REQUEST_APPROVED
    return _OF_REQUEST_STATES.get(entered)
