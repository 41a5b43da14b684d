"""What agents and webhooks can hear of."""

from enum import StrEnum

MAX_WAIT_SECONDS = 50


class EventType(StrEnum):
    DRAFT_SUBMITTED = "draft.submitted"
    DRAFT_APPROVED = "draft.approved"
    DRAFT_CHANGES_REQUESTED = "draft.changes_requested"
    DRAFT_REJECTED = "draft.rejected"
    DRAFT_EDITED = "draft.edited"
    DRAFT_COMMENTED = "draft.commented"
    DRAFT_CANCELLED = "draft.cancelled"
    DRAFT_PUBLISHED = "draft.published"
    DRAFT_FAILED = "draft.failed"
    DRAFT_HELD = "draft.held"
    DRAFT_UNCONFIRMED = "draft.unconfirmed"
    REQUEST_APPROVED = "request.approved"
    REQUEST_REJECTED = "request.rejected"
    REQUEST_DONE = "request.done"
    REQUEST_FAILED = "request.failed"
    ACCOUNT_PAUSED = "account.paused"
    ACCOUNT_RESUMED = "account.resumed"
