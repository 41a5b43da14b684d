"""How a call to a backend can fail. The workflow decides what to do from the fault alone."""

from datetime import UTC, datetime
from enum import StrEnum

from social.contract.errors import Code, PostdeskError


class Fault(StrEnum):
    NOT_CONNECTED = "not_connected"  # DNS, refused, connect timeout, TLS: provably nothing was sent
    NO_ANSWER = "no_answer"  # timeout, reset, 5xx or an unreadable success: it may have been done
    BLOCKED = "blocked"  # a gateway in front of X refused it, so X never saw it
    BREAKER_OPEN = "breaker_open"
    RATE_LIMITED = "rate_limited"
    USAGE_CAPPED = "usage_capped"
    DAILY_LIMIT = "daily_limit"  # the network's own limit on an account's posts
    LOOKS_AUTOMATED = "looks_automated"
    UNAUTHORIZED = "unauthorized"
    GRANT_DEAD = "grant_dead"  # a refresh token or authorization code is spent or revoked
    BAD_CLIENT = "bad_client"  # the OAuth 2.0 client id or secret is wrong
    NO_CREDITS = "no_credits"
    SPEND_CAP = "spend_cap"
    LOCKED = "locked"  # the account or the app is locked, suspended or restricted
    NOT_ENROLLED = "not_enrolled"
    READ_ONLY_KEYS = "read_only_keys"
    WRONG_TOKEN_KIND = "wrong_token_kind"
    DUPLICATE = "duplicate"
    OVERTAKEN = "overtaken"  # the account has changed since the post was prepared
    MEDIA_REFUSED = "media_refused"  # a media id is unknown, expired or unfinished
    TARGET_NOT_VISIBLE = "target_not_visible"
    RESTRICTED = "restricted"  # X's rules on replies, quotes, mentions, cashtags and the like
    FORBIDDEN = "forbidden"  # any other 403
    TOO_LONG = "too_long"
    INVALID = "invalid"
    NOT_FOUND = "not_found"
    REFUSED = "refused"  # any other 4xx


_CODES = {
    Fault.NOT_CONNECTED: Code.X_UNAVAILABLE,
    Fault.NO_ANSWER: Code.X_UNAVAILABLE,
    Fault.BLOCKED: Code.X_UNAVAILABLE,
    Fault.BREAKER_OPEN: Code.X_UNAVAILABLE,
    Fault.RATE_LIMITED: Code.RATE_LIMITED,
    Fault.USAGE_CAPPED: Code.RATE_LIMITED,
    Fault.DAILY_LIMIT: Code.RATE_LIMITED,
    Fault.LOOKS_AUTOMATED: Code.PERMISSION_DENIED,
    Fault.UNAUTHORIZED: Code.AUTH_FAILED,
    Fault.GRANT_DEAD: Code.AUTH_FAILED,
    Fault.BAD_CLIENT: Code.AUTH_FAILED,
    Fault.NO_CREDITS: Code.CREDITS_DEPLETED,
    Fault.SPEND_CAP: Code.CREDITS_DEPLETED,
    Fault.LOCKED: Code.PERMISSION_DENIED,
    Fault.NOT_ENROLLED: Code.PERMISSION_DENIED,
    Fault.READ_ONLY_KEYS: Code.PERMISSION_DENIED,
    Fault.WRONG_TOKEN_KIND: Code.PERMISSION_DENIED,
    Fault.DUPLICATE: Code.DUPLICATE_TWEET,
    Fault.OVERTAKEN: Code.X_UNAVAILABLE,
    Fault.MEDIA_REFUSED: Code.INVALID_MEDIA_ID,
    Fault.TARGET_NOT_VISIBLE: Code.NOT_FOUND,
    Fault.RESTRICTED: Code.PERMISSION_DENIED,
    Fault.FORBIDDEN: Code.PERMISSION_DENIED,
    Fault.TOO_LONG: Code.TWEET_TOO_LONG,
    Fault.INVALID: Code.INVALID_INPUT,
    Fault.NOT_FOUND: Code.NOT_FOUND,
    Fault.REFUSED: Code.API_ERROR,
}

# Time alone cures these, and nothing was done.
WAITING_FAULTS = frozenset({Fault.BREAKER_OPEN, Fault.RATE_LIMITED, Fault.USAGE_CAPPED, Fault.DAILY_LIMIT})
# These count towards the circuit breaker.
OUTAGE_FAULTS = frozenset({Fault.NOT_CONNECTED, Fault.NO_ANSWER, Fault.BLOCKED})


class ProviderError(PostdeskError):
    """A failed call. The message holds X's own words, then the remedy."""

    def __init__(
        self,
        fault: Fault,
        message: str,
        *,
        status: int | None = None,
        retry_at: datetime | None = None,
        transaction_id: str = "",
    ) -> None:
        wait = None if retry_at is None else (retry_at - datetime.now(UTC)).total_seconds()
        super().__init__(
            _CODES[fault],
            message,
            retryable=fault in WAITING_FAULTS or fault in (Fault.NOT_CONNECTED, Fault.BLOCKED),
            retry_after_ms=None if wait is None else max(0, round(wait * 1000)),
        )
        self.fault = fault
        self.status = status
        self.retry_at = retry_at
        self.transaction_id = transaction_id


def fault_of(error: PostdeskError) -> Fault | None:
    return error.fault if isinstance(error, ProviderError) else None
