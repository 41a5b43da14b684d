"""The one error type that reaches users, and its public codes."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import Any


class Code(StrEnum):
    INVALID_INPUT = "invalid_input"
    TWEET_TOO_LONG = "tweet_too_long"
    NOT_CONFIGURED = "not_configured"
    AUTH_FAILED = "auth_failed"
    PERMISSION_DENIED = "permission_denied"
    POLICY_ERROR = "policy_error"
    RATE_LIMITED = "rate_limited"
    DUPLICATE_TWEET = "duplicate_tweet"
    INVALID_MEDIA_ID = "invalid_media_id"
    NOT_FOUND = "not_found"
    UNSUPPORTED_MEDIA_TYPE = "unsupported_media_type"
    MEDIA_UPLOAD_ERROR = "media_upload_error"
    FILE_READ_ERROR = "file_read_error"
    MEDIA_DOWNLOAD_FAILED = "media_download_failed"
    BUDGET_EXCEEDED = "budget_exceeded"
    CREDITS_DEPLETED = "credits_depleted"
    OUTCOME_UNKNOWN = "outcome_unknown"
    THREAD_PARTIAL_FAILURE = "thread_partial_failure"
    X_UNAVAILABLE = "x_unavailable"
    API_ERROR = "api_error"


_FLAT_CODES = {
    Code.INVALID_INPUT: "INVALID_INPUT",
    Code.TWEET_TOO_LONG: "TEXT_TOO_LONG",
    Code.NOT_CONFIGURED: "INVALID_CREDENTIALS",
    Code.AUTH_FAILED: "INVALID_CREDENTIALS",
    Code.PERMISSION_DENIED: "PERMISSION_DENIED",
    Code.POLICY_ERROR: "PERMISSION_DENIED",
    Code.RATE_LIMITED: "RATE_LIMIT_EXCEEDED",
    Code.DUPLICATE_TWEET: "DUPLICATE_TWEET",
    Code.INVALID_MEDIA_ID: "INVALID_MEDIA_ID",
    Code.NOT_FOUND: "TWEET_NOT_FOUND",
    Code.UNSUPPORTED_MEDIA_TYPE: "UNSUPPORTED_FORMAT",
    Code.FILE_READ_ERROR: "MEDIA_DOWNLOAD_FAILED",
    Code.MEDIA_DOWNLOAD_FAILED: "MEDIA_DOWNLOAD_FAILED",
    Code.BUDGET_EXCEEDED: "BUDGET_EXCEEDED",
    Code.CREDITS_DEPLETED: "CREDITS_DEPLETED",
    Code.OUTCOME_UNKNOWN: "OUTCOME_UNKNOWN",
}


class PostdeskError(Exception):
    """A refusal or failure whose message tells the caller what to do next."""

    def __init__(
        self,
        code: Code,
        message: str,
        *,
        retryable: bool = False,
        retry_after_ms: int | None = None,
        tweet_index: int | None = None,
        data: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        # True only where calling again cannot post twice.
        self.retryable = retryable
        self.retry_after_ms = retry_after_ms
        self.tweet_index = tweet_index
        # Names the draft or request whose outcome this is. Its own audit rows tell of the error.
        self.data = data

    def __reduce__(self) -> tuple[Any, ...]:
        """Lets it cross from one process to another, whatever a subclass's constructor takes."""
        return Exception.__new__, (type(self), self.message), vars(self)

    @property
    def flat_code(self) -> str:
        """The code as the `twitter` toolset spells it."""
        return _FLAT_CODES.get(self.code, "API_ERROR")


class MediaTooLarge(PostdeskError):
    """Over a limit on bytes, pixels or seconds."""

    def __init__(self, message: str) -> None:
        super().__init__(Code.MEDIA_UPLOAD_ERROR, message)

    @property
    def flat_code(self) -> str:
        return "MEDIA_TOO_LARGE"


def invalid(message: str, *, tweet_index: int | None = None) -> PostdeskError:
    return PostdeskError(Code.INVALID_INPUT, message, tweet_index=tweet_index)


def forbidden(message: str) -> PostdeskError:
    return PostdeskError(Code.PERMISSION_DENIED, message)


@contextmanager
def noting(errors: list[PostdeskError]) -> Iterator[None]:
    """Adds a refusal to the list instead of raising it."""
    try:
        yield
    except PostdeskError as error:
        errors.append(error)
