"""The states of a draft and of a change, and the only moves between them."""

from enum import StrEnum


class State(StrEnum):
    DRAFT = "draft"
    PENDING = "pending"
    SCHEDULED = "scheduled"
    QUEUED = "queued"
    SENDING = "sending"
    PUBLISHED = "published"
    UNCONFIRMED = "unconfirmed"
    HELD = "held"
    FAILED = "failed"
    REJECTED = "rejected"
    CANCELLED = "cancelled"


_BACK_TO_PEOPLE = {State.PENDING, State.DRAFT, State.CANCELLED}

MOVES: dict[str, set[State]] = {
    State.DRAFT: {State.PENDING, State.SCHEDULED, State.CANCELLED},
    State.PENDING: {State.SCHEDULED, State.REJECTED, State.DRAFT, State.CANCELLED},
    State.SCHEDULED: {State.QUEUED, State.HELD, *_BACK_TO_PEOPLE},
    State.QUEUED: {State.SENDING, State.SCHEDULED, State.HELD, *_BACK_TO_PEOPLE},
    State.SENDING: {State.PUBLISHED, State.FAILED, State.UNCONFIRMED, State.SCHEDULED, State.HELD},
    State.PUBLISHED: set(),
    State.UNCONFIRMED: {State.PUBLISHED, State.SCHEDULED, State.CANCELLED},
    State.HELD: {State.SCHEDULED, *_BACK_TO_PEOPLE},
    State.FAILED: {State.SCHEDULED, *_BACK_TO_PEOPLE},
    State.REJECTED: {State.DRAFT},
    State.CANCELLED: {State.DRAFT},
}

WAITING_TO_GO = (State.SCHEDULED, State.QUEUED)
STOPPED = (State.HELD, State.FAILED)
TURNED_DOWN = (State.REJECTED, State.CANCELLED)
# Submitted, and neither out nor stopped.
UNDER_WAY = (State.PENDING, *WAITING_TO_GO, State.SENDING, State.UNCONFIRMED)


class RequestState(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    SENDING = "sending"
    DONE = "done"
    FAILED = "failed"
    UNCONFIRMED = "unconfirmed"
    REJECTED = "rejected"


REQUEST_MOVES: dict[str, set[RequestState]] = {
    RequestState.PENDING: {RequestState.APPROVED, RequestState.REJECTED},
    RequestState.APPROVED: {RequestState.SENDING, RequestState.REJECTED, RequestState.PENDING},
    RequestState.SENDING: {
        RequestState.DONE,
        RequestState.FAILED,
        RequestState.UNCONFIRMED,
        RequestState.APPROVED,
    },
    RequestState.UNCONFIRMED: {RequestState.DONE, RequestState.FAILED},
    RequestState.DONE: set(),
    RequestState.FAILED: set(),
    RequestState.REJECTED: set(),
}


class Approval(StrEnum):
    """How a change came to be allowed or not, as the audit log and the journal spell it."""

    AUTO_APPROVED = "auto_approved"
    APPROVED = "approved"
    PENDING = "pending"
    REJECTED = "rejected"
    DENIED = "denied"
    NOT_REQUIRED = "not_required"
