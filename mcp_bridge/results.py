"""The two shapes of a tool's result: the envelope, and the flat one of the `twitter` toolset."""

from dataclasses import dataclass

from mcp_bridge.tool import Data, Tool
from social.contract.errors import PostdeskError


@dataclass(frozen=True)
class Result:
    body: Data
    is_error: bool


def present(outcome: Data | PostdeskError, tool: Tool, *, elapsed_ms: int, sandbox: bool) -> Result:
    marks = {"sandbox": True} if sandbox else {}
    if tool.flat:
        body = _flat(outcome, tool) | marks
    else:
        body = _envelope(outcome) | {"meta": {"elapsed_ms": elapsed_ms, **marks}}
    return Result(body, isinstance(outcome, PostdeskError))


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
