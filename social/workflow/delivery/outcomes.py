"""What the caller of an immediate post is told. It is read off the draft, so a repeated key gets the same."""

from typing import Any

from django.utils import timezone

from social.contract.errors import Code, PostdeskError
from social.contract.states import STOPPED, WAITING_TO_GO, State
from social.models import Attempt, Draft


def raise_unless_sent(draft: Draft) -> None:
    """Passes a draft that is published, or that went to review and is on its way from there."""
    with_reviewers = draft.state == State.PENDING or (draft.reviewed and draft.state in WAITING_TO_GO)
    if draft.state == State.PUBLISHED or (with_reviewers and not draft.begun):
        return
    ids = list(draft.parts.values_list("tweet_id", flat=True))
    posted = [tweet_id for tweet_id in ids if tweet_id]
    data: dict[str, Any] = {"draft_id": draft.pk, "state": draft.state}
    if len(ids) > 1:
        data |= {"posted_tweet_ids": posted, "failed_at_index": len(posted)}
    error = _error(draft, len(posted), len(ids))
    error.data, error.audited = data, True
    error.tweet_index = len(posted) if len(ids) > 1 else None
    raise error


def _error(draft: Draft, posted: int, total: int) -> PostdeskError:
    if draft.state in (State.SENDING, State.UNCONFIRMED, *WAITING_TO_GO):
        rest = " The rest of the thread will follow once that is settled." if total - posted > 1 else ""
        standing = draft.reason if draft.state == State.UNCONFIRMED else "It is being sent."
        message = f"{standing}{rest} Do not post it again: follow it with get_draft (draft_id {draft.pk})."
        return PostdeskError(Code.OUTCOME_UNKNOWN, message)
    wait = None
    if draft.state in STOPPED and draft.not_before and draft.immediate:
        wait = max(0, round((draft.not_before - timezone.now()).total_seconds() * 1000))
    if posted:
        message = (
            f"{posted} of {total} parts are on X, and the thread stopped. {draft.reason} "
            f"Do not post it again: resume_draft (draft_id {draft.pk}) goes on from the next part."
        )
        return PostdeskError(Code.THREAD_PARTIAL_FAILURE, message, retry_after_ms=wait)
    if draft.attempts.filter(outcome=Attempt.Outcome.GIVEN_UP).exists():
        message = f"{draft} is {draft.state}, but it may be live on X. Do not post it again. {draft.reason}"
        return PostdeskError(Code.OUTCOME_UNKNOWN, message)
    if draft.state not in STOPPED:
        return PostdeskError(
            Code.POLICY_ERROR, f"Nothing was posted. {draft} is {draft.state}. {draft.reason}"
        )
    code = Code(draft.error_code)
    passing = draft.immediate and code in (Code.RATE_LIMITED, Code.X_UNAVAILABLE)
    message = f"{draft.reason} Nothing was posted, and it will not go out later by itself."
    return PostdeskError(
        code, message if draft.immediate else draft.reason, retryable=passing, retry_after_ms=wait
    )
