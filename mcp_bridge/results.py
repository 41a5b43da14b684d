"""The two shapes of a tool's result: the envelope, and the flat one of the `twitter` toolset."""

import json
from dataclasses import dataclass

from mcp_bridge.tool import Data, Tool
from social.contract.errors import PostdeskError

OWN_FAULT = "Postdesk stopped on a fault of its own, which is in its log."


@dataclass(frozen=True)
class Result:
    body: Data
    error: PostdeskError | None = None

    @property
    def is_error(self) -> bool:
        return self.error is not None

    def as_json(self, indent: int | None = None) -> bytes:
        """Half a surrogate pair, which a network's answer can hold, becomes a question mark."""
        return json.dumps(self.body, ensure_ascii=False, indent=indent, default=str).encode(errors="replace")


def present(outcome: Data | PostdeskError, tool: Tool, *, elapsed_ms: int, sandbox: bool) -> Result:
    if not tool.flat:
        return enveloped(outcome, elapsed_ms=elapsed_ms, sandbox=sandbox)
    return Result(_flat(outcome, tool) | _marks(sandbox), _error_in(outcome))


def enveloped(outcome: Data | PostdeskError, *, elapsed_ms: int = 0, sandbox: bool = False) -> Result:
    meta = {"elapsed_ms": elapsed_ms, **_marks(sandbox)}
    return Result(_envelope(outcome) | {"meta": meta}, _error_in(outcome))


def refused(error: PostdeskError) -> Result:
    """For a script's call that reached no tool. It is an envelope, whichever tool was meant."""
    return enveloped(error)


def _marks(sandbox: bool) -> Data:
    return {"sandbox": True} if sandbox else {}


def _error_in(outcome: Data | PostdeskError) -> PostdeskError | None:
    return outcome if isinstance(outcome, PostdeskError) else None


def _flat(outcome: Data | PostdeskError, tool: Tool) -> Data:
    if not isinstance(outcome, PostdeskError):
        return {"status": "success", **outcome}
    error = {"status": "error", "message": outcome.message, "error_code": outcome.flat_code}
    return error | dict(tool.on_error) | _advice(outcome) | (outcome.data or {})


def _envelope(outcome: Data | PostdeskError) -> Data:
    if not isinstance(outcome, PostdeskError):
        return {"success": True, "data": outcome}
    error = {"code": str(outcome.code), "message": outcome.message, **_advice(outcome)}
    return {"success": False, "data": outcome.data, "error": error}


def _advice(error: PostdeskError) -> Data:
    optional = {"retry_after_ms": error.retry_after_ms, "tweet_index": error.tweet_index}
    return {"retryable": error.retryable} | {
        key: value for key, value in optional.items() if value is not None
    }
