"""The HTTP status of each error."""

import math

from social.contract.errors import Code, MediaTooLarge, PostdeskError

STATUSES = {
    Code.INVALID_INPUT: 400,
    Code.TWEET_TOO_LONG: 400,
    Code.INVALID_MEDIA_ID: 400,
    Code.FILE_READ_ERROR: 400,
    Code.MEDIA_DOWNLOAD_FAILED: 400,
    Code.BUDGET_EXCEEDED: 402,
    Code.CREDITS_DEPLETED: 402,
    Code.PERMISSION_DENIED: 403,
    Code.POLICY_ERROR: 403,
    Code.NOT_FOUND: 404,
    Code.NOT_CONFIGURED: 409,
    Code.DUPLICATE_TWEET: 409,
    # After these two a post may be live. HTTP clients repeat a 429 or a 5xx by themselves, but not a 409.
    Code.OUTCOME_UNKNOWN: 409,
    Code.THREAD_PARTIAL_FAILURE: 409,
    Code.UNSUPPORTED_MEDIA_TYPE: 415,
    Code.RATE_LIMITED: 429,
    Code.AUTH_FAILED: 502,  # the account's keys; 401 is about the agent's token
    Code.MEDIA_UPLOAD_ERROR: 502,
    Code.API_ERROR: 502,
    Code.X_UNAVAILABLE: 503,
}


def status_of(error: PostdeskError) -> int:
    return 413 if isinstance(error, MediaTooLarge) else STATUSES[error.code]


def headers_of(error: PostdeskError) -> dict[str, str]:
    """A thread that stopped has a time to wait too, but that is for resuming, and not for this call."""
    if error.retry_after_ms is None or status_of(error) == 409:
        return {}
    return {"Retry-After": str(max(1, math.ceil(error.retry_after_ms / 1000)))}
